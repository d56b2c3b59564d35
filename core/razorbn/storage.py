"""Saving and loading, in the format that a file's extension names."""

from pathlib import Path
from typing import Any

from razorbn.components import Format, formats
from razorbn.errors import DataError, GraphError, listing
from razorbn.files import StrPath, suffix_of, write_bytes
from razorbn.graph import CPDAG, DAG


def format_of(path: Path) -> Format:
    """Return the format for a path's extension."""
    if suffix_of(path) not in formats.entries:
        known = listing(f".{name}" for name in formats.names())
        raise DataError(f"cannot tell the format of {path}: its name must end in one of {known}")
    return formats.get(suffix_of(path))()


def load(path: StrPath) -> Any:
    """Read a result, network or graph. No code in the file is run."""
    return format_of(Path(path)).read(Path(path))


def save(content: Any, path: StrPath) -> None:
    """Write a result, network or graph, whole or not at all."""
    write_bytes(Path(path), format_of(Path(path)).encode(content, Path(path)))


def read_graph(source: Any) -> Any:
    """Load a file or parse a model string; pass anything else through."""
    if (
        isinstance(source, str)
        and source.lstrip().startswith("[")
        and source.rstrip().endswith("]")
    ):
        return DAG.from_model_string(source)
    return load(source) if isinstance(source, str | Path) else source


def read_dag(source: Any) -> DAG:
    """Take the DAG of a result, network, graph, file or model string."""
    content = read_graph(source)
    graph = getattr(content, "dag", content)
    if not isinstance(graph, DAG | CPDAG):
        raise GraphError(f"a {type(content).__name__} holds no graph")
    return graph if isinstance(graph, DAG) else graph.to_dag()
