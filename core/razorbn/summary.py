"""A result in a few lines of text."""

from razorbn.result import Result


def printable(text: str) -> str:
    """Escape the characters that a terminal would obey rather than show."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def summarise(result: Result) -> str:
    """Give the sizes, the score with what is proven of it, and the CPDAG."""
    cpdag, recipe = result.cpdag, result.recipe
    lines = [
        f"{len(cpdag.variables):,} variables, {result.record.data['rows']:,} rows, "
        f"{len(result.dag.arcs):,} edges (recipe {recipe['name']}, {result.stats['seconds']:.3g} s)"
    ]
    if result.score is not None:
        line = f"{recipe['score']['use']} score {result.score:.4f}"
        if result.optimal:
            line += f", proven the best among {result.scope}"
        elif result.bound is not None:
            line += (
                f", at most {result.bound - result.score:.4f} below the best among {result.scope}"
            )
        lines.append(line)
    if result.stats["cut_short"]:
        lines.append(f"cut short ({result.stats['stopped']}): this is the best graph so far")
    if cpdag.arcs:
        lines += ["", "Direction settled:", *(f"  {a} -> {b}" for a, b in cpdag.arcs)]
    if cpdag.edges:
        lines += ["", "Direction open:", *(f"  {a} -- {b}" for a, b in cpdag.edges)]
    joined = {name for arc in result.dag.arcs for name in arc}
    if alone := [name for name in cpdag.variables if name not in joined]:
        lines += ["", f"Unconnected: {', '.join(alone)}"]
    return "\n".join(map(printable, lines))
