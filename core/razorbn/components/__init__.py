"""The kinds of component, and the registry of each.

A component is a frozen `attrs` class that subclasses one of these protocols. Its fields are its
settings in a recipe, and its class variables declare what others may rely on.
"""

from razorbn.components.accepts import check_accepts
from razorbn.components.executor import Executor, executors
from razorbn.components.explainer import Explainer, Explanation, explainers
from razorbn.components.gaussian import GaussianScore, GaussianTest
from razorbn.components.independence import (
    CountTest,
    Evidence,
    IndependenceTest,
    Outcome,
    PairTest,
    SeparatorRule,
    rules,
    tests,
)
from razorbn.components.model import (
    Converter,
    Engine,
    Estimator,
    Format,
    converters,
    engines,
    estimators,
    formats,
)
from razorbn.components.score import Bounds, CountScore, Score, scores
from razorbn.components.search import Move, Operator, Strategy, operators, strategies
from razorbn.components.transform import Transform, transforms

__all__ = [
    "Bounds",
    "Converter",
    "CountScore",
    "CountTest",
    "Engine",
    "Estimator",
    "Evidence",
    "Executor",
    "Explainer",
    "Explanation",
    "Format",
    "GaussianScore",
    "GaussianTest",
    "IndependenceTest",
    "Move",
    "Operator",
    "Outcome",
    "PairTest",
    "Score",
    "SeparatorRule",
    "Strategy",
    "Transform",
    "check_accepts",
    "converters",
    "engines",
    "estimators",
    "executors",
    "explainers",
    "formats",
    "operators",
    "rules",
    "scores",
    "strategies",
    "tests",
    "transforms",
]
