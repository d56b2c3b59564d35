"""What holds for a separator rule: with the oracle for a test, the search finds the true CPDAG."""

import itertools
import string
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import razorbn
from razorbn import DAG, SeparatorRule
from razorbn_plugins.checks.cases import CheckFailed, describe
from razorbn_plugins.checks.oracle_runs import learn_by_oracle, random_dags

_FEWEST = 3
_EVERY_SHAPE_UP_TO = 5


def _graphs(seeds: range) -> Iterator[DAG]:
    """List each small shape, by variables and then arcs and in random names, then larger graphs."""
    rng = np.random.default_rng(seeds.start)
    for size in range(_FEWEST, _EVERY_SHAPE_UP_TO + (len(seeds) >= 8)):
        names, pairs = string.ascii_lowercase[:size], list(itertools.combinations(range(size), 2))
        for arcs in range(1, len(pairs) + 1):
            for shape in itertools.combinations(pairs, arcs):
                order = rng.permutation(size)
                yield DAG(names, [(names[order[a]], names[order[b]]) for a, b in shape])
    yield from random_dags(len(seeds) ** 2, seeds.start)


def _mistakes(rules: Sequence[Any], dag: DAG) -> str:
    """Say what the search gets wrong when the graph answers its tests."""
    found = razorbn.compare(dag, learn_by_oracle(dag, {"use": "pc", "rules": rules}, threads=1))
    ways = {
        "loses": found.missing,
        "keeps the false edge": found.extra,
        "misdirects": found.misdirected,
    }
    return "; ".join(
        f"{way} {', '.join(f'{a} - {b}' for a, b in pairs)}" for way, pairs in ways.items() if pairs
    )


def _smaller(dag: DAG) -> Iterator[DAG]:
    for gone in dag.variables:
        rest, arcs = set(dag.variables) - {gone}, [arc for arc in dag.arcs if gone not in arc]
        yield DAG(rest, arcs)
        yield DAG(rest, [*arcs, *itertools.product(dag.parents(gone), dag.children(gone))])
    for at in range(len(dag.arcs)):
        yield DAG(dag.variables, dag.arcs[:at] + dag.arcs[at + 1 :])


def counter_example(rules: Sequence[Any], seeds: range = range(40)) -> DAG | None:
    """Find a graph whose CPDAG the rules get wrong, and that has no variable or arc to spare."""
    dag = next((dag for dag in _graphs(seeds) if _mistakes(rules, dag)), None)
    while dag and (smaller := next((own for own in _smaller(dag) if _mistakes(rules, own)), None)):
        dag = smaller
    return dag


def _hold(rules: Sequence[Any], seeds: range) -> None:
    if dag := counter_example(rules, seeds):
        raise CheckFailed(
            f"smallest counter-example found, over {', '.join(dag.variables)}: {describe(dag)}. "
            f"The search {_mistakes(rules, dag)}"
        )


def keeps_the_true_cpdag(rule: SeparatorRule, seeds: range) -> None:
    """With the oracle and this rule alone, the search returns the graph's own CPDAG."""
    _hold([rule], seeds)


def keeps_it_beside_other_rules(rule: SeparatorRule, seeds: range) -> None:
    """Two rules that are each right alone may together drop every separator."""
    _hold(["placing-aside", "generalised-placing-aside", rule, "pivot"], seeds)


CHECKS = (keeps_the_true_cpdag, keeps_it_beside_other_rules)
