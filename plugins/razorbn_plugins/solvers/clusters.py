"""Cluster cuts, found by tabu search.

In any cluster of variables, the first k of an order have fewer than k parents inside it (k = 1:
Jaakkola, Sontag, Globerson and Meila 2010; any k: Cussens 2011). So at most |cluster| - k members
have k or more.
"""

import graphlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from razorbn.compiled import (
    Bools,
    Bools2,
    Codes2,
    Floats,
    Ints,
    Longs,
    Struct,
    kernel,
    routine,
    struct,
)
from razorbn.compiled.randomness import Random, uniform
from razorbn_plugins.parent_sets.sets import ParentSets

T = {"steps": 30, "orders": (1, 2, 3), "size": 0.01}
_VIOLATED = 0.01
_TENURE = 4

Cut = tuple[NDArray[np.int8], float]


@struct
class _Search(Struct):
    offsets: Longs
    members: Codes2
    shares: Floats
    random: Random
    inside: Bools
    changes: Floats
    pulls: Floats
    tabu: Ints
    clusters: Bools2  # the best from each seed
    violations: Floats
    size_cost: float
    steps: int


def cluster_cuts(
    sets: ParentSets, support: Longs, shares: Floats, random: Random, most: int
) -> Iterator[Cut]:
    """Find up to `most` cuts of each order that a solution breaks."""
    size, used = sets.variables, sets.only(support)
    search = _Search(
        offsets=used.offsets,
        members=used.members,
        shares=shares,
        random=random,
        inside=np.zeros(size + 1, np.bool_),
        changes=np.empty(size + 1),
        pulls=np.empty(size + 1),
        tabu=np.empty(size, np.int32),
        clusters=np.zeros((size, size + 1), np.bool_),
        violations=np.empty(size),
        size_cost=T["size"],
        steps=T["steps"],
    )
    for order in T["orders"]:
        _search(search, order)
        ranked = np.argsort(-search.violations, kind="stable")[: (search.violations > 0).sum()]
        found = list({search.clusters[seed].tobytes(): seed for seed in ranked}.values())
        clusters = list(search.clusters[found[:most]])
        if order == 1 and not clusters:
            clusters = _whole_cycle(used, shares)
        for cluster in clusters:
            row = np.zeros(len(sets), np.int8)
            _write(sets.offsets, sets.members, cluster, order, row)
            yield row, float(cluster.sum() - order)


def _whole_cycle(used: ParentSets, shares: Floats) -> list[Bools]:
    """Find a cycle among the sets that are wholly chosen, however long it is."""
    rows = np.flatnonzero(shares > 1 - 1e-6)
    graph = dict(zip(used.children[rows].tolist(), used.parents(rows), strict=True))
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return [np.isin(np.arange(used.variables + 1), error.args[1])]
    return []


@kernel
def _write(offsets: Longs, members: Codes2, inside: Bools, order: int, row: NDArray[Any]) -> None:
    for child in range(len(offsets) - 1):
        for column in range(offsets[child], offsets[child + 1] if inside[child] else 0):
            count = 0
            for at in range(members.shape[1]):
                count += inside[members[column, at]]
            row[column] = count >= order


@routine
def _weigh(search: _Search, order: int) -> float:
    """Return the members' share with few parents inside, and how each toggle would change it."""
    inside, members, changes, total = search.inside, search.members, search.changes, 0.0
    for variable in range(len(changes)):
        changes[variable] = search.pulls[variable] = 0.0
    for child in range(len(search.tabu)):
        few = 1.0
        for column in range(search.offsets[child], search.offsets[child + 1]):
            count, share = 0, search.shares[column]
            for at in range(members.shape[1]):
                count += inside[members[column, at]]
            few -= share * (count >= order)
            if inside[child] and count <= order:
                for at in range(members.shape[1]):
                    parent = members[column, at]
                    if inside[parent]:
                        changes[parent] += share * (count == order)
                    elif count < order:
                        changes[parent] -= share * (count == order - 1)
                        search.pulls[parent] += share
        changes[child] += -few if inside[child] else few
        total += few * inside[child]
    return total


@kernel
def _search(search: _Search, order: int) -> None:
    inside, variables = search.inside, len(search.tabu)
    for seed in range(variables):
        for variable in range(variables):
            inside[variable], search.tabu[variable] = variable == seed, 0
        size, record = 1, 0.0
        search.tabu[seed] = search.steps // 2
        for step in range(search.steps):
            violation = order - _weigh(search, order)
            merit = violation / (1 + search.size_cost * size)
            if size > order and violation > _VIOLATED and merit > record:
                record = merit
                for variable in range(variables):
                    search.clusters[seed, variable] = inside[variable]
            choice, least = -1, np.inf
            for variable in range(variables):
                change = search.changes[variable] - 0.1 * search.pulls[variable]
                useful = size > order + 1 if inside[variable] else change < 1 - 1e-06
                if useful and search.tabu[variable] <= step and change < least:
                    change += 0.05 * uniform(search.random)
                    if change < least:
                        choice, least = variable, change
            if choice < 0:
                break
            inside[choice], search.tabu[choice] = not inside[choice], step + _TENURE
            size += 2 * inside[choice] - 1
        search.violations[seed] = record
