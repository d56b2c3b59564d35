"""Fill in missing values by stochastic structural EM (Friedman 1997; Celeux and Diebolt 1985)."""

import attrs
from attrs.validators import ge, optional

from razorbn import DAG, Table
from razorbn.components.transform import Context, Transform


@attrs.frozen(kw_only=True)
class Impute(Transform):
    """By turns, draw the blanks from a network and learn a network from the filled table."""

    rounds: int | None = attrs.field(default=None, validator=optional(ge(0)))
    search: str = "tabu"
    penalty: float = 1.0

    def apply(self, table: Table, context: Context) -> Table:
        from razorbn.constraints import constrain
        from razorbn.knowledge import NO_KNOWLEDGE
        from razorbn.pipeline import run_steps
        from razorbn.problem import Findings, Run
        from razorbn.recipe import read_recipe
        from razorbn_plugins.estimators.counts import Bayesian

        recipe = read_recipe(
            {"score": {"use": "bic", "penalty": self.penalty}, "steps": [self.search]}
        )
        constraints, estimator = constrain(table, NO_KNOWLEDGE), Bayesian(iterations=0)
        found = Findings(DAG(table.names))
        filled = estimator.fit(found.dag, table).impute(table)
        for turn in range(1, 1 + (self.rounds or 15)):
            run = Run(filled, recipe, constraints, turn, context.threads, context.clock)
            found = run_steps(run, recipe.steps, found)
            filled = estimator.fit(found.dag, filled).impute(table, seed=turn)
        return filled
