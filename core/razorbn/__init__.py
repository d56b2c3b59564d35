"""Learn Bayesian networks from tables. Start with `learn`."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from razorbn.components import (
        CountScore,
        Estimator,
        Format,
        IndependenceTest,
        Move,
        Operator,
        Score,
        SeparatorRule,
        Strategy,
        estimators,
        formats,
        operators,
        rules,
        scores,
        strategies,
        tests,
    )
    from razorbn.counting import CountBatch
    from razorbn.data.reading import Columns, read_table
    from razorbn.data.table import Table
    from razorbn.errors import RazorbnError
    from razorbn.evaluation import compare, local_scores, score
    from razorbn.fitting import fit
    from razorbn.graph import CPDAG, DAG
    from razorbn.hookspecs import hookimpl
    from razorbn.knowledge import Knowledge
    from razorbn.learning import learn
    from razorbn.network import Network
    from razorbn.problem import Findings, Problem
    from razorbn.result import Result
    from razorbn.sampling import random_network
    from razorbn.storage import load

# Names are imported on first use: numba takes longer to load than `--help` may.
_MODULES = {
    "components": "CountScore Estimator Format IndependenceTest Move Operator Score SeparatorRule "
    "Strategy estimators formats operators rules scores strategies tests",
    "counting": "CountBatch",
    "data.reading": "Columns read_table",
    "data.table": "Table",
    "errors": "RazorbnError",
    "evaluation": "compare local_scores score",
    "fitting": "fit",
    "graph": "CPDAG DAG",
    "hookspecs": "hookimpl",
    "knowledge": "Knowledge",
    "learning": "learn",
    "network": "Network",
    "problem": "Findings Problem",
    "result": "Result",
    "sampling": "random_network",
    "storage": "load",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

__all__ = [
    "CPDAG",
    "DAG",
    "Columns",
    "CountBatch",
    "CountScore",
    "Estimator",
    "Findings",
    "Format",
    "IndependenceTest",
    "Knowledge",
    "Move",
    "Network",
    "Operator",
    "Problem",
    "RazorbnError",
    "Result",
    "Score",
    "SeparatorRule",
    "Strategy",
    "Table",
    "compare",
    "estimators",
    "fit",
    "formats",
    "hookimpl",
    "learn",
    "load",
    "local_scores",
    "operators",
    "random_network",
    "read_table",
    "rules",
    "score",
    "scores",
    "strategies",
    "tests",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'razorbn' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"razorbn.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
