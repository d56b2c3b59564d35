"""The default transform: in a mixed table, bin only what cannot stay numeric."""

import attrs
import numpy as np

from razorbn import Table
from razorbn.components.transform import Context, Transform
from razorbn_plugins.transforms.binning import Quantile, present

_MOST_WORK = 10**8  # rows times variables squared; a mixed search then takes many seconds
_MOST_KURTOSIS = 6.0
_MOST_TIED = 0.25


@attrs.frozen
class Auto(Transform):
    """Leave a numeric or a discrete table alone. In a mixed one, bin by quantiles where needed.

    That is all numeric columns if the score or the test takes none, or if the table is too large
    for regressions. Otherwise it is those with heavy tails or a heap of equal values, whose
    variance would differ between any two strata and so attract false arcs.
    """

    def apply(self, table: Table, context: Context) -> Table:
        if table.values is None or table.numeric:
            return table
        variables = [
            variable
            for variable, name in enumerate(table.names)
            if not table.states[variable] and name not in context.continuous
        ]
        if "continuous" not in context.accepts:
            why = "the score or the test needs categories"
        elif table.rows * len(table.names) ** 2 > _MOST_WORK:
            why = "regressions on so large a table are slow"
        else:
            why = "heavy tails or many ties"
            variables = [variable for variable in variables if _is_unruly(table, variable)]
        return Quantile().bin(table, variables, context, f" ({why})")


def _is_unruly(table: Table, variable: int) -> bool:
    values, weights = present(table, variable)
    if len(values) < 20:
        return False
    shares = np.bincount(np.unique(values, return_inverse=True)[1], weights)
    if shares.max() > _MOST_TIED * shares.sum():
        return True
    deviations = values - np.average(values, weights=weights)
    squares = (deviations / np.abs(deviations).max()) ** 2
    fourth, second = (np.average(power, weights=weights) for power in (squares**2, squares))
    return bool(fourth > _MOST_KURTOSIS * second**2)
