"""`learn`: from a table and a recipe to a result."""

import functools
import logging
import os
import platform
from collections.abc import Mapping
from typing import Any

from razorbn import graph
from razorbn.clock import Clock
from razorbn.constraints import Constraints, constrain
from razorbn.data.reading import read_table
from razorbn.data.table import Table
from razorbn.errors import KnowledgeError, RecipeError
from razorbn.knowledge import NO_KNOWLEDGE, Knowledge, read_knowledge
from razorbn.pipeline import finish, run_steps
from razorbn.problem import Findings, Observer, Run
from razorbn.recipe import Recipe, read_recipe
from razorbn.registry import plugin_manager
from razorbn.result import Record, Result
from razorbn.seeds import check_seed
from razorbn.settings import structure, unstructure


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
