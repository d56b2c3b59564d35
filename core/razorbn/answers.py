"""What questions to a network return."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from razorbn.compiled import Floats, Floats2


class Posterior(dict[Any, Any]):
    """Probabilities by state, or by tuple of states; for continuous targets, their moments."""

    margin: float = 0.0
    """Zero if exact. Else half the width of a 95% interval for any of the probabilities, or for a
    mean in units of its standard deviation."""

    @property
    def exact(self) -> bool:
        return not self.margin


class Explanation(dict[str, Any]):
    """The most probable value of each variable that is neither observed nor set."""

    log_probability: float = 0.0
    """Of all these values together, given the evidence; a density if some are continuous."""
    exact: bool = True
    """If not, these are the best values that sampling found."""


@attrs.frozen(eq=False, repr=False)
class Prediction:
    """One variable's posterior in each row of a table."""

    target: str
    states: tuple[str, ...]
    """None for a continuous target."""
    probabilities: Floats2 | None
    """By row and state."""
    mean: Floats | None
    sd: Floats | None
    margins: Floats
    """Each row's `Posterior.margin`."""

    def __repr__(self) -> str:
        return f"<Prediction of {self.target!r} for {len(self.margins)} rows>"

    @property
    def values(self) -> NDArray[Any]:
        """Each row's most probable state, or its mean."""
        if self.probabilities is None:
            return np.asarray(self.mean)
        return np.array(self.states, object).take(self.probabilities.argmax(axis=1))

    @property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        """The `values`, each probability or the deviation, and the margins if a row has one."""
        columns = {self.target: self.values}
        if self.probabilities is None:
            columns[f"sd({self.target})"] = np.asarray(self.sd)
        else:
            titles = (f"P({self.target}={state})" for state in self.states)
            columns.update(zip(titles, self.probabilities.T, strict=True))
        return columns | ({f"margin({self.target})": self.margins} if self.margins.any() else {})

    def to_pandas(self) -> Any:
        import pyarrow

        return pyarrow.table(self.columns).to_pandas()
