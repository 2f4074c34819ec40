"""A bitmap index of the references: one bit a string, so that one operation tests 512 strings.

The references are sorted by length and spelling and cut into blocks of 512. A block has rows of
*bitmaps*, whose bits tell which of its strings have some feature, such as a symbol at the row's
position. Above these blocks stand levels of summaries, in the same layout: a bit there tells
whether *any* of 16 bits of the level below is set. Features may share a bitmap, so the bitmaps can
only rule strings out, and whatever they let through has to be verified.
"""

from typing import NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import aligned_zeros
from stringsom.runtime.jit import kernel, leaf
from stringsom.runtime.lanes import bits, load_n
from stringsom.search.budget import ScanTime
from stringsom.search.filtered import M, Search, Wanted
from stringsom.search.found import Found
from stringsom.storage.model_file import State, checked_array
from stringsom.symbols.packed import Packed, offsets_of

# Saved indexes depend on these.
BLOCK = 512
WORDS = BLOCK // 64
LEVEL_BITS = 4  # A bit of one level stands for 2**4 bits of the level below.
LEVELS = 5

_GROUPS = BLOCK >> LEVEL_BITS


class Bitmaps(NamedTuple):
    """The bitmaps of a set of references. Side 1, if there is one, has the strings reversed."""

    words: Array  # uint64 (sides, rows, bitmaps, WORDS)
    order: Array  # int32 (sides, references): the reference at each place of the sorted order
    first_place: Array  # int64: where each length begins in the sorted order
    first_block: Array  # int64: where each level begins
    first_row: Array  # int64: where each block begins


class Shape(NamedTuple):
    """A block has a row for each position of its longest string, from 1 up to `depth` of them."""

    sides: int
    depth: int
    bitmaps: int


class BitmapSearch(Search[M]):
    """A search whose filter is a bitmap index. Subclasses say which bits a string sets."""

    has_filter = True
    overheads = (3000, 60)

    def state(self) -> State:
        return {"words": self.bitmaps.words, "order": self.bitmaps.order}

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        return self.within(wanted.radii(len(queries)), wanted.k, queries, wanted.time)

    def within(
        self, radii: Array, k: int, queries: Packed, time: ScanTime, spare: int = 0
    ) -> Found:
        """The `k` nearest within each query's own radius. A negative one gives the query up.

        Up to `spare` more are given, if they were found on the way.
        """
        raise NotImplementedError

    def _mark(self) -> None:
        """Set the bits of the lowest level."""
        raise NotImplementedError

    def _index(self, shape: Shape, ranks: Array, saved: State | None) -> None:
        """Adopt the `saved` bitmaps, or build them with the symbols sorted by their `ranks`."""
        references, count = self.references, len(self.references)
        layout, dimensions = _layout(references, shape)
        if saved is None:
            order = np.stack([_sorted(references, ranks, side) for side in range(shape.sides)])
            self.bitmaps = Bitmaps(aligned_zeros(dimensions, np.uint64), order, *layout)
            self._mark()
            for words in self.bitmaps.words:
                _summarize(words.view(np.uint16), words.view(np.uint32), *layout[1:])
        else:
            words = checked_array(saved["words"], np.uint64, dimensions)
            order = checked_array(saved["order"], np.int32, [shape.sides, count], 0, count - 1)
            self.bitmaps = Bitmaps(words, order, *layout)
        self._arrays: tuple[Array, ...] = (*self.bitmaps, references.codes, references.offsets)


def spelling_keys(references: Packed, ranks: Array, side: int, key_bits: int) -> Array:
    """The ranks of each string's first symbols, or on side 1 its last, as many as fit."""
    width = int(ranks.max(initial=1)).bit_length()
    return _pack_keys(references.codes, references.offsets, ranks, side, width, key_bits // width)


@leaf
def mark(words: Array, row: int, bitmap: int, member: int) -> None:
    """Set the bit of one member of a block in the `words` of one side."""
    words[np.uint64(row), np.uint64(bitmap), member // 64] |= np.uint64(1 << member % 64)


def _sorted(references: Packed, ranks: Array, side: int) -> Array:
    key_bits = 63 - references.longest.bit_length()
    keys = references.lengths << key_bits | spelling_keys(references, ranks, side, key_bits)
    return np.asarray(keys.argsort(), np.int32)


def _layout(references: Packed, shape: Shape) -> tuple[tuple[Array, ...], tuple[int, ...]]:
    count = len(references)
    first_place = offsets_of(np.bincount(references.lengths))
    spans = [BLOCK << LEVEL_BITS * level for level in range(LEVELS)]
    ends = [np.minimum(np.arange(span, count + span, span), count) for span in spans]
    first_block = offsets_of(np.array([len(level) for level in ends]))
    longest = np.searchsorted(first_place, np.concatenate(ends)) - 1
    first_row = offsets_of(longest.clip(1, shape.depth))
    dimensions = shape.sides, int(first_row[-1]), shape.bitmaps, WORDS
    return (first_place, first_block, first_row), dimensions


@kernel
def _pack_keys(
    codes: Array, offsets: Array, ranks: Array, side: int, width: int, symbols: int
) -> Array:
    keys = np.empty(len(offsets) - 1, np.int64)
    step = 1 - 2 * side
    for index in range(len(keys)):
        key = 0
        length = min(offsets[index + 1] - offsets[index], symbols)
        start = offsets[index + side] - side
        for position in range(length):
            key = key << width | ranks[np.uint32(codes[np.uint64(start + step * position)])]
        keys[index] = key << width * (symbols - length)
    return keys


@leaf
def _summarize(groups: Array, halves: Array, first_block: Array, first_row: Array) -> None:
    """`groups` and `halves` are the words of one side, as uint16 and as uint32."""
    bitmaps = groups.shape[1]
    for level in range(LEVELS - 1):
        for block in range(first_block[level + 1] - first_block[level]):
            row = first_row[first_block[level] + block]
            parent_row = first_row[first_block[level + 1] + (block >> LEVEL_BITS)]
            for position in range(first_row[first_block[level] + block + 1] - row):
                for bitmap in range(bitmaps):
                    start = ((row + position) * bitmaps + bitmap) * _GROUPS
                    occupied = bits(load_n(groups, start, _GROUPS) != 0)
                    halves[parent_row + position, bitmap, block % (1 << LEVEL_BITS)] = occupied
