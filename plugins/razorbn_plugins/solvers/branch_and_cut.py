"""Branch-and-cut over parent sets (Cussens 2011; Bartlett and Cussens 2017)."""

import heapq
import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from razorbn.compiled import Bools, Codes2, Floats, Longs, kernel
from razorbn.compiled.randomness import Random
from razorbn_plugins.parent_sets.building import OUT_OF_MEMORY
from razorbn_plugins.solvers.branching import Branching, Feature
from razorbn_plugins.solvers.clusters import cluster_cuts
from razorbn_plugins.solvers.incumbents import Incumbents
from razorbn_plugins.solvers.parts import Part
from razorbn_plugins.solvers.pool import Pool
from razorbn_plugins.solvers.progress import Progress
from razorbn_plugins.solvers.relaxation import Relaxation
from razorbn_plugins.solvers.zero_half import zero_half_cuts

T = {
    "root_win": 15,
    "root_gain": 0.03,
    "node_win": 1,
    "node_gain": 0.1,
    "cl": 20,
    "zh": 40,
    "zh_node": 10,
    "zh_when": 30,
    "pool": 30,
    "log": 0,
    "rounds": 3,
    "plunge": 0.5,
    "slots": 1500,
}


class _Node(NamedTuple):
    bound: float
    """No graph below it loses less."""
    number: int
    allowed: NDArray[np.uint8]
    demanded: tuple[Feature, ...]
    branch: tuple[Feature, float, bool] | None = None


def solve(part: Part, progress: Progress, work: float) -> None:
    """Solve a part, or give up after `work`."""
    incumbents = progress.incumbents(part)
    if part.solved:
        return None
    slots = int(min(T["slots"] + 8 * part.sets.variables, progress.memory / 4 / len(part.sets)))
    if slots < 4 * part.sets.variables:
        return progress.stop(OUT_OF_MEMORY)
    return _Tree(part, progress, incumbents, Pool(slots, len(part.sets)), work).search()


class _Tree:
    def __init__(
        self, part: Part, progress: Progress, incumbents: Incumbents, pool: Pool, work: float
    ) -> None:
        self.part, self.progress, self.incumbents, self.pool = part, progress, incumbents, pool
        sets, self.work_left = part.sets, work
        best = sets.scores[sets.offsets[:-1]]
        self.top = math.fsum(best)
        self.lp = Relaxation(sets, best[sets.children] - sets.scores, pool, self._way_out())
        firsts = np.minimum(sets.offsets[:-1, None] + np.arange(3), sets.offsets[1:, None] - 1)
        self.lp.add_columns(np.unique([*firsts.ravel(), *part.rows, *sets.offsets[1:] - 1]))
        self.random = Random(seed=progress.problem.seed)
        self.rng = np.random.default_rng(progress.problem.seed)
        self.branching, self.numbers = Branching(), itertools.count()
        self.waiting: list[_Node] = []

    def _way_out(self) -> float:
        return 20 * (self.top - self.part.score) + 1

    @property
    def cutoff(self) -> float:
        """A graph is worth finding if it loses less than this."""
        return self.top - self.part.score - self.part.tolerance

    def search(self) -> None:
        bound = self._tighten(0.0, root=True)
        if bound < self.cutoff and self._goes_on(bound):
            self._drop_ruled_out()
            bound = self._tighten(bound, root=False)
        if T["log"]:
            print(
                "root gap",
                self.cutoff - bound,
                "cols",
                len(self.lp.sets),
                "lp",
                len(self.lp.slots),
                len(self.lp.columns),
                self.lp.highs.getNumNz(),
                "t",
                self.progress.problem.clock.elapsed,
            )
        demanded: tuple[Feature, ...] = ()
        while self._goes_on(bound):
            children = self._branch(bound, demanded) if bound < self.cutoff else []
            node = self._next(children)
            if node is None:
                return self.part.tighten(self.part.score)
            bound, demanded = self._visit(node), node.demanded
        return None

    def _goes_on(self, bound: float) -> bool:
        """Report, given the bound of the node in hand, and tell whether to go on."""
        self.part.tighten(self.top - min(bound, self.waiting[0].bound if self.waiting else bound))
        work, self.lp.work = self.lp.work, 0.0
        self.work_left -= work
        if len(self.waiting) * (400 + len(self.lp.sets) / 8) > self.progress.memory / 2:
            self.progress.stop(OUT_OF_MEMORY)
        return self.progress.goes_on(work) and self.work_left > 0

    def _drop_ruled_out(self) -> None:
        """Start a smaller programme over the sets that the root has left in play."""
        old, kept = self.lp, np.flatnonzero(self.lp.allowed)
        self.pool.keep_columns(kept)
        self.lp = Relaxation(old.sets.only(kept), old.losses[kept], self.pool, self._way_out())
        self.lp.solves = old.solves
        self.lp.add_columns(np.searchsorted(kept, old.columns[old.allowed[old.columns]]))
        self.lp.add_rows(old.slots.tolist())

    def _next(self, children: list[_Node]) -> _Node | None:
        """Go on down while the branch looks promising; else take the node of the least loss."""
        least = self.waiting[0].bound if self.waiting else math.inf
        dives = children and (
            not self.waiting or children[0].bound < least + T["plunge"] * (self.cutoff - least)
        )
        node = children.pop() if dives else None
        for child in children:
            heapq.heappush(self.waiting, child)
        if node is None and self.waiting:
            node = heapq.heappop(self.waiting)
        return node if node and node.bound < self.cutoff else None

    def _visit(self, node: _Node) -> float:
        lp = self.lp
        self.progress.count("nodes")
        lp.allow(np.unpackbits(node.allowed, count=len(lp.sets)).view(np.bool_))
        demands = [self.pool.add(*f.demand(lp.sets), everywhere=False) for f in node.demanded]
        lp.enforce(demands)
        bound = self._tighten(node.bound, root=False)
        if node.branch:
            self.branching.learn(*node.branch, min(bound, self.cutoff) - node.bound)
        return bound

    def _branch(self, bound: float, demanded: tuple[Feature, ...]) -> list[_Node]:
        lp = self.lp
        choice = self.branching.choose(lp, set(demanded), self.cutoff - bound)
        if choice is None:
            self._round(np.flatnonzero(lp.allowed), np.ones(lp.sets.variables))
            return []
        feature, share = choice
        holders = feature.holders(lp.sets)
        without, within = lp.allowed & ~holders, lp.allowed
        if len(feature.children) == 1:
            within, with_it = within & ~feature.demand(lp.sets)[0].view(np.bool_), demanded
        else:
            with_it = (*demanded, feature)
        children = [
            _Node(
                bound, next(self.numbers), np.packbits(allowed), demands, (feature, share, present)
            )
            for present, allowed, demands in ((False, without, demanded), (True, within, with_it))
        ]
        return children if share > 0.5 else children[::-1]

    def _tighten(self, bound: float, *, root: bool) -> float:
        """Price sets in and add cuts while that pays, and return the node's bound."""
        lp, history = self.lp, []
        window, gain = (T["root_win"], T["root_gain"]) if root else (T["node_win"], T["node_gain"])
        while True:
            while not lp.run(500):
                if not self._goes_on(bound):
                    return bound
            lp.read()
            bound = max(bound, lp.bound)
            if bound >= self.cutoff or not self._goes_on(bound):
                return bound
            entering = lp.entering()
            history.append(bound if root else min(lp.objective, self.cutoff))
            stalled = len(history) > window and (
                history[-1] - history[-1 - window] <= gain * (self.cutoff - history[-1])
            )
            stalled &= not root or len(history) > 2 * window
            if T["log"] > 1 and root:
                print(
                    len(history),
                    round(self.cutoff - lp.objective, 3),
                    round(self.cutoff - lp.bound, 3),
                    len(lp.slots),
                    len(lp.columns),
                    lp.highs.getNumNz(),
                    len(entering),
                    lp.allowed.sum(),
                    round(self.progress.problem.clock.elapsed, 3),
                )
            cuts = [] if stalled or len(history) > 500 else self._separate(root)
            if not (cuts or len(entering)) or (root and len(history) % 4 == 0):
                self._round(lp.support, lp.shares, T["rounds"] if root else 0)
            lp.tidy()
            if bound >= self.cutoff:
                return bound
            allowed = lp.allowed & (lp.bound + lp.excess < self.cutoff)
            lp.allow(allowed)
            added = lp.add_rows(cuts)
            self.progress.count("cuts", added)
            if len(entering):
                lp.add_columns(entering)
            elif not added:
                return bound

    def _separate(self, root: bool) -> list[int | None]:
        """Find cuts that the solution breaks: known ones, then clusters, then zero-half cuts."""
        lp, pool = self.lp, self.pool
        slacks = pool.slacks(lp.support, lp.shares)
        broken = np.flatnonzero(slacks < -0.02)
        slots: list[int | None] = broken[
            np.argsort(slacks[broken], kind="stable")[: T["pool"]]
        ].tolist()
        pool.last_used[slots] = np.inf
        if len(slots) > T["zh_when"] and not root:
            return slots
        most = max(T["cl"], lp.sets.variables // 2)
        cuts = list(cluster_cuts(lp.sets, lp.support, lp.shares, self.random, most))
        most = T["zh"] if root else T["zh_node"]
        if len(cuts) < T["zh_when"] and most:
            cuts += zero_half_cuts(
                lp.sets,
                pool,
                slacks,
                lp.support,
                lp.shares,
                lp.columns[np.argsort(lp.excess[lp.columns], kind="stable")],
                self.rng,
                most,
            )
        lp.work += 1e6 + 200 * lp.sets.variables * len(lp.support) + 5 * len(cuts) * len(lp.sets)
        return slots + [pool.add(row, limit) for row, limit in cuts]

    def _round(self, support: Longs, shares: Floats, rounds: int = 0) -> None:
        """Search the orders near a solution for a better graph."""
        used = self.lp.sets.only(support)
        order, placed = np.empty(used.variables, np.int64), np.zeros(used.variables + 1, np.bool_)
        _order_by_shares(used.offsets, used.members, shares, placed, order)
        self.part.offer(order)
        self.lp.work += self.incumbents.explore(order, rounds)


@kernel
def _order_by_shares(
    offsets: Longs, members: Codes2, shares: Floats, placed: Bools, order: Longs
) -> None:
    """Place next the variable with the least share in sets that need a variable not yet placed."""
    placed[len(order)] = True
    for place in range(len(order)):
        least = np.inf
        for child in range(len(order)):
            if not placed[child] and least > 0:
                waiting = 0.0
                for column in range(offsets[child], offsets[child + 1]):
                    ready = True
                    for at in range(members.shape[1]):
                        ready &= placed[members[column, at]]
                    waiting += 0.0 if ready else shares[column]
                if waiting < least:
                    least, order[place] = waiting, child
        placed[order[place]] = True
