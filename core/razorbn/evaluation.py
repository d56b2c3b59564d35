"""Score a given graph, or compare two."""

import math
from typing import Any

from razorbn import graph
from razorbn.clock import Clock
from razorbn.components import Score, check_accepts, scores
from razorbn.components.transform import Context, Transform
from razorbn.constraints import constrain
from razorbn.errors import GraphError
from razorbn.inputs import ScoredTable
from razorbn.knowledge import NO_KNOWLEDGE
from razorbn.matching import table_for
from razorbn.problem import scorable
from razorbn.recipe import read_recipe
from razorbn.result import Result
from razorbn.scoring import Scoring
from razorbn.settings import structure
from razorbn.storage import read_dag, read_graph


def score(graph: Any, table: Any, score: Any = None) -> float:
    """Score a graph, result, network, file or model string on a table.

    The score is by default a result's own, and otherwise that of the `auto` recipe.
    """
    return math.fsum(local_scores(graph, table, score).values())


def local_scores(graph: Any, table: Any, score: Any = None) -> dict[str, float]:
    """Give each variable's part of `score`."""
    holder = read_graph(graph)
    dag = read_dag(holder)
    values = scoring_for(holder, table, score).local_scores(dag.parent_numbers)
    return dict(zip(dag.variables, values.tolist(), strict=True))


def scoring_for(holder: Any, table: Any, score: Any = None) -> Scoring:
    """Bind a score to a table, read and completed as learning would for this graph."""
    table = table_for(holder, table)
    component = resolve_score(
        holder, score or (table.score if isinstance(table, ScoredTable) else None)
    )
    check_accepts(scores, component, table, apart_from="missing")
    for breach in constrain(table, NO_KNOWLEDGE).breaches(read_dag(holder)):
        raise GraphError(f"cannot score this graph: {breach}")
    own = holder.recipe.get("missing") if isinstance(holder, Result) else None
    completion = structure(Transform, own or read_recipe("auto").missing, "missing")
    return Scoring(component, scorable(table, component, completion, Context(Clock())))


def resolve_score(holder: Any, score: Any) -> Score:
    """Return the score that `razorbn.score` uses for these arguments."""
    own = holder.recipe.get("score") if isinstance(holder, Result) else None
    return structure(Score, score or own or read_recipe("auto").score, "score")  # type: ignore[no-any-return]


def compare(truth: Any, guess: Any) -> graph.Comparison:
    """Compare the CPDAGs of two graphs, results, networks, files or model strings."""
    return graph.compare(read_graph(truth), read_graph(guess))
