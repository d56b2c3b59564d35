"""Add one arc."""

import attrs

from razorbn import Operator
from razorbn.compiled import Callback, Struct, kernel
from razorbn_plugins.local_search.offers import offer_arc
from razorbn_plugins.local_search.state import Search, best_addition, is_ancestor
from razorbn_plugins.operators.compiled import stateless


@kernel
def _offer_all(_: Struct, search: Search) -> None:
    size = len(search.local)
    for child in range(size):
        for rank in range(size):
            # A random move needs every candidate, and ranking them all would take longer.
            parent = rank if search.wandering else best_addition(search, child, rank)
            if parent < 0 or search.gains[child, parent] < search.floor:
                break
            if not search.graph.arcs[child, parent] and not is_ancestor(
                search.graph, child, parent
            ):
                offer_arc(search, parent, child)


@attrs.frozen
class Add(Operator):
    """Add one arc."""

    def compiled(self) -> Callback:
        return stateless(_offer_all)
