"""An operator."""

import attrs

import razorbn


@attrs.frozen
class SwapParent(razorbn.Operator):
    """Put another variable in the place of a parent."""

    def moves(self, graph):
        for parent, child in graph.arcs:
            taken = {child, *graph.parents(child)}
            for other in graph.variables:
                if other not in taken:
                    yield razorbn.Move(add=[(other, child)], remove=[(parent, child)])
