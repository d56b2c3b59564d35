"""How probable the ranges of a continuous variable are."""

import math

import numpy as np

from razorbn import Network
from razorbn.compiled import Floats2

_erfc = np.vectorize(math.erfc, otypes=[np.float64])


def range_probabilities(network: Network, variable: int) -> Floats2:
    """Give the table that a continuous variable without regressors has over its ranges."""
    edges = np.array([-np.inf, *network.cuts.get(network.dag.variables[variable], ()), np.inf])
    means, variances = np.hsplit(network.tables[variable], 2)
    scores = (edges - means) / np.sqrt(2 * variances)
    # Each range is measured from its nearer tail, where the difference keeps its digits.
    below, above = np.diff(_erfc(-scores)), -np.diff(_erfc(scores))
    return np.where(scores[:, :-1] > 0, above, below) / 2
