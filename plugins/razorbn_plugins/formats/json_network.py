"""Networks as plain data."""

import math
from typing import Any

import numpy as np

from razorbn import DAG, Network
from razorbn.errors import GraphError
from razorbn.network import check_family
from razorbn.settings import structure
from razorbn_plugins.formats.building import (
    check_probabilities,
    check_regressions,
    check_states,
    gaussian_network,
)


def network_to_plain(network: Network) -> dict[str, Any]:
    names = network.dag.variables
    return {
        "states": dict(zip(names, network.states, strict=True)),
        "cuts": dict(network.cuts),
        "missing": network.missing,
        "tables": {name: table.tolist() for name, table in zip(names, network.tables, strict=True)},
    }


def network_from_plain(dag: DAG, plain: Any) -> Network:
    states = structure(dict[str, tuple[str, ...]], plain["states"], "network.states")
    cuts = structure(dict[str, tuple[float, ...]], plain["cuts"], "network.cuts")
    network = Network(
        dag,
        tuple(states[name] for name in dag.variables),
        tuple(np.array(plain["tables"][name], np.float64) for name in dag.variables),
        cuts,
        structure(tuple[str, ...], plain["missing"], "network.missing"),
    )
    for name, points in cuts.items():
        rising = np.isfinite(points).all() and list(points) == sorted(set(points))
        if not rising or network.levels[dag.number(name)] != len(points) + 1:
            raise GraphError(f"{name!r} needs rising cut points, one fewer than its states")
        check_states(name, list(map(str, range(len(points) + 1))))
    for child, (name, table) in enumerate(zip(dag.variables, network.tables, strict=True)):
        lines = math.prod(network.levels[axis] for axis in network.axes[child])
        check_family(name, len(dag.parent_numbers[child]), lines * (len(states[name]) or 1))
        width = len(states[name]) or len(network.regressors[child]) + 2
        if table.shape != (lines, width):
            raise GraphError(f"{name!r} needs a table of {lines:,} rows of {width} numbers")
        if states[name]:
            check_states(name, states[name])
            check_probabilities(name, table, 1e-9)
        else:
            check_regressions(name, table)
    return network


def read_regressions(document: dict[str, Any]) -> Network:
    """Read a Gaussian network as pgmpy keeps it: `nodes`, `arcs` and `cpds`."""
    dag, families = (
        DAG(structure(tuple[str, ...], document["nodes"], "nodes"), document["arcs"]),
        {},
    )
    for name in dag.variables:
        slopes = dict(document["cpds"][name]["coefficients"])
        families[name] = slopes.pop("(Intercept)"), slopes, document["cpds"][name]["variance"]
        if set(slopes) != set(dag.parents(name)):
            raise GraphError(f"{name!r} needs a coefficient for each parent, and no other")
    return gaussian_network(families)
