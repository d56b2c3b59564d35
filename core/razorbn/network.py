"""A graph with its fitted parameters."""

import math
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from razorbn.compiled import Codes2, Floats2
from razorbn.data.labels import canonical
from razorbn.data.reading import Columns, read_table
from razorbn.data.table import Table
from razorbn.errors import DataError, GraphError, unknown
from razorbn.files import StrPath
from razorbn.graph import DAG
from razorbn.limits import MAX_FAMILY_CELLS


@attrs.frozen(eq=False, repr=False)
class Network:
    """A discrete Bayesian network. Its tuples follow the order of `dag.variables`."""

    dag: DAG
    states: tuple[tuple[str, ...], ...]
    probabilities: tuple[Floats2, ...]
    """A row per configuration of the parents, the last parent changing fastest."""

    def __repr__(self) -> str:
        return f"<Network of {len(self.states)} variables and {len(self.dag.arcs)} arcs>"

    @property
    def parameters(self) -> int:
        """The number of free parameters."""
        return sum(table.size - len(table) for table in self.probabilities)

    def distribution(self, name: str, given: Mapping[str, Any] | None = None) -> dict[str, float]:
        """Return a variable's probabilities, `given` the state of each of its parents."""
        variable, given, row = self.dag.number(name), given or {}, 0
        if set(given) != set(self.dag.parents(name)):
            raise GraphError(
                f"give the state of each parent of {name!r}, and no other: {self.dag.parents(name)}"
            )
        for parent in self.dag.parent_numbers[variable]:
            state = self._code(parent, str(given[self.dag.variables[parent]]))
            row = row * len(self.states[parent]) + state
        return dict(
            zip(self.states[variable], self.probabilities[variable][row].tolist(), strict=True)
        )

    def log_likelihood(self, table: Any) -> float:
        """Return the natural log of the probability of a table's rows."""
        table = read_table(table, Columns(discrete=self.dag.variables)).select(self.dag.variables)
        codes, arities = self._codes(table), [len(states) for states in self.states]
        total = 0.0
        for variable, probabilities in enumerate(self.probabilities):
            counts = family_counts(self.dag, variable, codes, arities, table)
            seen = counts > 0
            with np.errstate(divide="ignore"):
                total += float(counts[seen] @ np.log(probabilities[seen]))
        return total

    def sample(self, rows: int, *, seed: int = 0) -> Table:
        """Draw rows, each variable after its parents."""
        from razorbn.sampling import forward_sample

        return forward_sample(self, rows, seed)

    def save(self, path: StrPath) -> None:
        """Write to a file, in the format that its extension names."""
        from razorbn.storage import save

        save(self, path)

    def _code(self, variable: int, state: str) -> int:
        states = self.states[variable]
        if state not in states:
            # The reader spells numbers its own way, and a network from elsewhere may not.
            spelt = [canonical(own) for own in states]
            if spelt.count(canonical(state)) == 1:
                return spelt.index(canonical(state))
            raise DataError(f"{self.dag.variables[variable]}: {unknown('state', state, states)}")
        return states.index(state)

    def _codes(self, table: Table) -> Codes2:
        """Translate a table's codes to this network's."""
        if gaps := table.kinds.get("missing"):
            raise DataError(f"the column {gaps[0]!r} has missing values; fill or drop them")
        codes = np.empty_like(table.codes)
        for variable, states in enumerate(table.states):
            own = np.array([self._code(variable, state) for state in states], np.int16)
            codes[variable] = own[table.codes[variable]]
        return codes


def family_counts(
    dag: DAG, child: int, codes: Codes2, arities: Any, table: Table
) -> NDArray[np.float64]:
    """Count a family's full table, in the layout of `Network.probabilities`."""
    family = [*dag.parent_numbers[child], child]
    size = math.prod(arities[variable] for variable in family)
    if size > MAX_FAMILY_CELLS:
        raise GraphError(
            f"{dag.variables[child]!r} has {len(family) - 1} parents, so its table would have "
            f"{size:,} cells; the limit is {MAX_FAMILY_CELLS:,}"
        )
    cells = np.zeros(codes.shape[1], np.int32)
    for variable in family:
        cells *= arities[variable]
        cells += codes[variable]
    used = slice(None) if table.masks is None else table.masks[child]
    weights = None if table.weights is None else table.weights[used]
    return np.bincount(cells[used], weights, size).reshape(-1, arities[child]).astype(np.float64)
