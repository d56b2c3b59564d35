"""The rounds of stochastic structural EM."""

import math

import attrs
import numpy as np

from razorbn import DAG, Findings, Table
from razorbn.clock import Clock
from razorbn.components.transform import Context
from razorbn.constraints import constrain
from razorbn.knowledge import NO_KNOWLEDGE
from razorbn.pipeline import run_steps
from razorbn.problem import Run
from razorbn.recipe import read_recipe
from razorbn_plugins.estimators.counts import Bayesian

_SEARCH = {"score": "bic", "steps": ["tabu"]}
_SAMPLE_ROWS = 30_000
_ROUNDS_ON_ALL_ROWS = 2
_MOST_COPIES = 1_000_000
_ESTIMATOR = Bayesian(iterations=0)


def complete(table: Table, context: Context, rounds: int | None, seed: int) -> Table:
    """Return the table with every blank filled, each case by a draw of its own."""
    table = _one_case_per_row(table)
    rounds = _rounds_for(table) if rounds is None else rounds
    recipe, constraints = read_recipe(_SEARCH), constrain(table, NO_KNOWLEDGE)
    clock, progress = Clock(within=context.clock), context.clock.progress
    # Small seeds would repeat the very draws from which a simulated table was made.
    random, part = np.random.default_rng([seed, table.rows]), table
    if table.rows > 2 * _SAMPLE_ROWS and rounds > _ROUNDS_ON_ALL_ROWS:
        rows = random.choice(table.rows, _SAMPLE_ROWS, replace=False)
        part = table.take(np.sort(rows))
    found = Findings(DAG(table.names))
    network = _ESTIMATOR.fit(DAG(table.names), table)
    with progress.showing("filling in blanks", total=rounds):
        for turn in range(rounds):
            if clock.expired():
                break
            chance = int(random.integers(2**62))
            filled = network.impute(
                table if turn >= rounds - _ROUNDS_ON_ALL_ROWS else part, seed=chance
            )
            run = Run(filled, recipe, constraints, chance, context.threads, clock)
            found = run_steps(run, recipe.steps, found)
            assert found.dag is not None
            network = _ESTIMATOR.fit(found.dag, filled)
            progress.done += 1
    return network.impute(table, seed=int(random.integers(2**62)))


def _rounds_for(table: Table) -> int:
    """Each round keeps a share of the last one's error; go on until it is below sampling error."""
    shares = np.sort((table.codes < 0).mean(axis=1))
    kept = min(0.85, max(1e-3, 1 - float(np.prod(1 - shares[-3:]))))  # in a family of three
    for_graph = int(4.5 * kept)  # which is slower to settle than its parameters
    return max(2, math.ceil(math.log(0.3 / math.sqrt(table.rows)) / math.log(kept))) + for_graph


def _one_case_per_row(table: Table) -> Table:
    """Split an incomplete row that counts many times, as far as memory allows."""
    if table.weights is None:
        return table
    weights, gappy = table.weights, table.codes.min(axis=0) < 0
    per_copy = max(1.0, weights[gappy].sum() / _MOST_COPIES)
    copies = np.where(gappy, np.ceil(weights / per_copy), weights > 0).astype(np.int64)
    rows = np.repeat(np.arange(table.rows), copies)
    place = np.arange(len(rows)) - (np.cumsum(copies) - copies)[rows]
    shares = weights[rows] / copies[rows]
    if np.array_equal(weights, np.rint(weights)):  # whole weights count faster, so keep them whole
        shares = (weights[rows] + place) // copies[rows]
    return attrs.evolve(table.take(rows), weights=None if (shares == 1).all() else shares)
