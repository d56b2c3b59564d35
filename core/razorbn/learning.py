"""`learn`: from a table and a recipe to a result."""

import contextlib
import functools
import itertools
import logging
import os
from collections.abc import Callable, Mapping
from typing import Any

import attrs

from razorbn.changes import ScoreChanges
from razorbn.clock import TIME_LIMIT, Clock
from razorbn.compiled.ahead import compiling_ahead
from razorbn.components.executor import executor_for
from razorbn.components.transform import Context, transformed
from razorbn.constraints import constrain
from razorbn.data.options import NO_OVERRIDES
from razorbn.data.reading import read_table
from razorbn.data.table import Table
from razorbn.errors import RecipeError
from razorbn.inputs import ScoredTable, ScoreFormat, read_as
from razorbn.knowledge import read_knowledge
from razorbn.pipeline import finish, run_steps
from razorbn.problem import Findings, Observer, Run, class_of
from razorbn.recipe import Recipe, Step, read_recipe
from razorbn.record import Record, record_of
from razorbn.registry import plugin_manager
from razorbn.result import Result
from razorbn.seeds import check_seed
from razorbn.settings import structure


def learn(
    table: Any,
    recipe: Any = "auto",
    *,
    score: Any = None,
    test: Any = None,
    max_parents: int | None = None,
    knowledge: Any = None,
    bootstrap: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    scheduler: Any = None,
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
            and `max_parents`; a Tetrad knowledge file; or a from/to list of required arcs.
        bootstrap: Learn again on this many resamples, and keep the edges that most of them have.
        seed: For steps that use chance; 0 unless given.
        threads: At most this many; by default, one per core. The result does not depend on it.
        time_limit: Seconds after which to return the best graph so far. Ctrl-C does the same.
        scheduler: A Dask scheduler's address, or a client, for steps that can spread their work.
        settings: Changes to the recipe by path, such as `{"score.ess": 10}` or
            `{"columns.drop": ["name"]}`.
        observer: Called with each event's name and details; see `razorbn.hookspecs`.

    Raises:
        RazorbnError: For a mistake in any of these, with a message that names it.
    """
    table = read_as(ScoreFormat, table)
    if rowless := isinstance(table, ScoredTable):
        recipe, score = table.recipe if recipe == "auto" else recipe, score or table.score
    given = {"score": score, "test": test, "max_parents": max_parents}
    changes = {key: value for key, value in given.items() if value is not None}
    recipe = _recipe(recipe, changes | dict(settings or {}), bootstrap)
    known, seed = read_knowledge(knowledge), check_seed(0 if seed is None else seed)
    threads, clock = usable_threads(threads), Clock(_seconds(time_limit))
    executor = executor_for(scheduler)
    if rowless and (bootstrap is not None or recipe.columns != NO_OVERRIDES):
        raise RecipeError("a file of local scores has no rows to resample and no columns to read")
    with contextlib.ExitStack() as stack:
        if threads > 1:
            stack.enter_context(compiling_ahead())
        as_read = read_table(table, recipe.columns, threaded=threads > 1)
        executor = stack.enter_context(executor.opened())
        stack.enter_context(clock.catching_interrupts())
        table = _prepared(as_read, recipe, clock, threads)
        constraints = constrain(table, known, recipe.max_parents)
        run = Run(
            table,
            recipe,
            constraints,
            seed,
            threads,
            clock,
            _observers(observer),
            executor=executor,
        )
        found, value = finish(run, run_steps(run, recipe.steps, Findings()))
    if test is not None and not any("tests_by_rank" in step for step in run.steps):
        run.note(f"no step of the recipe {recipe.name!r} ran the test; see `razorbn recipes`")
    record = functools.partial(record_of, as_read, table, recipe, known, seed, found.details)
    return _result(run, found, value, record)


def _result(run: Run, found: Findings, value: float | None, record: Callable[[], Record]) -> Result:
    scored, hurried = (run.table, False) if value is None else run.completion
    if scored is not run.table:  # a proof would be about the filled-in cells
        found = attrs.evolve(found, bound=None, optimal=False, scope=None)
    if hurried:
        run.note("filling in the blanks was cut short, so there is no score to compare with others")
        value = None
    assert found.dag is not None
    return Result(
        dag=found.dag,
        score=value,
        bound=found.bound,
        optimal=found.optimal,
        scope=found.scope,
        stats=_stats(run, hurried),
        notes=(*run.table.notes, *run.notes),
        table=None if isinstance(run.table, ScoredTable) else run.table,
        changes=None if value is None else ScoreChanges(found.dag, run.score, scored),
        make_cpdag=functools.partial(
            class_of, found.dag, found.cpdag, run.knowledge, run.scored_masks
        ),
        make_record=record,
    )


def _recipe(source: Any, changes: dict[str, Any], resamples: int | None) -> Recipe:
    if resamples is None:
        return read_recipe(source, changes)
    outer = {key: changes.pop(key) for key in list(changes) if key.startswith("bootstrap.")}
    recipe = read_recipe(source, changes)
    wrapper = {"use": "bootstrap", "resamples": resamples, "steps": recipe.steps}
    return read_recipe(attrs.evolve(recipe, steps=(structure(Step, wrapper, "bootstrap"),)), outer)


def _prepared(table: Table, recipe: Recipe, clock: Clock, threads: int) -> Table:
    """Apply the recipe's transforms, and tell the user what has been decided."""
    context = Context(clock, threads, continuous=recipe.columns.continuous)
    for component in (recipe.score, recipe.test):
        if component is not None:
            context = context._replace(accepts=context.accepts & component.accepts)
    for transform in recipe.transforms if table.rows else ():
        table = transformed(transform, table, context)
    for note in table.notes:
        logging.getLogger("razorbn").info("%s", note)
    return table


def usable_threads(threads: int | None = None) -> int:
    """Return how many threads to use: one per core, or fewer if asked."""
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


def _stats(run: Run, hurried: bool) -> dict[str, Any]:
    ranks = itertools.zip_longest(
        *(step.get("tests_by_rank", ()) for step in run.steps), fillvalue=0
    )
    stopped = run.clock.stopped or (TIME_LIMIT if hurried else None)
    tests_by_rank = list(map(sum, ranks))
    return {
        "seconds": run.clock.elapsed,
        "stopped": stopped or run.steps[-1].get("stopped", "finished"),
        "cut_short": stopped is not None,
        "families": sum(step["families"] for step in run.steps),
        "moves": sum(step.get("moves", 0) for step in run.steps),
        "tests": sum(tests_by_rank),
        "tests_by_rank": tests_by_rank,
        "steps": run.steps,
    }
