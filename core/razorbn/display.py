"""A network's tables, laid out for people."""

import itertools
import math
from collections.abc import Iterable, Sequence

from razorbn.data.bins import bin_labels
from razorbn.network import Network
from razorbn.summary import printable

Cells = Sequence[str | float]


def level_names(network: Network, variable: int) -> tuple[str, ...]:
    """Name a variable's states or, if it is continuous, its ranges."""
    name = network.dag.variables[variable]
    return network.states[variable] or bin_labels(network.cuts.get(name, ()))


def table_rows(
    network: Network, name: str, most: int | None = None
) -> tuple[list[str], list[Cells]]:
    """Return a header and up to `most` rows: parents' states as text, then the numbers."""
    variable, names = network.dag.number(name), network.dag.variables
    axes, regressors = network.axes[variable], network.regressors[variable]
    titles = network.states[variable] or ("intercept", *(f"* {names[p]}" for p in regressors), "sd")
    lines = network.tables[variable][:most].tolist()
    if not network.states[variable]:
        lines = [[*line[:-1], math.sqrt(line[-1])] for line in lines]
    labels = itertools.product(*(level_names(network, axis) for axis in axes))
    rows: list[Cells] = [[*own, *line] for line, own in zip(lines, labels, strict=False)]
    return [*(names[axis] for axis in axes), *titles], rows


def aligned(header: Sequence[str], rows: Sequence[Cells]) -> list[str]:
    """Set text to the left and numbers to the right, in columns."""
    texts = [[_text(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    pads = [str.ljust if isinstance(cell, str) else str.rjust for cell in rows[0]]
    return [
        "  ".join(pad(*cell) for pad, *cell in zip(pads, row, widths, strict=True)).rstrip()
        for row in texts
    ]


def _text(cell: str | float) -> str:
    if isinstance(cell, str):
        return printable(cell)
    if isinstance(cell, int):
        return str(cell)
    return f"{cell:.4f}" if not cell or 1e-3 <= abs(cell) < 1e12 else f"{cell:.1e}"


def describe(network: Network, names: Iterable[str] = (), most: int | None = 50) -> str:
    """Print the tables of some variables, or of all, each cut to `most` rows."""
    blocks = []
    for name in names or network.dag.variables:
        variable, parents = network.dag.number(name), ", ".join(network.dag.parents(name))
        title = f"{name} | {parents}" if parents else name
        lines = aligned(*table_rows(network, name, most))
        if left := len(network.tables[variable]) + 1 - len(lines):
            lines.append(f"... and {left:,} more rows")
        title = f"P({title})" if network.states[variable] else f"{title}: normal"
        blocks.append("\n  ".join([printable(title), *lines]))
    return "\n\n".join(blocks)
