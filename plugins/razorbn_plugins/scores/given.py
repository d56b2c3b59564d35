"""The score of a file that lists local scores in place of rows."""

import functools
import math
from typing import ClassVar

import attrs
import numpy as np

from razorbn import Score, Table
from razorbn.compiled import Callback
from razorbn.inputs import ScoredTable
from razorbn.request import Request


@attrs.frozen
class Given(Score):
    """The local scores that a `.jkl` file lists. A family that it lacks is ruled out."""

    accepts: ClassVar[frozenset[str]] = frozenset({"scores"})

    def effort(self, table: Table) -> int:
        return 10_000

    def bind(self, table: Table, request: Request) -> Callback:
        assert isinstance(table, ScoredTable)
        sets = table.families

        @functools.cache
        def listed(child: int) -> dict[frozenset[int], float]:
            rows = np.arange(sets.offsets[child], sets.offsets[child + 1])
            return dict(zip(map(frozenset, sets.parents(rows)), sets.scores[rows], strict=True))

        def answer() -> None:
            child, parents = request.target, frozenset(request.given[: request.size].tolist())
            for at, other in enumerate(request.others[: request.count].tolist()):
                request.values[at] = listed(child).get((parents ^ {other}) - {child}, -math.inf)

        return Callback.python(answer)
