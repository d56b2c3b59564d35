"""Quotient normalised maximum likelihood (Silander, Leppä-aho, Jääsaari and Roos 2018)."""

import math
from typing import ClassVar

import attrs

from razorbn import CountScore, Table
from razorbn.compiled import Callback, Floats, Struct, inlined, kernel, struct
from razorbn.counting import Batch
from razorbn_plugins.scores.likelihood import n_log_n_table, sum_n_log_n


@struct
class _Known(Struct):
    n_log_n: Floats


@inlined
def _regret(rows: float, states: float) -> float:
    """The log of a multinomial's normalising sum, by Szpankowski and Weinberger (2012)."""
    if states == 1 or rows == 0:
        return 0.0
    ratio = states / rows
    excess = 2 / (ratio + math.sqrt(ratio * (ratio + 4)))  # the paper's C, less one
    per_row = math.log(ratio) + (ratio + 2) * math.log1p(excess) - 1 / (1 + excess)
    return rows * per_row - math.log(1 + excess + 2 / ratio) / 2


@kernel
def _score(known: _Known, batch: Batch) -> None:
    arity = batch.arity
    for table in range(batch.size):
        start, stop = batch.offsets[table], batch.offsets[table + 1]
        rows, configurations = 0.0, batch.configurations[table]
        for line in range(start, stop):
            rows += batch.totals[line]
        batch.values[table] = (
            sum_n_log_n(known.n_log_n, batch.counts, start * arity, stop * arity)
            - sum_n_log_n(known.n_log_n, batch.totals, start, stop)
            - _regret(rows, configurations * arity)
            + _regret(rows, configurations)
        )


@attrs.frozen
class QNML(CountScore):
    """The code length of the family as one variable, less that of its parents. No settings."""

    equivalent: ClassVar[bool] = True

    def compiled(self, table: Table) -> Callback:
        return Callback.compiled(_score, _Known(n_log_n=n_log_n_table(table)), Batch)
