"""One thread's workspace, and the rows of a family sorted into strata."""

from typing import Final

import numpy as np

from razorbn import Table
from razorbn.compiled import Floats, Floats2, Ints, Ints2, Struct, routine, struct, unsigned
from razorbn.counting.index import Index
from razorbn.limits import MAX_PARENTS

BLOCK: Final = 256
"""Rows that a logistic regression handles at a time, in the CPU's cache."""

MAX_COEFFICIENTS: Final = 64
"""Of one logistic regression: the child's states less one, times its numeric parents plus one."""

SHAPE_POINTS: Final = 65


@struct
class Strata(Struct):
    """Rows in `order[side, :counts[side]]`, equal `ids` together, and what was fitted to them.

    Sides 0 and 1 take turns. `columns` holds the numeric parents and then the child, in that
    order of rows, standardised.
    """

    index: Index
    values: Floats2
    means: Floats
    spreads: Floats
    order: Ints2
    ids: Ints2
    counts: Ints
    starts: Ints
    regressors: Ints
    weights: Floats
    columns: Floats2
    matrix: Floats2
    vectors: Floats2
    block: Floats2
    totals: Floats
    shape: Floats  # a histogram of errors; empty if they are taken to be normal
    size: int = 0  # the number of regressors
    configurations: float = 0.0  # of the discrete parents, seen or not
    rows: float = 0.0
    parameters: float = 0.0  # those that the rows bear on
    optimism: float = 0.0  # twice the log-likelihood that fitting them gains by chance


def new_strata(table: Table, *, any_shape: bool = False) -> Strata:
    """Allocate the workspace. Pages that no family reaches are never touched."""
    assert table.values is not None
    means, spreads = np.zeros(len(table.names)), np.ones(len(table.names))
    for variable in np.flatnonzero(np.array(table.arities) == 0):
        present = table.codes[variable] >= 0
        weights = None if table.weights is None else table.weights[present]
        values = table.values[variable, present]
        if len(values) and (weights is None or weights.any()):
            means[variable] = mean = np.average(values, weights=weights)
            spreads[variable] = np.sqrt(np.average((values - mean) ** 2, weights=weights)) or 1
    width = min(table.arities.count(0), MAX_PARENTS) + 2
    side = max(width, MAX_COEFFICIENTS)
    return Strata(
        index=table.index,
        values=table.values,
        means=means,
        spreads=spreads,
        order=np.empty((2, table.rows + 1), np.int32),
        ids=np.empty((2, table.rows + 1), np.int32),
        counts=np.zeros(2, np.int32),
        starts=np.empty(max(table.arities) + 2, np.int32),
        regressors=np.empty(len(table.names) + 1, np.int32),
        weights=np.empty(table.rows),
        columns=np.empty((width, table.rows)),
        matrix=np.empty((side, side)),
        vectors=np.empty((4, side)),
        block=np.empty((MAX_COEFFICIENTS + 4, BLOCK)),
        shape=np.zeros(SHAPE_POINTS * any_shape),
        totals=np.empty(max(table.arities) + 1),
    )


@routine
def keep_complete(strata: Strata, side: int, variable: int) -> None:
    """Drop from one side the rows in which `variable` is missing."""
    if not strata.index.has_gaps[variable]:
        return
    order, ids, codes = strata.order[side], strata.ids[side], strata.index.codes[variable]
    kept = unsigned(0)
    for at in range(unsigned(strata.counts[side])):
        order[kept], ids[kept] = order[at], ids[at]
        kept += unsigned(codes[unsigned(order[at])] >= 0)
    strata.counts[side] = kept


@routine
def add_parent(strata: Strata, side: int, variable: int) -> int:
    """Take in one more parent, which no row may lack. Return the side that then holds the rows."""
    arity = strata.index.arities[variable]
    if not arity:
        strata.regressors[strata.size] = variable
        strata.size += 1
        return side
    order, ids, count = strata.order[side], strata.ids[side], unsigned(strata.counts[side])
    new_order, new_ids = strata.order[1 - side], strata.ids[1 - side]
    codes, starts = strata.index.codes[variable], strata.starts
    for state in range(arity + 1):
        starts[state] = 0
    for at in range(count):
        starts[unsigned(codes[unsigned(order[at])] + 1)] += 1
    for state in range(arity):
        starts[state + 1] += starts[state]
    for at in range(count):
        state = codes[unsigned(order[at])]
        place = unsigned(starts[unsigned(state)])
        starts[unsigned(state)] += 1
        new_order[place], new_ids[place] = order[at], ids[at]
    # Renumber, so that no id exceeds the number of rows however many parents there are.
    stratum, start = -1, 0
    for state in range(arity):
        previous = -1
        for at in range(unsigned(start), unsigned(starts[state])):
            stratum += new_ids[at] != previous
            previous, new_ids[at] = new_ids[at], stratum
        start = starts[state]
    strata.counts[1 - side] = count
    strata.configurations *= arity
    return 1 - side


@routine
def arrange(strata: Strata, child: int, parents: Ints, left_out: int) -> int:
    """Sort the usable rows by all `parents` but `left_out`, and return the side that holds them."""
    index, order, ids, count = strata.index, strata.order[0], strata.ids[0], unsigned(0)
    for row in range(unsigned(index.codes.shape[1])):
        order[count], ids[count] = row, 0
        usable = not len(index.weights) or index.weights[row] > 0
        count += unsigned(usable and (not len(index.masks) or index.masks[child, row]))
    strata.counts[0], strata.size, strata.configurations, side = count, 0, 1.0, 0
    keep_complete(strata, side, child)
    for at in range(len(parents)):
        if parents[at] != left_out:
            keep_complete(strata, side, parents[at])
            side = add_parent(strata, side, parents[at])
    return side


@routine
def gather(strata: Strata, side: int, child: int) -> None:
    """Copy the weights, the numeric parents and the child into `columns`."""
    index, order, count = strata.index, strata.order[side], unsigned(strata.counts[side])
    weights = strata.weights
    for at in range(count):
        weights[at] = index.weights[unsigned(order[at])] if len(index.weights) else 1.0
    for place in range(strata.size + 1):
        variable = strata.regressors[place] if place < strata.size else child
        column, codes, values = (
            strata.columns[place],
            index.codes[variable],
            strata.values[variable],
        )
        mean, scale = strata.means[variable], 1 / strata.spreads[variable]
        if index.arities[variable]:
            for at in range(count):
                column[at] = codes[unsigned(order[at])]
        else:
            for at in range(count):
                column[at] = (values[unsigned(order[at])] - mean) * scale
