"""Add one arc."""

import attrs
import numpy as np

from razorbn import Operator
from razorbn.compiled import Callback, Struct, kernel
from razorbn_plugins.local_search.offers import offer_arc
from razorbn_plugins.local_search.state import Search, best_addition, is_ancestor
from razorbn_plugins.local_search.ties import point_at_collider
from razorbn_plugins.operators.compiled import stateless


@kernel
def _offer_all(_: Struct, search: Search) -> None:
    size = len(search.local)
    takes_all = search.wandering and search.floor == -np.inf  # ranking them would take longer
    for child in range(size):
        for rank in range(size):
            parent = rank if takes_all else best_addition(search, child, rank)
            if parent < 0 or search.gains[child, parent] < search.floor:
                break
            if not search.graph.arcs[child, parent] and not is_ancestor(
                search.graph, child, parent
            ):
                offer_arc(search, parent, child)
    leads = search.shortlist.count and search.shortlist.operators[0] == search.operator
    if leads and search.looks_ahead and not search.wandering:
        point_at_collider(search)


@attrs.frozen
class Add(Operator):
    """Add one arc."""

    def compiled(self) -> Callback:
        return stateless(_offer_all)
