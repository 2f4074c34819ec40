"""Exact search under the Levenshtein and OSA distances."""

import numpy as np

from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.unit.band import bounded_distance
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, inline_leaf, kernel, leaf
from stringsom.search.budget import ScanTime, open_account
from stringsom.search.filters.automaton import DEPTH, MAX_RADIUS, Automaton, collect, new_automaton
from stringsom.search.filters.bitmaps import BLOCK, Bitmaps, BitmapSearch, Shape, mark
from stringsom.search.filters.traversal import Count, new_traversal, search_all, widen
from stringsom.search.found import Found
from stringsom.storage.model_file import State, checked_array
from stringsom.symbols.packed import Packed

_MOST_BITMAPS = 32  # Rarer symbols share theirs. Saved indexes depend on it.


class UnitCostSearch(BitmapSearch[Levenshtein]):
    """The query's automaton, over bitmaps that tell which symbol stands at each position."""

    def __init__(self, references: Packed, metric: Levenshtein, saved: State | None = None) -> None:
        super().__init__(references, metric)
        symbols = len(references.alphabet)
        shape = Shape(2, DEPTH, min(max(symbols, 1), _MOST_BITMAPS))
        if saved is None:
            ranks = np.argsort(-_count_codes(references.codes, symbols), kind="stable").argsort()
            self.bitmap_of_code = (ranks % _MOST_BITMAPS).astype(np.int32)
        else:
            self.bitmap_of_code = checked_array(
                saved["plane_of_code"], np.int32, [symbols], 0, shape.bitmaps - 1
            )
        self._index(shape, self.bitmap_of_code, saved)
        self._arrays += (self.bitmap_of_code,)

    def _mark(self) -> None:
        references = self.references
        _mark_symbols(references.codes, references.offsets, self.bitmap_of_code, self.bitmaps)

    def state(self) -> State:
        return {**super().state(), "plane_of_code": self.bitmap_of_code}

    def scan_time(self, max_distance: float) -> ScanTime:
        count, symbols = len(self.references), len(self.references.codes)
        a_query, a_symbol = 0.08 * count, 0.045 * count + 0.0016 * symbols
        if symbols > max(3 * max_distance, 16) * count:  # A narrow band, which soon ends.
            a_query = (0.2 + 0.08 * max_distance) * count
            a_symbol = 0.0
        return ScanTime(20_000 + 6.0 * count, a_query, a_symbol)

    def within(
        self, radii: Array, k: int, queries: Packed, time: ScanTime, spare: int = 0
    ) -> Found:
        swaps = bool(self.metric.transpositions)
        packed = (queries.codes, queries.offsets)
        return Found(*_search(self._arrays, swaps, packed, radii, (k, k + spare), tuple(time)))


@kernel
def _count_codes(codes: Array, size: int) -> Array:
    counts = np.zeros(size, np.int64)  # np.bincount would copy the codes to int64.
    for code in codes:
        counts[code] += 1
    return counts


@kernel
def _mark_symbols(codes: Array, offsets: Array, bitmap_of_code: Array, bitmaps: Bitmaps) -> None:
    starts, lengths = np.empty(BLOCK, np.int64), np.empty(BLOCK, np.int64)
    for side in range(2):
        words, step = bitmaps.words[side], 1 - 2 * side
        for block in range(bitmaps.first_block[1]):
            members = bitmaps.order[side, block * BLOCK : (block + 1) * BLOCK]
            for member, index in enumerate(members):
                starts[member] = offsets[index + side] - side
                lengths[member] = offsets[index + 1] - offsets[index]
            # Position by position, so that the cache misses of a block's strings overlap.
            for position in range(bitmaps.first_row[block + 1] - bitmaps.first_row[block]):
                for member in range(len(members)):
                    if position < lengths[member]:
                        code = np.uint32(codes[np.uint64(starts[member] + step * position)])
                        mark(
                            words, bitmaps.first_row[block] + position, bitmap_of_code[code], member
                        )


@kernel
def _search(
    arrays: tuple[Array, ...],
    swaps: bool,
    queries: tuple[Array, Array],
    radii: Array,
    k: Count,
    time: tuple[float, ...],
) -> tuple[Array, Array, Array]:
    bounds, room = queries[1], 0
    for row, radius in enumerate(radii):
        room = max(room, min(radius, _widest_radius(bounds[row + 1] - bounds[row])))
    traversal = new_traversal(arrays, open_account(time, bounds))
    automaton = new_automaton((arrays[5], arrays[6]), traversal, arrays[7], swaps, room)
    return search_all(_nearest, automaton, time, queries, radii, k)


@leaf
def _nearest(automaton: Automaton, query: Array, k: Count, radius: int, keys: Array) -> int:
    return widen(collect, _measure, automaton, query, (k, radius, _widest_radius(len(query))), keys)


@inline_leaf
def _measure(automaton: Automaton, query: Array, reference: Array, radius: int) -> int:
    return bounded_distance(query, reference, radius, automaton.swaps)


@inline
def _widest_radius(length: int) -> int:
    """The radius past which the automaton, with its many states, is slower than a scan."""
    return min(4 + length // 6, MAX_RADIUS)
