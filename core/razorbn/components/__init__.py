"""The kinds of component, and the registry of each.

A component is a frozen `attrs` class that subclasses one of these protocols. Its fields are its
settings in a recipe, and its class variables declare what others may rely on.
"""

from razorbn.components.accepts import check_accepts
from razorbn.components.independence import IndependenceTest, SeparatorRule, rules, tests
from razorbn.components.model import Estimator, Format, estimators, formats
from razorbn.components.score import CountScore, Score, scores
from razorbn.components.search import Move, Operator, Strategy, operators, strategies

__all__ = [
    "CountScore",
    "Estimator",
    "Format",
    "IndependenceTest",
    "Move",
    "Operator",
    "Score",
    "SeparatorRule",
    "Strategy",
    "check_accepts",
    "estimators",
    "formats",
    "operators",
    "rules",
    "scores",
    "strategies",
    "tests",
]
