"""References as bit planes: one bit a string, so that one operation tests 512 strings.

The references are sorted by length and spelling and cut into blocks of 512. A block has rows of
*planes*, whose bits tell which of its strings have some feature, such as a symbol at the row's
position. Above these blocks stand levels of summaries, in the same layout: a bit there tells
whether *any* of 16 bits of the level below is set. Features may share a plane, so the planes can
only rule strings out, and whatever they let through has to be verified.
"""

from typing import NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import aligned_zeros
from stringsom.runtime.jit import kernel, leaf
from stringsom.runtime.lanes import bits, load_n
from stringsom.storage.model_file import State, checked_array
from stringsom.symbols.packed import Packed, offsets_of

# Saved indexes depend on these.
BLOCK = 512
WORDS = BLOCK // 64
LEVEL_BITS = 4  # A bit of one level stands for 2**4 bits of the level below.
LEVELS = 5

_GROUPS = BLOCK >> LEVEL_BITS


class Planes(NamedTuple):
    """The planes of a set of references. Side 1, if there is one, has the strings reversed."""

    words: Array  # uint64 (sides, rows, planes, WORDS)
    order: Array  # int32 (sides, references): the reference at each place of the sorted order
    first_place: Array  # int64: where each length begins in the sorted order
    first_block: Array  # int64: where each level begins
    first_row: Array  # int64: where each block begins


class Shape(NamedTuple):
    """A block has a row for each position of its longest string, from 1 up to `depth` of them."""

    sides: int
    depth: int
    planes: int


def blank_planes(references: Packed, shape: Shape, ranks: Array) -> Planes:
    """Sort `references`, with symbols in the order of their `ranks`, and make room for the bits."""
    layout, dimensions = _layout(references, shape)
    words = aligned_zeros(dimensions, np.uint64)
    order = np.empty((shape.sides, len(references)), np.int32)
    length_bits = references.longest.bit_length()
    for side in range(shape.sides):
        keys = spelling_keys(references, ranks, side, 63 - length_bits)
        order[side] = (references.lengths << 63 - length_bits | keys).argsort()
    return Planes(words, order, *layout)


def summarize(planes: Planes) -> None:
    """Fill the upper levels from the lowest."""
    for words in planes.words:
        groups, halves = words.view(np.uint16), words.view(np.uint32)
        _summarize(groups, halves, planes.first_block, planes.first_row)


def planes_state(planes: Planes) -> State:
    """What is saved of `planes`; the rest follows from the references' lengths."""
    return {"words": planes.words, "order": planes.order}


def planes_from_state(state: State, references: Packed, shape: Shape) -> Planes:
    """The planes that were saved with `references`."""
    (layout, dimensions), count = _layout(references, shape), len(references)
    order = checked_array(state["order"], np.int32, [shape.sides, count], 0, count - 1)
    return Planes(checked_array(state["words"], np.uint64, dimensions), order, *layout)


def spelling_keys(references: Packed, ranks: Array, side: int, key_bits: int) -> Array:
    """The ranks of each string's first symbols, or on side 1 its last, as many as fit."""
    width = int(ranks.max(initial=1)).bit_length()
    return _pack_keys(references.codes, references.offsets, ranks, side, width, key_bits // width)


@leaf
def mark(words: Array, row: int, plane: int, member: int) -> None:
    """Set the bit of one member of a block in the `words` of one side."""
    words[np.uint64(row), np.uint64(plane), member // 64] |= np.uint64(1 << member % 64)


def _layout(references: Packed, shape: Shape) -> tuple[tuple[Array, ...], tuple[int, ...]]:
    count = len(references)
    first_place = offsets_of(np.bincount(references.lengths))
    spans = [BLOCK << LEVEL_BITS * level for level in range(LEVELS)]
    ends = [np.minimum(np.arange(span, count + span, span), count) for span in spans]
    first_block = offsets_of(np.array([len(level) for level in ends]))
    longest = np.searchsorted(first_place, np.concatenate(ends)) - 1
    first_row = offsets_of(longest.clip(1, shape.depth))
    dimensions = shape.sides, int(first_row[-1]), shape.planes, WORDS
    return (first_place, first_block, first_row), dimensions


@kernel
def _pack_keys(
    codes: Array, offsets: Array, ranks: Array, side: int, width: int, symbols: int
) -> Array:
    keys = np.empty(len(offsets) - 1, np.int64)
    step = 1 - 2 * side
    for index in range(len(keys)):
        key, length = 0, min(offsets[index + 1] - offsets[index], symbols)
        start = offsets[index + side] - side
        for position in range(length):
            key = key << width | ranks[np.uint32(codes[np.uint64(start + step * position)])]
        keys[index] = key << width * (symbols - length)
    return keys


@leaf
def _summarize(groups: Array, halves: Array, first_block: Array, first_row: Array) -> None:
    """`groups` and `halves` are the words of one side, as uint16 and as uint32."""
    planes = groups.shape[1]
    for level in range(LEVELS - 1):
        for block in range(first_block[level + 1] - first_block[level]):
            row = first_row[first_block[level] + block]
            parent_row = first_row[first_block[level + 1] + (block >> LEVEL_BITS)]
            for position in range(first_row[first_block[level] + block + 1] - row):
                for plane in range(planes):
                    start = ((row + position) * planes + plane) * _GROUPS
                    occupied = bits(load_n(groups, start, _GROUPS) != 0)
                    halves[parent_row + position, plane, block % (1 << LEVEL_BITS)] = occupied
