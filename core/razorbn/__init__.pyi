import typing

from .answers import MostProbable as MostProbable, Posterior as Posterior, Prediction as Prediction
from .components import (
    Bounds as Bounds,
    Converter as Converter,
    CountScore as CountScore,
    CountTest as CountTest,
    Engine as Engine,
    Estimator as Estimator,
    Evidence as Evidence,
    Executor as Executor,
    Explainer as Explainer,
    Explanation as Explanation,
    Format as Format,
    GaussianScore as GaussianScore,
    GaussianTest as GaussianTest,
    IndependenceTest as IndependenceTest,
    Move as Move,
    Operator as Operator,
    Outcome as Outcome,
    PairTest as PairTest,
    Score as Score,
    SeparatorRule as SeparatorRule,
    Strategy as Strategy,
    Transform as Transform,
    converters as converters,
    engines as engines,
    estimators as estimators,
    executors as executors,
    explainers as explainers,
    formats as formats,
    operators as operators,
    rules as rules,
    scores as scores,
    strategies as strategies,
    tests as tests,
    transforms as transforms,
)
from .counting import CountBatch as CountBatch
from .data.reading import Columns as Columns, read_table as read_table
from .data.table import Table as Table
from .errors import RazorbnError as RazorbnError
from .evaluation import compare as compare, local_scores as local_scores, score as score
from .fitting import fit as fit
from .graph import CPDAG as CPDAG, DAG as DAG
from .hookspecs import hookimpl as hookimpl
from .inquiry import Inquiry as Inquiry, Task as Task
from .knowledge import Knowledge as Knowledge
from .learning import learn as learn
from .local_plugins import load_plugin as load_plugin
from .moments import RegressionBatch as RegressionBatch
from .network import Network as Network
from .problem import Findings as Findings, Problem as Problem
from .result import Result as Result
from .storage import convert as convert, load as load, save as save
from .support import Support as Support

__version__: str

def __getattr__(name: str) -> typing.Any: ...  # what plugins export
