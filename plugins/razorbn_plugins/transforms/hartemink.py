"""Information-preserving discretisation (Hartemink 2001)."""

import attrs
import numpy as np
from attrs.validators import ge, le

from razorbn import Table
from razorbn.compiled import Floats, Floats2
from razorbn.components.transform import Context
from razorbn.data.bins import bin_codes
from razorbn_plugins.transforms.binning import Binning, Cuts, quantile_cuts


def _n_log_n(counts: Floats2) -> Floats:
    return (counts * np.log(np.where(counts > 0, counts, 1))).sum(axis=1)  # type: ignore[no-any-return]


def _merged(joint: Floats2, totals: Floats2, cuts: Cuts, bins: int) -> Cuts:
    """Join neighbouring bins, always the two that lose least mutual information."""
    kept = list(cuts)
    while len(kept) >= bins:
        apart = _n_log_n(joint) - _n_log_n(totals)
        together = _n_log_n(joint[:-1] + joint[1:]) - _n_log_n(totals[:-1] + totals[1:])
        at = int(np.argmin(apart[:-1] + apart[1:] - together))
        starts = np.delete(np.arange(len(joint)), at + 1)
        joint, totals = np.add.reduceat(joint, starts), np.add.reduceat(totals, starts)
        del kept[at]
    return tuple(kept)


@attrs.frozen(kw_only=True)
class Hartemink(Binning):
    """Start from `start` bins of equal counts, and join those that tell least about the others.

    All variables halve their bins in step, each against the others' bins of the round before.
    """

    start: int = attrs.field(default=20, validator=[ge(2), le(200)])

    def cut(self, table: Table, variables: list[int], bins: int, context: Context) -> list[Cuts]:
        assert table.values is not None
        level = max(self.start, bins)
        cuts = {variable: quantile_cuts(table, variable, level) for variable in variables}
        discrete = [table.codes[v] for v, arity in enumerate(table.arities) if arity > 1]
        while level > bins:
            level = max(bins, (level + 1) // 2)
            codes = {v: bin_codes(table.values[v], points) for v, points in cuts.items()}
            for variable, own in codes.items():
                others = [*discrete, *(codes[other] for other in codes if other != variable)]
                if not others or context.clock.expired():
                    cuts[variable] = quantile_cuts(table, variable, level)
                    continue
                # The first row and column of each count the missing values.
                height, shifted = len(cuts[variable]) + 2, own + np.intp(1)
                tables = [
                    np.bincount(
                        shifted + height * (other + np.intp(1)),
                        table.weights,
                        height * (int(other.max()) + 2),
                    )
                    .reshape(-1, height)[1:, 1:]
                    .T.astype(np.float64)
                    for other in others
                ]
                totals = np.stack([counts.sum(axis=1) for counts in tables], axis=1)
                cuts[variable] = _merged(np.hstack(tables), totals, cuts[variable], level)
        return list(cuts.values())
