"""Greedy search over equivalence classes (Chickering 2002)."""

import attrs
from attrs.validators import min_len

from razorbn import Findings, Operator, Problem, Strategy
from razorbn.settings import structure
from razorbn_plugins.class_search.driver import search_classes
from razorbn_plugins.local_search.starts import Start


def _operators(*names: str) -> tuple[Operator, ...]:
    return structure(tuple[Operator, ...], names, "operators")  # type: ignore[no-any-return]


@attrs.frozen(kw_only=True)
class CPDAGSearch(Strategy):
    """Make the move between equivalence classes that gains most, until none gains."""

    operators: tuple[Operator, ...] = attrs.field(
        factory=lambda: _operators(
            "insert-edge", "delete-edge", "insert-arc", "delete-arc", "reverse-arc", "make-v"
        ),
        validator=min_len(1),
    )
    start: Start = Start()

    def run(self, problem: Problem, found: Findings) -> Findings:
        start = self.start.graph(problem, found)
        return found.with_graph(search_classes(problem, start, [self.operators]))


@attrs.frozen(kw_only=True)
class GES(Strategy):
    """Greedy equivalence search: climb with each of `phases` in turn, until none gains."""

    phases: tuple[Operator, ...] = attrs.field(
        factory=lambda: _operators("ges-insert", "ges-delete", "ges-turn"), validator=min_len(1)
    )
    start: Start = Start()

    def run(self, problem: Problem, found: Findings) -> Findings:
        start = self.start.graph(problem, found)
        phases = [[operator] for operator in self.phases]
        return found.with_graph(search_classes(problem, start, phases))
