"""What an independence test and a separator rule are."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Protocol

from razorbn.compiled import Callback
from razorbn.data.table import Table
from razorbn.registry import Registry
from razorbn.request import Request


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


tests: Registry[type[IndependenceTest]] = Registry("test", "tests", IndependenceTest)
rules: Registry[type[SeparatorRule]] = Registry("separator rule", "rules", SeparatorRule)
