"""Model averaging over resampled rows (Friedman, Goldszmidt and Wyner 1999)."""

from collections.abc import Mapping
from typing import NamedTuple

import attrs
from attrs.validators import ge, le, lt, min_len

from razorbn import CPDAG, Findings, Problem, Strategy, Table
from razorbn.clock import Clock
from razorbn.compiled import Bools2
from razorbn.constraints import Constraints
from razorbn.errors import RecipeError, listing
from razorbn.pipeline import run_steps
from razorbn.problem import Run
from razorbn.recipe import Recipe, Step
from razorbn.settings import structure
from razorbn_plugins.resampling.consensus import Votes, consensus
from razorbn_plugins.resampling.weights import Scheme, resampled_weights

_SECONDS_PER_TASK = 0.05  # what repays a trip to a cluster's worker


class _Job(NamedTuple):
    """All that a worker needs. The recipe's steps are those to repeat."""

    table: Table
    recipe: Recipe
    knowledge: Constraints
    restrictions: Mapping[str, Bools2]
    scheme: Scheme
    seed: int


def _learn_resamples(job: _Job, numbers: range, clock: Clock) -> list[CPDAG]:
    graphs = []
    for number in numbers:
        weights = resampled_weights(job.table, job.scheme, job.seed, number)
        table, seed = attrs.evolve(job.table, weights=weights), (job.seed + 1 + number) % 2**63
        run = Run(table, job.recipe, job.knowledge, seed, 1, Clock(within=clock))
        found = run_steps(run, job.recipe.steps, Findings(restrictions=job.restrictions))
        if run.clock.stopped:
            break
        graphs.append(run.cpdag(found))
    return graphs


@attrs.frozen(kw_only=True)
class Bootstrap(Strategy):
    """Run `steps` again on resampled rows, and keep the edges that most of the graphs have.

    `half` takes half of the rows each time; `classic` draws as many as there are, with
    replacement. An edge stays if more than the share `threshold` of the graphs have it.
    """

    resamples: int = attrs.field(default=200, validator=[ge(1), le(10**6)])
    scheme: Scheme = "half"
    threshold: float = attrs.field(default=0.5, validator=[ge(0), lt(1)])
    steps: tuple[Step, ...] = attrs.field(
        factory=lambda: structure(tuple[Step, ...], ["hill-climbing"], "steps"),
        validator=min_len(1),
    )

    def run(self, problem: Problem, found: Findings) -> Findings:
        run, clock = problem.run, problem.clock
        started = clock.elapsed
        # The whole table gives the evidence that explanations cite, and a graph if time runs out.
        # On a clock of its own, no step takes the whole time limit for itself.
        first = attrs.evolve(run, clock=Clock(within=clock), notes=[])
        whole = run_steps(first, self.steps, found, problem)
        if whole.dag is None and not clock.stopped:
            raise RecipeError("steps: no step within `bootstrap` gives a graph")
        at_once = int(_SECONDS_PER_TASK / (clock.elapsed - started)) if run.executor.remote else 0
        numbers, size = range(self.resamples), min(at_once, self.resamples // 16) + 1
        tasks = [numbers[first : first + size] for first in numbers[::size]]
        restrictions = {name: found.restrictions[name] for name in problem.restricted_by}
        needed = tuple(step for step in self.steps if not step.strategy.only_proves)
        recipe = attrs.evolve(run.recipe, steps=needed or self.steps)
        job = _Job(run.table, recipe, run.knowledge, restrictions, self.scheme, run.seed)
        votes = Votes()
        with clock.progress.showing("resamples", self.resamples):
            for _, graphs in problem.map(_learn_resamples, job, tasks):
                for graph in graphs:
                    votes.add(graph)
                clock.progress.done = votes.graphs
                clock.progress.redraw()
        problem.stats["resamples"] = votes.graphs
        if votes.graphs < self.resamples:
            problem.note(f"only {votes.graphs:,} of the {self.resamples:,} resamples were finished")
        if not votes.graphs:
            return whole
        support = votes.support()
        dag = consensus(
            (pair for pair in support if pair.edge > self.threshold), problem.constraints
        )
        if whole.dag and (lost := sorted(set().union(*whole.dag.arcs).difference(*dag.arcs))):
            problem.note(
                f"the whole table joins {listing(lost, 6)} to the rest, but by no edge that enough "
                "resamples agree on; to query or predict, learn without the bootstrap"
            )
        summary = {"resamples": votes.graphs, "scheme": self.scheme, "threshold": self.threshold}
        details = {**whole.details, "support": {**summary, "pairs": support}}
        return attrs.evolve(whole, details=details).with_graph(dag)
