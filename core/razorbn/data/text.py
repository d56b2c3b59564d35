"""Columns from delimited text files."""

import collections
import csv
import io
import itertools
from pathlib import Path

import pyarrow
import pyarrow.csv

from razorbn.data.column import Column
from razorbn.data.frames import from_arrow
from razorbn.errors import DataError
from razorbn.files import decode, read_bytes

_SEPARATORS = ",\t;| "
_SAMPLE_LINES = 50
_BLOCK_BYTES = 2**22


def text_columns(path: Path) -> list[Column]:
    """Read a table with a header row. Titles above it and empty rows are passed over."""
    text = decode(read_bytes(path), path)
    lines = io.StringIO(text[:_BLOCK_BYTES], newline="")
    head = list(itertools.islice(lines, _SAMPLE_LINES))
    try:
        separator, header_end, names = _find_header(head)
    except csv.Error as error:
        raise DataError(f"{path} is not a table: {error}") from None
    if not names:
        raise DataError(f"{path} is empty")
    body = text[sum(map(len, head[:header_end])) :].encode()
    del text
    if not body.strip():
        raise DataError(f"{path} has a header but no rows")
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(_SEPARATORS):
            return "skip"
        ragged.append(row)
        return "error"

    numbers = [str(at) for at in range(len(names))]
    words = pyarrow.dictionary(pyarrow.int32(), pyarrow.string())
    try:
        table = pyarrow.csv.read_csv(
            pyarrow.BufferReader(body),
            pyarrow.csv.ReadOptions(
                column_names=numbers, block_size=_BLOCK_BYTES, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(numbers, words)),
        )
    except pyarrow.ArrowInvalid as error:
        if not ragged:
            raise DataError(f"cannot read {path}: {error}") from None
        row = ragged[0]
        line = header_end + (b"\n" + body).split(b"\n" + row.text.encode())[0].count(b"\n") + 1
        raise DataError(
            f"{path}, line {line}: {row.actual_columns} cells, but the header has {len(names)}"
        ) from None
    return [
        from_arrow(*named)._replace(declared=False)
        for named in zip(names, table.columns, strict=True)
    ]


def _find_header(lines: list[str]) -> tuple[str, int, list[str]]:
    """Return the separator, the number of lines up to the header's end, and the header."""
    best: tuple[tuple[bool, int], str, int, list[str]] = ((False, 0), ",", 0, [])
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator)
        rows = [(row, reader.line_num) for row in reader if any(map(str.strip, row))]
        if not rows:
            continue
        width, agreeing = collections.Counter(len(row) for row, _ in reversed(rows)).most_common(1)[
            0
        ]
        # A title is one cell, alone or padded with separators.
        header, end = next(
            (
                entry
                for entry in rows
                if len(entry[0]) >= min(width, 2) and (width < 3 or any(entry[0][1:]))
            ),
            rows[0],
        )
        merit = (width > 1, agreeing)
        if merit > best[0] and not (separator == " " and best[0][0]):
            best = (merit, separator, end, header)
    return best[1:]
