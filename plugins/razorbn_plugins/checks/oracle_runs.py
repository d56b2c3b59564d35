"""Random graphs and runs with the oracle, by which separator rules are checked."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from razorbn import DAG, Result, Table, learn


def random_dags(count: int, seed: int = 0) -> Iterator[DAG]:
    """Draw graphs of 4 to 12 variables, with up to three arcs to a variable."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        names = [f"v{number:02}" for number in rng.permutation(rng.integers(4, 13))]
        pairs = list(itertools.combinations(names, 2))
        chosen = rng.permutation(len(pairs))[: int(len(names) * rng.uniform(0.7, 3))]
        yield DAG(names, [pairs[at] for at in chosen])


def learn_by_oracle(dag: DAG, *steps: str | Mapping[str, Any], **options: Any) -> Result:
    """Run steps with d-separation in `dag` for the test. `options` are those of `learn`."""
    names = dag.variables
    table = Table(names, (("0", "1"),) * len(names), np.int16([[0, 1]] * len(names)))  # type: ignore[arg-type]
    return learn(table, {"test": {"use": "oracle", "graph": dag}, "steps": steps}, **options)
