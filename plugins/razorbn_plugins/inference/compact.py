"""Keep routines small. Their loops are short, so unrolling them only lengthens compilation."""

from typing import Any

from numba import types

from razorbn.compiled.kernel import intrinsic


@intrinsic
def compact(_: Any) -> Any:
    """Tell LLVM neither to copy the calling routine into its callers nor to unroll its loops."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        builder.function.attributes.add("noinline")
        builder.function.attributes.add("optsize")
        return context.get_dummy_value()

    return types.none(), generate
