"""A strategy: the K2 search of Cooper and Herskovits (1992), along the order of the last graph."""

import attrs
import numpy as np

import razorbn


@attrs.frozen
class Reselect(razorbn.Strategy):
    """Choose each variable's parents afresh among those before it, and keep the better set."""

    def run(self, problem, found):
        dag = found.dag or problem.constraints.required
        families = list(dag.parent_numbers)
        old_scores = problem.scoring.local_scores(families)
        before = np.zeros(len(families), bool)
        for child in dag.order:
            parents, score = self.select(problem, child, before)
            if score > old_scores[child] + 1e-9:
                families[child] = parents
            before[child] = True
        return found.with_graph(razorbn.DAG.from_numbers(dag.variables, families))

    def select(self, problem, child, before):
        """Add the parent that gains most until none does. Return the parents and their score."""
        constraints = problem.constraints
        parents = list(constraints.required.parent_numbers[child])
        wanted = before & constraints.allowed[child]
        while not problem.clock.expired():
            wanted[parents] = False
            scores = problem.scoring.toggles(child, sorted(parents), wanted)
            better = wanted & (scores > scores[child] + 1e-9)
            if not better.any() or len(parents) == constraints.max_parents[child]:
                return parents, scores[child]
            parents.append(int(np.where(better, scores, -np.inf).argmax()))
        return parents, -np.inf
