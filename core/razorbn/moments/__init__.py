"""Regressions among numeric variables, from their covariance matrix.

`regressor` is to numeric tables what `counter` is to discrete ones: it answers a `Request` by
handing a batch of regressions to a score or test.
"""

from razorbn.moments.batch import RegressionBatch, Regressions
from razorbn.moments.cholesky import regressor

__all__ = ["RegressionBatch", "Regressions", "regressor"]
