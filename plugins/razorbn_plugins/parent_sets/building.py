"""Build the cache size by size (de Campos and Ji 2011), within budgets of work and memory."""

import concurrent.futures
import math
from collections.abc import Callable
from typing import Any, Final

import attrs
import numpy as np

from razorbn import Problem
from razorbn.compiled import Callback, Floats, python_errors
from razorbn.components.score import bounds_of, is_equivalent
from razorbn.constraints import Constraints
from razorbn.inputs import ScoredTable
from razorbn.limits import MAX_PARENTS
from razorbn.request import Request, new_request
from razorbn_plugins.parent_sets import frontier, totals
from razorbn_plugins.parent_sets.frontier import Families, Walk, Walker, new_families
from razorbn_plugins.parent_sets.kept import new_kept, unbeaten_rows
from razorbn_plugins.parent_sets.sets import ParentSets, as_members, padded
from razorbn_plugins.scores.ceilings import is_plain

WORK: Final = 5e9
"""The default budget for choosing a parent limit. A unit of work takes about a nanosecond."""

OUT_OF_WORK: Final = "work limit"
OUT_OF_MEMORY: Final = "memory limit"

_WORK_TO_LIST = 8  # per family, besides scoring it
_WORK_PER_THREAD = 2e6
_BYTES_PER_SET = 512  # with room for the copies that the solvers make


@attrs.frozen
class Cache:
    """Parent sets, and how far they can be relied on."""

    sets: ParentSets
    limit: int | None = None
    """The number of parents, beyond the required ones, at which a budget ended the listing."""
    unfinished: tuple[int, ...] = ()
    """The variables for which a set over that limit could be better."""
    stopped: str | None = None
    """Why sets are missing that the constraints' own limits allow. Nothing can then be proven."""
    work: float = 0.0


def build_parent_sets(problem: Problem, work: float | None = None) -> Cache:
    """List the parent sets that obey the problem's constraints and beat all their subsets.

    Variables without a parent limit get the highest that memory and `work` afford. The default
    budget serves only for that choice, where a given one may also end the listing.
    """
    if isinstance(problem.table, ScoredTable):
        problem.score  # noqa: B018 (refuses any score but the table's own)
        return Cache(_obeying(problem.table.families, problem.constraints))
    builder = _Builder(problem, memory_of(problem))
    with builder.pool:
        while builder.grow(work):
            pass
    return builder.cache()


def memory_of(problem: Problem) -> float:
    return problem.run.recipe.cache_megabytes * 2**20


def likely_work(problem: Problem) -> float:
    """Guess from sizes alone, and on the low side, what listing every useful set would take."""
    constraints, depth = problem.constraints, problem.table.rows.bit_length() - 3
    sizes = zip(
        constraints.allowed.sum(axis=1).tolist(), constraints.max_parents.tolist(), strict=True
    )
    counts = (math.comb(free, k) for free, most in sizes for k in range(min(most, depth) + 1))
    return 2 * _WORK_TO_LIST * sum(counts)


def _obeying(sets: ParentSets, constraints: Constraints) -> ParentSets:
    """Keep the given sets that the constraints allow and that beat their subsets."""
    children, size = sets.children, sets.variables
    obeys = np.pad(constraints.allowed, (0, 1), constant_values=True)[
        children[:, None], sets.members
    ]
    kept = obeys.all(axis=1) & (sets.sizes <= constraints.max_parents[children])
    for column in as_members(constraints.required.parent_numbers, size).T:
        parents = column[children]
        kept &= (parents == size) | (sets.members == parents[:, None]).any(axis=1)
    sets = sets.only(np.flatnonzero(kept))
    return sets.only(unbeaten_rows(sets))


class _Builder:
    def __init__(self, problem: Problem, memory: float) -> None:
        self.problem, self.memory = problem, memory
        table, constraints, score = problem.scoring.table, problem.constraints, problem.score
        self.variables = variables = len(table.names)
        self.required = as_members(constraints.required.parent_numbers, variables)
        allowed = np.zeros((variables, variables + 1), np.bool_)
        allowed[:, :variables] = constraints.allowed
        allowed[np.arange(variables)[:, None], self.required] = False
        room = constraints.max_parents - (self.required < variables).sum(axis=1)
        self.depths = np.minimum(room, allowed[:, :variables].sum(axis=1)).astype(np.int32)
        self.unlimited = constraints.max_parents >= MAX_PARENTS
        self.arities = np.array([arity or 1 for arity in table.arities], np.int32)
        self.bounds = bounds_of(score, table, constraints.required)
        self.base = problem.scoring.local_scores(constraints.required.parent_numbers)
        possible = variables * (variables + 1.0) ** min(self.depths.max(), 9)
        self.capacity = int(
            min(
                possible,
                variables << min(variables, 32),
                memory // (_BYTES_PER_SET + variables // 2),
            )
        )
        threads = min(problem.threads, variables) if score.threaded else 1
        self.walkers = [self._walker(allowed) for _ in range(threads)]
        self.pool = concurrent.futures.ThreadPoolExecutor(threads)
        shares = [np.arange(first, variables, threads, np.int16) for first in range(threads)]
        self.open = [
            Families(rows=share[:, None], scores=self.base[share], count=len(share))
            for share in shares
        ]
        self.totals: Floats | None = self.base if is_plain(table) and is_equivalent(score) else None
        if self.required.size and self.totals is not None:
            self.totals = problem.scoring.local_scores([()] * variables)
        self.found: list[Families] = []
        self.size, self.spent, self.last_cost = 0, 0.0, math.inf
        self.limit: int | None = None
        self.unfinished: set[int] = set()
        self.stopped: str | None = None

    def _walker(self, allowed: Any) -> Walker:
        table, request, before = (
            self.problem.scoring.table,
            new_request(self.variables),
            self.bounds.before,
        )
        return Walker(
            request=request,
            score=self.problem.score.bind(table, request),
            before=(before.bind(table, request),) if before else (),
            kept=new_kept(self.capacity + 1),
            alarm=self.problem.clock.alarm(),
            allowed=allowed,
            required=self.required,
            depths=self.depths,
            arities=self.arities,
            floors=np.empty(self.variables),
            table_rows=max(1, self.problem.score.effort(table)),
        )

    def grow(self, work: float | None) -> bool:
        """Score the sets of the next size, and tell whether to go on."""
        if self.size >= self.depths.max():
            return False
        chosen = self.unlimited & (self.depths > self.size)
        budget = work if work is not None else WORK if chosen.any() else math.inf
        left = max(0.0, budget - self.spent)
        counts, cost = self._count(left)
        if self.bounds.after and 2 * self.last_cost < min(cost, self._cost_by_totals(counts), left):
            self._close()
            counts, cost = self._count(left)
        if min(cost, self._cost_by_totals(counts)) > left:
            if work is not None and (self.depths[~self.unlimited] > self.size).any():
                self.stopped = OUT_OF_WORK
                return False
            self._set_limit([families for families in self.open if families.count])
            counts, cost = self._count(math.inf)
        if not sum(counts) or self._out_of_time():
            return False
        opens = self.size + 1 < self.depths.max()
        if opens and sum(counts) * (12 + 2 * self.size) > self.memory / 4:
            if (self.depths[~self.unlimited] > self.size + 1).any():
                self.stopped = OUT_OF_MEMORY
                return False
            opens = False
        if not self._score(counts, cost, opens):
            return False
        self.size += 1
        if not opens:
            self._set_limit(None)
        return opens

    def _set_limit(self, still_open: list[Families] | None) -> None:
        """Let no variable go beyond the present size, unless the user's own limit asks for it."""
        cut = self.unlimited & (self.depths > self.size)
        self.depths[cut] = self.size
        if still_open is not None:
            is_open = np.zeros(self.variables, np.bool_)
            for families in still_open:
                is_open[families.rows[: families.count, 0]] = True
            cut &= is_open
        if cut.any():
            self.limit = self.size
            self.unfinished.update(np.flatnonzero(cut).tolist())

    def _out_of_time(self) -> bool:
        if self.problem.clock.expired():
            self.stopped = self.problem.clock.stopped
        return self.stopped is not None

    def _each(self, cost: float, task: Callable[[int], Any]) -> None:
        """Run a task for each walker, on threads if that pays."""

        def run(share: int) -> None:
            with python_errors():
                task(share)

        threaded = len(self.walkers) > 1 and cost > _WORK_PER_THREAD
        list((self.pool.map if threaded else map)(run, range(len(self.walkers))))

    def _cost(self, tables: float, cells: float) -> float:
        table = self.problem.scoring.table
        if "continuous" in table.kinds:
            return tables * (80 + self.problem.score.effort(table))
        return 80 * tables + min(cells * (4 + table.rows / 1000), tables * table.rows * 6)

    def _cost_by_totals(self, counts: list[int]) -> float:
        tables = math.comb(self.variables, self.size + 2)
        stored = tables + math.comb(self.variables, self.size + 1)
        if self.totals is None or 8 * stored > self.memory / 2:
            return math.inf
        cells = np.eye(1, self.size + 3)[0]  # of all tables of 0, 1, 2... variables together
        for arity in self.arities.tolist():
            cells[1:] += arity * cells[:-1]
        return self._cost(tables, float(cells[-1])) + _WORK_TO_LIST * sum(counts)

    def _count(self, left: float) -> tuple[list[int], float]:
        """Count each walker's next families, and return what scoring each one singly costs."""
        nothing, enough = new_families(0, 0), left / _WORK_TO_LIST
        walks = [
            Walk(
                walker=walker,
                open=families,
                opened=nothing,
                found=nothing,
                lookup=(),
                enough=enough,
            )
            for walker, families in zip(self.walkers, self.open, strict=True)
        ]
        self._each(100 * sum(f.count for f in self.open), lambda at: frontier.extend(walks[at]))
        counts = [walk.families for walk in walks]
        return counts, self._cost(sum(counts), sum(walk.cells for walk in walks))

    def _close(self) -> None:
        after, table = self.bounds.after, self.problem.scoring.table
        assert after is not None

        def close(share: int) -> None:
            walker = self.walkers[share]
            frontier.close(walker, self.open[share], after.bind(table, walker.request))

        self._each(self.last_cost, close)
        self.spent += self.last_cost

    def _lookup(self, cost: float) -> tuple[Callback, ...]:
        """Work out the totals of the next size, and return what answers from them."""
        assert self.totals is not None
        both, shares = (
            totals.next_totals(self.totals, self.variables, self.size + 1),
            len(self.open),
        )
        members = np.tile(np.arange(1, self.size + 2, dtype=np.int32), (shares, 16))  # kept apart
        self._each(cost, lambda at: totals.fill(both, self.walkers[at], members[at], at, shares))
        if self._out_of_time() or not np.isfinite(both.larger).all():
            return ()
        self.totals = both.larger
        return (Callback.compiled(totals.look_up, both, Request),)

    def _score(self, counts: list[int], cost: float, opens: bool) -> bool:
        by_totals = self._cost_by_totals(counts)
        lookup = self._lookup(by_totals) if by_totals < cost else ()
        self.totals = self.totals if lookup else None
        self.spent, self.last_cost = self.spent + min(cost, by_totals), cost
        walks = [
            Walk(
                walker=walker,
                open=families,
                opened=new_families(count * opens, self.size + 1),
                found=new_families(min(count, self.capacity + 1), self.size + 1),
                lookup=lookup,
                scoring=True,
            )
            for walker, families, count in zip(self.walkers, self.open, counts, strict=True)
        ]
        listing = _WORK_TO_LIST * sum(counts)
        self._each(listing if lookup else cost, lambda at: frontier.extend(walks[at]))
        stats = self.problem.stats
        stats["families"] = stats.get("families", 0) + sum(counts)
        if sum(walker.kept.count for walker in self.walkers) > self.capacity:
            if (self.depths[~self.unlimited] > self.size).any():
                self.stopped = OUT_OF_MEMORY
            self._set_limit(self.open)
            return False
        self.found += [walk.found for walk in walks]
        self.open = [walk.opened for walk in walks]
        return not self._out_of_time()

    def cache(self) -> Cache:
        variables = self.variables
        parts = [np.arange(variables, dtype=np.int16)[:, None]]
        parts += [found.rows[: found.count] for found in self.found]
        rows = np.vstack([padded(part, parts[-1].shape[1], variables) for part in parts])
        scores = np.concatenate([self.base, *(found.scores[: found.count] for found in self.found)])
        members = np.hstack([rows[:, 1:], self.required[rows[:, 0]]])
        sets = ParentSets.sorting(variables, rows[:, 0], scores, members)
        return Cache(sets, self.limit, tuple(sorted(self.unfinished)), self.stopped, self.spent)
