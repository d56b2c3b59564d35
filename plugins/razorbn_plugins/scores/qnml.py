"""Quotient normalised maximum likelihood (Silander, Leppä-aho, Jääsaari and Roos 2018)."""

import math
from typing import ClassVar

import attrs
import numpy as np

from razorbn import CountScore, Table
from razorbn.compiled import Callback, Floats, Struct, kernel, routine, struct
from razorbn.counting import Batch
from razorbn_plugins.scores.likelihood import n_log_n_table, sum_n_log_n

_EXACT_STATES = 4096


@struct
class _Known(Struct):
    n_log_n: Floats
    regrets: Floats  # by number of states, up to `filled`, for `rows`
    rows: float = 0.0
    filled: int = 0


@routine
def _regret(known: _Known, rows: float, states: float) -> float:
    """Return the log of the sum that normalises a multinomial's maximised likelihood."""
    if states == 1 or rows == 0:
        return 0.0
    if states > _EXACT_STATES:  # Szpankowski and Weinberger (2012)
        ratio = states / rows
        excess = 2 / (ratio + math.sqrt(ratio * (ratio + 4)))  # the paper's C, less one
        per_row = math.log(ratio) + (ratio + 2) * math.log1p(excess) - 1 / (1 + excess)
        return rows * per_row - math.log(1 + excess + 2 / ratio) / 2
    regrets = known.regrets
    if rows != known.rows:  # two states, by Ramanujan's sum
        total, term, left = 0.0, 1.0, rows
        while term > 1e-17:
            total, term, left = total + term, term * left / rows, left - 1
        regrets[1], regrets[2], known.rows, known.filled = 0.0, math.log(total), rows, 2
    while known.filled < states:  # Kontkanen and Myllymäki (2007)
        last = known.filled
        share = rows / (last - 1) * math.exp(regrets[last - 1] - regrets[last])
        regrets[last + 1], known.filled = regrets[last] + math.log1p(share), last + 1
    return regrets[int(states)]  # type: ignore[no-any-return]


@kernel
def _score(known: _Known, batch: Batch) -> None:
    arity = batch.arity
    for table in range(batch.size):
        start, stop = batch.offsets[table], batch.offsets[table + 1]
        rows, configurations = 0.0, batch.configurations[table]
        for line in range(start, stop):
            rows += batch.totals[line]
        rows = math.floor(rows * 2**20 + 0.5) / 2**20  # fractional weights add up unevenly
        batch.values[table] = (
            sum_n_log_n(known.n_log_n, batch.counts, start * arity, stop * arity)
            - sum_n_log_n(known.n_log_n, batch.totals, start, stop)
            - _regret(known, rows, configurations * arity)
            + _regret(known, rows, configurations)
        )


@attrs.frozen
class QNML(CountScore):
    """The code length of the family as one variable, less that of its parents. No settings."""

    equivalent: ClassVar[bool] = True

    def compiled(self, table: Table) -> Callback:
        known = _Known(n_log_n=n_log_n_table(table), regrets=np.empty(_EXACT_STATES + 1))
        return Callback.compiled(_score, known, Batch)
