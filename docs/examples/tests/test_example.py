import razorbn
from razorbn_plugins.checks import each_check


@each_check("hannan-quinn")
def test_the_score(check):
    check()


@each_check("cressie-read")
def test_the_test(check):
    check()


@each_check("no-parent")
def test_the_rule(check):
    check()


@each_check("swap-parent")
def test_the_operator(check):
    check()


@each_check("reselect")
def test_the_strategy(check):
    check()


def test_the_recipe_finds_the_edges_of_a_known_network():
    network = razorbn.random_network(10, 10, states=3, concentration=0.5, seed=1)
    result = razorbn.learn(network.sample(5000, seed=1), "example")
    assert razorbn.compare(network, result).missing == ()
