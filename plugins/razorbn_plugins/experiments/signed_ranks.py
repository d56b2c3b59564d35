"""Wilcoxon's (1945) signed-rank test."""

import math
from collections.abc import Sequence

import numpy as np

_EXACT_UP_TO = 100


def wilcoxon(own: Sequence[float], other: Sequence[float]) -> float:
    """Return the two-sided p-value. Pairs that differ only by rounding are left out."""
    pairs = zip(own, other, strict=True)
    differences = np.array([a - b for a, b in pairs if not math.isclose(a, b, rel_tol=1e-11)])
    _, places, ties = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    doubled_ranks = (2 * np.cumsum(ties) - ties + 1)[places]
    if len(differences) > _EXACT_UP_TO:
        signed = doubled_ranks * np.sign(differences)
        return math.erfc(abs(signed.sum()) / math.sqrt(2 * signed @ signed))
    chances = np.eye(1, doubled_ranks.sum() + 1)[0]  # of each sum of the positive ranks
    for rank in doubled_ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(doubled_ranks[differences > 0].sum(), doubled_ranks[differences < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))
