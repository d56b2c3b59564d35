"""The seeds that users give."""

import numbers
from typing import Any

from razorbn.errors import RecipeError


def check_seed(seed: Any) -> int:
    """Return a seed as an integer that kernels and NumPy both take."""
    if not isinstance(seed, numbers.Integral) or not 0 <= int(seed) < 2**63:
        raise RecipeError(f"seed: expected a whole number from 0 to 2**63 - 1, not {seed!r}")
    return int(seed)
