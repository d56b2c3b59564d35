"""The recipe in which a component is put to work for its checks."""

from typing import Any

import razorbn
from razorbn.recipe import Recipe, read_recipe
from razorbn.registry import Registry, recipes

KINDS: tuple[Registry[Any], ...] = (
    razorbn.scores,
    razorbn.operators,
    razorbn.strategies,
    recipes,
)


def host_recipe(kind: Registry[Any], component: Any) -> Recipe:
    """Return a recipe that uses a component, given by name or as `{"use": name, **settings}`."""
    if kind is recipes:
        return read_recipe(component)
    if kind is razorbn.scores:
        return read_recipe("hc", {"score": component, "max_parents": 4})
    if kind is razorbn.operators:
        return read_recipe("hc", {"steps.0.operators": [component, "add", "delete"]})
    return read_recipe("hc", {"steps": [component]})
