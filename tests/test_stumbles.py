"""What newcomers try either works, or gets a message that leads on."""

import attrs
import numpy as np
import pandas as pd
import pytest

import razorbn
from razorbn_plugins.checks import checks_for
from support import WORKED, run

DIAMOND = WORKED / "diamond.csv"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["learn", DIAMOND, "--recipe", "pc", "--set", "alpha=0.01"], "'test.alpha'"),
        (["learn", DIAMOND, "--recipe", "tabu", "--set", "tenure=3"], "'tabu.tenure'"),
        (["learn", DIAMOND, "--drop", "a, b"], "repeat the option"),
        (["query", DIAMOND, "a"], "goes after the model"),
        (["plot", "result.json", "-o", "graph.png"], "razorbn convert result.json"),
    ],
)
def test_commands(arguments, message):
    done = run(*arguments)
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda frame: razorbn.learn("hc", frame), "the table goes first"),
        (lambda frame: razorbn.learn(frame, "hc").fit().predict("a", frame), "then the target"),
        (lambda frame: razorbn.learn(frame, knowledge={"required": ["a", "b"]}), r"\[\[a, b\]\]"),
        (lambda frame: razorbn.cross_validate(["hc", "pc"], frame), "one model at a time"),
    ],
)
def test_calls(call, message):
    with pytest.raises(razorbn.RazorbnError, match=message):
        call(pd.read_csv(DIAMOND))


@pytest.mark.parametrize("blank", [None, np.nan, pd.NA])
def test_a_row_is_evidence_but_for_its_blanks(blank):
    network = razorbn.learn(DIAMOND, "hc").fit()
    state = network.states[1][0]
    row = pd.Series({"b": state, "c": blank}, dtype=object)
    assert network.query("d", row) == network.query("d", {"b": state}) != network.query("d")


def test_an_unused_test_is_noted():
    def noted(recipe):
        return any(
            "ran the test" in note for note in razorbn.learn(DIAMOND, recipe, test="g2").notes
        )

    assert (noted("hc"), noted("mmhc")) == (True, False)


def test_a_forbidden_arc_is_explained_as_such():
    result = razorbn.learn(DIAMOND, "hc", knowledge={"not_adjacent": [["a", "b"]]})
    assert "but is ruled out" in result.explain("a", "b").reasons["score"]


def test_a_variable_that_the_consensus_cuts_off_is_named():
    rng = np.random.default_rng(0)
    cause = rng.integers(2, size=300)
    noisy = {f"x{n}": cause ^ (rng.random(300) < (0.01 if n else 0.2)) for n in range(9)}
    result = razorbn.learn(noisy, "chow-liu", bootstrap=30, settings={"bootstrap.threshold": 0.8})
    assert not any("x0" in arc for arc in result.dag.arcs)
    assert "the whole table joins 'x0'" in result.notes[-1]


def test_a_strategy_is_checked_on_an_earlier_graph_too():
    @attrs.frozen
    class Fragile(razorbn.Strategy):
        def run(self, problem, found):
            if found.dag is not None:
                raise RuntimeError("it was handed a graph")
            return found.with_graph(
                razorbn.DAG.from_numbers(
                    [*problem.table.names], problem.constraints.required.parent_numbers
                )
            )

    checks = dict(checks_for(Fragile(), seeds=1))
    checks["obeys the knowledge"]()
    with pytest.raises(RuntimeError, match="handed a graph"):
        checks["builds on an earlier graph"]()
