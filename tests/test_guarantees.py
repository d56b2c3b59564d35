"""The guarantees of every recipe, over whatever is registered."""

import os
import subprocess
import sys

import pytest
from hypothesis import given, settings, strategies as st

from razorbn import registry
from razorbn_plugins.checks.guarantees import GUARANTEES, bounds_its_memory
from razorbn_plugins.checks.hosts import KINDS, host_recipe

each_component = pytest.mark.parametrize(
    ("kind", "name"),
    [
        pytest.param(kind, name, id=f"{kind.plural}-{name}")
        for kind in KINDS
        for name in kind.names()
    ],
)


@each_component
@settings(max_examples=8)
@given(seed=st.integers(0, 2**31))
def test_guarantees(kind, name, seed):
    recipe = host_recipe(kind, name)
    for guarantee in GUARANTEES:
        guarantee(recipe, seed)


@each_component
def test_memory(kind, name):
    bounds_its_memory(host_recipe(kind, name), 0)


EVERY_RECIPE = """
from razorbn import registry
from razorbn_plugins.checks.guarantees import case_for, learn_case
from razorbn.recipe import read_recipe

for recipe in map(read_recipe, registry.recipes.names()):
    for seed in range(4):
        result = learn_case(recipe, case_for(recipe, seed))
        print(recipe.name, result.dag.arcs, result.cpdag.arcs, result.score)
"""


def test_the_hash_seed_changes_nothing():
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", EVERY_RECIPE], env=os.environ | {"PYTHONHASHSEED": seed}
        ).splitlines()
        for seed in "12"
    )
    assert len(first) == 4 * len(registry.recipes.names())
    assert first == second
