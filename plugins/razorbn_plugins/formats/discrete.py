"""A network as the formats and libraries that hold only discrete ones need it."""

from typing import Any

import attrs
import numpy as np

from razorbn import Network, Result, fit
from razorbn.display import level_names
from razorbn.errors import listing
from razorbn.storage import read_network
from razorbn_plugins.estimators.counts import RANGES, quantile_cuts
from razorbn_plugins.formats.naming import report
from razorbn_plugins.inference.ranges import range_probabilities

_SAMPLED_CELLS = 2**23


def discrete_network(content: Any) -> Network:
    """Take a result's or file's network, and bin its continuous variables if it has any."""
    network = read_network(content)
    if all(network.states):
        return network
    names = network.dag.variables
    measured = [variable for variable, states in enumerate(network.states) if not states]
    table = content.table if isinstance(content, Result) else None
    table = table or network.sample(_SAMPLED_CELLS // max(len(names), 32))
    cuts = {names[variable]: quantile_cuts(table, variable, RANGES) for variable in measured}
    ranged = attrs.evolve(network, cuts=cuts | dict(network.cuts))
    states = tuple(level_names(ranged, variable) for variable in range(len(names)))
    tables = list(network.tables)
    if any(network.regressors):
        binned = attrs.evolve(table, states=states, codes=ranged.levels_in(table), values=None)
        estimated = fit(network.dag, binned).tables
    for at in measured:
        tables[at] = estimated[at] if network.regressors[at] else range_probabilities(ranged, at)
    report(
        f"binned the numbers of {listing(names[at] for at in measured)}; .json keeps them, "
        "and `learn --discretise quantile` learns with bins from the start"
    )
    return attrs.evolve(ranged, states=states, tables=tuple(tables))


def without_constants(network: Network) -> Network:
    """Give each variable of one state a second that never occurs, since other tools need two."""
    constants = [variable for variable, count in enumerate(network.levels) if count == 1]
    if not constants:
        return network
    tables = []
    for child, table in enumerate(network.tables):
        shape = [network.levels[parent] for parent in network.axes[child]]
        table = np.pad(table, ((0, 0), (0, table.shape[1] == 1))).reshape(*shape, -1)
        wider = np.broadcast_to(table, [*(max(count, 2) for count in shape), table.shape[-1]])
        tables.append(wider.reshape(-1, table.shape[-1]))
    states = [own if own[1:] else (*own, f"not_{own[0]}") for own in network.states]
    names = listing(network.dag.variables[variable] for variable in constants)
    report(f"added a second state, of probability zero, to {names}")
    return Network(network.dag, tuple(states), tuple(tables))
