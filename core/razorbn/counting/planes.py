"""Counting with bit planes, the quickest way while a table has few cells.

The rows are split once into a bit set per cell. An added variable then costs one AND and
popcount per cell and state, less the last state, which follows by subtraction.
"""

from typing import Final

from razorbn.compiled import inlined, routine, unsigned
from razorbn.compiled.bits import count_four, intersect
from razorbn.counting.workspace import Workspace, emit_joint, find_seen_strata
from razorbn.request import Request

MAX_CELLS: Final = 1024


CELL_ROWS: Final = 2 * MAX_CELLS + 4


@routine
def _split(work: Workspace, chunk: int) -> tuple[int, int]:
    """Split a chunk's rows by the given variables and the target, and count the cells.

    Returns where the cells that are not empty start and stop in `work.cells`.
    """
    index, cells, ids, target = work.index, work.cells, work.cell_ids, work.batch.target
    planes, base = index.planes, chunk * index.planes_per_chunk
    digit, length = index.chunks[chunk, 0], index.chunks[chunk, 1]
    mask = base + index.first_mask + (target if len(index.masks) else 0)
    intersect(cells, 0, planes, mask, planes, mask, length)
    ids[0] = 0
    start, stop = 0, 1
    for depth in range(work.size + 1):
        variable = work.given[depth] if depth < work.size else target
        arity, first = index.arities[variable], base + index.first_plane[variable]
        # Levels take turns between the buffer's two halves; the slot after the last is scratch.
        next_start = next_stop = MAX_CELLS + 1 - start
        for cell in range(start, stop):
            for state in range(arity):
                count = intersect(cells, next_stop, cells, cell, planes, first + state, length)
                ids[next_stop] = ids[cell] * arity + state
                if depth == work.size:
                    work.joint[ids[next_stop]] += count << digit
                next_stop += count > 0
        start, stop = next_start, next_stop
    return start, stop


@inlined
def _count_added(work: Workspace, first: int, last: int, cells: int, chunk: int) -> None:
    index, joint, ids = work.index, work.joint, work.cell_ids
    digit, length = index.chunks[chunk, 0], index.chunks[chunk, 1]
    start, stop = _split(work, chunk)
    for padding in range(stop, stop + 3):
        ids[padding] = cells  # a spare column, which takes the counts of whatever lies there
    for cell in range(start, stop, 4):
        at = cells + 1
        for position in range(first, last):
            added = work.added[position]
            plane, arity = index.first_plane[added], index.arities[added]
            plane += chunk * index.planes_per_chunk
            for state in range(arity - 1 + index.has_gaps[added]):
                four = count_four(index.planes, plane + state, work.cells, cell, length)
                column = at + state * (cells + 1)
                for k in range(4):
                    count = four >> 16 * k & 0xFFFF
                    joint[unsigned(column + ids[unsigned(cell + k)])] += count << digit
            at += arity * (cells + 1)


@routine
def count_by_planes(work: Workspace, request: Request, first: int, stop: int) -> None:
    """Count the tables of `work.added[first:stop]` into the batch."""
    index, joint = work.index, work.joint
    strata = int(work.configurations)
    cells = strata * work.batch.arity
    stride = cells + 1
    while first < stop:
        last, end = first, stride
        while last < stop and end + stride * index.arities[work.added[last]] <= len(joint):
            end += stride * index.arities[work.added[last]]
            last += 1
        for at in range(end):
            joint[at] = 0.0
        for chunk in range(len(index.chunks)):
            _count_added(work, first, last, cells, chunk)
        find_seen_strata(work, strata)
        start = stride
        for position in range(first, last):
            added = work.added[position]
            final = start + stride * (index.arities[added] - 1)
            if not index.has_gaps[added]:
                for cell in range(cells):
                    rest, at = joint[cell], start + cell
                    while at < final:
                        rest -= joint[unsigned(at)]
                        at += stride
                    joint[unsigned(at)] = rest
            emit_joint(work, request, position, start, stride)
            start = final + stride
        first = last
