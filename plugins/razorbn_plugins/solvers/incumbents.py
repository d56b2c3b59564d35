"""Good graphs for the solvers to beat, from order search on the parent sets."""

from typing import Any

from numpy.typing import NDArray

from razorbn.clock import Clock
from razorbn_plugins.order_search.driver import OrderSearch
from razorbn_plugins.order_search.listed import Listed
from razorbn_plugins.solvers.parts import Part


class Incumbents:
    """Hands a part each better graph that order search finds."""

    def __init__(self, part: Part, clock: Clock, seed: int) -> None:
        sets = part.sets
        self.part = part
        self.search = OrderSearch(Listed(sets.offsets, sets.scores, sets.masks), clock, seed)
        self.work_per_round = 2000.0 * sets.variables + 20.0 * len(sets)

    def explore(self, order: NDArray[Any], rounds: int = 0) -> float:
        """Descend from an order, perturb it for some rounds, and return the work that took."""
        self.search.start_from(order)
        self.search.improve(rounds)
        if self.search.score > self.part.score:
            self.part.offer(self.search.order)
        return (1 + 10 * rounds) * self.work_per_round
