"""Zero-half cuts (Caprara and Fischetti 1996): add up some inequalities, halve, and round down.

If the limits' sum is odd, the solution breaks the result by half of what is left of 1 after the
inequalities' slacks and the shares of the sets whose sum is odd. So the search is for a light
sum modulo 2, by Gaussian elimination (Koster, Zymolka and Kutschka 2009).
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from razorbn.compiled import Floats, Longs, Longs2, kernel, routine
from razorbn_plugins.order_search.source import lowest_bit
from razorbn_plugins.parent_sets.sets import ParentSets
from razorbn_plugins.solvers.clusters import Cut
from razorbn_plugins.solvers.pool import Bytes2, Pool

T = {
    "slack": 0.5,
    "spare": 2,
    "eps": 0.005,
    "use": 0.03,
    "tries": 3,
    "heavy": 0.9,
    "cands": 3,
    "big": 20,
    "rows": 400,
    "norm": 1,
}


def zero_half_cuts(
    sets: ParentSets,
    pool: Pool,
    slacks: Floats,
    support: Longs,
    shares: Floats,
    nearby: Longs,
    rng: np.random.Generator,
    most: int,
) -> Iterator[Cut]:
    """Find up to `most` cuts, preferring those with small coefficients on the sets `nearby`."""
    slots = np.flatnonzero(np.abs(slacks) < T["slack"])
    slots = slots[np.argsort(slacks[slots], kind="stable")[: T["rows"]]]
    spare = np.setdiff1d(nearby[: int(T["spare"] * len(support))], support)
    shares = np.append(shares, np.zeros(len(spare)))[np.argsort(np.append(support, spare))]
    support = np.sort(np.append(support, spare))
    size, count, used = sets.variables, len(slots), len(support)
    # A row for each cut and each variable's equation; a bit for its limit, each cut and each set.
    bits = np.zeros((count + size, 1 + count + used), np.bool_)
    bits[:count, 0], bits[count:, 0] = pool.limits[slots] % 2, True
    bits[np.arange(count), 1 + np.arange(count)] = True
    bits[:count, 1 + count :] = pool.coefficients[np.ix_(slots, support)] & 1
    bits[count + sets.children[support], 1 + count + np.arange(used)] = True
    words = np.zeros((len(bits), 8 * -(-bits.shape[1] // 64)), np.uint8)
    words[:, : -(-bits.shape[1] // 8)] = np.packbits(bits, axis=1, bitorder="little")
    weights = np.concatenate([[0.0], np.maximum(slacks[slots], 0) + T["use"], shares + T["eps"]])
    sums: dict[bytes, float] = {}
    for _ in range(T["tries"]):
        rows, totals = words.view(np.int64).copy(), np.empty(len(words))
        order = 1 + np.argsort(-weights[1:] * rng.uniform(0.5, 1, len(weights) - 1))
        _lighten(rows, order, weights, totals)
        for row in np.flatnonzero(totals < T["heavy"] + 10 * T["use"]):
            sums[rows[row].tobytes()] = totals[row]
    rated = []
    for packed in sorted(sums, key=sums.__getitem__)[: T["cands"] * most]:
        chosen = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
        sources = slots[np.flatnonzero(chosen[1 : 1 + count])]
        odd = chosen[1 + count : 1 + count + used]
        row = np.zeros(len(sets), np.int8)
        limit = _halve(
            pool.coefficients,
            sources,
            sets.offsets,
            support,
            odd,
            row,
            np.empty(len(sets), np.int16),
            int(pool.limits[sources].sum()),
        )
        violation = row[support] @ shares - limit
        if violation > 0.04 and limit >= 0 and row.max() <= T["big"]:
            near = row[nearby].astype(np.float64)
            rated.append((violation / (1 + near @ near) ** T["norm"], row, float(limit)))
    rated.sort(key=lambda cut: -cut[0])
    return ((row, limit) for _, row, limit in rated[:most])


@routine
def _weight(rows: Longs2, first: int, second: int, weights: Floats, enough: float) -> float:
    """Weigh the sum of two rows, or the first alone if they are the same."""
    total = 0.0
    for word in range(rows.shape[1] - 1, -1, -1):
        bits = rows[first, word] ^ (rows[second, word] if second != first else 0)
        while bits and total < enough:
            total += weights[64 * word + lowest_bit(bits)]
            bits &= bits - 1
    return total


@routine
def _add(rows: Longs2, source: int, target: int) -> None:
    for word in range(rows.shape[1]):
        rows[target, word] ^= rows[source, word]


@kernel
def _lighten(rows: Longs2, order: Longs, weights: Floats, totals: Floats) -> None:
    """Leave each of the heavy bits in one row only, then add rows to odd ones while that helps."""
    done = 0
    for bit in order:
        word, place, pivot = bit >> 6, bit & 63, done
        while pivot < len(rows) and not rows[pivot, word] >> place & 1:
            pivot += 1
        if pivot < len(rows):
            if pivot != done:
                _add(rows, pivot, done)
            for row in range(len(rows)):
                if row != done and rows[row, word] >> place & 1:
                    _add(rows, done, row)
            done += 1
    for row in range(len(rows)):
        totals[row] = _weight(rows, row, row, weights, 3.0) if rows[row, 0] & 1 else np.inf
        improved = totals[row] < 3.0
        while improved:
            improved = False
            for other in range(len(rows)):
                if not rows[other, 0] & 1:
                    total = _weight(rows, row, other, weights, totals[row])
                    if total < totals[row] - 1e-9:
                        _add(rows, other, row)
                        totals[row], improved = total, True


@kernel
def _halve(
    coefficients: Bytes2,
    sources: Longs,
    offsets: Longs,
    support: Longs,
    odd: NDArray[Any],
    row: NDArray[Any],
    sums: NDArray[Any],
    limit: int,
) -> int:
    """Write the halved sum of some cuts and of the equations that leave `odd` as it is."""
    for column in range(len(sums)):
        sums[column] = 0
    for source in sources:
        for column in range(len(sums)):
            sums[column] += coefficients[source, column]
    at = 0
    for child in range(len(offsets) - 1):
        first, stop = offsets[child], offsets[child + 1]
        while at < len(support) and support[at] < first:
            at += 1
        shift = (sums[support[at]] + odd[at]) & 1 if at < len(support) and support[at] < stop else 0
        least = 2**15
        for column in range(first, stop):
            least = min(least, sums[column])
        shift -= (least + shift) & ~1  # the variable's equation, so that its least coefficient is 0
        for column in range(first, stop):
            row[column] = min((sums[column] + shift) >> 1, 127)
        limit += shift
    return limit >> 1
