"""What an operator and a strategy are."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from razorbn.compiled import Callback
from razorbn.errors import PluginError
from razorbn.graph import DAG, Arc
from razorbn.registry import Registry

if TYPE_CHECKING:
    from razorbn.problem import Findings, Problem


class Move(NamedTuple):
    """Arcs to add to a graph and arcs to remove from it, all at once."""

    add: Sequence[Arc] = ()
    remove: Sequence[Arc] = ()


class Operator(Protocol):
    """A kind of move in a local search. Define `moves` in Python, or `compiled` for speed."""

    def moves(self, graph: DAG) -> Iterable[Move]:
        """List moves from `graph`.

        The search scores them. It passes over any that makes a cycle, breaks the knowledge,
        adds an arc that is there or removes one that is not.
        """
        raise PluginError(f"{type(self).__name__} must define `moves` or `compiled`")

    def compiled(self) -> Callback | None:
        """Return a callback that offers moves to the search it is given, in place of `moves`."""
        return None


class Strategy(Protocol):
    """A step of a recipe: given what is known so far, what is next?"""

    @property
    def only_proves(self) -> bool:
        """Whether the step is there for a proof alone, so that resamples can do without it."""
        return False

    @abstractmethod
    def run(self, problem: "Problem", found: "Findings") -> "Findings":
        """Return the findings with this step's added.

        A graph must obey `problem.constraints` and depend on nothing but the arguments. Once
        `problem.clock.expired()`, return the best so far.
        """


operators: Registry[type[Operator]] = Registry("operator", "operators", Operator)
strategies: Registry[type[Strategy]] = Registry("strategy", "strategies", Strategy)
