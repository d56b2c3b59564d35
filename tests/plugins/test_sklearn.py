import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import razorbn
from razorbn_plugins.sklearn import NetworkClassifier, NetworkDensity, NetworkRegressor
from support import WORKED


def test_a_grid_search_prefers_the_graph_with_arcs():
    frame = pd.read_csv(WORKED / "diamond.csv")
    grid = {"max_parents": [0, 2], "structure_score": ["bic", {"use": "bdeu", "ess": 10}]}
    search = GridSearchCV(NetworkClassifier("tabu"), grid, cv=3, error_score="raise")
    search.fit(frame[["a", "b", "c"]], frame["d"])
    assert search.best_params_["max_parents"] == 2
    assert set(search.best_estimator_.result_.dag.variables) == {"a", "b", "c", "y"}
    assert (
        GridSearchCV(NetworkDensity("hc"), grid, cv=3).fit(frame).best_params_["max_parents"] == 2
    )


def test_a_clone_has_the_settings_and_nothing_learned():
    model = NetworkClassifier("hc", fitting="mle").fit([["u"], ["v"]] * 9, [10, 2] * 9)
    copy = clone(model)
    assert copy.get_params() == model.get_params()
    assert not hasattr(copy, "network_")
    assert pickle.loads(pickle.dumps(model)).predict([["v"], ["u"]]).tolist() == [2, 10]


def test_blanks_and_unseen_states_are_summed_out():
    model = NetworkClassifier("hc").fit(pd.DataFrame({"y": list("uuuv") * 9}), list("aaab") * 9)
    unseen, blank = model.predict_proba(pd.DataFrame({"y": ["w", None]}))
    assert unseen == pytest.approx(blank)
    assert blank == pytest.approx([0.75, 0.25], abs=0.01)


def test_numeric_features_classify_well():
    assert cross_val_score(NetworkClassifier("hc"), *load_iris(return_X_y=True), cv=3).mean() > 0.92


def test_regression_finds_the_posterior_mean():
    network = razorbn.random_network(4, 5, continuous=4, seed=1)
    frame = network.sample(3000).to_pandas()
    features = frame.drop(columns="X0")
    found = NetworkRegressor("tabu").fit(features, frame["X0"]).predict(features)
    assert np.sqrt(np.mean((found - network.predict(features, "X0").mean) ** 2)) < 0.06


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [NetworkClassifier, NetworkRegressor, NetworkDensity])
def test_scikit_learns_own_checks_pass(kind):
    check_estimator(kind("hc"))


def test_nothing_else_imports_scikit_learn():
    code = (
        "import sys, razorbn; [getattr(razorbn, n) for n in razorbn.__all__]; print(*sys.modules)"
    )
    assert "sklearn" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
