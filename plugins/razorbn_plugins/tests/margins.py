"""Random tables with given margins, drawn cell by cell (Patefield 1981)."""

import functools
import math

import numpy as np

from razorbn.compiled import Floats, Longs, Struct, inlined, routine, struct, unsigned
from razorbn.compiled.randomness import Random, uniform

_TABULATED = 2**13


@struct
class Dealer(Struct):
    """Tables of ln n! and n ln n, and room for the column sums that are yet to be dealt."""

    random: Random
    log_factorials: Floats
    n_log_n: Floats
    left: Longs


@functools.cache
def _tables() -> tuple[Floats, Floats]:
    counts = np.arange(_TABULATED, dtype=np.float64)
    return np.array([math.lgamma(n + 1) for n in counts]), counts * np.log(np.maximum(counts, 1))


def new_dealer(columns: int) -> Dealer:
    log_factorials, n_log_n = _tables()
    return Dealer(
        random=Random(seed=0),
        log_factorials=log_factorials,
        n_log_n=n_log_n,
        left=np.empty(columns, np.int64),
    )


@inlined
def _log_factorial(dealer: Dealer, n: int) -> float:
    return dealer.log_factorials[unsigned(n)] if n < _TABULATED else math.lgamma(n + 1.0)


@inlined
def _n_log_n(dealer: Dealer, n: int) -> float:
    return dealer.n_log_n[unsigned(n)] if n < _TABULATED else n * math.log(n)


@routine
def _hypergeometric(dealer: Dealer, total: int, marked: int, drawn: int) -> int:
    """Draw how many marked items are among those drawn, by inversion outward from the mode."""
    rest = total - marked - drawn
    high = low = int((marked + 1.0) * (drawn + 1.0) / (total + 2.0))
    log_mode = -_log_factorial(dealer, total)
    for n in (marked, total - marked, drawn, total - drawn):
        log_mode += _log_factorial(dealer, n)
    for n in (low, marked - low, drawn - low, rest + low):
        log_mode -= _log_factorial(dealer, n)
    above = below = math.exp(log_mode)
    chance = uniform(dealer.random) - above
    while chance > 0 and above + below > 1e-18:
        above *= float(marked - high) * (drawn - high) / ((high + 1.0) * (rest + high + 1))
        below *= float(low) * (rest + low) / ((marked - low + 1.0) * (drawn - low + 1))
        high += above > 0
        low -= below > 0
        if chance <= above:
            return high
        chance -= above + below
    return low


@routine
def deal(dealer: Dealer, rows: Floats, first: int, stop: int, columns: Floats, width: int) -> float:
    """Draw a table with the row sums `rows[first:stop]`, and return its cells' sum of n ln n.

    `columns[:width]` are the column sums, and `columns[width]` is the total.
    """
    left, remaining, value = dealer.left, int(columns[width]), 0.0
    for column in range(width):
        left[column] = int(columns[column])
    for row in range(first, stop - 1):
        wanted, pool, column = int(rows[row]), remaining, 0
        remaining -= wanted
        while wanted:
            here = left[column]
            count = min(wanted, here)
            if here and here < pool and wanted < pool:
                count = _hypergeometric(dealer, pool, here, wanted)
            value += _n_log_n(dealer, count)
            left[column] -= count
            wanted, pool, column = wanted - count, pool - here, column + 1
    for column in range(width):
        value += _n_log_n(dealer, left[column])
    return value
