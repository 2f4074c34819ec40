"""Share out references among the unit-cost kernels, each to the one that is fastest for it."""

import numpy as np

from stringsom.metrics.unit.bit_parallel import STRIPE_LANES, WORD_BITS, scan_stripes, scan_words
from stringsom.metrics.unit.bit_sliced import SLICE_BITS, Slices, scan_slices, slice_references
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel
from stringsom.runtime.lanes import VECTOR_BYTES
from stringsom.symbols.packed import Packed, longest_first

# The kernels of Myers's method, widest first: stripes, then single words.
_KERNELS = (scan_stripes, scan_words, scan_words, scan_words, scan_words)
_LANE_TYPES = (np.uint64, np.uint64, np.uint32, np.uint16, np.uint8)
_LANE_COUNTS = (STRIPE_LANES, *(VECTOR_BYTES // size for size in (8, 4, 2, 1)))
_MOST_SLICED_SYMBOLS = 128  # Slices take a bit for each symbol of the alphabet at each position.
_LONGEST_UNSLICED = 16
# The time that one query symbol takes, in vector operations on 256 bits.
_WORD_STEP, _STRIPE_STEP, _SLICE_ROW, _SLICE_COUNT = 12, 24, 9, 30
_SCATTER = 4  # Writing one result out of order takes as long as this many.


class UnitScanner:
    """The scanner of the Levenshtein distance, with or without transpositions."""

    def __init__(self, references: Packed, transposes: bool) -> None:
        self._references, self._transposes = references, transposes or None
        codes = references.codes
        offsets = references.offsets
        symbol_count = len(references.alphabet)
        sliced, self._members, bounds = _plan(offsets, symbol_count <= _MOST_SLICED_SYMBOLS)
        self._bounds = bounds.tolist()
        self._slices: list[Slices] = [
            slice_references(codes, offsets, sliced[first : first + SLICE_BITS], symbol_count)
            for first in range(0, len(sliced), SLICE_BITS)
        ]

    def __call__(
        self, queries: Packed, out: Array, first_column: int, limit: float = np.inf
    ) -> None:
        for block in self._slices:
            scan_slices(
                (queries.codes, queries.offsets), block, self._transposes, out, first_column
            )
        references, bounds = self._references, self._bounds
        for rank, lane_type in enumerate(_LANE_TYPES):
            if bounds[rank] < bounds[rank + 1]:
                masks = np.zeros((len(references.alphabet) + 2, _LANE_COUNTS[rank]), lane_type)
                _KERNELS[rank](
                    (queries.codes, queries.offsets),
                    (references.codes, references.offsets),
                    self._members[bounds[rank] : bounds[rank + 1]],
                    masks,
                    self._transposes,
                    out,
                    first_column,
                )


@inline
def _rank(length: int) -> int:
    """The index of the narrowest of `_KERNELS` that takes this length."""
    return (length <= WORD_BITS) + (length <= 32) + (length <= 16) + (length <= 8)


@kernel
def _lane_cost(length: int) -> float:
    if length > WORD_BITS:
        return _STRIPE_STEP * ((length + WORD_BITS - 1) // WORD_BITS) * WORD_BITS / SLICE_BITS
    return _WORD_STEP * 8 * VECTOR_BYTES / _LANE_COUNTS[_rank(length)] / SLICE_BITS


@kernel
def _plan(offsets: Array, may_slice: bool) -> tuple[Array, Array, Array]:
    """The references to slice, the others, and where each of `_KERNELS` starts among those."""
    order, count = longest_first(offsets), len(offsets) - 1
    sliced, others = np.empty(count, np.int64), np.empty(count, np.int64)
    bounds, sliced_count, done, cost = np.zeros(len(_LANE_TYPES) + 1, np.int64), 0, 0, 0.0
    while done < count:
        longest, by_lanes = offsets[order[done] + 1] - offsets[order[done]], 0.0
        if may_slice and longest > _LONGEST_UNSLICED:
            for member in order[done : done + SLICE_BITS]:
                by_lanes += _lane_cost(offsets[member + 1] - offsets[member])
        if _SLICE_ROW * (longest + 2) + _SLICE_COUNT < by_lanes:
            for member in order[done : done + SLICE_BITS]:
                sliced[sliced_count] = member
                sliced_count += 1
            cost += _SLICE_ROW * (longest + 2) + _SLICE_COUNT
        else:  # Shorter references fill the block's spare lanes.
            for member in order[done : done + _LANE_COUNTS[_rank(longest)]]:
                others[done - sliced_count] = member
                done += 1
            for rank in range(_rank(longest) + 1, len(bounds)):
                bounds[rank] = done - sliced_count
            cost += _lane_cost(longest) * _LANE_COUNTS[_rank(longest)]
        done = sliced_count + bounds[-1]

    longest = offsets[order[0] + 1] - offsets[order[0]] if count else 0
    lane_count = _LANE_COUNTS[_rank(longest)]
    unsorted_cost = (count + lane_count - 1) // lane_count * lane_count * _lane_cost(longest)
    if longest <= WORD_BITS and (unsorted_cost - cost) * offsets[-1] <= _SCATTER * count * count:
        for member in range(count):
            others[member] = member
        for rank in range(len(bounds)):
            bounds[rank] = count if rank > _rank(longest) else 0
        sliced_count = 0
    return sliced[:sliced_count], others, bounds
