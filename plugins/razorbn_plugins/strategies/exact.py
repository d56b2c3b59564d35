"""Steps that find the best graph and prove it, or say how far from the best theirs can be."""

import math
from abc import abstractmethod
from typing import Any, Literal

import attrs
import numpy as np
from attrs.validators import ge, le, optional
from numpy.typing import NDArray

from razorbn import DAG, Findings, Problem, Strategy
from razorbn_plugins.local_search.starts import Start
from razorbn_plugins.parent_sets.building import Cache, build_parent_sets
from razorbn_plugins.parent_sets.costs import likely_work
from razorbn_plugins.parent_sets.sets import ParentSets, as_members
from razorbn_plugins.solvers import claims, cycles, dynamic, parts
from razorbn_plugins.solvers.parts import Part
from razorbn_plugins.solvers.progress import Progress
from razorbn_plugins.strategies.hill_climbing import HillClimbing

_LONG_LISTING = 1e8
_QUICK_TABLE = 1e7  # the work of a small branch-and-cut
_PATIENCE = 3  # most cutting ends long before a table would, so it gets several times the work
_UNWATCHED_TABLE = 2e8  # so little work that no graph is needed in the meantime


@attrs.frozen(kw_only=True)
class Solver(Strategy):
    """What the exact steps share: list the parent sets, choose among them, and state the proof."""

    start: Start = Start()
    rounds: int = attrs.field(default=3, validator=ge(0))
    gap: float = attrs.field(default=0.0, validator=[ge(0), le(1)])
    work: float | None = attrs.field(default=None, validator=optional(ge(0)))
    unproven: Literal["keep", "skip"] = "keep"

    @property
    def only_proves(self) -> bool:
        return self.unproven == "skip"

    @abstractmethod
    def solve(self, part: Part, progress: Progress) -> None:
        """Raise the part's score and lower its bound, until they meet or the progress stops."""

    def divide(self, sets: ParentSets, order: NDArray[Any]) -> list[Part]:
        return parts.split(sets, order)

    def run(self, problem: Problem, found: Findings) -> Findings:
        work = math.inf if self.work is None else self.work
        may_skip = self.unproven == "skip" and found.dag is not None
        problem.stats["stopped"] = "skipped"
        if may_skip and likely_work(problem) > work:
            return found
        start = self._start(problem, found)
        cache = build_parent_sets(
            problem, None if self.work is None else work * (1 if may_skip else 0.5)
        )
        problem.stats.update(parent_sets=len(cache.sets), parent_limit=cache.limit)
        if may_skip and (cache.stopped or cache.limit is not None):
            return found
        sets = _with_start(problem, cache, start)
        order = parts.feasible_order(sets, np.array(start.order))
        hurried = cache.stopped or problem.clock.expired()
        progress = Progress(
            problem,
            [parts.whole(sets, order)] if hurried else self.divide(sets, order),
            rounds=self.rounds,
            gap=self.gap,
            work=work - cache.work,
        )
        for part in [] if cache.stopped else progress.parts:
            if not part.solved and progress.goes_on():
                self.solve(part, progress)
        if may_skip and not progress.solved:
            return found
        for part in progress.parts:
            if not part.solved:
                progress.incumbents(part)
        dag = DAG.from_numbers(problem.table.names, sets.parents(progress.rows))
        return claims.conclude(
            problem, found.with_graph(dag), cache, progress, sets is not cache.sets
        )

    def _start(self, problem: Problem, found: Findings) -> DAG:
        """Before a listing that may not finish, climb, so as to have a fair graph in any case."""
        has_nothing = found.dag is None and self.start == Start() and not problem.restricted_by
        if has_nothing and likely_work(problem) > _LONG_LISTING:
            found = HillClimbing().run(problem, found)
        return self.start.graph(problem, found)


def _with_start(problem: Problem, cache: Cache, start: DAG) -> ParentSets:
    """Add the starting graph's families that the listing did not reach, so none is lost."""
    required = problem.constraints.required.parent_numbers
    reached = 0 if cache.stopped else math.inf if cache.limit is None else cache.limit
    beyond = [
        child
        for child, parents in enumerate(start.parent_numbers)
        if len(parents) - len(required[child]) > reached
        and (cache.stopped or child in cache.unfinished)
    ]
    if not beyond:
        return cache.sets
    scores = problem.scoring.local_scores(start.parent_numbers)[beyond]
    members = as_members([start.parent_numbers[child] for child in beyond], len(required))
    return cache.sets.plus(beyond, scores, members)


@attrs.frozen(kw_only=True)
class DynamicProgramming(Solver):
    """Find the best order over all subsets of the variables. Each variable doubles the cost."""

    def solve(self, part: Part, progress: Progress) -> None:
        if _UNWATCHED_TABLE < dynamic.work_for(part, progress) < math.inf:
            progress.incumbents(part)
        dynamic.solve(part, progress)


@attrs.frozen(kw_only=True)
class BranchAndCut(Solver):
    """Bound the score by linear programmes, cut off their cycles, and branch where that stalls."""

    def solve(self, part: Part, progress: Progress) -> None:
        _branch_and_cut(part, progress, math.inf)


@attrs.frozen(kw_only=True)
class Exact(Solver):
    """Use branch-and-cut, or dynamic programming where that is or turns out to be quicker."""

    def solve(self, part: Part, progress: Progress) -> None:
        by_table = dynamic.work_for(part, progress)
        if by_table > _QUICK_TABLE:
            _branch_and_cut(part, progress, _PATIENCE * by_table)
        if not part.solved and progress.goes_on():
            dynamic.solve(part, progress)


def _branch_and_cut(part: Part, progress: Progress, work: float) -> None:
    from razorbn_plugins.solvers import branch_and_cut  # loads HiGHS

    branch_and_cut.solve(part, progress, work)


@attrs.frozen(kw_only=True)
class BranchAndBound(Solver):
    """De Campos and Ji's search: allow cycles, then break them. It suits a few hundred parent sets.

    Every `bottom`-th step takes the worst node in place of the best; 0 means never.
    """

    rounds: int = attrs.field(default=0, validator=ge(0))
    bottom: int = attrs.field(default=3, validator=ge(0))
    max_steps: int | None = attrs.field(default=None, validator=optional(ge(0)))

    def divide(self, sets: ParentSets, order: NDArray[Any]) -> list[Part]:
        return [parts.whole(sets, order)]

    def solve(self, part: Part, progress: Progress) -> None:
        progress.incumbents(part)
        cycles.solve(part, progress, bottom=self.bottom, max_steps=self.max_steps)
