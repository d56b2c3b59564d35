"""What the user knows before seeing the data."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from razorbn.errors import KnowledgeError, RecipeError
from razorbn.files import read_text
from razorbn.plain_yaml import parse_yaml
from razorbn.settings import structure


@attrs.frozen
class Knowledge:
    """Arcs that must or must not be there, by variable name."""

    required: tuple[tuple[str, str], ...] = ()
    forbidden: tuple[tuple[str, str], ...] = ()
    not_adjacent: tuple[tuple[str, str], ...] = ()
    tiers: tuple[tuple[str, ...], ...] = ()
    """Earliest first. No arc runs from a later tier to an earlier one."""
    max_parents: dict[str, int] | int | None = None
    """One limit for all, or a limit for each variable named."""


NO_KNOWLEDGE = Knowledge()


def read_knowledge(source: Any) -> Knowledge:
    """Take knowledge from a YAML file or a mapping."""
    if source is None:
        return NO_KNOWLEDGE
    if isinstance(source, str | os.PathLike):
        source = parse_yaml(read_text(Path(source)), source, KnowledgeError) or {}
    if isinstance(source, Mapping):
        source = {key: value for key, value in source.items() if value is not None}
    try:
        return structure(Knowledge, source, "knowledge")  # type: ignore[no-any-return]
    except RecipeError as error:
        raise KnowledgeError(str(error)) from None
