"""The six operators of Chickering (2002, "Learning equivalence classes of Bayesian-network
structures"). `changes` defines each; its compiled form tests validity without extending the graph.
"""

import itertools
from collections.abc import Iterator

import attrs

from razorbn.compiled import Callback
from razorbn.graph import PartialGraph
from razorbn_plugins.class_search.moves import deletions, insertions, turns, variant
from razorbn_plugins.class_search.operator import Change, ClassOperator, strangers


@attrs.frozen
class InsertEdge(ClassOperator):
    """Join two variables that have the same parents by an undirected edge."""

    def changes(self, graph: PartialGraph) -> Iterator[Change]:
        for x, y in strangers(graph):
            if x < y and graph.parents[x] == graph.parents[y]:
                yield Change(edges=[(x, y)])

    def compiled_for_classes(self) -> Callback:
        return variant(insertions, edges=True, plain=True)


@attrs.frozen
class DeleteEdge(ClassOperator):
    """Delete an undirected edge."""

    def changes(self, graph: PartialGraph) -> Iterator[Change]:
        return (Change(apart=[edge]) for edge in graph.edges)

    def compiled_for_classes(self) -> Callback:
        return variant(deletions, edges=True, plain=True)


@attrs.frozen
class InsertArc(ClassOperator):
    """Join two variables that have different parents by an arc."""

    def changes(self, graph: PartialGraph) -> Iterator[Change]:
        for x, y in strangers(graph):
            if graph.parents[x] != graph.parents[y]:
                yield Change(arcs=[(x, y)])

    def compiled_for_classes(self) -> Callback:
        return variant(insertions, arcs=True, plain=True)


@attrs.frozen
class DeleteArc(ClassOperator):
    """Delete an arc of the CPDAG."""

    def changes(self, graph: PartialGraph) -> Iterator[Change]:
        return (Change(apart=[arc]) for arc in graph.arcs)

    def compiled_for_classes(self) -> Callback:
        return variant(deletions, arcs=True, plain=True)


@attrs.frozen
class ReverseArc(ClassOperator):
    """Reverse an arc of the CPDAG."""

    def changes(self, graph: PartialGraph) -> Iterator[Change]:
        return (Change(arcs=[(y, x)]) for x, y in graph.arcs)

    def compiled_for_classes(self) -> Callback:
        return variant(turns, arcs=True, plain=True)


@attrs.frozen
class MakeV(ClassOperator):
    """Direct x - z - y as x -> z <- y, where x and y are not adjacent."""

    def changes(self, graph: PartialGraph) -> Iterator[Change]:
        for z, neighbours in enumerate(graph.undirected):
            for x, y in itertools.combinations(sorted(neighbours), 2):
                if not graph.adjacent(x, y):
                    yield Change(arcs=[(x, z), (y, z)])

    def compiled_for_classes(self) -> Callback:
        return variant(turns, edges=True, plain=True)
