"""Operations on bit sets, written as 512-bit vectors that LLVM maps onto whatever the CPU has.

Each takes a row of a two-dimensional array by its index, which spares a slice per call.
"""

import functools
from typing import Any, Final

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features

from razorbn.compiled.kernel import intrinsic

LANES: Final = 8
"""Words in a vector. Bit planes are padded to whole vectors."""

_I64 = ir.IntType(64)
_VECTOR = ir.VectorType(_I64, LANES)


@functools.cache
def has_vector_popcount() -> bool:
    """Tell whether the CPU for which numba compiles counts a vector's bits in one instruction."""
    features = config.CPU_FEATURES
    return "+avx512vpopcntdq" in (get_host_cpu_features() if features is None else features)


def _row(context: Any, builder: Any, array_type: Any, array: Any, row: Any, item: Any) -> Any:
    view = context.make_array(array_type)(context, builder, array)
    start = builder.gep(view.data, [builder.mul(row, builder.extract_value(view.shape, 1))])
    return builder.bitcast(start, item.as_pointer())


def _llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _add_popcount(builder: Any, total: Any, bits: Any) -> None:
    counts = _llvm(builder, "llvm.ctpop.v8i64", _VECTOR, bits)
    builder.store(builder.add(builder.load(total), counts), total)


def _sum_lanes(builder: Any, vector: Any) -> Any:
    return _llvm(builder, "llvm.vector.reduce.add.v8i64", _I64, vector)


@intrinsic
def intersect(_: Any, out: Any, i: Any, left: Any, j: Any, right: Any, k: Any, length: Any) -> Any:
    """Set `out[i] = left[j] & right[k]` over `length` vectors, and return how many bits it has."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        target, *inputs = (
            _row(context, builder, signature.args[at], values[at], values[at + 1], _VECTOR)
            for at in (0, 2, 4)
        )
        total = cgutils.alloca_once_value(builder, _VECTOR(None))
        with cgutils.for_range(builder, values[6]) as loop:
            both = builder.and_(
                *(builder.load(builder.gep(p, [loop.index]), align=8) for p in inputs)
            )
            builder.store(both, builder.gep(target, [loop.index]), align=8)
            _add_popcount(builder, total, both)
        return _sum_lanes(builder, builder.load(total))

    return types.int64(
        out, types.int64, left, types.int64, right, types.int64, types.int64
    ), generate


@intrinsic
def count_four(_: Any, planes: Any, i: Any, cells: Any, j: Any, length: Any) -> Any:
    """Count the bits that `planes[i]` shares with each of `cells[j : j + 4]`.

    `length` must be under 128 vectors. The counts come in the four 16-bit quarters of one
    word, so that one horizontal sum serves them all.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        plane = _row(context, builder, planes, values[0], values[1], _VECTOR)
        rows = [
            _row(context, builder, cells, values[2], builder.add(values[3], _I64(k)), _VECTOR)
            for k in range(4)
        ]
        totals = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in rows]
        with cgutils.for_range(builder, values[4]) as loop:
            bits = builder.load(builder.gep(plane, [loop.index]), align=8)
            for row, total in zip(rows, totals, strict=True):
                cell = builder.load(builder.gep(row, [loop.index]), align=8)
                _add_popcount(builder, total, builder.and_(bits, cell))
        packed = _VECTOR(None)
        for k, total in enumerate(totals):
            packed = builder.or_(
                packed, builder.shl(builder.load(total), _VECTOR([16 * k] * LANES))
            )
        return _sum_lanes(builder, packed)

    return types.int64(planes, types.int64, cells, types.int64, types.int64), generate


@intrinsic
def match_word(_: Any, codes: Any, i: Any, word: Any, state: Any) -> Any:
    """Return the bits of `codes[i, 64 * word : 64 * word + 64] == state`."""
    block = ir.VectorType(ir.IntType(16), 64)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        row = _row(context, builder, codes, values[0], values[1], block)
        first = builder.insert_element(block(None), values[3], _I64(0))
        everywhere = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))
        loaded = builder.load(builder.gep(row, [values[2]]), align=2)
        return builder.bitcast(builder.icmp_signed("==", loaded, everywhere), _I64)

    return types.uint64(codes, types.int64, types.int64, types.int16), generate
