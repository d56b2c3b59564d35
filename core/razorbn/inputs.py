"""Files that stand in for the rows or for the knowledge, read by format plugins."""

import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from razorbn.components import Format, formats
from razorbn.data.table import Table
from razorbn.files import suffix_of


class ScoreFormat(Format):
    """A format whose `read` gives a `ScoredTable`. `learn` takes such a file as its table."""


class KnowledgeFormat(Format):
    """A format whose `read` gives `Knowledge`. `learn` takes such a file as its knowledge."""


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class ScoredTable(Table):
    """Variables without rows, whose local scores come with them."""

    families: Any
    """The scores, in whatever form `score` reads."""
    score: str
    """The name of the score that looks them up. It accepts the kind of data `scores`."""
    recipe: str
    """The recipe that stands in for the default one."""
    fingerprint: str

    @functools.cached_property
    def kinds(self) -> Mapping[str, list[str]]:
        return {"scores": list(self.names)}

    @functools.cached_property
    def digest(self) -> str:
        return self.fingerprint


def without_rows(names: tuple[str, ...]) -> dict[str, Any]:
    """Return the fields of a table that has only its sorted names."""
    codes = np.empty((len(names), 0), np.int16)
    return {"names": names, "states": (("?",),) * len(names), "codes": codes}


def read_as(kind: type[Format], source: Any) -> Any:
    """Read a path whose extension names a format of this kind. Pass anything else through."""
    if isinstance(source, str | os.PathLike) and suffix_of(Path(source)) in formats.entries:
        reader = formats.get(suffix_of(Path(source)))
        if kind in reader.__mro__:
            return reader().read(Path(source))
    return source
