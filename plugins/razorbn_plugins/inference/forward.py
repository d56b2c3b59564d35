"""Forward sampling: each variable after its parents (Henrion 1988)."""

import numpy as np

from razorbn import Network, Table
from razorbn.compiled import Bools, Codes2, Floats2, Ints, kernel, unsigned
from razorbn.compiled.randomness import Random, scramble, uniform
from razorbn.inquiry import Inquiry


def fill_forward(network: Network, table: Table, seed: int) -> None:
    """Draw each blank given its parents, overwriting the table's arrays."""
    codes, values = table.codes, table.values
    levels, lines = np.array(network.levels, np.int32), np.empty(table.rows, np.int32)
    for child in network.dag.order:
        if network.tabular[child]:
            cumulative = network.tables[child].cumsum(axis=1)
            cumulative = np.ascontiguousarray(cumulative / cumulative[:, -1:])
            parents = np.array(network.axes[child], np.int32)
            _draw(codes, child, parents, levels, cumulative, lines, Random(seed=seed))
            continue
        assert values is not None
        rng, blank = np.random.default_rng([seed, child]), codes[child] < 0
        if network.states[child]:
            bounds = np.exp(network.log_shares(child, table))[:, :-1].cumsum(axis=1)
            drawn = (rng.random((table.rows, 1)) >= bounds).sum(axis=1)
            codes[child, blank] = drawn[blank]
        else:
            mean, variance = network.normals(child, table)
            mean += np.sqrt(variance) * rng.standard_normal(table.rows)
            np.copyto(values[child], mean, where=blank)
            codes[child] = 0


def fill_barren(inquiry: Inquiry, was_pending: Bools) -> None:
    """Finish the rows just drawn, by drawing the blanks that have nothing observed below them."""
    drawn = was_pending & ~inquiry.pending & (inquiry.log_likelihoods > -np.inf)
    whole = inquiry.completed
    if drawn.all():
        fill_forward(inquiry.network, whole, inquiry.seed)
    elif drawn.any():
        part = whole.take(np.flatnonzero(drawn))
        # Another engine may draw other rows, which must not get the same numbers.
        fill_forward(inquiry.network, part, inquiry.seed ^ (1 + int(drawn.argmax())) << 24)
        whole.codes[:, drawn] = part.codes
        if whole.values is not None:
            whole.values[:, drawn] = part.values


@kernel
def _draw(
    codes: Codes2,
    child: int,
    parents: Ints,
    levels: Ints,
    cumulative: Floats2,
    lines: Ints,
    random: Random,
) -> None:
    """Overwrite the blanks of `codes[child]`, with `lines` as scratch."""
    random.seed = scramble(random.seed) + child
    for row in range(len(lines)):
        lines[row] = 0
    for at in range(len(parents)):
        parent = codes[parents[at]]
        arity = levels[parents[at]]
        for row in range(len(lines)):
            lines[row] = lines[row] * arity + parent[row]
    for row in range(len(lines)):
        chance, line, state = uniform(random), unsigned(lines[row]), 0
        for bound in range(cumulative.shape[1] - 1):
            state += chance >= cumulative[line, bound]
        if codes[child, row] < 0:
            codes[child, row] = state
