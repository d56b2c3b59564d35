"""Saving, loading and converting graphs, networks and results."""

import os
from pathlib import Path
from typing import Any

from razorbn.components.model import Format, converters, formats
from razorbn.errors import DataError, GraphError, listing
from razorbn.files import StrPath, suffix_of, write_bytes
from razorbn.graph import CPDAG, DAG
from razorbn.network import Network
from razorbn.result import Result


def format_of(path: Path) -> Format:
    """Return the format for a path's extension."""
    if suffix_of(path) not in formats.entries:
        known = listing((f".{name}" for name in formats.names()), most=40)
        raise DataError(f"cannot tell the format of {path}: its name must end in one of {known}")
    return formats.get(suffix_of(path))()


def load(path: StrPath) -> Any:
    """Read a result, network or graph. No code in the file is run."""
    try:
        return format_of(Path(path)).read(Path(path))
    except GraphError as error:
        raise DataError(f"cannot read {path}: {error}") from None


def save(content: Any, path: StrPath) -> None:
    """Write a result, network or graph, whole or not at all."""
    try:
        data = format_of(Path(path)).encode(_own(content), Path(path))
    except GraphError as error:
        raise DataError(f"cannot write {path}: {error}") from None
    write_bytes(Path(path), data)


def convert(source: Any, to: str | None = None) -> Any:
    """Make an object of the library `to`, or else one of our own, from any graph or network."""
    content = read_graph(source)
    read_class(content)  # raises for what holds no graph
    return content if to is None else converters.get(to)().give(content)


def _own(content: Any) -> Any:
    """Convert another library's object; pass anything else through."""
    if not isinstance(content, DAG | CPDAG | Network | Result):
        for base in type(content).__mro__:
            if (library := base.__module__.partition(".")[0]) in converters.entries:
                return converters.get(library)().take(content)
    return content


def read_graph(source: Any) -> Any:
    """Load a file, parse a model string or convert an object; pass anything else through."""
    if isinstance(source, str) and source.strip()[:1] + source.strip()[-1:] == "[]":
        return DAG.from_model_string(source)
    return load(source) if isinstance(source, str | os.PathLike) else _own(source)


def read_class(source: Any) -> DAG | CPDAG:
    """Take the graph of any source, leaving undirected what a result does not settle."""
    content = read_graph(source)
    graph = content.cpdag if isinstance(content, Result) else getattr(content, "dag", content)
    if not isinstance(graph, DAG | CPDAG):
        raise GraphError(f"a {type(content).__name__} holds no graph")
    return graph


def read_dag(source: Any) -> DAG:
    """Take the DAG of a result, network, graph, file or model string."""
    content = read_graph(source)
    graph = read_class(getattr(content, "dag", content))
    return graph if isinstance(graph, DAG) else graph.to_dag()


def read_network(source: Any) -> Network:
    """Take a network, or the one that a result holds or can fit."""
    content = read_graph(source)
    if isinstance(content, Result) and (content.network or content.table):
        return content.fit()
    if not isinstance(content, Network):
        what = source if isinstance(source, str | os.PathLike) else "this"
        raise GraphError(f"{what} is a graph without probabilities; `fit` it to a table first")
    return content
