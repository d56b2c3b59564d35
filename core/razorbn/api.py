"""The functions that most programs need."""

import functools
import logging
import math
import os
import platform
from collections.abc import Mapping
from typing import Any

from razorbn import graph
from razorbn.clock import Clock
from razorbn.components import Estimator, Score, check_accepts, estimators, scores
from razorbn.constraints import Constraints, constrain
from razorbn.data.reading import Columns, read_table
from razorbn.data.table import Table
from razorbn.errors import DataError, GraphError, KnowledgeError, RecipeError
from razorbn.knowledge import NO_KNOWLEDGE, Knowledge, read_knowledge
from razorbn.network import Network
from razorbn.pipeline import finish, run_steps
from razorbn.problem import Findings, Observer, Run
from razorbn.recipe import Recipe, read_recipe
from razorbn.registry import plugin_manager
from razorbn.result import Record, Result
from razorbn.scoring import Scoring
from razorbn.seeds import check_seed
from razorbn.settings import structure, unstructure
from razorbn.storage import read_dag, read_graph


def learn(
    table: Any,
    recipe: Any = "auto",
    *,
    score: Any = None,
    test: Any = None,
    max_parents: int | None = None,
    knowledge: Any = None,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    settings: Mapping[str, Any] | None = None,
    observer: Observer | None = None,
) -> Result:
    """Learn a network's graph from a table.

    Args:
        table: A path, a pandas, Polars or Arrow frame, a mapping of columns, or an array.
        recipe: An installed recipe's name, a YAML file or a mapping.
        score: In place of the recipe's: a name, `{"use": name, **settings}` or a component.
        test: The same for the recipe's independence test.
        max_parents: The most parents that any variable may have.
        knowledge: A YAML file or mapping with `required`, `forbidden`, `not_adjacent`, `tiers`
            and `max_parents`.
        seed: For steps that use chance; 0 unless given.
        threads: At most this many; by default, one per core. The result does not depend on it.
        time_limit: Seconds after which to return the best graph so far. Ctrl-C does the same.
        settings: Changes to the recipe by path, such as `{"score.ess": 10}`.
        observer: Called with each event's name and details; see `razorbn.hookspecs`.

    Raises:
        RazorbnError: For a mistake in any of these, with a message that names it.
    """
    given = {"score": score, "test": test, "max_parents": max_parents}
    recipe = read_recipe(
        recipe,
        {key: value for key, value in given.items() if value is not None} | dict(settings or {}),
    )
    known, seed = read_knowledge(knowledge), check_seed(0 if seed is None else seed)
    threads, clock = _threads(threads), Clock(_seconds(time_limit))
    table = read_table(table, recipe.columns)
    for note in table.notes:
        logging.getLogger("razorbn").info("%s", note)
    try:
        constraints = constrain(table, known, recipe.max_parents)
    except KnowledgeError as error:  # the variable may be a column that was set aside
        raise KnowledgeError("; ".join([str(error), *table.notes[:3]])) from None
    run = Run(table, recipe, constraints, seed, threads, clock, _observers(observer))
    with clock.catching_interrupts():
        found, value = finish(run, run_steps(run, recipe.steps, Findings()))
    assert found.dag is not None
    return Result(
        dag=found.dag,
        score=value,
        bound=found.bound,
        optimal=found.optimal,
        scope=found.scope,
        stats=_stats(run),
        notes=(*table.notes, *run.notes),
        table=table,
        make_cpdag=functools.partial(
            _cpdag, found.dag, found.cpdag, None if known is NO_KNOWLEDGE else constraints
        ),
        make_record=functools.partial(_record, table, recipe, known, seed, found.details),
    )


def score(graph: Any, table: Any, score: Any = None) -> float:
    """Score a graph, result, network, file or model string on a table.

    The score is by default a result's own, and otherwise that of the `auto` recipe.
    """
    return math.fsum(local_scores(graph, table, score).values())


def local_scores(graph: Any, table: Any, score: Any = None) -> dict[str, float]:
    """Give each variable's part of `score`."""
    holder = read_graph(graph)
    dag, table = read_dag(holder), _table_for(holder, table)
    component = resolve_score(holder, score)
    check_accepts(scores, component, table)
    for breach in constrain(table, NO_KNOWLEDGE).breaches(dag):
        raise GraphError(f"cannot score this graph: {breach}")
    values = Scoring(component, table).local_scores(dag.parent_numbers)
    return dict(zip(dag.variables, values.tolist(), strict=True))


def resolve_score(holder: Any, score: Any) -> Score:
    """Return the score that `razorbn.score` uses for these arguments."""
    own = holder.recipe.get("score") if isinstance(holder, Result) else None
    return structure(Score, score or own or read_recipe("auto").score, "score")  # type: ignore[no-any-return]


def fit(graph: Any, table: Any, estimator: Any = None) -> Network:
    """Estimate the parameters of a graph, result, network, file or model string."""
    holder = read_graph(graph)
    table = _table_for(holder, table)
    component: Estimator = structure(Estimator, estimator or "default", "estimator")
    check_accepts(estimators, component, table)
    return component.fit(read_dag(holder), table)


def compare(truth: Any, guess: Any) -> graph.Comparison:
    """Compare the CPDAGs of two graphs, results, networks, files or model strings."""
    return graph.compare(read_graph(truth), read_graph(guess))


def _table_for(holder: Any, source: Any) -> Table:
    """Read a graph's columns, as the kinds that its result or network knows them to be."""
    names, columns = read_dag(holder).variables, Columns()
    if isinstance(holder, Network):
        columns = Columns(discrete=names)
    elif isinstance(holder, Result) and not isinstance(source, Table):
        states = holder.record.data["states"]
        discrete = tuple(name for name in names if states[name])
        columns = Columns(
            discrete=discrete, continuous=tuple(name for name in names if not states[name])
        )
    table = read_table(source, columns)
    try:
        return table.select(names)
    except DataError as error:
        raise DataError(
            "; ".join([f"the table lacks a column of the graph: {error}", *table.notes[:3]])
        ) from None


def _threads(threads: int | None) -> int:
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    if threads is not None and structure(int, threads, "threads") < 1:
        raise RecipeError(f"threads: expected 1 or more, not {threads}")
    return cores if threads is None else min(int(threads), cores)


def _seconds(time_limit: float | None) -> float | None:
    if time_limit is not None and structure(float, time_limit, "time_limit") < 0:
        raise RecipeError(f"time_limit: expected zero or more seconds, not {time_limit}")
    return None if time_limit is None else float(time_limit)


def _observers(own: Observer | None) -> tuple[Observer, ...]:
    hook = plugin_manager().hook.razorbn_event
    hooked = (
        [lambda event, details: hook(event=event, details=details)] if hook.get_hookimpls() else []
    )
    return (*hooked, *([own] if own else []))


def _stats(run: Run) -> dict[str, Any]:
    return {
        "seconds": run.clock.elapsed,
        "stopped": run.clock.stopped or run.steps[-1].get("stopped", "finished"),
        "cut_short": run.clock.stopped is not None,
        "families": sum(step["families"] for step in run.steps),
        "moves": sum(step.get("moves", 0) for step in run.steps),
        "steps": run.steps,
    }


def _cpdag(dag: graph.DAG, cpdag: graph.CPDAG | None, knowledge: Constraints | None) -> graph.CPDAG:
    return cpdag or dag.to_cpdag(knowledge.settled(dag) if knowledge else ())


def _record(
    table: Table, recipe: Recipe, knowledge: Knowledge, seed: int, details: Mapping[str, Any]
) -> Record:
    import numba
    import numpy

    from razorbn import __version__

    versions = {
        "razorbn": __version__,
        "python": platform.python_version(),
        "numpy": numpy.__version__,
        "numba": numba.__version__,
    }
    states = {name: list(states) for name, states in zip(table.names, table.states, strict=True)}
    data = {"digest": table.digest, "rows": table.rows, "states": states}
    return Record(
        unstructure(recipe), unstructure(knowledge), seed, versions, data, unstructure(details)
    )
