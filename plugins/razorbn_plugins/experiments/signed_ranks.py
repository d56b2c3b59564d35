"""Wilcoxon's (1945) signed-rank test."""

import math
from collections.abc import Sequence

import numpy as np

_EXACT_UP_TO = 100


def wilcoxon(own: Sequence[float], other: Sequence[float]) -> float:
    """Return the two-sided p-value. Pairs that differ only by rounding are left out."""
    from scipy import stats

    pairs = zip(own, other, strict=True)
    differences = np.array([a - b for a, b in pairs if not math.isclose(a, b, rel_tol=1e-11)])
    if len(differences) > _EXACT_UP_TO:
        return float(stats.wilcoxon(differences).pvalue)
    # With ties, as counts of edges have, SciPy takes a tenth of a second for each exact p-value.
    doubled_ranks = (2 * stats.rankdata(np.abs(differences))).astype(int)
    chances = np.eye(1, doubled_ranks.sum() + 1)[0]  # of each sum of the positive ranks
    for rank in doubled_ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(doubled_ranks[differences > 0].sum(), doubled_ranks[differences < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))
