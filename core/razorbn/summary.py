"""A result in a few lines of text."""

from collections.abc import Sequence

from razorbn.graph import Arc
from razorbn.result import Result

_MOST_LISTED = 60


def printable(text: str) -> str:
    """Escape the characters that a terminal would obey rather than show."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def percent(share: float) -> str:
    """Round to a whole percentage, but never to none or all of what is not."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def headlines(result: Result) -> list[str]:
    """Give the sizes, the score with what is proven of it, and how the graph was chosen."""
    recipe, rows = result.recipe, result.record.data["rows"]
    sizes = {"variable": len(result.dag.variables), "row": rows, "edge": len(result.dag.arcs)}
    counted = (f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in sizes.items() if n or noun == "edge")
    lines = [f"{', '.join(counted)} (recipe {recipe['name']}, {result.stats['seconds']:.3g} s)"]
    if result.score is not None:
        line = f"{recipe['score']['use']} score {result.score:.4f}"
        if result.optimal:
            line += f", proven the best among {result.scope}"
        elif result.bound is not None:
            gap = result.bound - result.score
            line += f", at most {gap:.4f} below the best among {result.scope}"
        lines.append(line)
    if votes := result.record.details.get("support"):
        share, resamples = percent(votes["threshold"]), votes["resamples"]
        lines.append(f"each edge is in more than {share} of {resamples:,} resamples")
    if result.stats["cut_short"]:
        lines.append(f"cut short ({result.stats['stopped']}): this is the best graph so far")
    return lines


def summarise(result: Result) -> str:
    """Give the headlines and the CPDAG, or the start of a large one."""
    cpdag = result.cpdag
    lines = [
        *headlines(result),
        *_edges(result, "Direction settled:", cpdag.arcs, "->"),
        *_edges(result, "Direction open:", cpdag.edges, "--"),
    ]
    joined = {name for arc in result.dag.arcs for name in arc}
    if alone := [name for name in cpdag.variables if name not in joined]:
        more = f" and {len(alone) - _MOST_LISTED:,} more" if alone[_MOST_LISTED:] else ""
        lines += ["", f"Unconnected: {', '.join(alone[:_MOST_LISTED])}{more}"]
    return "\n".join(map(printable, lines))


def _edges(result: Result, title: str, pairs: Sequence[Arc], mark: str) -> list[str]:
    lines = []
    for a, b in pairs[:_MOST_LISTED]:
        support = result.support_for(a, b)
        lines.append(f"  {f'{percent(support.edge):>4}  ' if support else ''}{a} {mark} {b}")
    if pairs[_MOST_LISTED:]:
        lines.append(f"  and {len(pairs) - _MOST_LISTED:,} more; save the result to see them all")
    return ["", title, *lines] if lines else []
