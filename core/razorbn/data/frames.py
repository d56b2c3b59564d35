"""Columns from data frames and arrays."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from razorbn.data.column import Column, from_array
from razorbn.errors import DataError


def frame_columns(frame: Any) -> list[Column]:
    """Take apart a pandas, Polars or Arrow frame, a mapping of columns, or a 2-D array."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(frame, pandas.DataFrame):
        # `items()` builds a Series per column, which takes longer than coding a small table.
        arrays = zip(frame.columns.tolist(), frame._iter_column_arrays(), strict=True)
        return [_from_pandas(str(name), array, pandas) for name, array in arrays]
    if hasattr(frame, "__arrow_c_stream__"):
        import pyarrow

        table = pyarrow.table(frame)
        return list(map(from_arrow, table.column_names, table.columns))
    if isinstance(frame, Mapping):
        return [_from_sequence(str(name), values) for name, values in frame.items()]
    array = frame if isinstance(frame, np.ndarray) else np.array(frame, object)
    if array.dtype.names:
        return [from_array(name, array[name]) for name in array.dtype.names]
    if array.ndim != 2:
        raise DataError(
            f"cannot read a table from {type(frame).__name__}: give a path, a data frame, "
            "a mapping of columns or a two-dimensional array"
        )
    return [from_array(f"X{at}", values) for at, values in enumerate(np.asfortranarray(array).T)]


def _from_sequence(name: str, values: Any) -> Column:
    array = values if isinstance(values, np.ndarray) else np.array(values, object)
    if array.ndim != 1:
        raise DataError(f"column {name!r} must be a flat sequence of values")
    return from_array(name, array)


def _from_pandas(name: str, array: Any, pandas: Any) -> Column:
    if isinstance(array, pandas.Categorical):
        categories = array.dtype.categories.array
        in_arrow = isinstance(categories, pandas.arrays.ArrowExtensionArray)
        labels = categories.__arrow_array__().to_pylist() if in_arrow else categories.tolist()
        return Column(name, labels, array.codes, declared=True)
    if isinstance(array, np.ndarray) and array.dtype.kind in "iub":
        return from_array(name, array)
    if isinstance(array, pandas.arrays.ArrowExtensionArray):
        return from_arrow(name, array.__arrow_array__())
    try:
        codes, labels = pandas.factorize(array)
    except TypeError as error:
        raise DataError(f"column {name!r} must hold single values: {error}") from None
    return Column(name, labels.tolist(), codes)


def from_arrow(name: str, chunks: Any) -> Column:
    """Take the labels and codes of an Arrow chunked array."""
    import pyarrow

    declared = pyarrow.types.is_dictionary(chunks.type)
    if pyarrow.types.is_nested(chunks.type):
        raise DataError(f"column {name!r} must hold single values, not {chunks.type}")
    array = (chunks if declared else chunks.dictionary_encode()).combine_chunks()
    indices = array.indices
    if indices.type != pyarrow.int32():
        indices = indices.cast(pyarrow.int32())
    if indices.null_count:
        indices = indices.fill_null(-1)
    # `to_numpy` would import pandas.
    codes = np.frombuffer(indices.buffers()[1] or b"", np.int32, len(indices), 4 * indices.offset)
    return Column(name, array.dictionary.to_pylist(), codes, declared)
