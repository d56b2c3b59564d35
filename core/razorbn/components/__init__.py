"""The kinds of component, and the registry of each.

A component is a frozen `attrs` class that subclasses one of these protocols. Its fields are its
settings in a recipe, and its class variables declare what others may rely on.
"""

from razorbn.components.accepts import check_accepts
from razorbn.components.independence import (
    CountTest,
    IndependenceTest,
    Outcome,
    PairTest,
    SeparatorRule,
    rules,
    tests,
)
from razorbn.components.model import Engine, Estimator, Format, engines, estimators, formats
from razorbn.components.score import Bounds, CountScore, Score, scores
from razorbn.components.search import Move, Operator, Strategy, operators, strategies

__all__ = [
    "Bounds",
    "CountScore",
    "CountTest",
    "Engine",
    "Estimator",
    "Format",
    "IndependenceTest",
    "Move",
    "Operator",
    "Outcome",
    "PairTest",
    "Score",
    "SeparatorRule",
    "Strategy",
    "check_accepts",
    "engines",
    "estimators",
    "formats",
    "operators",
    "rules",
    "scores",
    "strategies",
    "tests",
]
