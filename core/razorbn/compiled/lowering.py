"""Short LLVM code for what kernels do most: indexing an array, `len`, `min` and `max`.

numba's general forms come to the same machine code, but take several times as long to get there.
"""

import operator
from typing import Any

from numba import extending, types
from numba.core import cgutils, ir, ir_utils
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.cpython.builtins import do_minmax

from razorbn.compiled import sources


class _Lower(Lower):  # type: ignore[misc]
    def delvar(self, name: str) -> None:
        """No references are counted, so there is nothing to release."""

    def _part(self, array: Any, name: str) -> Any:
        model = self.context.data_model_manager[self.typeof(array.name)]
        return model.get(self.builder, self.loadvar(array.name), name)

    def _element(self, array: Any, index: Any) -> Any:
        """Point at one element of a contiguous array; for any other indexing, return None."""
        kind, places, builder = self.typeof(array.name), self.typeof(index.name), self.builder
        several = isinstance(places, types.BaseTuple)
        places = list(places) if several else [places]
        if self.context.enable_boundscheck or not (
            type(kind) is types.Array
            and (kind.layout, kind.aligned, kind.ndim) == ("C", True, len(places))
            and all(isinstance(place, types.Integer) for place in places)
        ):
            return None
        values, shape, offset = self.loadvar(index.name), self._part(array, "shape"), None
        for axis, place in enumerate(places):
            value = builder.extract_value(values, axis) if several else values
            at = self.context.cast(builder, value, place, types.intp)
            size = builder.extract_value(shape, axis)
            if place.signed:
                at = builder.select(cgutils.is_neg_int(builder, at), builder.add(at, size), at)
            offset = builder.add(builder.mul(offset, size), at) if axis else at
        return builder.gep(self._part(array, "data"), [offset])

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if (element := self._element(value, index)) is None:
            return super().lower_getitem(resty, expr, value, index, signature)
        dtype = self.typeof(value.name).dtype
        loaded = self.context.unpack_value(self.builder, dtype, element)
        return self.context.cast(self.builder, loaded, dtype, resty)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        if (element := self._element(target, index)) is None:
            return super().lower_setitem(target, index, value, signature)
        dtype = self.typeof(target.name).dtype
        stored = self._cast_var(value, dtype)
        return self.context.pack_value(self.builder, dtype, stored, element)

    def lower_call(self, resty: Any, expr: Any) -> Any:
        is_len = getattr(self.typeof(expr.func.name), "typing_key", None) is len
        if is_len and expr.args and type(self.typeof(expr.args[0].name)) is types.Array:
            length = self.builder.extract_value(self._part(expr.args[0], "shape"), 0)
            return self.context.cast(self.builder, length, types.intp, resty)
        return super().lower_call(resty, expr)


@register_pass(mutates_CFG=True, analysis_only=False)
class Lowering(NativeLowering):  # type: ignore[misc]
    """numba's pass from its own language to LLVM's, with the short forms."""

    _name = "razorbn_lowering"
    lowering_class = _Lower


def _extreme(comparison: Any) -> Any:
    def define(typing: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return do_minmax(context, builder, signature.args, values, comparison)

        return typing.unify_types(a, b)(a, b), generate

    return extending.intrinsic(define)


_EXTREMES = {"min": _extreme(operator.lt), "max": _extreme(operator.gt)}


@register_pass(mutates_CFG=False, analysis_only=False)
class InlineExtremes(FunctionPass):  # type: ignore[misc]
    """Spares numba a function of its own for each pair of types that `min` or `max` meets."""

    _name = "razorbn_extremes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for call in block.find_exprs("call"):
                called = ir_utils.guard(ir_utils.get_definition, state.func_ir, call.func)
                is_extreme = isinstance(called, ir.Global) and called.value in (min, max)
                if is_extreme and len(call.args) == 2 and call.func.is_temp:
                    called.value = _EXTREMES[called.value.__name__]
        return True


sources.watch(__name__)
