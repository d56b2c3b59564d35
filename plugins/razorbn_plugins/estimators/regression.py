"""A continuous variable's table, from the moments of its family."""

import numpy as np
from numpy.typing import NDArray

from razorbn.compiled import Floats, Floats2

_LEAST_SHARE = 1e-10  # of its variance that a variable keeps, though its parents determine it


def regressions(moments: NDArray[np.float64], centres: Floats, *, unbiased: bool) -> Floats2:
    """Regress the last member on the others, by least squares, for each matrix of moments.

    A configuration with too few rows for a variance of its own borrows from all the rows: it
    takes their slopes, and their variance about one regression.
    """
    terms, pooled = moments.shape[1] - 1, moments.sum(axis=0, keepdims=True)
    rows = moments[:, 0, 0]
    few = rows < terms + 1
    # As many imagined rows as are lacking, all like the average one.
    lacking = np.where(few, terms + 1 - rows, 0) / max(pooled[0, 0, 0], 1e-300)
    moments = np.concatenate([moments + lacking[:, None, None] * pooled, pooled])
    rows = np.maximum(moments[:, 0, 0], 1e-300)
    means = moments[:, 0, 1:] / rows[:, None]
    scatter = moments[:, 1:, 1:] - moments[:, 1:, :1] * means[:, None, :]
    slopes = _least_squares(scatter, np.einsum("lii->li", moments)[:, 1:-1])
    squares = scatter[:, -1, -1] - np.einsum("li,li->l", slopes, scatter[:, :-1, -1])
    variances = squares / (np.maximum(rows - terms, 1) if unbiased else rows)
    overall = scatter[-1, -1, -1] / rows[-1]
    variances = np.maximum(variances, _LEAST_SHARE * (overall if overall > 0 else 1))
    slopes[:-1][few], variances[:-1][few] = slopes[-1], variances[-1]
    means += centres
    intercepts = means[:, -1] - np.einsum("li,li->l", slopes, means[:, :-1])
    return np.column_stack([intercepts, slopes, variances])[:-1]


def _least_squares(scatter: NDArray[np.float64], sizes: Floats2) -> Floats2:
    """Solve for slopes. Collinear parents share theirs, and a constant parent gets none."""
    spread = np.einsum("lii->li", scatter)[:, :-1]
    varies = spread > 1e-12 * sizes
    scale = varies / np.sqrt(np.where(varies, spread, 1))
    correlations = scatter[:, :-1, :-1] * scale[:, :, None] * scale[:, None, :]
    inverse = np.linalg.pinv(correlations, 1e-12, hermitian=True)
    slopes: Floats2 = scale * np.einsum("lij,lj->li", inverse, scale * scatter[:, :-1, -1])
    return slopes
