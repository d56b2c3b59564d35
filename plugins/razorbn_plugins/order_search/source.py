"""What order search asks of whatever knows the best parents."""

from typing import Final, Protocol

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from razorbn.compiled import Bools2, Callback, Ints, Longs, Struct, inlined, struct

ANY_CHANGE: Final = -1


@struct
class Question(Struct):
    """A variable whose predecessors have changed: those with a lower `rank` than its own.

    A family is a number that only the source can read.
    """

    rank: Ints
    parents: Ints
    child: int = 0
    other: int = 0  # the one predecessor that came or went, or ANY_CHANGE
    family: int = 0
    score: float = 0.0
    size: int = 0
    work: int = 0  # about the nanoseconds spent; sources add to it


class Source(Protocol):
    """The best parents of each variable among its predecessors."""

    choose: Callback
    """Updates a question's `family` and `score`; the score is minus infinity if nothing fits."""
    spell: Callback
    """Writes the members of a question's `family` to `parents[:size]`."""
    possible: Bools2
    """`possible[child, parent]`: whether any family of the child can hold the parent."""
    first_families: Longs
    """The families to begin with."""


@inlined
def lowest_bit(bits: int) -> int:
    """Return the place of the lowest bit that is set."""
    return np.int64(trailing_zeros(bits))  # type: ignore[return-value]


def links(source: Source) -> NDArray[np.bool_]:
    """Tell for each pair of variables whether it can matter which comes first."""
    return np.ascontiguousarray(source.possible | source.possible.T)
