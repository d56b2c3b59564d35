"""Choose the cuts to add: known ones first, then clusters, then roundings of those."""

from collections.abc import Iterable

import numpy as np

from razorbn.compiled.randomness import Random
from razorbn_plugins.solvers.clusters import cluster_cuts
from razorbn_plugins.solvers.pool import Cut
from razorbn_plugins.solvers.relaxation import Relaxation
from razorbn_plugins.solvers.zero_half import zero_half_cuts

_VIOLATED = 0.03
_PLENTY = 30  # with this many cuts in hand, dearer ones can wait
_OF_EACH_KIND = 20
_CANDIDATES_PER_CUT = 3
_LARGEST_COEFFICIENT = 10


class Separation:
    """Finds inequalities that all DAGs meet and the relaxation's solution does not."""

    def __init__(self, seed: int) -> None:
        self.random, self.rng = Random(seed=seed), np.random.default_rng(seed)

    def cuts(self, lp: Relaxation, at_root: bool) -> list[int]:
        """Put such cuts into the pool, and return their slots."""
        pool, sets = lp.pool, lp.sets
        slacks = pool.slacks(lp.support, lp.shares)
        broken = np.flatnonzero(slacks < -_VIOLATED)
        known: list[int] = broken[np.argsort(slacks[broken], kind="stable")[:_PLENTY]].tolist()
        pool.touch(known)
        if len(known) == _PLENTY and not at_root:
            return known
        most = max(_OF_EACH_KIND, sets.variables // 2)
        cuts = list(cluster_cuts(sets, lp.support, lp.shares, self.random, most))
        lp.work += 1e6 + 6e4 * sets.variables + 5 * len(cuts) * len(sets)
        if len(cuts) < max(_PLENTY, most):
            tried = _CANDIDATES_PER_CUT * most
            halves = zero_half_cuts(sets, pool, slacks, lp.support, lp.shares, self.rng, tried)
            cuts += _strongest(lp, halves)[:most]
            lp.work += 60.0 * len(lp.slots) ** 2 + 10 * tried * len(sets)
        return known + pool.add(cuts)


def _strongest(lp: Relaxation, cuts: Iterable[Cut]) -> list[Cut]:
    """Rank the broken cuts by how far they are from the solution."""
    rated = []
    for row, limit in cuts:
        violation, held = (row[lp.support] * lp.shares).sum() - limit, row[lp.columns]
        if violation > _VIOLATED and held.max() <= _LARGEST_COEFFICIENT:
            rated.append((violation / np.sqrt(1 + (held * held).sum()), row, limit))
    rated.sort(key=lambda cut: -cut[0])
    return [(row, limit) for _, row, limit in rated]
