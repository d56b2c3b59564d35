"""A table's discrete columns, arranged for counting. Threads share it and never change it."""

from typing import TYPE_CHECKING, Final

import numpy as np

from razorbn.compiled import Bools, Bools2, Codes2, Floats, Ints, Struct, Words2, kernel, struct
from razorbn.compiled.bits import LANES, match_word
from razorbn.compiled.struct import address_of

if TYPE_CHECKING:
    from razorbn.data.table import Table

MAX_PLANES: Final = 32
"""A variable with more states gets no bit planes: they would outweigh its codes."""

_CHUNK_VECTORS = 32  # four cells of this length and a plane stay in the first-level cache
_MAX_LAYERS = 16


@struct
class Index(Struct):
    """Codes by variable, and bit planes by chunk of rows.

    `arities`, `first_plane` and `has_gaps` end with an entry for a variable of one state, which
    stands for "nothing added". In each chunk, `planes` holds one plane per state, then one per
    binary digit of the row weights (`layers` of them), then one per mask.
    """

    codes: Codes2
    arities: Ints
    has_gaps: Bools
    weights: Floats
    masks: Bools2
    planes: Words2
    first_plane: Ints
    chunks: int
    layers: int
    first_layer: int = 0
    planes_per_chunk: int = 0


def build_index(table: "Table") -> Index:
    """Arrange a table for counting."""
    arities = [*table.arities, 1]
    weights = np.empty(0) if table.weights is None else table.weights
    masks = np.empty((0, 0), np.bool_) if table.masks is None else table.masks
    layers = 1 if table.weights is None else _binary_digits(weights)
    planes = sum(arity for arity in table.arities if arity <= MAX_PLANES) + layers + len(masks)
    vectors = -(-table.rows // (64 * LANES))
    chunks = -(-vectors // _CHUNK_VECTORS)
    index = Index(
        codes=table.codes,
        arities=np.array(arities, np.int32),
        has_gaps=np.zeros(len(arities), np.bool_),
        weights=weights,
        masks=masks,
        planes=aligned_words(chunks * planes, -(-vectors // chunks) * LANES),
        first_plane=np.zeros(len(arities), np.int32),
        chunks=chunks,
        layers=layers,
        planes_per_chunk=planes,
    )
    _fill_planes(index)
    return index


def _binary_digits(weights: Floats) -> int:
    """Return how many planes spell the weights, or 0 if planes cannot."""
    digits = int(weights.max()).bit_length()
    return digits if digits <= _MAX_LAYERS and np.array_equal(weights, np.rint(weights)) else 0


def aligned_words(rows: int, width: int) -> Words2:
    """Allocate rows of words so that no vector straddles two cache lines."""
    words = np.empty(rows * width + LANES, np.uint64)
    start = -address_of(words) // 8 % LANES
    return words[start : start + rows * width].reshape(rows, width)


@kernel
def _fill_planes(index: Index) -> None:
    codes, planes = index.codes, index.planes
    variables, rows = codes.shape
    width = planes.shape[1]
    for variable in range(variables):
        arity = index.arities[variable]
        lowest = np.int16(0)
        for row in range(rows):
            lowest |= codes[variable, row]
        index.has_gaps[variable] = lowest < 0
        index.first_plane[variable] = index.first_layer if arity <= MAX_PLANES else -1
        index.first_layer += arity if arity <= MAX_PLANES else 0
    for chunk in range(index.chunks):
        base = chunk * index.planes_per_chunk
        whole = max(0, min(width, rows // 64 - chunk * width))
        for variable in range(variables):
            first = index.first_plane[variable]
            for state in range(index.arities[variable] if first >= 0 else 0):
                plane = base + first + state
                for word in range(whole):
                    planes[plane, word] = match_word(codes, variable, chunk * width + word, state)
                for word in range(whole, width):
                    start, bits = 64 * (chunk * width + word), 0
                    for bit in range(rows - start):
                        bits |= (codes[variable, start + bit] == state) << bit
                    planes[plane, word] = bits
        for extra in range(index.planes_per_chunk - index.first_layer):
            for word in range(width):
                start, bits = 64 * (chunk * width + word), 0
                for bit in range(min(64, rows - start)):
                    if extra >= index.layers:
                        bits |= index.masks[extra - index.layers, start + bit] << bit
                    elif len(index.weights):
                        bits |= (int(index.weights[start + bit]) >> extra & 1) << bit
                    else:
                        bits |= 1 << bit
                planes[base + index.first_layer + extra, word] = bits
