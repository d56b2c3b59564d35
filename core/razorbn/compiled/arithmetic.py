"""Arithmetic that LLVM can vectorise, unlike the C library's `log` and `exp` or an ordered sum."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from razorbn.compiled.kernel import inlined, intrinsic

_LOG_TWO = math.log(2)
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in a float's low bits
_ATANH_SERIES = tuple(1 / (2 * n + 1) for n in range(10))
_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(12))


@intrinsic
def add_product(_: Any, total: Any, a: Any, b: Any) -> Any:
    """Return `total + a * b`, and let a loop of these add up in any order."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        product = builder.fmul(values[1], values[2], flags=["contract"])
        return builder.fadd(values[0], product, flags=["contract", "reassoc", "nsz"])

    return types.float64(types.float64, types.float64, types.float64), generate


@intrinsic
def _polynomial(_: Any, x: Any, coefficients: Any) -> Any:
    """Evaluate by Estrin's scheme, whose steps need not wait for each other. Lowest power first."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        power, terms = values[0], cgutils.unpack_tuple(builder, values[1])
        while terms[1:]:
            terms = [
                builder.fadd(low, builder.fmul(high, power, flags=["contract"]), flags=["contract"])
                for low, high in zip(terms[::2], terms[1::2], strict=False)
            ] + terms[len(terms) // 2 * 2 :]
            power = builder.fmul(power, power)
        return terms[0]

    return types.float64(types.float64, coefficients), generate


@inlined
def log(x: float) -> float:
    """The natural logarithm of a positive, normal number, to about 1e-15."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    series = _polynomial(s * s, _ATANH_SERIES)
    return np.int32(exponent) * _LOG_TWO + 2 * s * series  # type: ignore[no-any-return]


@inlined
def exp(x: float) -> float:
    """The exponential of a number up to 700, to about 1e-14; below -700, that of -700."""
    x = x if x > -700.0 else -700.0
    rounded = x * (1 / _LOG_TWO) + _ROUNDER
    r = x - (rounded - _ROUNDER) * _LOG_TWO
    power = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return _polynomial(r, _EXP_SERIES) * power  # type: ignore[no-any-return]
