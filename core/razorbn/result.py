"""What learning returns."""

import functools
import html
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import attrs

from razorbn.changes import ScoreChanges
from razorbn.data.table import Table
from razorbn.errors import DataError, GraphError
from razorbn.files import StrPath
from razorbn.graph import CPDAG, DAG, Arc
from razorbn.notebook import picture
from razorbn.record import Record
from razorbn.support import Support

if TYPE_CHECKING:
    from razorbn.components.explainer import Explanation
    from razorbn.network import Network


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

    def _repr_html_(self) -> str:
        from razorbn.summary import headlines

        lines = "<br>".join(map(html.escape, headlines(self)))
        return f"<p>{lines}</p>{self._repr_svg_() or ''}"

    def _repr_svg_(self) -> str | None:
        return picture(self, len(self.dag.arcs))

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

    @functools.cached_property
    def support(self) -> Mapping[Arc, Support]:
        """For each pair that any resample joins, in name order, how many do; else empty."""
        pairs = self.record.details.get("support", {}).get("pairs", ())
        return {(pair[0], pair[1]): Support(*pair) for pair in pairs}

    def support_for(self, x: str, y: str) -> Support | None:
        """Return the support of any two variables, or None if there were no resamples."""
        if "support" not in self.record.details:
            return None
        if self.dag.number(x) > self.dag.number(y):
            return self.support.get((y, x), Support(y, x)).turned()
        return self.support.get((x, y), Support(x, y))

    def explain(self, x: str, y: str, table: Any = None) -> "Explanation":
        """Tell why two variables are joined, or are not.

        A large saved result needs its `table` for the score change of an absent edge.
        """
        from razorbn.components.explainer import explainers
        from razorbn.evaluation import resolve_score, scoring_for

        if self.dag.number(x) == self.dag.number(y):
            raise GraphError(f"an edge joins two different variables, not {x!r} with itself")
        result = self
        if table is not None:
            scored = scoring_for(self, table).table
            result = attrs.evolve(
                self, changes=ScoreChanges(self.dag, resolve_score(self, None), scored)
            )
        return explainers.get("default")().explain(result, x, y)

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
