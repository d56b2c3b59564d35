"""What a score is."""

from abc import abstractmethod
from typing import ClassVar, Protocol

from numpy.typing import ArrayLike

from razorbn.compiled import Callback
from razorbn.counting import CountBatch, counter
from razorbn.data.table import Table
from razorbn.errors import PluginError
from razorbn.registry import Registry
from razorbn.request import Request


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


scores: Registry[type[Score]] = Registry("score", "scores", Score)
