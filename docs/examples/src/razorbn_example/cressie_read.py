"""A test: the power divergence of Cressie and Read (1984)."""

import attrs
import numpy as np

import razorbn
from razorbn_plugins.tests.chi_square import log_tails
from razorbn_plugins.tests.expectation import expected_counts


@attrs.frozen(kw_only=True)
class CressieRead(razorbn.CountTest):
    """A statistic between G² (as `power` nears 0) and Pearson's χ² (at 1)."""

    power: float = attrs.field(default=2 / 3, validator=attrs.validators.gt(0))

    def local(self, batch):
        counts, (expected, freedom) = batch.counts, expected_counts(batch)
        ratios = np.divide(counts, expected, out=np.ones_like(counts), where=counts > 0)
        total = batch.per_table(counts * (ratios**self.power - 1))
        statistic = np.maximum(2 * total / (self.power * (self.power + 1)), 0)
        return razorbn.Outcome(log_tails(statistic, freedom), statistic, freedom)
