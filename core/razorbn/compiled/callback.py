"""Callbacks: how a compiled loop calls a component that it was not compiled with.

A callback is a function's address and its state. Compiled and Python functions are entered by
the same instruction, so a search keeps one disk-cached form and exceptions reach the caller.
"""

import contextlib
import ctypes
import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba import types

from razorbn.compiled.kernel import intrinsic
from razorbn.compiled.struct import Struct, struct

# numba's calling convention: status = f(&result, &exception, state, argument).
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 4)
_RAISED_IN_PYTHON = 99  # a status that numba does not use
_raised = threading.local()


class CallbackFailed(Exception):  # noqa: N818
    """Unwinds a kernel after a Python callback has raised; see `python_errors`."""


@struct
class Callback(Struct):
    """A function of one struct, for kernels to `call`."""

    function: int
    state: Struct

    @classmethod
    def compiled(
        cls, function: Callable[[Any, Any], None], state: Struct, argument: type[Struct]
    ) -> "Callback":
        """Bind a kernel `function(state, argument)` to its state."""
        return cls(function=_address(function, type(state), argument), state=state)

    @classmethod
    def python(cls, function: Callable[[], None]) -> "Callback":
        """Wrap a Python function. It reads the argument from the struct that its owner holds."""

        def enter(*_: int) -> int:
            try:
                function()
            except BaseException as error:  # ctypes would print it and carry on
                _raised.error = error
                return _RAISED_IN_PYTHON
            return 0

        entry = _ENTRY(enter)
        callback = cls(function=ctypes.c_int64.from_buffer(entry).value, state=NoState())
        callback.__dict__["entry"] = entry
        return callback


@struct
class NoState(Struct):
    """The state of a callback that needs none."""

    unused: int = 0


@functools.cache
def _address(function: Any, state: type[Struct], argument: type[Struct]) -> int:
    signature = (state._numba_type_, argument._numba_type_)
    function.compile(signature)
    result = function.overloads[signature]
    if result.signature.return_type != types.none:
        raise TypeError(f"{function.__name__} must return nothing to serve as a callback")
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@contextlib.contextmanager
def python_errors() -> Iterator[None]:
    """Around a kernel's call, re-raise what a Python callback raised inside it."""
    try:
        yield
    except CallbackFailed:
        raise _raised.__dict__.pop("error") from None


@intrinsic
def call(_: Any, callback: Any, argument: Any) -> Any:
    """Call `callback` on the struct `argument`, from compiled code."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        function, state = (
            context.get_getattr(callback, name)(context, builder, callback, values[0], name)
            for name in ("function", "state")
        )
        convention, arguments = context.call_conv, (argument, argument)
        pointer = convention.get_function_type(types.none, arguments).as_pointer()
        status, _ = convention.call_function(
            builder, builder.inttoptr(function, pointer), types.none, arguments, (state, values[1])
        )
        with builder.if_then(status.is_error, likely=False):
            in_python = builder.icmp_signed("==", status.code, ir.IntType(32)(_RAISED_IN_PYTHON))
            with builder.if_then(in_python):
                convention.return_user_exc(builder, CallbackFailed)
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.none(callback, argument), generate
