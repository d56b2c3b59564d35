"""The question that a search puts to a score or a test."""

import numpy as np

from razorbn.compiled import Floats, Ints, Struct, struct


@struct
class Request(Struct):
    """One variable, a set of variables, and the others to try against that set.

    `given[:size]` is sorted. The component writes `values[i]` for each of `others[:count]`.
    A score gives the target's local score when the other joins the parents `given`, or leaves
    them if it is one; where the other is the target itself, the parents stay as they are.
    A test compares the target with each other, conditioning on `given`.
    """

    given: Ints
    others: Ints
    values: Floats
    target: int = 0
    size: int = 0
    count: int = 0


def new_request(variables: int) -> Request:
    """Make an empty request with room for every variable."""
    return Request(
        given=np.empty(variables, np.int32),
        others=np.empty(variables, np.int32),
        values=np.empty(variables),
    )
