"""Arithmetic that LLVM can vectorise, unlike the C library's `log` and `exp` or an ordered sum."""

import math
from typing import Any

import numpy as np
from numba import types

from razorbn.compiled.kernel import inlined, intrinsic

_LOG_TWO = math.log(2)
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in a float's low bits


@intrinsic
def add_product(_: Any, total: Any, a: Any, b: Any) -> Any:
    """Return `total + a * b`, and let a loop of these add up in any order."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        product = builder.fmul(values[1], values[2], flags=["contract"])
        return builder.fadd(values[0], product, flags=["contract", "reassoc", "nsz"])

    return types.float64(types.float64, types.float64, types.float64), generate


@inlined
def log(x: float) -> float:
    """The natural logarithm of a positive, normal number, to about 1e-15."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    z = s * s
    tail = 1 / 11 + z * (1 / 13 + z * (1 / 15 + z * (1 / 17 + z * (1 / 19))))
    series = 1 + z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z * (1 / 9 + z * tail))))
    return np.int32(exponent) * _LOG_TWO + 2 * s * series


@inlined
def exp(x: float) -> float:
    """The exponential of a number up to 700, to about 1e-14; below -700, that of -700."""
    x = x if x > -700.0 else -700.0
    rounded = x * (1 / _LOG_TWO) + _ROUNDER
    r = x - (rounded - _ROUNDER) * _LOG_TWO
    tail = 1 / 40320 + r * (1 / 362880 + r * (1 / 3628800 + r * (1 / 39916800)))
    middle = 1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * tail)))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * middle)))
    power = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return series * power
