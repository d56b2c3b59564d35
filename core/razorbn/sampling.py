"""Rows drawn from a network, and networks drawn at random."""

import math
import operator

import numpy as np

from razorbn.compiled import Codes2, Floats2, Ints, kernel, unsigned
from razorbn.compiled.randomness import Random, scramble, uniform
from razorbn.data.table import Table
from razorbn.errors import DataError, GraphError
from razorbn.graph import DAG
from razorbn.limits import MAX_FAMILY_CELLS, MAX_SAMPLE_CELLS, MAX_STATES, MAX_VARIABLES
from razorbn.network import Network
from razorbn.seeds import check_seed


def forward_sample(network: Network, rows: int, seed: int) -> Table:
    """Draw rows. With the same seed, a longer sample begins with the shorter one."""
    dag = network.dag
    if not 0 < rows * len(dag.variables) <= MAX_SAMPLE_CELLS:
        raise DataError(f"a sample has at least one row and at most {MAX_SAMPLE_CELLS:,} cells")
    codes = np.empty((len(dag.variables), rows), np.int16)
    arities = np.array([len(states) for states in network.states], np.int32)
    lines = np.empty(rows, np.int32)
    for child in dag.order:
        parents = np.array(dag.parent_numbers[child], np.int32)
        cumulative = network.probabilities[child].cumsum(axis=1)
        cumulative = np.ascontiguousarray(cumulative / cumulative[:, -1:])
        _draw(codes, child, parents, arities, cumulative, lines, Random(seed=check_seed(seed)))
    return Table(dag.variables, network.states, codes)


@kernel
def _draw(
    codes: Codes2,
    child: int,
    parents: Ints,
    arities: Ints,
    cumulative: Floats2,
    lines: Ints,
    random: Random,
) -> None:
    """Overwrite `codes[child]`, with `lines` as scratch."""
    random.seed = scramble(random.seed) + child
    for row in range(len(lines)):
        lines[row] = 0
    for at in range(len(parents)):
        parent = codes[parents[at]]
        arity = arities[parents[at]]
        for row in range(len(lines)):
            lines[row] = lines[row] * arity + parent[row]
    for row in range(len(lines)):
        chance, line, state = uniform(random), unsigned(lines[row]), 0
        for bound in range(cumulative.shape[1] - 1):
            state += chance >= cumulative[line, bound]
        codes[child, row] = state


def random_network(
    variables: int,
    arcs: int,
    *,
    states: int | tuple[int, int] = 2,
    max_parents: int = 5,
    concentration: float = 1.0,
    seed: int = 0,
) -> Network:
    """Draw a network whose names say nothing of its order.

    Arcs are drawn uniformly among those that follow a random order and keep within `max_parents`.
    `states` is a number or a range, ends included. Each row of probabilities is a symmetric
    Dirichlet draw; a lower `concentration` makes dependences stronger.
    """
    fewest, most = (states, states) if isinstance(states, int) else states
    if not (
        0 < variables <= MAX_VARIABLES and 0 < fewest <= most <= MAX_STATES and concentration > 0
    ):
        raise GraphError(
            f"a random network needs 1 to {MAX_VARIABLES:,} variables, 1 to {MAX_STATES:,} states "
            "and a concentration above zero"
        )
    room = sum(min(place, max_parents) for place in range(variables))
    if not 0 <= arcs <= room:
        raise GraphError(
            f"{variables} variables of up to {max_parents} parents have "
            f"0 to {room} arcs, not {arcs}"
        )
    rng = np.random.default_rng(check_seed(seed))
    order = rng.permutation(variables).tolist()
    parents: list[set[int]] = [set() for _ in order]
    while arcs:
        earlier, later = sorted(rng.integers(variables, size=2).tolist())
        family = parents[order[later]]
        if earlier < later and len(family) < max_parents and order[earlier] not in family:
            family.add(order[earlier])
            arcs -= 1
    arities = rng.integers(fewest, most + 1, variables).tolist()
    lines = [math.prod(arities[parent] for parent in family) for family in parents]
    if max(map(operator.mul, lines, arities)) > MAX_FAMILY_CELLS:
        raise GraphError(
            f"a table would pass {MAX_FAMILY_CELLS:,} cells; allow fewer parents or states"
        )
    names = tuple(f"X{number:0{len(str(variables - 1))}}" for number in range(variables))
    return Network(
        DAG.from_numbers(names, parents),
        tuple(tuple(f"s{state}" for state in range(arity)) for arity in arities),
        tuple(
            rng.dirichlet([concentration] * arity, size)
            for arity, size in zip(arities, lines, strict=True)
        ),
    )
