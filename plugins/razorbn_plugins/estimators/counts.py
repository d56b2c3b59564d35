"""Maximum-likelihood and Bayesian estimates."""

import math
from typing import ClassVar

import attrs
import numpy as np
from attrs.validators import ge, gt, le, lt

from razorbn import DAG, Estimator, Network, Table
from razorbn.compiled import Floats
from razorbn.components.model import Engine
from razorbn.inquiry import Task
from razorbn.limits import MAX_FAMILY_CELLS, MAX_STATES
from razorbn.network import check_family
from razorbn.questions import ask
from razorbn.seeds import check_seed
from razorbn_plugins.estimators.regression import regressions
from razorbn_plugins.estimators.statistics import (
    Statistics,
    available_statistics,
    improvement,
    padded,
)

RANGES = 4


@attrs.frozen(kw_only=True)
class MaximumLikelihood(Estimator):
    """Observed shares and least squares. Parents' states that never occur give equal shares."""

    accepts: ClassVar[frozenset[str]] = frozenset({"discrete", "continuous", "missing"})

    ranges: int = attrs.field(default=RANGES, validator=[ge(2), le(MAX_STATES)])
    """In how many ranges of equal counts a continuous variable acts on a discrete child."""

    iterations: int = attrs.field(default=200, validator=ge(0))
    """The most rounds of EM. With none, each family uses the rows in which it is complete."""
    tolerance: float = attrs.field(default=1e-7, validator=ge(0))
    """EM stops when a round gains less expected log-likelihood than this for each row."""
    engine: Engine | None = None
    seed: int = attrs.field(default=0, converter=check_seed)
    """For rows whose blanks have to be sampled."""

    def fit(self, dag: DAG, table: Table) -> Network:
        shape, imagined = _shape(dag, table, self.ranges), self._imagined_rows()
        centres = np.zeros(len(table.names))
        if table.values is not None:
            present = table.codes >= 0
            centres = table.values.sum(axis=1, where=present) / present.sum(axis=1).clip(1)
        available = available_statistics(shape, table, centres)
        if not self.iterations or table.codes.min() >= 0:
            return _maximise(shape, available, centres, imagined)
        return self._expect_and_maximise(shape, table, available, centres)

    def _expect_and_maximise(
        self, shape: Network, table: Table, available: Statistics, centres: Floats
    ) -> Network:
        """Run EM (Dempster, Laird and Rubin 1977) on the rows that have a blank."""
        gappy, imagined = table.take(table.codes.min(axis=0) < 0), self._imagined_rows()
        # A zero at the start would stay for good, as would a variance that is next to none.
        network = _maximise(shape, padded(shape, table, available), centres, imagined or 1.0)
        last = math.inf
        for _ in range(self.iterations):
            expected = ask(
                Task.EXPECTATION, network, gappy, self.engine, self.seed, centres=centres
            )
            parts = np.split(expected.statistics, expected.statistics_starts[1:-1])
            statistics = [a + b.reshape(a.shape) for a, b in zip(available, parts, strict=True)]
            before, network = network, _maximise(shape, statistics, centres, imagined)
            gain = abs(improvement(before, network, statistics, centres, imagined))
            # Sampling leaves a noise below which the gain does not fall.
            if gain <= self.tolerance * table.sample_size or (
                gain > last and expected.margins.any()
            ):
                break
            last = gain
        return network

    def _imagined_rows(self) -> float:
        return 0.0


@attrs.frozen(kw_only=True)
class Bayesian(MaximumLikelihood):
    """Posterior means, given `ess` imagined rows spread over each table. Nothing gets zero."""

    ess: float = attrs.field(default=1.0, validator=[gt(0), lt(math.inf)])

    def _imagined_rows(self) -> float:
        return self.ess


def _maximise(shape: Network, statistics: Statistics, centres: Floats, imagined: float) -> Network:
    tables = []
    for child, sums in enumerate(statistics):
        if shape.states[child]:
            counts = sums + imagined / sums.size
            if not imagined:
                counts[~counts.any(axis=1)] = 1
            tables.append(counts / counts.sum(axis=1, keepdims=True))
        else:
            members = [*shape.regressors[child], child]
            tables.append(regressions(sums, centres[members], unbiased=imagined > 0))
    return attrs.evolve(shape, tables=tuple(tables))


def _shape(dag: DAG, table: Table, ranges: int) -> Network:
    """Make a network without tables, and check that they will fit."""
    cuts = dict(table.cuts)
    for variable, name in enumerate(table.names):
        children = [child for child in dag.child_numbers[variable] if table.states[child]]
        if children and not table.states[variable] and name not in cuts:
            most = min(_room(dag, table, child) for child in children)
            cuts[name] = quantile_cuts(table, variable, min(ranges, most))
    shape = Network(dag, table.states, (), cuts, table.missing)
    for child, axes in enumerate(shape.axes):
        cells = math.prod(shape.levels[axis] for axis in axes) * (table.arities[child] or 1)
        check_family(table.names[child], len(dag.parent_numbers[child]), cells)
    return shape


def _room(dag: DAG, table: Table, child: int) -> int:
    """Return how many ranges each continuous parent of a discrete child can have."""
    arities = [table.arities[member] for member in (*dag.parent_numbers[child], child)]
    spare = MAX_FAMILY_CELLS / math.prod(filter(None, arities))
    return max(2, int(spare ** (1 / arities.count(0))))


def quantile_cuts(table: Table, variable: int, ranges: int) -> tuple[float, ...]:
    """Cut a continuous variable into ranges of about equal weight, or fewer if values tie."""
    assert table.values is not None
    present = table.codes[variable] >= 0
    values = table.values[variable, present]
    if not len(values):
        return ()
    weights = None if table.weights is None else table.weights[present]
    cuts = np.quantile(
        values, np.arange(1, ranges) / ranges, method="inverted_cdf", weights=weights
    )
    # A cut at the top would part nothing, so it moves down to the next value.
    below = values[values < values.max()]
    return tuple(np.unique(cuts.clip(max=below.max())).tolist()) if len(below) else ()
