"""What a score or a test of numeric variables is."""

from typing import ClassVar

from numpy.typing import ArrayLike

from razorbn.compiled import Callback
from razorbn.components.formula import is_compiled
from razorbn.components.independence import Outcome, PairTest, Question, record
from razorbn.components.score import Score
from razorbn.data.table import Table
from razorbn.errors import PluginError
from razorbn.moments import RegressionBatch, regressor
from razorbn.moments.cholesky import EFFORT
from razorbn.request import Request


class GaussianScore(Score):
    """A score of linear regressions. Define `local` in NumPy, or `compiled` for speed."""

    accepts: ClassVar[frozenset[str]] = frozenset({"continuous"})

    @property
    def ridge(self) -> float:
        """What a prior adds to each variable's sum of squares."""
        return 0.0

    def local(self, batch: RegressionBatch) -> ArrayLike:
        """Return one score for each regression of the batch."""
        raise PluginError(f"{type(self).__name__} must define `local` or `compiled`")

    def compiled(self, table: Table) -> Callback:
        """Return a callback that fills in the `values` of `Regressions`."""
        raise NotImplementedError

    @property
    def threaded(self) -> bool:
        return is_compiled(self)

    def effort(self, table: Table) -> int:
        return EFFORT if self.threaded else table.rows

    def bind(self, table: Table, request: Request) -> Callback:
        return regressor(table, self.compiled(table) if self.threaded else self.local, self.ridge)


class GaussianTest(PairTest):
    """A test of linear regressions. Define `local` in NumPy, or `compiled` for speed."""

    accepts: ClassVar[frozenset[str]] = frozenset({"continuous"})

    def local(self, batch: RegressionBatch) -> Outcome:
        """Return arrays with one number for each regression of the batch."""
        raise PluginError(f"{type(self).__name__} must define `local` or `compiled`")

    def compiled(self, table: Table, question: Question) -> Callback:
        """Return a callback that fills in the `values` of `Regressions` with log p-values."""
        raise NotImplementedError

    @property
    def threaded(self) -> bool:
        return is_compiled(self)

    @property
    def batched(self) -> bool:
        return not self.threaded

    def bind(self, table: Table, question: Question) -> Callback:
        if self.threaded:
            return regressor(table, self.compiled(table, question))
        return regressor(
            table, lambda batch: record(self, self.local(batch), question, batch.others)
        )
