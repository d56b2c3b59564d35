"""What operators that are one kernel with no settings share."""

import functools
from collections.abc import Callable
from typing import Any

from razorbn.compiled import Callback
from razorbn.compiled.callback import NoState
from razorbn_plugins.local_search.state import Search


@functools.cache
def stateless(function: Callable[[Any, Search], None]) -> Callback:
    """Make the callback for a kernel that needs nothing but the search."""
    return Callback.compiled(function, NoState(), Search)
