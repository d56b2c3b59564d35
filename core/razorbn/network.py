"""A graph with its fitted parameters."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from razorbn.compiled import Codes2, Floats, Floats2, Ints
from razorbn.data.bins import bin_codes
from razorbn.data.labels import canonical
from razorbn.data.table import Table
from razorbn.errors import DataError, GraphError, unknown
from razorbn.files import StrPath
from razorbn.graph import DAG
from razorbn.limits import MAX_FAMILY_CELLS

if TYPE_CHECKING:
    from razorbn.answers import Explanation, Posterior, Prediction

Assignment = Mapping[str, Any]
"""By variable, a state's name, or a number for a binned or continuous variable."""


def check_family(name: str, parents: int, cells: int) -> None:
    """Refuse a table that is too large, before any of it is made."""
    if cells > MAX_FAMILY_CELLS:
        size = f"{cells:,}" if cells < 10**18 else f"about 10^{math.log10(cells):.0f}"
        raise GraphError(
            f"{name!r} has {parents} parents, so its table would have {size} cells; "
            f"the limit is {MAX_FAMILY_CELLS:,}"
        )


def table_total(table: Table, by_row: Floats) -> float:
    """Add up a number for each row, by the rows' weights."""
    if table.weights is None:
        return float(by_row.sum())
    return float(table.weights @ np.where(table.weights > 0, by_row, 0))


@attrs.frozen(eq=False, slots=False, repr=False)
class Network:
    """A discrete, Gaussian or mixed Bayesian network. Its tuples follow `dag.variables`."""

    dag: DAG
    states: tuple[tuple[str, ...], ...]
    """Each variable's states; none for a continuous one."""
    tables: tuple[Floats2, ...]
    """A row per configuration of the variable's `axes`, the last one changing fastest.

    A discrete variable's row holds probabilities. A continuous variable is normal, and its row
    holds the intercept, a slope for each of its `regressors`, and the variance.
    """
    cuts: Mapping[str, tuple[float, ...]] = attrs.field(factory=dict)
    """Inner cut points of bins that are closed on the right.

    They give a binned variable's states, or the ranges in which a continuous variable acts on
    its discrete children.
    """
    missing: tuple[str, ...] = ()
    """The user's own marks for a blank, which hold for new tables too."""

    def __repr__(self) -> str:
        return f"<Network of {len(self.states)} variables and {len(self.dag.arcs)} arcs>"

    def __str__(self) -> str:
        from razorbn.display import describe

        return describe(self)

    @functools.cached_property
    def levels(self) -> tuple[int, ...]:
        """Each variable's number of states, or of ranges if it is continuous."""
        return tuple(
            len(states) or len(self.cuts.get(name, ())) + 1
            for name, states in zip(self.dag.variables, self.states, strict=True)
        )

    @functools.cached_property
    def axes(self) -> tuple[tuple[int, ...], ...]:
        """For each variable, the parents that choose a row of its table."""
        return tuple(
            parents if states else tuple(p for p in parents if self.states[p])
            for parents, states in zip(self.dag.parent_numbers, self.states, strict=True)
        )

    @functools.cached_property
    def regressors(self) -> tuple[tuple[int, ...], ...]:
        """For each continuous variable, its continuous parents."""
        return tuple(
            () if states else tuple(p for p in parents if not self.states[p])
            for parents, states in zip(self.dag.parent_numbers, self.states, strict=True)
        )

    @functools.cached_property
    def bins(self) -> Mapping[str, tuple[float, ...]]:
        """The `cuts` of the binned variables alone."""
        return {
            name: cuts for name, cuts in self.cuts.items() if self.states[self.dag.number(name)]
        }

    @functools.cached_property
    def has_zeros(self) -> tuple[bool, ...]:
        """For each variable, whether its table rules a state out."""
        pairs = zip(self.tables, self.states, strict=True)
        return tuple(bool(states) and not table.all() for table, states in pairs)

    @property
    def parameters(self) -> int:
        """The number of free parameters, variances among them."""
        return sum(
            table.size - (len(table) if states else 0)
            for table, states in zip(self.tables, self.states, strict=True)
        )

    def code(self, variable: int, value: Any) -> int:
        """Return the number of a state, or of the bin into which a number falls."""
        name, states, text = self.dag.variables[variable], self.states[variable], str(value)
        if text in states:
            return states.index(text)
        if name in self.cuts or not states:
            return int(np.searchsorted(self.cuts.get(name, ()), self.number(variable, value)))
        # The reader spells numbers its own way, and a network from elsewhere may not.
        spelt = [canonical(state) for state in states]
        if spelt.count(canonical(text)) != 1:
            raise DataError(f"{name}: {unknown('state', text, states)}")
        return spelt.index(canonical(text))

    def number(self, variable: int, value: Any) -> float:
        """Read a value of a continuous or binned variable."""
        try:
            if math.isfinite(number := float(value)):
                return number
        except (TypeError, ValueError, OverflowError):
            pass
        states = self.states[variable]
        other = f", or a bin: {', '.join(states)}" if states else ""
        raise DataError(f"{self.dag.variables[variable]}: expected a number{other}, not {value!r}")

    def levels_in(self, table: Table) -> Codes2:
        """Return a conforming table's codes, with the range of each continuous value."""
        ranged = [v for v, states in enumerate(self.states) if not states and self.levels[v] > 1]
        codes = table.codes.copy() if ranged else table.codes
        for variable in ranged:
            assert table.values is not None
            ranges = bin_codes(table.values[variable], self.cuts[table.names[variable]])
            codes[variable] = np.where(codes[variable] < 0, -1, ranges)
        return codes

    def lines(self, variables: Sequence[int], codes: Codes2) -> Ints:
        """Number each row's configuration of some variables, the last one changing fastest."""
        lines = np.zeros(codes.shape[1], np.int32)
        for variable in variables:
            lines *= self.levels[variable]
            lines += codes[variable]
        return lines

    def distribution(self, name: str, given: Assignment | None = None) -> dict[str, float]:
        """Return a variable's probabilities, or its `mean` and `sd`, `given` all its parents."""
        variable, given, names, line = self.dag.number(name), given or {}, self.dag.variables, 0
        if set(given) != set(self.dag.parents(name)):
            raise GraphError(
                f"give the state of each parent of {name!r}, and no other: {self.dag.parents(name)}"
            )
        for parent in self.axes[variable]:
            line = line * self.levels[parent] + self.code(parent, given[names[parent]])
        row = self.tables[variable][line].tolist()
        if self.states[variable]:
            return dict(zip(self.states[variable], row, strict=True))
        numbers = [self.number(p, given[names[p]]) for p in self.regressors[variable]]
        return {"mean": float(np.dot(row[:-1], [1, *numbers])), "sd": math.sqrt(row[-1])}

    def query(
        self,
        targets: str | Sequence[str],
        evidence: Assignment | None = None,
        *,
        do: Assignment | None = None,
        engine: Any = None,
        seed: int = 0,
    ) -> "Posterior":
        """Return a variable's distribution, or a list's joint one, given what is observed or set.

        The answer is exact where that is within reach, and otherwise has a `margin`.

        Raises:
            RazorbnError: For an unknown name or state, and for evidence that is impossible.
        """
        from razorbn.questions import query

        return query(self, targets, evidence or {}, do or {}, engine, seed)

    def most_probable(
        self,
        evidence: Assignment | None = None,
        *,
        do: Assignment | None = None,
        engine: Any = None,
        seed: int = 0,
    ) -> "Explanation":
        """Return the jointly most probable values of all the other variables."""
        from razorbn.questions import most_probable

        return most_probable(self, evidence or {}, do or {}, engine, seed)

    def predict(
        self, table: Any, target: str, *, engine: Any = None, seed: int = 0
    ) -> "Prediction":
        """Find `target` in each row from its other cells, summing out blanks and absent columns."""
        from razorbn.prediction import predict

        return predict(self, table, target, engine, seed)

    def impute(self, table: Any, *, best: bool = False, engine: Any = None, seed: int = 0) -> Table:
        """Fill each row's blanks with one draw from their posterior, or with the `best` values."""
        from razorbn.prediction import impute

        return impute(self, table, best, engine, seed)

    def log_likelihoods(self, table: Any, *, engine: Any = None, seed: int = 0) -> Floats:
        """Return the natural log of each row's probability or density, summing out blanks."""
        from razorbn.prediction import log_likelihoods

        return log_likelihoods(self, self.conform(table), engine, seed)

    def log_likelihood(self, table: Any, *, engine: Any = None, seed: int = 0) -> float:
        """Add up `log_likelihoods`, heeding a table's weights and interventions."""
        from razorbn.matching import table_for

        table = self.conform(table if isinstance(table, Table) else table_for(self, table))
        return table_total(table, self.log_likelihoods(table, engine=engine, seed=seed))

    def conform(self, table: Any, ignored: str | None = None) -> Table:
        """Read a table with this network's variables, states and bins, keeping every row."""
        from razorbn.prediction import conforming

        return conforming(self, table, ignored)

    def sample(self, rows: int, *, seed: int = 0, do: Assignment | None = None) -> Table:
        """Draw rows. With the same seed, a longer sample begins with the shorter one."""
        from razorbn.questions import sample

        return sample(self, rows, seed, do or {})

    def save(self, path: StrPath) -> None:
        """Write to a file, in the format that its extension names."""
        from razorbn.storage import save

        save(self, path)
