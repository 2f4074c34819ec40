"""The distance of two very similar strings, by diagonal transitions (Ukkonen).

Each wave holds the furthest cell of each diagonal that so many edits reach. The time is the length
plus the square of the distance, so the search gives up once bit-vectors would be quicker.
"""

import numpy as np

from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import leading_zeros, trailing_zeros
from stringsom.runtime.jit import inline, inline_leaf, leaf

_UNREACHED = -(2**30)
_RUN = 8  # Symbols compared at once.
_STEPS_A_SYMBOL = 3  # So many take about as long as a symbol in the narrowest band of bit-vectors.
_FREE_STEPS = 20


@inline
def slot(edits: int, diagonal: int) -> int:
    """The place of a cell in a triangle whose rows, from -1 edits on, have two spare ends each."""
    return (edits + 2) * (edits + 3) + diagonal


@leaf
def triangle_size(length: int) -> int:
    """The int32 that `spread_waves` needs for a second string of this length: more than a row."""
    return slot(int(np.sqrt(_FREE_STEPS + 2 * _STEPS_A_SYMBOL * length)) + 2, 0)


@leaf
def spread_waves(
    first: Array, second: Array, limit: int, swaps: bool, reach: Array
) -> tuple[bool, int]:
    """Whether the distance was found, or found to pass `limit`; and the distance, or a guess at it.

    Afterwards ``reach[slot(edits, diagonal)]`` is the length of the longest prefix of `second`
    that `edits` edits turn into the prefix of `first` that is `diagonal` symbols longer.
    """
    surplus = len(first) - len(second)
    steps = 0
    furthest = 0
    if surplus * surplus > _STEPS_A_SYMBOL * len(second):
        return False, abs(surplus)
    for place in range(slot(0, 0)):
        reach[place] = _UNREACHED
    reach[slot(-1, 0)] = -1
    for edits in range(limit + 1):
        if steps > _FREE_STEPS + len(second) // 8:
            guess, budget = edits * len(second) // (furthest + 1), _STEPS_A_SYMBOL * len(second)
            if guess * guess - edits * edits > budget or steps > 2 * budget:
                return False, guess
        above, wave = reach[slot(edits - 1, -edits - 1) :], reach[slot(edits, -edits) :]
        for place in range(2 * edits + 1):
            wave[place] = max(max(above[place + 1], above[place + 2]) + 1, above[place])
        if swaps:
            _add_swaps(first, second, edits, above, wave)
        for place in range(2 * edits + 1):
            diagonal, done = place - edits, wave[place]
            end = min(len(second), len(first) - diagonal)
            if 0 <= done < end:
                run = common_prefix(first, second, done + diagonal, done, end - done)
                wave[place], furthest = done + run, max(furthest, done + run)
                steps += run >> 4
            else:
                wave[place] = min(done, end) if end >= max(0, -diagonal) else _UNREACHED
        if abs(surplus) <= edits and wave[surplus + edits] == len(second):
            return True, edits
        steps += 2 * edits + 1
        for place in range(2 * edits + 1, 2 * edits + 5):  # Its spare end, and the next one's.
            wave[place] = _UNREACHED
    return True, limit + 1


@leaf
def _add_swaps(first: Array, second: Array, edits: int, above: Array, wave: Array) -> None:
    for place in range(2 * edits + 1):
        i, j = above[place + 1] + place - edits, above[place + 1]
        if 0 <= j < len(second) - 1 and i < len(first) - 1:
            is_swap = (first[i] == second[j + 1]) & (first[i + 1] == second[j])
            wave[place] = max(wave[place], j + 2 * is_swap)


@inline_leaf
def common_prefix(first: Array, second: Array, i: int, j: int, most: int) -> int:
    """How many symbols are equal from `i` and `j` on, up to `most`."""
    run = 0
    while run + _RUN <= most:
        unequal = lanes.load_n(first, i + run, _RUN) != lanes.load_n(second, j + run, _RUN)
        if lanes.bits(unequal):
            return run + int(trailing_zeros(np.int64(lanes.bits(unequal))))
        run += _RUN
    while run < most and first[np.uint64(i + run)] == second[np.uint64(j + run)]:
        run += 1
    return run


@inline_leaf
def common_suffix(first: Array, second: Array, i: int, j: int, most: int) -> int:
    """How many symbols are equal just before `i` and `j`, up to `most`."""
    run = 0
    while run + _RUN <= most:
        back = run + _RUN
        unequal = lanes.load_n(first, i - back, _RUN) != lanes.load_n(second, j - back, _RUN)
        if lanes.bits(unequal):
            return back - 64 + int(leading_zeros(np.int64(lanes.bits(unequal))))
        run = back
    while run < most and first[np.uint64(i - run - 1)] == second[np.uint64(j - run - 1)]:
        run += 1
    return run
