"""Decide what each column is, and code it."""

import collections
import os
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np

from razorbn.data.column import Column, labels_in_use, recode
from razorbn.data.frames import frame_columns
from razorbn.data.labels import as_numbers, number_states, spell, word_states
from razorbn.data.table import Table
from razorbn.errors import DataError, listing, unknown
from razorbn.limits import MAX_ROWS, MAX_STATES, MAX_VARIABLES

_FEW_STATES = 20
_GAPLESS_SHARE = 0.9
_ROWS_PER_CODE = 2


@attrs.frozen
class Columns:
    """Decisions that the user makes in the reader's place."""

    drop: tuple[str, ...] = ()
    discrete: tuple[str, ...] = ()
    continuous: tuple[str, ...] = ()


class _Decided(NamedTuple):
    column: Column
    states: tuple[str, ...]
    meanings: list[Any]
    """For each label, its code or its number."""
    has_gaps: bool


def read_table(source: Any, columns: Columns = Columns()) -> Table:
    """Read a path, a pandas, Polars or Arrow frame, a mapping of columns or an array."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        from razorbn.data.text import text_columns

        found = text_columns(Path(source))
    else:
        found = frame_columns(source)
    found = sorted(_named(found), key=lambda column: column.name)
    _check(found, columns)
    notes: list[str] = []
    wanted = [column for column in found if column.name not in columns.drop]
    decided = [kept for column in wanted if (kept := _decide(column, columns, notes))]
    if not decided:
        raise DataError("; ".join(["no column is left to learn from", *notes]))
    return _assemble(decided, notes)


def _named(columns: list[Column]) -> list[Column]:
    return [
        column
        if column.name and column.name == column.name.strip()
        else column._replace(name=column.name.strip() or f"column {at}")
        for at, column in enumerate(columns, 1)
    ]


def _check(found: list[Column], columns: Columns) -> None:
    names = [column.name for column in found]
    lengths = {len(column.codes) for column in found}
    if not any(lengths):
        raise DataError("the table is empty")
    if len(lengths) > 1:
        raise DataError(f"the columns differ in length: {listing(sorted(lengths))}")
    if len(names) > MAX_VARIABLES or max(lengths) > MAX_ROWS:
        raise DataError(f"a table may have {MAX_VARIABLES:,} columns and {MAX_ROWS:,} rows at most")
    if len(set(names)) < len(names):
        repeated = [name for name, times in collections.Counter(names).items() if times > 1]
        raise DataError(f"more than one column is named {listing(repeated)}")
    for name in (*columns.drop, *columns.discrete, *columns.continuous):
        if name not in names:
            raise DataError(unknown("column", name, names))
    if both := set(columns.discrete) & set(columns.continuous):
        raise DataError(f"{listing(sorted(both))} cannot be both discrete and continuous")


def _decide(column: Column, columns: Columns, notes: list[str]) -> _Decided | None:
    """Work out a column's kind and states, or note why it is set aside."""
    name, rows = column.name, len(column.codes)
    *used, has_gaps = labels_in_use(column)
    texts = [
        spell(label) if in_use else None for label, in_use in zip(column.labels, used, strict=True)
    ]
    has_gaps = has_gaps or texts.count(None) > used.count(False)
    distinct = [text for text in dict.fromkeys(texts) if text is not None]
    numbers = as_numbers(text for text in distinct if text != "NA")
    # Among words, NA is a state (North America, say) if the file marks its gaps otherwise.
    if "NA" in distinct and (numbers is not None or not (has_gaps or column.declared)):
        distinct.remove("NA")
        has_gaps = True
    if not distinct:
        notes.append(f"set aside {name!r}: it is empty")
        return None
    if name in columns.continuous:
        if numbers is None:
            word = next(text for text in distinct if text != "NA" and as_numbers([text]) is None)
            raise DataError(f"column {name!r} cannot be continuous: it holds {word!r}")
        discrete = False
    elif name in columns.discrete:
        discrete = True
    elif _is_identifier(len(distinct), numbers, rows):
        notes.append(f"set aside {name!r}: nearly every row has its own value, as in an id")
        return None
    else:
        discrete = column.declared or numbers is None or _are_codes(numbers, rows)
    if numbers is not None and not discrete:
        values: dict[str | None, float] = dict(zip(distinct, numbers, strict=True))
        return _Decided(column, (), [values.get(text, np.nan) for text in texts], has_gaps)
    state_of = word_states(distinct) if numbers is None else number_states(distinct, numbers)
    states = tuple(dict.fromkeys(state_of.values()))
    if len(states) > MAX_STATES:
        raise DataError(
            f"column {name!r} has {len(states):,} states, and the limit is {MAX_STATES:,}; "
            "group them, or drop the column"
        )
    if numbers is None and len(states) < len(distinct):
        merged = [text for text, state in state_of.items() if text != state]
        notes.append(f"in {name!r}, merged {listing(merged)} with the same word in another case")
    code_of = {state: code for code, state in enumerate(states)}
    codes = [code_of[state_of[text]] if text in state_of else -1 for text in texts]
    return _Decided(column, states, codes, has_gaps)


def _is_identifier(distinct: int, numbers: list[float] | None, rows: int) -> bool:
    if distinct <= _FEW_STATES or distinct < _GAPLESS_SHARE * rows:
        return False
    return numbers is None or _fills_its_range(numbers)


def _fills_its_range(numbers: list[float]) -> bool:
    span = max(numbers) - min(numbers) + 1
    return all(map(float.is_integer, numbers)) and len(numbers) >= _GAPLESS_SHARE * span


def _are_codes(numbers: list[float], rows: int) -> bool:
    """Tell whether numbers name categories: few and whole, or counting up from 0 or 1."""
    distinct = len(set(numbers))
    if distinct <= _FEW_STATES:
        return distinct <= 2 or all(map(float.is_integer, numbers))
    repeated = distinct * _ROWS_PER_CODE <= rows and distinct <= MAX_STATES
    return repeated and min(numbers) in (0, 1) and _fills_its_range(numbers)


def _assemble(decided: list[_Decided], notes: list[str]) -> Table:
    shape = len(decided), len(decided[0].column.codes)
    codes = np.empty(shape, np.int16)
    values = None if all(kept.states for kept in decided) else np.zeros(shape)
    for variable, (column, states, meanings, _) in enumerate(decided):
        if values is None or states:
            recode(column, meanings, codes[variable])
        else:
            values[variable] = np.array([*meanings, np.nan])[column.codes]
            codes[variable] = np.where(np.isnan(values[variable]), -1, 0)
    if all(kept.has_gaps for kept in decided):
        filled = (codes >= 0).any(axis=0)
        codes = codes.compress(filled, axis=1)
        values = None if values is None else values.compress(filled, axis=1)
    names = tuple([kept.column.name for kept in decided])
    return Table(names, tuple([kept.states for kept in decided]), codes, values, notes=tuple(notes))
