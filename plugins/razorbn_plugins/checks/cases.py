"""Small random problems, rich in ties, with knowledge that some graph can meet."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import razorbn
from razorbn.recipe import Recipe


class CheckFailed(AssertionError):  # noqa: N818
    """A component broke its contract; the message says how, and on what."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise CheckFailed(message)


class Case(NamedTuple):
    """Columns by name, and knowledge as a user would give it."""

    columns: dict[str, NDArray[Any]]
    knowledge: dict[str, Any]


def kinds_of_table(recipe: Recipe) -> list[str]:
    """List the kinds of table that the recipe's score and test both claim to take."""
    parts = [part.accepts for part in (recipe.score, recipe.test) if part is not None]
    kinds = [kind for kind in ("discrete", "continuous") if all(kind in part for part in parts)]
    return kinds + ["mixed"] * (len(kinds) == 2)


def random_case(seed: int, kind: str = "discrete") -> Case:
    """Draw a table of one of the `kinds_of_table`. Some have a copied or a constant column."""
    rng = np.random.default_rng(seed)
    size, rows = int(rng.integers(3, 8)), int(rng.choice([30, 200, 600]))
    network = razorbn.random_network(
        size,
        int(rng.integers(size - 1, 2 * size - 2)),
        states=(2, 4),
        continuous={"continuous": size, "mixed": size // 2}.get(kind, 0),
        concentration=0.5,
        seed=seed,
    )
    table = network.sample(rows, seed=seed)
    columns = {
        name: np.array(states, object)[codes]
        if states or table.values is None
        else table.values[at]
        for at, (name, states, codes) in enumerate(
            zip(table.names, table.states, table.codes, strict=True)
        )
    }
    if rng.random() < 0.4:
        columns["copy"] = columns[table.names[0]]
    if rng.random() < 0.3 and kind != "continuous":
        columns["constant"] = np.full(rows, "same", object)
    if kind == "incomplete":
        columns = {name: np.where(rng.random(rows) < 0.1, "", own) for name, own in columns.items()}
    return Case(columns, _random_knowledge(list(columns), rng) if rng.random() < 0.75 else {})


def _random_knowledge(names: list[str], rng: np.random.Generator) -> dict[str, Any]:
    """Make knowledge that agrees with a random order, and so often not with the data."""
    order = [names[at] for at in rng.permutation(len(names))]
    knowledge: dict[str, Any] = {"required": [], "forbidden": [], "not_adjacent": []}
    for pair in itertools.combinations(order, 2):
        key = rng.choice([*knowledge, "free"], p=[0.1, 0.1, 0.1, 0.7])
        if key != "free":
            knowledge[key].append(pair)
        if rng.random() < 0.1:
            knowledge["forbidden"].append(pair[::-1])
    if rng.random() < 0.4:
        knowledge["tiers"] = [order[:2], order[2:-1]]
    needed = [child for _, child in knowledge["required"]]
    knowledge["max_parents"] = {
        name: needed.count(name) + int(rng.integers(3)) for name in order if rng.random() < 0.4
    }
    return knowledge
