"""The three kinds of move between classes, with their tests of validity.

Insertion and deletion follow Chickering (2002, "Optimal structure identification with greedy
search"), and turning follows Hauser and Bühlmann (2012). Throughout, y is the target and C the
clique. Chickering's six operators are the moves whose clique is the plainest possible.
"""

from collections.abc import Callable

from razorbn.compiled import Callback, Struct, kernel, routine, struct
from razorbn_plugins.class_search.offers import (
    ClassSearch,
    barred,
    begin,
    direct_around,
    edit,
    explore,
    next_clique,
    promising,
    score_wanted,
    shared,
    toggle_gains,
)
from razorbn_plugins.class_search.pdag import APART, EDGE, IN, OUT, Pdag


@struct
class Variant(Struct):
    """Which moves of a kind to offer: on undirected `edges`, on `arcs`, only the `plain` ones."""

    edges: bool = False
    arcs: bool = False
    plain: bool = False


def variant(kind: Callable[[Variant, ClassSearch], None], **flags: bool) -> Callback:
    """Make the callback that offers some of the moves of a kind."""
    return Callback.compiled(kind, Variant(**flags), ClassSearch)


@routine
def _same_parents(graph: Pdag, x: int, y: int) -> bool:
    same = True
    for _ in range(2):
        for at in range(graph.degrees[x]):
            other = graph.around[x, at]
            same &= graph.marks[x, other] != IN or graph.marks[y, other] == IN
        x, y = y, x
    return same


@kernel
def insertions(variant: Variant, search: ClassSearch) -> None:
    graph, y, more = search.graph, search.target, True
    while more:
        if search.members < search.room:
            for x in range(len(search.wanted)):
                search.wanted[x] = search.allowed[y, x] & (graph.marks[y, x] == APART)
            # 1. C holds every neighbour of y that is adjacent to x.
            for at in range(graph.degrees[y]):
                other = graph.around[y, at]
                if graph.marks[y, other] == EDGE and not search.chosen[other]:
                    for second in range(graph.degrees[other]):
                        search.wanted[graph.around[other, second]] = False
            for x in range(len(search.wanted) * variant.plain * (search.members > 0)):
                search.wanted[x] = search.wanted[x] and shared(search, x, True) == search.members
            score_wanted(search)
            explored = False
            for x in range(len(search.gains)):
                if promising(search, search.gains[x]) and (
                    variant.edges if _same_parents(graph, x, y) else variant.arcs
                ):
                    if not explored:
                        explore(search, y, -1)
                        explored = True
                    # 2. C blocks every semi-directed path from y to x.
                    if not barred(search, x):
                        begin(search, search.gains[x], x, OUT)
        more = next_clique(search)


@kernel
def deletions(variant: Variant, search: ClassSearch) -> None:
    graph, y, more = search.graph, search.target, True
    while more:
        count = 0
        for at in range(graph.degrees[y]):
            x = graph.around[y, at]
            fits = variant.arcs if graph.marks[y, x] == IN else variant.edges and search.chosen[x]
            # The rest of C is adjacent to x.
            if fits and shared(search, x, True) == search.members - search.chosen[x]:
                plain = not shared(search, x, False)
                search.wanted[x] = not search.required[y, x] and (plain or not variant.plain)
                count += search.wanted[x]
        if count:
            score_wanted(search)
        for at in range(graph.degrees[y] * (count > 0)):
            x = graph.around[y, at]
            if promising(search, search.gains[x]):
                begin(search, search.gains[x], x, APART)
                for second in range(graph.degrees[x]):  # the new colliders
                    other = graph.around[x, second]
                    if graph.marks[x, other] == graph.marks[y, other] == EDGE:
                        edit(search, x, other, EDGE if search.chosen[other] else OUT)
        more = next_clique(search)


@routine
def _can_turn(variant: Variant, search: ClassSearch, x: int) -> bool:
    """Make those tests that need no path."""
    mark, strangers = search.graph.marks[search.target, x], search.members - shared(search, x, True)
    if search.chosen[x] or not search.allowed[search.target, x] or search.members >= search.room:
        return False
    if mark == EDGE:  # with no member of C apart from x, the class would stay as it is
        return variant.edges and (strangers == 1 if variant.plain else strangers > 0)
    return variant.arcs and mark == OUT and not (variant.plain and strangers)


@routine
def _turn_makes_cycle(search: ClassSearch, x: int) -> bool:
    graph, y = search.graph, search.target
    # For y - x, no path may lead from x round y to a member of C that is apart from x.
    # For y -> x, none may lead from y round C to another parent of x.
    undirected = graph.marks[y, x] == EDGE
    source, end = (x, y) if undirected else (y, x)
    explore(search, source, end)
    for at in range(graph.degrees[end]):
        other = graph.around[end, at]
        if undirected:
            is_goal = search.chosen[other] and graph.marks[x, other] == APART
        else:
            is_goal = graph.marks[x, other] == IN and other != y and not search.chosen[other]
        if is_goal and barred(search, other):
            return True
    return False


@kernel
def turns(variant: Variant, search: ClassSearch) -> None:
    graph, y, more = search.graph, search.target, True
    while more:
        count = 0
        for at in range(graph.degrees[y]):
            x = graph.around[y, at]
            search.wanted[x] = _can_turn(variant, search, x)
            count += search.wanted[x]
        if count:
            score_wanted(search)
        for at in range(graph.degrees[y] * (count > 0)):
            x = graph.around[y, at]
            if not _can_turn(variant, search, x):
                continue
            search.wanted[y] = search.chosen[y] = True  # x starts with y among its parents
            toggle_gains(search, x, search.wanted, search.spare)
            search.wanted[y] = search.chosen[y] = False
            gain = search.gains[x] + search.spare[y]
            if promising(search, gain) and not _turn_makes_cycle(search, x):
                begin(search, gain, x, OUT)
                direct_around(search, x, y)
        more = next_clique(search)
