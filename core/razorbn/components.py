"""The kinds of component, and the registry of each.

A component is a frozen `attrs` class that subclasses one of these protocols. Its fields are its
settings in a recipe, and its class variables declare what others may rely on.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from numpy.typing import ArrayLike

from razorbn.compiled import Callback
from razorbn.counting import CountBatch, counter
from razorbn.data.table import Table
from razorbn.errors import DataError, PluginError
from razorbn.graph import DAG, Arc
from razorbn.registry import Registry
from razorbn.request import Request

if TYPE_CHECKING:
    from razorbn.network import Network
    from razorbn.problem import Findings, Problem


class Score(Protocol):
    """A decomposable score: how good is this child with these parents? Higher is better."""

    accepts: ClassVar[frozenset[str]] = frozenset({"discrete"})
    """The kinds of data, among `Table.kinds`, on which the score is sound."""
    equivalent: ClassVar[bool] = False
    """Whether equivalent DAGs score the same on complete data."""

    @property
    def threaded(self) -> bool:
        """Whether several threads gain from answering at once, as compiled code does."""
        return False

    @abstractmethod
    def bind(self, table: Table, request: Request) -> Callback:
        """Return a callback that answers `request` each time it is called, on one thread."""


class CountScore(Score):
    """A score of count tables. Define `local` in NumPy, or `compiled` for speed and threads."""

    def local(self, batch: CountBatch) -> ArrayLike:
        """Return one score for each table of the batch."""
        raise PluginError(f"{type(self).__name__} must define `local` or `compiled`")

    def compiled(self, table: Table) -> Callback:
        """Return a callback that fills in the `values` of a `Batch`."""
        raise NotImplementedError

    @property
    def threaded(self) -> bool:
        for cls in type(self).__mro__:  # a subclass's `local` overrides its base's `compiled`
            if "compiled" in vars(cls) or "local" in vars(cls):
                return "compiled" in vars(cls) and cls is not CountScore
        return False

    def bind(self, table: Table, request: Request) -> Callback:
        return counter(table, self.compiled(table) if self.threaded else self.local)


class IndependenceTest(Protocol):
    """A test of conditional independence: is x independent of y given a set?"""

    accepts: ClassVar[frozenset[str]] = frozenset({"discrete"})

    @abstractmethod
    def bind(self, table: Table, request: Request) -> Callback:
        """Return a callback that answers `request` with log p-values, on one thread."""


class SeparatorRule(Protocol):
    """A reason to pass over candidates or subsets in the search for a separating set."""

    def drops(self, evidence: Any, x: int, y: int, candidates: Sequence[int]) -> Iterable[int]:
        """Return the candidates that no separator of `x` and `y` needs."""
        return ()

    def skips(self, evidence: Any, x: int, y: int, subset: Sequence[int]) -> bool:
        """Tell whether `subset` cannot separate `x` and `y`."""
        return False


class Move(NamedTuple):
    """Arcs to add to a graph and arcs to remove from it, all at once."""

    add: Sequence[Arc] = ()
    remove: Sequence[Arc] = ()


class Operator(Protocol):
    """A kind of move in a local search. Define `moves` in Python, or `compiled` for speed."""

    def moves(self, graph: DAG) -> Iterable[Move]:
        """List moves from `graph`.

        The search scores them. It passes over any that makes a cycle, breaks the knowledge,
        adds an arc that is there or removes one that is not.
        """
        raise PluginError(f"{type(self).__name__} must define `moves` or `compiled`")

    def compiled(self) -> Callback | None:
        """Return a callback that offers moves to the search it is given, in place of `moves`."""
        return None


class Strategy(Protocol):
    """A step of a recipe: given what is known so far, what is next?"""

    @abstractmethod
    def run(self, problem: "Problem", found: "Findings") -> "Findings":
        """Return the findings with this step's added.

        A graph must obey `problem.constraints` and depend on nothing but the arguments. Once
        `problem.clock.expired()`, return the best so far.
        """


class Estimator(Protocol):
    """A way to fit a graph's parameters."""

    accepts: ClassVar[frozenset[str]] = frozenset({"discrete"})

    @abstractmethod
    def fit(self, dag: DAG, table: Table) -> "Network":
        """Fit `dag` to a table of the same variables."""


class Format(Protocol):
    """A kind of file that holds a graph, a network or a result."""

    def read(self, path: Path) -> Any:
        """Return what the file holds, running no code from it."""
        raise DataError(f"cannot read {path}: this format can only be written")

    def encode(self, content: Any, path: Path) -> bytes:
        """Return the bytes of the file; the caller writes them."""
        raise DataError(f"cannot write {path}: this format can only be read")


tests: Registry[type[IndependenceTest]] = Registry("test", "tests", IndependenceTest)
scores: Registry[type[Score]] = Registry("score", "scores", Score)
rules: Registry[type[SeparatorRule]] = Registry("separator rule", "rules", SeparatorRule)
operators: Registry[type[Operator]] = Registry("operator", "operators", Operator)
strategies: Registry[type[Strategy]] = Registry("strategy", "strategies", Strategy)
estimators: Registry[type[Estimator]] = Registry("estimator", "estimators", Estimator)
formats: Registry[type[Format]] = Registry("file format", "formats", Format)

REGISTRIES: tuple[Registry[Any], ...] = (
    tests,
    scores,
    rules,
    operators,
    strategies,
    estimators,
    formats,
)

_REMEDIES = {
    "continuous": "is numeric; drop it, or declare it discrete",
    "discrete": "is discrete",
    "missing": "has missing values; fill or drop them",
}


def check_accepts(registry: Registry[Any], component: Any, table: Table) -> None:
    """Refuse a table that holds a kind of data for which the component is not sound."""
    for kind, names in table.kinds.items():
        if kind not in component.accepts:
            more = f" (and {len(names) - 1} more)" if names[1:] else ""
            raise DataError(
                f"the {registry.kind} {registry.name_of(type(component))!r} cannot take {kind} data, "
                f"and the column {names[0]!r}{more} {_REMEDIES[kind]}"
            )
