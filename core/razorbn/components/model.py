"""What the components that make, question and store networks are."""

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from razorbn.data.table import Table
from razorbn.errors import DataError
from razorbn.graph import DAG
from razorbn.registry import Registry

if TYPE_CHECKING:
    from razorbn.inquiry import Inquiry
    from razorbn.network import Network


class Estimator(Protocol):
    """A way to fit a graph's parameters."""

    accepts: ClassVar[frozenset[str]] = frozenset({"discrete"})

    @abstractmethod
    def fit(self, dag: DAG, table: Table) -> "Network":
        """Fit `dag` to a table of the same variables."""


class Engine(Protocol):
    """A way to answer questions to a network."""

    @abstractmethod
    def answer(self, inquiry: "Inquiry") -> None:
        """Answer the pending rows that are within reach, and leave the others pending."""


class Format(Protocol):
    """A kind of file that holds a graph, a network or a result."""

    def read(self, path: Path) -> Any:
        """Return what the file holds, running no code from it.

        Here and in `encode`, the caller adds the file's name to a `GraphError`.
        """
        raise DataError(f"cannot read {path}: this format can only be written")

    def encode(self, content: Any, path: Path) -> bytes:
        """Return the bytes of the file; the caller writes them."""
        raise DataError(f"cannot write {path}: this format can only be read")


class Converter(Protocol):
    """The way to and from another library's objects, offered under its package's name."""

    @abstractmethod
    def take(self, foreign: Any) -> Any:
        """Return a `Network`, `DAG` or `CPDAG`."""

    @abstractmethod
    def give(self, content: Any) -> Any:
        """Make the library's object from a result, network or graph."""


converters: Registry[type[Converter]] = Registry("converter", "converters", Converter)
estimators: Registry[type[Estimator]] = Registry("estimator", "estimators", Estimator)
engines: Registry[type[Engine]] = Registry("engine", "engines", Engine)
formats: Registry[type[Format]] = Registry("file format", "formats", Format)
