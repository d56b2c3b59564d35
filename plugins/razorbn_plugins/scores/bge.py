"""The Bayesian Gaussian equivalent score.

Geiger and Heckerman (2002), as corrected by Kuipers, Moffa and Heckerman (2014). The prior's
mean is the sample mean.
"""

import math
from typing import ClassVar

import attrs
from attrs.validators import ge, gt, le

from razorbn import Table
from razorbn.compiled import Callback, Struct, kernel, struct
from razorbn.components.gaussian import GaussianScore
from razorbn.moments import Regressions


@struct
class _Prior(Struct):
    mean_rows: float
    freedom: float
    scale: float


@kernel
def _score(prior: _Prior, batch: Regressions) -> None:
    rows = batch.rows
    if not rows:  # a constant, whose parents explain nothing and only cost
        for at in range(batch.size):
            batch.values[at] = -batch.parents[at]
        return
    log_given = 0.0
    for i in range(batch.given):
        log_given += 2 * math.log(batch.roots[i])
    shared = (math.log(prior.mean_rows / (rows + prior.mean_rows)) - rows * math.log(math.pi)) / 2
    size, fixed = -1, 0.0
    for at in range(batch.size):
        freedom = prior.freedom + batch.parents[at] + 1
        if batch.parents[at] != size:
            size = batch.parents[at]
            fixed = shared + math.lgamma((rows + freedom) / 2) - math.lgamma(freedom / 2)
            fixed += ((freedom + size) * math.log(prior.scale) - size * math.log(rows)) / 2
        residual = (rows + freedom) * math.log(rows * batch.variances[at])
        batch.values[at] = fixed - (residual + log_given + math.log(batch.pivots[at])) / 2


@attrs.frozen(kw_only=True)
class BGe(GaussianScore):
    """The marginal likelihood under a normal-Wishart prior.

    `mean_rows` is the weight of the prior on the means, and the Wishart has `freedom` degrees of
    freedom more than there are variables. The prior expects variances near 1.
    """

    equivalent: ClassVar[bool] = True

    mean_rows: float = attrs.field(default=1.0, validator=[ge(1e-9), le(1e9)])
    freedom: float = attrs.field(default=2.0, validator=[gt(1), le(1e9)])

    @property
    def ridge(self) -> float:
        return self.mean_rows * (self.freedom - 1) / (self.mean_rows + 1)

    def compiled(self, table: Table) -> Callback:
        prior = _Prior(mean_rows=self.mean_rows, freedom=self.freedom, scale=self.ridge)
        return Callback.compiled(_score, prior, Regressions)
