"""From the resamples' graphs to each edge's support, and from that to one graph."""

import collections
from collections.abc import Iterable

from razorbn import CPDAG, DAG
from razorbn.clock import Clock
from razorbn.constraints import Constraints
from razorbn.graph import Arc
from razorbn.support import Support
from razorbn_plugins.orientation.directing import Directing


class Votes:
    """How many graphs have each arc, and each undirected edge."""

    def __init__(self) -> None:
        self.graphs = 0
        self.arcs: collections.Counter[Arc] = collections.Counter()
        self.edges: collections.Counter[Arc] = collections.Counter()

    def add(self, graph: CPDAG) -> None:
        self.graphs += 1
        self.arcs.update(graph.arcs)
        self.edges.update(graph.edges)

    def support(self) -> list[Support]:
        """List each pair that any graph joins, best supported first."""
        found = []
        for x, y in {(min(arc), max(arc)) for arc in self.arcs} | self.edges.keys():
            forward, backward = self.arcs[x, y], self.arcs[y, x]
            counts = (forward + backward + self.edges[x, y], forward, backward)
            found.append(Support(x, y, *(count / self.graphs for count in counts)))
        return sorted(found, key=lambda pair: (-pair.edge, pair.x, pair.y))


def consensus(kept: Iterable[Support], constraints: Constraints) -> DAG:
    """Join the pairs, given best supported first, as far as the constraints allow.

    An edge runs the way that most of its graphs say; surer directions go first, and a later one
    yields if it would close a cycle. Edges that most graphs leave open make no new collider.
    """
    required, allowed = constraints.required, constraints.allowed
    edges = dict.fromkeys(
        (min(p, c), max(p, c)) for c, own in enumerate(required.parent_numbers) for p in own
    )
    directed = []
    for pair in kept:
        x, y = required.number(pair.x), required.number(pair.y)
        if allowed[x, y] or allowed[y, x]:
            edges[x, y] = None
            surest = max(pair.forward, pair.backward)
            if surest > pair.undirected and pair.forward != pair.backward:
                directed.append((-surest, (x, y) if pair.forward == surest else (y, x)))
    graph = Directing(list(edges), constraints, Clock())
    graph.apply_knowledge(list(edges))
    for _, (parent, child) in sorted(directed):
        graph.direct(parent, child, "votes")
    return DAG.from_numbers(required.variables, graph.complete(list(edges)))
