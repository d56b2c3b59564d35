"""The chi-square distribution's upper tail, in logs so that it never underflows."""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from razorbn.compiled import Floats, inlined, kernel, routine

_PRECISION = 1e-13
_MOST_TERMS = 20
_BEFORE_UNDERFLOW = 600


@inlined
def _log_finite_sum(x: float, freedom: int) -> float:
    """For whole degrees of freedom: Abramowitz and Stegun's 26.4.4 and 26.4.5."""
    odd, root = freedom & 1, math.sqrt(x)
    total = math.erfc(root) if odd else 0.0
    if freedom > 1:
        term = math.exp(-x) * (2 * root / math.sqrt(math.pi) if odd else 1.0)
        for step in range(1, freedom // 2 + 1):
            total += term
            term *= x / (step + odd / 2)
    return math.log(min(total, 1.0))


@routine
def log_tail(statistic: float, freedom: float) -> float:
    """Return ln P(X >= statistic), by Abramowitz and Stegun's 6.5.29 and 6.5.31."""
    if statistic <= 0 or freedom <= 0:
        return 0.0
    if not statistic + freedom < np.inf:
        return -statistic - 0.0 * freedom  # minus infinity, or NaN from NaN
    a, x = freedom / 2, statistic / 2
    if freedom <= _MOST_TERMS * 2 and freedom == int(freedom) and x < _BEFORE_UNDERFLOW:
        return _log_finite_sum(x, int(freedom))
    log_scale = a * math.log(x) - x - math.lgamma(a)
    if x < a + 3:
        term = total = 1 / a
        while term > total * _PRECISION:
            a += 1
            term *= x / a
            total += term
        return math.log1p(-min(1.0, total * math.exp(log_scale)))
    # The continued fraction, by Steed's method.
    denominator, step = x + 1 - a, 0.0
    ratio = change = total = 1 / denominator
    while abs(change) > total * _PRECISION:
        step += 1
        denominator += 2
        ratio = 1 / (denominator + step * (a - step) * ratio)
        change *= denominator * ratio - 1
        total += change
    return log_scale + math.log(total)


@kernel
def _log_tails(statistics: Floats, freedoms: Floats) -> None:
    """Overwrite each statistic with its log tail."""
    for at in range(len(statistics)):
        statistics[at] = log_tail(statistics[at], freedoms[at])


def log_tails(statistics: ArrayLike, freedoms: ArrayLike) -> Floats:
    """Return the log p-value of each statistic, for tests written in NumPy."""
    values = np.array(statistics, np.float64, ndmin=1)
    _log_tails(values, np.full(values.shape, freedoms, np.float64))
    return values


@functools.lru_cache(maxsize=2**14)
def critical_value(alpha: float, freedom: int) -> float:
    """Return a statistic at most a little above the one whose p-value is `alpha`."""
    # No quantile exceeds this (Laurent and Massart 2000, lemma 1).
    low, high = 0.0, freedom + 2 * math.sqrt(-freedom * math.log(alpha)) - 2 * math.log(alpha)
    for _ in range(3):
        grid = np.linspace(low, high, 17)
        first = int(np.argmax(log_tails(grid, freedom) < math.log(alpha)))
        low, high = grid[first - 1], grid[first]
    return float(high)
