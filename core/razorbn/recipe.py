"""Recipes: a score, a test and a list of steps, read from YAML and checked before any work."""

import functools
import importlib.resources
import os
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import attrs
from attrs.validators import ge, gt, min_len, optional

from razorbn.components import IndependenceTest, Score, Strategy, strategies
from razorbn.data.reading import Columns
from razorbn.errors import RecipeError, unknown
from razorbn.files import read_text
from razorbn.limits import CACHE_MEGABYTES
from razorbn.plain_yaml import parse_yaml
from razorbn.registry import recipes
from razorbn.settings import build, fields_of, instantiate, structure, unstructure


@attrs.frozen
class Step:
    """A strategy, and the earlier steps from whose restrictions it is freed."""

    strategy: Strategy
    lift: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return strategies.name_of(type(self.strategy))

    @classmethod
    def from_setting(cls, value: Any, path: str) -> Self:
        lift = ()
        if isinstance(value, Mapping):
            value = dict(value)
            lift = structure(tuple[str, ...], value.pop("lift", None) or (), f"{path}.lift")
        return cls(structure(Strategy, value, path), lift)

    def to_setting(self) -> dict[str, Any]:
        return {**unstructure(self.strategy), **({"lift": list(self.lift)} if self.lift else {})}


@attrs.frozen(kw_only=True)
class Recipe:
    """Everything that decides a result, apart from the data, the knowledge and the seed."""

    name: str = "custom"
    description: str = ""
    columns: Columns = Columns()
    score: Score | None = None
    test: IndependenceTest | None = None
    max_parents: int | None = attrs.field(default=None, validator=optional(ge(0)))
    cache_megabytes: float = attrs.field(
        default=CACHE_MEGABYTES, validator=[gt(0), attrs.validators.lt(2**30)]
    )
    steps: tuple[Step, ...] = attrs.field(validator=min_len(1))

    def __attrs_post_init__(self) -> None:
        for at, step in enumerate(self.steps):
            for name in step.lift:
                earlier = list(_names_within(unstructure(self.steps[:at])))
                if name not in earlier:
                    raise RecipeError(f"steps.{at}.lift: {unknown('earlier step', name, earlier)}")


def _names_within(plain: Any) -> Iterator[str]:
    """Name the steps in a list, and those that they wrap."""
    for step in plain:
        yield step["use"]
        yield from _names_within(step.get("steps", ()))


def recipe_text(name: str) -> str:
    """Return the YAML of an installed recipe."""
    package = recipes.get(name)
    name = name if name in recipes.entries else name.lower()
    return importlib.resources.files(package).joinpath(f"{name}.yaml").read_text("utf-8")


@functools.cache
def _installed(name: str) -> Recipe:
    return _from_plain(parse_yaml(recipe_text(name), f"the recipe {name!r}", RecipeError), name)


def _from_plain(plain: Any, name: str) -> Recipe:
    if not isinstance(plain, Mapping):
        raise RecipeError(f"the recipe {name!r} must have keys and values, among them `steps`")
    return build(Recipe, {"name": name, **plain}, "")  # type: ignore[no-any-return]


def read_recipe(source: Any, changes: Mapping[str, Any] | None = None) -> Recipe:
    """Take a recipe by name, from a YAML file or from a mapping, and make `changes` to it.

    A change's key is a path such as `score.ess` or `steps.0.restarts`. A step's name may stand
    for `steps.N`.
    """
    if isinstance(source, Recipe):
        recipe = source
    elif not isinstance(source, str | os.PathLike):
        recipe = _from_plain(source, "custom")
    elif isinstance(source, str) and (source in recipes.entries or not _looks_like_file(source)):
        recipe = _installed(source)
    else:
        recipe = _from_plain(
            parse_yaml(read_text(Path(source)), source, RecipeError), Path(source).stem
        )
    for key, value in (changes or {}).items():
        recipe = _changed(recipe, key.split("."), value, "")
    return recipe


def _looks_like_file(text: str) -> bool:
    return (
        os.sep in text or text.lower().endswith((".yaml", ".yml", ".json")) or Path(text).is_file()
    )


def _changed(holder: Any, keys: list[str], value: Any, path: str, wanted: Any = Any) -> Any:
    """Return `holder` with the setting at `keys` replaced."""
    if not keys:
        fresh = structure(wanted, value, path)
        # Naming the component that is there already keeps the recipe's settings for it.
        return (
            holder
            if isinstance(value, str) and attrs.has(type(holder)) and type(fresh) is type(holder)
            else fresh
        )
    key, below = keys[0], f"{path}.{keys[0]}".lstrip(".")
    if isinstance(holder, Step) and key != "lift":
        return attrs.evolve(holder, strategy=_changed(holder.strategy, keys, value, path, Strategy))
    if isinstance(holder, tuple):
        names = [item.name if isinstance(item, Step) else str(at) for at, item in enumerate(holder)]
        chosen = [at for at, name in enumerate(names) if key in (name, str(at))]
        if not chosen:
            raise RecipeError(f"{below}: {unknown('item', key, names)}")
        return tuple(
            _changed(item, keys[1:], value, f"{path}.{at}", typing.get_args(wanted)[0])
            if at in chosen
            else item
            for at, item in enumerate(holder)
        )
    if key == "use" and attrs.has(type(holder)):
        return _changed(holder, keys[1:], value, path, wanted)
    cls: Any = type(holder)
    fields = fields_of(cls)
    steps = [step.name for step in getattr(holder, "steps", ())]
    if key not in fields and key in steps:
        return _changed(holder, ["steps", *keys], value, path)
    if key not in fields:
        raise RecipeError(f"{below}: {unknown('key', key, [*fields, *steps])}")
    settings = {name: getattr(holder, field.name) for name, (_, field) in fields.items()}
    settings[key] = _changed(settings[key], keys[1:], value, below, fields[key][0])
    return instantiate(cls, settings, path)
