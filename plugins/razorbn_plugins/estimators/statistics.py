"""Sufficient statistics of each family, from the rows in which the whole family is present."""

import math

import numpy as np
from numpy.typing import NDArray

from razorbn import Network, Table
from razorbn.compiled import Codes2, Floats, Ints, kernel, unsigned

Statistics = list[NDArray[np.float64]]
"""For a discrete variable, counts in the shape of its table. For a continuous one, a matrix per
row of its table: the sums of products of 1, its regressors and itself, each less its centre."""


def available_statistics(shape: Network, table: Table, centres: Floats) -> Statistics:
    """Sum up a table for a network's graph and bins; the network's own tables are not read."""
    codes, levels = shape.levels_in(table), np.array(shape.levels, np.int32)
    cells, statistics = np.empty(table.rows, np.int32), []
    for child, axes in enumerate(shape.axes):
        lines, weights = math.prod(shape.levels[axis] for axis in axes), table.weights
        if table.masks is not None:
            weights = table.masks[child] * (1.0 if weights is None else weights)
        if shape.states[child]:
            counts = np.zeros(lines * shape.levels[child])
            family = np.array([*axes, child], np.int32)
            _count(
                codes, family, levels, _NO_WEIGHTS if weights is None else weights, cells, counts
            )
            statistics.append(counts.reshape(lines, -1))
            continue
        assert table.values is not None
        members = [*shape.regressors[child], child]
        terms = np.ones((len(members) + 1, table.rows))
        np.subtract(table.values[members], centres[members, None], out=terms[1:])
        line = shape.lines(axes, codes)
        line[(codes[[*axes, *members]] < 0).any(axis=0)] = -1
        statistics.append(_moments(terms if weights is None else terms * weights**0.5, line, lines))
    return statistics


def _moments(terms: NDArray[np.float64], line: Ints, lines: int) -> NDArray[np.float64]:
    if lines == 1 and line.min() == 0:
        return (terms @ terms.T)[None]
    moments, order = np.zeros((lines, len(terms), len(terms))), np.argsort(line, kind="stable")
    present, starts = np.unique(line[order], return_index=True)
    for at, block in zip(present, np.split(terms[:, order], starts[1:], axis=1), strict=True):
        if at >= 0:
            moments[at] = block @ block.T
    return moments


_NO_WEIGHTS = np.empty(0)


@kernel
def _count(
    codes: Codes2, family: Ints, levels: Ints, weights: Floats, cells: Ints, counts: Floats
) -> None:
    """Add the rows without a blank in `family` to `counts`, with `cells` as scratch."""
    for row in range(len(cells)):
        cells[row] = 0
    for at in range(len(family)):
        column, arity = codes[family[at]], levels[family[at]]
        for row in range(len(cells)):
            blank = (cells[row] | column[row]) < 0
            cells[row] = -1 if blank else cells[row] * arity + column[row]
    for row in range(len(cells)):
        if cells[row] >= 0:
            counts[unsigned(cells[row])] += weights[row] if len(weights) else 1.0
