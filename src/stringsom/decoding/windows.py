"""Windows: each word with the few before it, which is all that a local model sees."""

from typing import NamedTuple

import numpy as np

from stringsom.decoding.words import END, START
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import EMPTY, extend, hash_rows, number_hashes, slot_of
from stringsom.runtime.jit import kernel
from stringsom.symbols.packed import Packed

_RECENT_WINDOWS = 1 << 13
_FACTOR = np.uint64(0xD6E8FEB86659FD93)


class Windows(NamedTuple):
    """The windows of some sentences, each ending at a word or at the END, and padded with START.

    `rows` is int32 (windows, width). `places` has the row of each position of each sentence.
    """

    rows: Array
    places: Array
    offsets: Array

    def totals(self, values: Array) -> Array:
        """Add up float32 (windows, columns) over each sentence, as float64."""
        return _totals(values, self.places, self.offsets)


def windows_of(sentences: Packed, width: int) -> Windows:
    """Cut sentences into windows. Those that repeat closely, as in an n-best list, share a row."""
    rows, places = _cut(sentences.codes, sentences.offsets, width)
    return Windows(rows, places, sentences.offsets + np.arange(len(sentences) + 1))


@kernel
def narrowed(rows: Array, width: int) -> tuple[Array, Array]:
    """Windows without their first columns, and the place of each. Close repeats share a row."""
    kept, places = np.empty((len(rows), width), np.int32), np.empty(len(rows), np.int32)
    recent = np.zeros((min(4 * len(rows), _RECENT_WINDOWS), 2), np.uint64)
    count = 0
    for row in range(len(rows)):
        state = EMPTY
        for column in range(width):
            word = kept[np.uint64(count), column] = rows[
                row, np.uint64(rows.shape[1] - width + column)
            ]
            state = extend(state, word)
        slot = np.uint64(slot_of(state, len(recent)))
        if recent[slot, 0] != state:
            recent[slot, 0], recent[slot, 1] = state, count
            count += 1
        places[row] = recent[slot, 1]
    return kept[:count], places


def number_rows(rows: Array) -> tuple[Array, Array]:
    """The distinct rows of int32 codes, as they come, and the place among them of each row."""
    firsts, places = number_hashes(hash_rows(np.ascontiguousarray(rows)))
    return rows.take(firsts, axis=0), places


def count_windows(sentences: Packed, width: int) -> tuple[Array, Array]:
    """The distinct windows of the sentences, and how often each occurs."""
    windows = windows_of(sentences, width)
    distinct, places = number_rows(windows.rows)
    return distinct, np.bincount(places[windows.places])


@kernel
def _cut(codes: Array, offsets: Array, width: int) -> tuple[Array, Array]:
    places = np.empty(len(codes) + len(offsets) - 1, np.int32)
    rows = np.empty((len(places), width), np.int32)
    recent_hashes = np.zeros(_RECENT_WINDOWS, np.uint64)
    recent_rows = np.zeros(_RECENT_WINDOWS, np.int32)
    oldest_factor = np.uint64(1)
    for _ in range(width):
        oldest_factor *= _FACTOR
    count = 0
    for sentence in range(len(offsets) - 1):
        first, stop = offsets[sentence], offsets[sentence + 1]
        state = np.uint64(0)  # A rolling hash, to which START adds nothing.
        for position in range(first, stop + 1):
            newest = codes[np.uint64(position)] if position < stop else END
            oldest = codes[np.uint64(position - width)] if position - width >= first else START
            state = (state + np.uint64(newest) - np.uint64(oldest) * oldest_factor) * _FACTOR
            slot = slot_of(state, _RECENT_WINDOWS)
            if recent_hashes[slot] != state:
                recent_hashes[slot], recent_rows[slot] = state, count
                for column in range(width):
                    source = position + 1 - width + column
                    is_word = first <= source < stop
                    rows[count, column] = codes[source] if is_word else START + (source == stop)
                count += 1
            places[position + sentence] = recent_rows[slot]
    return rows[:count], places


@kernel
def _totals(values: Array, places: Array, offsets: Array) -> Array:
    totals = np.empty((len(offsets) - 1, values.shape[1]))
    for sentence in range(len(totals)):
        for column in range(values.shape[1]):
            total = 0.0
            for position in range(offsets[sentence], offsets[sentence + 1]):
                total += values[np.uint32(places[np.uint64(position)]), column]
            totals[sentence, column] = total
    return totals
