"""References as bit planes: one bit a string, so that one operation tests 512 strings.

The references are sorted by length and spelling and cut into blocks of 512. A block has a *plane*
for each position and symbol, whose bits tell which of its strings have that symbol there. Above
these blocks stand levels of summaries, in the same layout: a bit there tells whether *any* of 16
bits of the level below is set. All this exists twice, the second time for the reversed strings.

Rare symbols share planes, and positions past `DEPTH` have none. So the planes can only rule
strings out, and whatever they let through has to be verified.
"""

from math import prod
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from stringsom.metrics.lanes import bits, load_n
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.storage.model_file import State, checked_array
from stringsom.symbols.packed import Packed, offsets_of

# Saved indexes depend on these.
BLOCK = 512
WORDS = BLOCK // 64
LEVEL_BITS = 4  # A bit of one level stands for 2**4 bits of the level below.
LEVELS = 5
DEPTH = 48
MAX_PLANES = 32

_GROUPS = BLOCK >> LEVEL_BITS


class Planes(NamedTuple):
    """The planes of a set of references. A first axis of 2 is forwards and backwards."""

    words: Array  # uint64 (2, rows, planes, WORDS); a row is one position of one block
    order: Array  # int32 (2, references): the reference at each place of the sorted order
    plane_of_code: Array  # int32
    first_place: Array  # int64: where each length begins in the sorted order
    first_block: Array  # int64: where each level begins
    first_row: Array  # int64: where each block begins


def build_planes(references: Packed) -> Planes:
    """Sort and transpose `references`, in linear time but for two sorts of integers."""
    codes, offsets = references.codes, references.offsets
    plane_of_code = np.empty(len(references.alphabet), np.int32)
    commonest_first = np.argsort(-_count_codes(codes, len(plane_of_code)), kind="stable")
    plane_of_code[commonest_first] = np.arange(len(plane_of_code)) % MAX_PLANES
    first_place, first_block, first_row, shape = _layout(references)
    order = np.empty((2, len(references)), np.int32)
    words = aligned_words(prod(shape)).reshape(shape)
    words[:] = 0
    spare_bits = references.longest.bit_length()
    for side in (0, 1):
        keys = _spelling_keys(references, plane_of_code, side, spare_bits)
        order[side] = (references.lengths << 63 - spare_bits | keys).argsort()
        _set_bits((codes, offsets), order[side], plane_of_code, side, first_row, words[side])
        _summarize(words[side].view(np.uint16), words[side].view(np.uint32), first_block, first_row)
    return Planes(words, order, plane_of_code, first_place, first_block, first_row)


def spelling_order(references: Packed) -> Array:
    """An order in which strings with the same beginning, up to a dozen letters, are neighbours."""
    ranks = np.arange(len(references.alphabet), dtype=np.int32)
    return _spelling_keys(references, ranks, 0, 0).argsort()


def planes_state(planes: Planes) -> State:
    """What is saved of `planes`; the rest follows from the references' lengths."""
    return {"words": planes.words, "order": planes.order, "plane_of_code": planes.plane_of_code}


def planes_from_state(state: State, references: Packed) -> Planes:
    """The planes that were saved with `references`."""
    first_place, first_block, first_row, shape = _layout(references)
    count, symbols = len(references), len(references.alphabet)
    return Planes(
        checked_array(state["words"], np.uint64, shape),
        checked_array(state["order"], np.int32, [2, count], 0, count - 1),
        checked_array(state["plane_of_code"], np.int32, [symbols], 0, shape[2] - 1),
        first_place,
        first_block,
        first_row,
    )


@register_jitable
def aligned_words(count: int) -> Array:
    """Empty uint64 words that start on a cache line, so that each plane lies in a single one."""
    words = np.empty(count + WORDS, np.uint64)
    start = -np.int64(words.ctypes.data) // 8 % WORDS
    return words[start : start + count]


def _layout(references: Packed) -> tuple[Array, Array, Array, tuple[int, ...]]:
    count = len(references)
    first_place = offsets_of(np.bincount(references.lengths))
    spans = [BLOCK << LEVEL_BITS * level for level in range(LEVELS)]
    ends = [np.arange(span, count + span, span).clip(max=count) for span in spans]
    first_block = offsets_of(np.array([len(level) for level in ends]))
    longest = np.searchsorted(first_place, np.concatenate(ends)) - 1
    first_row = offsets_of(np.minimum(longest, DEPTH))
    planes = min(max(len(references.alphabet), 1), MAX_PLANES)
    return first_place, first_block, first_row, (2, int(first_row[-1]), planes, WORDS)


@kernel
def _count_codes(codes: Array, size: int) -> Array:
    counts = np.zeros(size, np.int64)  # np.bincount would copy the codes to int64.
    for code in codes:
        counts[code] += 1
    return counts


def _spelling_keys(references: Packed, ranks: Array, side: int, spare_bits: int) -> Array:
    """The ranks of each string's first or last symbols, as many as fit in an int64."""
    width = int(ranks.max(initial=1)).bit_length()
    symbols = (63 - spare_bits) // width
    return _pack_keys(references.codes, references.offsets, ranks, side, width, symbols)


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


@kernel
def _set_bits(
    references: tuple[Array, Array],
    order: Array,
    plane_of_code: Array,
    side: int,
    first_row: Array,
    words: Array,
) -> None:
    codes, offsets = references
    step = 1 - 2 * side
    starts, lengths = np.empty(BLOCK, np.int64), np.empty(BLOCK, np.int64)
    for first in range(0, len(order), BLOCK):
        members, row = order[first : first + BLOCK], first_row[first // BLOCK]
        # Position by position, so that the cache misses of a block's strings overlap.
        for member, index in enumerate(members):
            starts[member] = offsets[index + side] - side
            lengths[member] = offsets[index + 1] - offsets[index]
        for position in range(first_row[first // BLOCK + 1] - row):
            for member in range(len(members)):
                if position < lengths[member]:
                    code = np.uint32(codes[np.uint64(starts[member] + step * position)])
                    bit = np.uint64(1 << member % 64)
                    words[
                        np.uint64(row + position), np.uint32(plane_of_code[code]), member // 64
                    ] |= bit


@kernel
def _summarize(groups: Array, halves: Array, first_block: Array, first_row: Array) -> None:
    """Fill the upper levels, through views of the same words as uint16 and as uint32."""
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
