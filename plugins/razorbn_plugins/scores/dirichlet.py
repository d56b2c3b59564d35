"""Marginal likelihoods under Dirichlet priors.

K2: Cooper and Herskovits (1992). BDeu: Buntine (1991); Heckerman, Geiger and Chickering (1995).
"""

import math
from typing import ClassVar

import attrs

from razorbn import DAG, CountScore, Table
from razorbn.compiled import Callback, Floats, Struct, inlined, kernel, routine, struct, unsigned
from razorbn.components.score import Bounds
from razorbn.counting import Batch
from razorbn_plugins.scores.ceilings import dirichlet_bounds

_STIRLING_FROM = 10.0
_HALF_LOG_TWO_PI = math.log(2 * math.pi) / 2


@inlined
def log_gamma(x: float) -> float:
    """Stirling's series; the C library's `lgamma` is slower, and threads contend for its sign."""
    shift = 1.0
    while x < _STIRLING_FROM:
        shift *= x
        x += 1
    y = 1 / (x * x)
    series = (1 / 12 - y * (1 / 360 - y * (1 / 1260 - y * (1 / 1680 - y / 1188)))) / x
    value = (x - 0.5) * math.log(x) - x + _HALF_LOG_TWO_PI + series
    return value if shift == 1 else value - math.log(shift)


@routine
def sum_log_rising(prior: float, counts: Floats, start: int, stop: int) -> float:
    """Add up ln Γ(prior + n) - ln Γ(prior) over `counts[start:stop]`."""
    total, product, large = 0.0, 1.0, 0
    for at in range(start, stop):
        count = counts[unsigned(at)]
        if count < _STIRLING_FROM and count == int(count):
            for step in range(int(count)):
                product *= prior + step
            if not 1e-100 < product < 1e100:
                total, product = total + math.log(product), 1.0
        else:
            total += log_gamma(prior + count)
            large += 1
    return total + math.log(product) - large * log_gamma(prior)


@inlined
def marginal_likelihood(batch: Batch, table: int, cell_prior: float) -> float:
    """Score one table of a batch, with the same prior count in each cell."""
    start, stop, arity = batch.offsets[table], batch.offsets[table + 1], batch.arity
    cells = sum_log_rising(cell_prior, batch.counts, start * arity, stop * arity)
    return cells - sum_log_rising(cell_prior * arity, batch.totals, start, stop)


@struct
class _Prior(Struct):
    per_table: float = 0.0
    per_cell: float = 0.0


@kernel
def _score(prior: _Prior, batch: Batch) -> None:
    for table in range(batch.size):
        cell_prior = prior.per_cell + prior.per_table / (batch.configurations[table] * batch.arity)
        batch.values[table] = marginal_likelihood(batch, table, cell_prior)


@attrs.frozen
class BDeu(CountScore):
    """A prior of `ess` imagined rows, spread evenly over each family's table."""

    equivalent: ClassVar[bool] = True

    ess: float = attrs.field(
        default=1.0, validator=[attrs.validators.ge(1e-9), attrs.validators.le(1e9)]
    )

    def compiled(self, table: Table) -> Callback:
        return Callback.compiled(_score, _Prior(per_table=self.ess), Batch)

    def bounds(self, table: Table, required: DAG) -> Bounds:
        return dirichlet_bounds(table)


@attrs.frozen
class K2(CountScore):
    """A prior of one imagined row in every cell. Equivalent graphs may score differently."""

    def compiled(self, table: Table) -> Callback:
        return Callback.compiled(_score, _Prior(per_cell=1.0), Batch)

    def bounds(self, table: Table, required: DAG) -> Bounds:
        return dirichlet_bounds(table)
