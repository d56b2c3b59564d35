"""Atomic access to an element of an int64 array, for threads that hand each other work."""

from typing import Any

from numba import types

from razorbn.compiled.kernel import intrinsic


def _element(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(array.data, [values[1]])


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Read `array[index]`, and with it all that its writer wrote before."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_element(context, builder, signature, values), "acquire", 8)

    return types.int64(array, types.int64), generate


@intrinsic
def replace(_: Any, array: Any, index: Any, old: Any, new: Any) -> Any:
    """Set `array[index]` to `new` if it is `old`, and tell whether it was."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        element = _element(context, builder, signature, values)
        return builder.extract_value(builder.cmpxchg(element, values[2], values[3], "seq_cst"), 1)

    return types.boolean(array, types.int64, types.int64, types.int64), generate
