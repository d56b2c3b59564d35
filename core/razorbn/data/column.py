"""A column as a reader found it, before anything is decided about it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from razorbn.compiled import Bools, Codes, kernel, unsigned

_WORD_BITS = 64


class Column(NamedTuple):
    """Distinct labels, and each row's place among them or -1."""

    name: str
    labels: list[Any]
    codes: NDArray[np.signedinteger[Any]]
    declared: bool = False
    """Whether the source calls the column categorical."""


def from_array(name: str, values: NDArray[Any]) -> Column:
    """Find the distinct values of an array."""
    if values.dtype.kind in "iub" and len(values):
        low, high = int(values.min()), int(values.max())
        if high - low < _WORD_BITS:
            labels = list(map(bool if values.dtype.kind == "b" else int, range(low, high + 1)))
            return Column(name, labels, (values - low if low else values).astype(np.int8))
    if values.dtype.kind == "O":
        places: dict[Any, int] = {}
        # Keyed by type as well, since True equals 1.
        codes = [places.setdefault((type(v), v), len(places)) for v in values.tolist()]
        return Column(name, [value for _, value in places], np.array(codes, np.int32))
    distinct, inverse = np.unique(values, return_inverse=True)
    return Column(name, distinct.tolist(), inverse)


def _for_kernels(codes: NDArray[Any]) -> NDArray[Any]:
    """Bring codes to one of two types, so that the kernels compile only twice."""
    view = np.ascontiguousarray(codes, np.int8 if codes.itemsize == 1 else np.int32).view()
    view.flags.writeable = False
    return view


def labels_in_use(column: Column) -> list[bool]:
    """Tell for each label whether a row has it, and last whether a row has none."""
    used = np.zeros(len(column.labels) + 1, np.bool_)
    _mark_used(_for_kernels(column.codes), used)
    return used.tolist()


def recode(column: Column, new_codes: list[int], out: Codes) -> None:
    """Write each row's new code, given one per label."""
    if new_codes == list(range(len(new_codes))):
        out[:] = column.codes
    else:
        _look_up(_for_kernels(column.codes), np.array([-1, *new_codes], np.int32), out)


@kernel
def _mark_used(codes: NDArray[Any], used: Bools) -> None:
    if len(used) > _WORD_BITS:
        for row in range(len(codes)):
            used[codes[row]] = True
        return
    bits = 0
    for row in range(len(codes)):
        bits |= 1 << (codes[row] + 1)  # unlike the stores above, this vectorises
    for code in range(len(used)):
        used[code - 1] = bits >> code & 1


@kernel
def _look_up(codes: NDArray[Any], new_codes: NDArray[np.int32], out: Codes) -> None:
    for row in range(len(codes)):
        out[row] = new_codes[unsigned(codes[row] + 1)]
