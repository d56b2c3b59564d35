"""G² and Pearson's χ² on count tables (Spirtes, Glymour and Scheines 2000, section 5.5)."""

from collections.abc import Callable
from typing import ClassVar, Literal

import attrs
import numpy as np

from razorbn import Table
from razorbn.compiled import Callback, Floats, Ints, Struct, kernel, routine, struct
from razorbn.components.independence import CountTest, Question
from razorbn.counting import Batch
from razorbn_plugins.scores.likelihood import n_log_n_table, sum_n_log_n
from razorbn_plugins.tests.chi_square import critical_value, log_tail


@struct
class Contingency(Struct):
    """A test's settings and scratch space."""

    question: Question
    arities: Ints
    n_log_n: Floats
    columns: Floats  # a stratum's column sums, and behind them its total
    pearson: bool
    adjusted: bool
    rows_per_cell: float
    seen: int = 0  # how many of the column sums are not zero


@routine
def sum_stratum(state: Contingency, batch: Batch, first: int, stop: int) -> int:
    """Fill `state.columns` for the stratum that starts at row `first`, and return its end."""
    arity, columns, row = batch.arity, state.columns, first
    for column in range(arity + 1):
        columns[column] = 0.0
    while row < stop and batch.strata[row] == batch.strata[first]:
        column = 0
        while column < arity:  # a `for` would be vectorised, at a loss on so few columns
            columns[column] += batch.counts[row * arity + column]
            column += 1
        columns[arity] += batch.totals[row]
        row += 1
    state.seen = 0
    for column in range(arity):
        state.seen += columns[column] > 0
    return row


@routine
def pearson(state: Contingency, batch: Batch, first: int, stop: int) -> float:
    """Return the statistic of the stratum that was last summed."""
    arity, total = batch.arity, 0.0
    for row in range(first, stop):
        for column in range(arity):
            expected = batch.totals[row] * state.columns[column] / state.columns[arity]
            if expected > 0:
                total += (batch.counts[row * arity + column] - expected) ** 2 / expected
    return total


@routine
def asymptotic(state: Contingency, batch: Batch, table: int) -> float:
    """Record one table's statistic and degrees of freedom, and return its log p-value."""
    arity, other, known = batch.arity, batch.others[table], state.n_log_n
    first, stop = batch.offsets[table], batch.offsets[table + 1]
    statistic = freedom = rows = cells = 0.0
    while first < stop:
        last = sum_stratum(state, batch, first, stop)
        seen = state.seen
        rows += state.columns[arity]
        cells += seen * (last - first)
        if seen > 1 and last - first > 1:
            freedom += (seen - 1) * (last - first - 1)
            if state.pearson:
                statistic += pearson(state, batch, first, last)
            else:
                statistic += 2 * (
                    sum_n_log_n(known, batch.counts, first * arity, last * arity)
                    - sum_n_log_n(known, batch.totals, first, last)
                    - sum_n_log_n(known, state.columns, 0, arity)
                    + sum_n_log_n(known, state.columns, arity, arity + 1)
                )
        first = last
    states = state.arities[other]
    if not state.adjusted:
        freedom = (arity - 1) * (states - 1) * batch.configurations[table] / states
        cells = arity * batch.configurations[table]
    statistic = max(statistic, 0.0)
    state.question.statistics[other], state.question.freedoms[other] = statistic, freedom
    if batch.parents[table] > 1 and rows < state.rows_per_cell * cells:
        return np.nan
    return log_tail(statistic, freedom)


@kernel
def _test(state: Contingency, batch: Batch) -> None:
    for table in range(batch.size):
        batch.values[table] = asymptotic(state, batch, table)


@attrs.frozen(kw_only=True)
class ContingencyTest(CountTest):
    """The settings that `g2` and `chi2` share.

    `df: adjusted` leaves each stratum's empty rows and columns out of the degrees of freedom.
    A conditional test with fewer than `rows_per_cell` rows to a cell is not run, so the edge stays.
    """

    pearson: ClassVar[bool] = False

    df: Literal["adjusted", "nominal"] = "adjusted"
    rows_per_cell: float = attrs.field(default=0.0, validator=attrs.validators.ge(0))

    def state(self, table: Table, question: Question) -> Contingency:
        return Contingency(
            question=question,
            arities=table.index.arities,
            n_log_n=n_log_n_table(table),
            columns=np.empty(max(table.arities) + 1),
            pearson=self.pearson,
            adjusted=self.df == "adjusted",
            rows_per_cell=self.rows_per_cell,
        )

    def compiled(self, table: Table, question: Question) -> Callback:
        return Callback.compiled(_test, self.state(table, question), Batch)


@attrs.frozen
class G2(ContingencyTest):
    """The likelihood-ratio test: twice the rows times the conditional mutual information."""

    def critical_values(self, table: Table) -> Callable[[int, int], float] | None:
        return lambda _, freedom: critical_value(self.alpha, freedom)


@attrs.frozen
class Chi2(ContingencyTest):
    """Pearson's chi-square test."""

    pearson: ClassVar[bool] = True
