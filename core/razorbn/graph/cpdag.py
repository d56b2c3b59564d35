"""Equivalence classes of DAGs."""

from collections.abc import Iterable, Sequence
from typing import Self

import attrs

from razorbn.errors import GraphError
from razorbn.graph.dag import DAG, Arc
from razorbn.graph.partial import PartialGraph
from razorbn.notebook import picture


def _sorted_names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names))


def _sorted_arcs(arcs: Iterable[Sequence[str]]) -> tuple[Arc, ...]:
    return tuple(sorted({(parent, child) for parent, child in arcs}))


def _sorted_edges(edges: Iterable[Sequence[str]]) -> tuple[Arc, ...]:
    return _sorted_arcs(map(sorted, edges))


@attrs.frozen(repr=False)
class CPDAG:
    """The `arcs` whose direction is settled, and the `edges` that may run either way."""

    variables: tuple[str, ...] = attrs.field(converter=_sorted_names)
    arcs: tuple[Arc, ...] = attrs.field(default=(), converter=_sorted_arcs)
    edges: tuple[Arc, ...] = attrs.field(default=(), converter=_sorted_edges)

    @classmethod
    def from_partial(cls, variables: Sequence[str], graph: PartialGraph) -> Self:
        return cls(
            variables,
            [(variables[parent], variables[child]) for parent, child in graph.arcs],
            [(variables[a], variables[b]) for a, b in graph.edges],
        )

    def __repr__(self) -> str:
        return (
            f"<CPDAG of {len(self.variables)} variables, {len(self.arcs)} arcs "
            f"and {len(self.edges)} undirected edges>"
        )

    def _repr_svg_(self) -> str | None:
        return picture(self, len(self.arcs) + len(self.edges))

    def to_partial(self) -> PartialGraph:
        number = DAG(self.variables).number
        return PartialGraph(
            len(self.variables),
            arcs=[(number(parent), number(child)) for parent, child in self.arcs],
            edges=[(number(a), number(b)) for a, b in self.edges],
        )

    def to_dag(self) -> DAG:
        """Return one DAG of the class."""
        parents = self.to_partial().extension()
        if parents is None:
            raise GraphError("the edges cannot be directed without a cycle or a new collider")
        return DAG.from_numbers(self.variables, parents)
