"""Exact search under the Levenshtein and OSA distances."""

import numpy as np

from stringsom.metrics.diagonals import bounded_distance
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.search.automaton import DEPTH, MAX_RADIUS, Automaton, collect, new_automaton
from stringsom.search.filtered import Search, Wanted
from stringsom.search.found import Found
from stringsom.search.planes import (
    BLOCK,
    Planes,
    Shape,
    blank_planes,
    mark,
    planes_from_state,
    planes_state,
    summarize,
)
from stringsom.search.sieve import new_sieve, search_all, widen
from stringsom.storage.model_file import State, checked_array
from stringsom.symbols.packed import Packed

_MOST_PLANES = 32  # Rarer symbols share theirs. Saved indexes depend on it.


class UnitCostSearch(Search[Levenshtein]):
    """The query's automaton, over planes that tell which symbol stands at each position."""

    has_filter = True

    def __init__(self, references: Packed, metric: Levenshtein, saved: State | None = None) -> None:
        super().__init__(references, metric)
        symbols = len(references.alphabet)
        shape = Shape(2, DEPTH, min(max(symbols, 1), _MOST_PLANES))
        if saved is None:
            ranks = np.argsort(-_count_codes(references.codes, symbols), kind="stable").argsort()
            self.plane_of_code = (ranks % _MOST_PLANES).astype(np.int32)
            self.planes = blank_planes(references, shape, self.plane_of_code)
            _mark_symbols(references.codes, references.offsets, self.plane_of_code, self.planes)
            summarize(self.planes)
        else:
            self.planes = planes_from_state(saved, references, shape)
            self.plane_of_code = checked_array(
                saved["plane_of_code"], np.int32, [symbols], 0, shape.planes - 1
            )
        self._arrays = (*self.planes, references.codes, references.offsets, self.plane_of_code)

    def state(self) -> State:
        return {**planes_state(self.planes), "plane_of_code": self.plane_of_code}

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        return self.within(wanted.radii(len(queries)), wanted.k, queries)

    def within(self, radii: Array, k: int, queries: Packed) -> Found:
        """The `k` nearest within each query's own radius. A negative one gives the query up."""
        swaps = bool(self.metric.transpositions)
        return Found(*_search(self._arrays, swaps, queries.codes, queries.offsets, radii, k))


@kernel
def _count_codes(codes: Array, size: int) -> Array:
    counts = np.zeros(size, np.int64)  # np.bincount would copy the codes to int64.
    for code in codes:
        counts[code] += 1
    return counts


@kernel
def _mark_symbols(codes: Array, offsets: Array, plane_of_code: Array, planes: Planes) -> None:
    starts, lengths = np.empty(BLOCK, np.int64), np.empty(BLOCK, np.int64)
    for side in range(2):
        words, step = planes.words[side], 1 - 2 * side
        for block in range(planes.first_block[1]):
            members = planes.order[side, block * BLOCK : (block + 1) * BLOCK]
            for member, index in enumerate(members):
                starts[member] = offsets[index + side] - side
                lengths[member] = offsets[index + 1] - offsets[index]
            # Position by position, so that the cache misses of a block's strings overlap.
            for position in range(planes.first_row[block + 1] - planes.first_row[block]):
                for member in range(len(members)):
                    if position < lengths[member]:
                        code = np.uint32(codes[np.uint64(starts[member] + step * position)])
                        mark(words, planes.first_row[block] + position, plane_of_code[code], member)


@kernel
def _search(
    arrays: tuple[Array, ...], swaps: bool, codes: Array, bounds: Array, radii: Array, k: int
) -> tuple[Array, Array, Array]:
    references, room = (arrays[5], arrays[6]), _widest_radius(len(codes))
    automaton = new_automaton(references, new_sieve(arrays), arrays[7], swaps, room)
    return search_all(_nearest, automaton, len(references[1]), (codes, bounds), radii, k)


@leaf
def _nearest(automaton: Automaton, query: Array, k: int, radius: int, keys: Array) -> int:
    return widen(collect, _measure, automaton, query, (k, radius, _widest_radius(len(query))), keys)


@leaf
def _measure(automaton: Automaton, query: Array, reference: Array, radius: int) -> int:
    return bounded_distance(query, reference, radius, automaton.swaps, automaton.reach)


@inline
def _widest_radius(length: int) -> int:
    """The radius past which the automaton, with its many states, is slower than a scan."""
    return min(4 + length // 6, MAX_RADIUS)
