"""What learning returns."""

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import attrs

from razorbn.changes import ScoreChanges
from razorbn.data.table import Table
from razorbn.errors import DataError
from razorbn.files import StrPath
from razorbn.graph import CPDAG, DAG

if TYPE_CHECKING:
    from razorbn.network import Network


@attrs.frozen
class Record:
    """How a result came about, as plain data."""

    recipe: Mapping[str, Any]
    """With every default filled in."""
    knowledge: Mapping[str, Any]
    seed: int
    versions: Mapping[str, str]
    data: Mapping[str, Any]
    """The table's `digest`, its number of `rows`, and each variable's `states`."""
    details: Mapping[str, Any]
    """What the steps kept besides the graph."""


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Result:
    """A learned graph, its score, and what it takes to learn it again."""

    dag: DAG
    score: float | None
    """In natural logs, higher being better; None if the recipe names no score."""
    bound: float | None
    """No graph within `scope` scores higher; None where nothing bounds the score."""
    optimal: bool
    """Whether the graph is proven to be the best within `scope`."""
    scope: str | None
    stats: Mapping[str, Any]
    notes: tuple[str, ...]
    table: Table | None
    """The data; a result loaded from a file has none."""
    network: "Network | None" = None
    """The fitted parameters that a saved result holds in place of the data."""
    changes: ScoreChanges | None = None
    """What each single arc would add to the score, or take from it."""
    # Both can take longer than a small search, so they wait until they are asked for.
    _make_cpdag: Callable[[], CPDAG]
    _make_record: Callable[[], Record]

    def __repr__(self) -> str:
        sizes = f"{len(self.dag.variables)} variables, {len(self.dag.arcs)} arcs"
        return f"<Result: {sizes}, score {self.score}>"

    def __str__(self) -> str:
        from razorbn.summary import summarise

        return summarise(self)

    def __getstate__(self) -> dict[str, Any]:
        done = {
            "cpdag": self.cpdag,
            "record": self.record,
            "_make_cpdag": None,
            "_make_record": None,
        }
        return vars(self) | done

    @functools.cached_property
    def cpdag(self) -> CPDAG:
        """The directions that data and knowledge settle, and the undirected rest."""
        return self._make_cpdag()

    @functools.cached_property
    def record(self) -> Record:
        return self._make_record()

    @property
    def recipe(self) -> Mapping[str, Any]:
        return self.record.recipe

    def save(self, path: StrPath) -> None:
        """Write to a file, in the format that its extension names."""
        from razorbn.storage import save

        save(self, path)

    def fit(self, table: Any = None, estimator: Any = None) -> "Network":
        """Estimate the graph's parameters, by default from the table that it was learned from."""
        from razorbn.fitting import fit

        if table is None and estimator is None and self.network is not None:
            return self.network
        if table is None and self.table is None:
            raise DataError("a saved result holds no rows; give `fit` the table")
        return fit(self, self.table if table is None else table, estimator)

    def replay(self, table: Any) -> "Result":
        """Learn again from the same data, with the same recipe, knowledge and seed."""
        from razorbn.data.reading import read_table
        from razorbn.learning import learn
        from razorbn.recipe import read_recipe

        recipe = read_recipe(self.recipe)
        table = read_table(table, recipe.columns)
        if table.digest != self.record.data["digest"]:
            raise DataError("this is not the table that the result was learned from")
        return learn(table, recipe, knowledge=self.record.knowledge, seed=self.record.seed)
