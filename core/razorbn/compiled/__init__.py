"""What compiled components are made of: kernels, the structs they work on, and callbacks.

Python allocates every array; kernels only loop over them. So numba counts no references and
compiles little, and memory use can be read off the Python code.
"""

from razorbn.compiled.callback import Callback, CallbackFailed, call, python_errors
from razorbn.compiled.kernel import inlined, kernel, routine, unsigned
from razorbn.compiled.struct import (
    Bools,
    Bools2,
    Codes,
    Codes2,
    Floats,
    Floats2,
    Ints,
    Ints2,
    Longs,
    Longs2,
    Struct,
    Words,
    Words2,
    struct,
)

__all__ = [
    "Bools",
    "Bools2",
    "Callback",
    "CallbackFailed",
    "Codes",
    "Codes2",
    "Floats",
    "Floats2",
    "Ints",
    "Ints2",
    "Longs",
    "Longs2",
    "Struct",
    "Words",
    "Words2",
    "call",
    "inlined",
    "kernel",
    "python_errors",
    "routine",
    "struct",
    "unsigned",
]
