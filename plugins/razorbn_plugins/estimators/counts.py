"""Probability tables from counts."""

import math

import attrs
import numpy as np

from razorbn import DAG, Estimator, Network, Table
from razorbn.network import family_counts


def _fit(dag: DAG, table: Table, imagined_rows: float) -> Network:
    tables = []
    for child in range(len(table.names)):
        counts = family_counts(dag, child, table.codes, table.arities, table)
        counts += imagined_rows / counts.size
        counts[~counts.any(axis=1)] = 1
        tables.append(counts / np.sum(counts, axis=1, keepdims=True))
    return Network(dag, table.states, tuple(tables))


@attrs.frozen
class Bayesian(Estimator):
    """Posterior means, given `ess` imagined rows spread over each table. Nothing gets zero."""

    ess: float = attrs.field(
        default=1.0, validator=[attrs.validators.gt(0), attrs.validators.lt(math.inf)]
    )

    def fit(self, dag: DAG, table: Table) -> Network:
        return _fit(dag, table, self.ess)


@attrs.frozen
class MaximumLikelihood(Estimator):
    """Observed shares. A configuration of parents that never occurs gets equal probabilities."""

    def fit(self, dag: DAG, table: Table) -> Network:
        return _fit(dag, table, 0.0)
