"""The sparse Bayesian Dirichlet score (Scutari 2016)."""

import attrs
from attrs.validators import ge, le

from razorbn import DAG, CountScore, Table
from razorbn.compiled import Callback, Struct, kernel, struct
from razorbn.components.score import Bounds
from razorbn.counting import Batch
from razorbn_plugins.scores.ceilings import dirichlet_bounds
from razorbn_plugins.scores.dirichlet import marginal_likelihood


@struct
class _Prior(Struct):
    ess: float


@kernel
def _score(prior: _Prior, batch: Batch) -> None:
    for table in range(batch.size):
        seen = max(1, batch.offsets[table + 1] - batch.offsets[table])
        batch.values[table] = marginal_likelihood(batch, table, prior.ess / (seen * batch.arity))


@attrs.frozen
class BDs(CountScore):
    """A prior of `ess` imagined rows, spread over the parent configurations that occur.

    Equivalent graphs may score differently.
    """

    ess: float = attrs.field(default=1.0, validator=[ge(1e-9), le(1e9)])

    def compiled(self, table: Table) -> Callback:
        return Callback.compiled(_score, _Prior(ess=self.ess), Batch)

    def bounds(self, table: Table, required: DAG) -> Bounds:
        return dirichlet_bounds(table)
