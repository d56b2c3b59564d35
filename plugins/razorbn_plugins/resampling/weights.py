"""Resamples, as row weights."""

from typing import Literal

import numpy as np

from razorbn import Table
from razorbn.compiled import Floats
from razorbn.counting.index import are_whole
from razorbn.errors import DataError

Scheme = Literal["half", "classic"]


def resampled_weights(table: Table, scheme: Scheme, seed: int, number: int) -> Floats:
    """Return how many times each row counts in one resample.

    A row of whole weight stands for that many rows, which are drawn one by one. A row of
    fractional weight is drawn as one. Half-samples come in pairs that share no row (Shah and
    Samworth 2013).
    """
    weights = np.ones(table.rows) if table.weights is None else table.weights
    whole = table.weights is None or are_whole(weights)
    copies, worth = (
        (weights.astype(np.int64), 1.0) if whole else (np.int64(1) * (weights > 0), weights)
    )
    total = int(copies.sum())
    if total < 2:
        raise DataError("resampling needs at least two rows")
    if scheme == "classic":
        rng = np.random.default_rng([seed, number])
        if total == table.rows and copies.all():  # several times quicker than the multinomial
            return np.bincount(rng.integers(total, size=total), minlength=total) * np.float64(worth)
        return rng.multinomial(total, copies / total) * np.float64(worth)
    rng, half = np.random.default_rng([seed, number // 2]), np.zeros_like(copies)
    while not 0 < half.sum() < total:
        half = (
            rng.binomial(copies, 0.5)
            if copies.max() > 1
            else copies * rng.integers(2, size=len(copies))
        )
    return (copies - half if number % 2 else half) * np.float64(worth)
