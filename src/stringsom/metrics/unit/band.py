"""The unit-cost distance of one pair, in time that grows with the length times the distance.

Very similar strings are left to `wavefronts`. For the others, a band of the table is filled: the
cells whose distance, plus their offset from the last cell's diagonal, is within a limit (Ukkonen).
If the band dies out, a higher limit is tried. Rows belong to the first string and columns to the
second; `stripes` says what an edge is.
"""

import numpy as np

from stringsom.metrics.unit.bit_parallel import WORD_BITS
from stringsom.metrics.unit.stripes import TALL_WORDS, cross_word, cross_words, word_distance
from stringsom.metrics.unit.wavefronts import spread_waves, triangle_size
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf

UNBOUNDED = 2**29

# Chosen by timing simulated pairs of 100 to 100,000 symbols.
_FIRST_SLACK, _WIDEST_FIRST_SLACK = 48, 512  # The edits besides the difference in length.
_TALL_FROM = 360  # The columns saved from which one stripe of many words beats many of one.
_MOST_GROWTH = 3  # From one band to the next: edits that come in a burst promise too many more.
FEW_ROWS = 2 * WORD_BITS  # With no more rows, a band saves too little to risk a second pass.


def whole_limit(limit: float) -> int:
    """A limit on a unit-cost distance, which may be a fraction or infinite, as kernels take it."""
    return int(min(limit, UNBOUNDED))


@leaf
def bounded_distance(first: Array, second: Array, limit: int, swaps: bool) -> int:
    """The Levenshtein distance, or with `swaps` the OSA distance; ``limit + 1`` if it is more."""
    if len(first) > len(second):
        first, second = second, first
    if len(second) - len(first) > limit or not len(first):
        return min(len(second), limit + 1)
    if len(first) <= WORD_BITS:
        return min(word_distance(first, second, swaps), limit + 1)
    return _long_distance(first, second, min(limit, len(second)), swaps)


@kernel
def _long_distance(first: Array, second: Array, limit: int, swaps: bool) -> int:
    scratch = np.empty(triangle_size(len(second)), np.int32)
    is_found, edits = spread_waves(first, second, limit, swaps, scratch)
    return edits if is_found else by_widening(first, second, limit, swaps, edits, scratch)


@leaf
def by_widening(
    first: Array, second: Array, limit: int, swaps: bool, guess: int, edge: Array
) -> int:
    """`bounded_distance` in ever wider bands, from about `guess`. `edge` is room for a row."""
    surplus = len(second) - len(first)
    unkept = edge[:0].view(np.uint64)
    slack = limit
    if len(first) > FEW_ROWS:
        slack = _next_slack(_FIRST_SLACK, guess - abs(surplus), _WIDEST_FIRST_SLACK)
    while True:
        tried = min(abs(surplus) + slack, limit)
        row = low = height = 0
        high = first_edge(edge[: len(second) + 1], surplus, tried)
        while low <= high and row < len(first):
            height = stripe_height(len(first) - row, high - low)
            low, high = descend(
                first[row:], second, height, (edge, low, high), tried, swaps, unkept
            )
            row += height
        if low <= high or tried == limit:
            return int(edge[len(second)] >> 1) if low <= high else limit + 1
        slack = _next_slack(
            2 * slack, slack * len(first) // (row - height // 2), _MOST_GROWTH * slack
        )


@leaf
def _next_slack(least: int, expected: int, most: int) -> int:
    """Well over the edits that are `expected` if they go on at the same rate."""
    return min(max(least, expected + expected // 2), most)


@inline
def first_edge(edge: Array, surplus: int, limit: int) -> int:
    """Fill the top row's band, for a second string that is `surplus` longer; return its end."""
    high = min((limit + surplus) // 2 + 1, len(edge) - 1)
    for j in range(high + 1):
        edge[j] = 2 * j
    return high


@inline
def stripe_height(rows: int, width: int) -> int:
    """How many of the remaining `rows` to take at once, in a band of `width`."""
    words = min(rows // WORD_BITS, TALL_WORDS)
    return words * WORD_BITS if width * (words - 1) >= _TALL_FROM else min(rows, WORD_BITS)


@leaf
def descend(
    rows: Array,
    second: Array,
    height: int,
    band: tuple[Array, int, int],
    limit: int,
    swaps: bool,
    choices: Array,
) -> tuple[int, int]:
    """Move an edge and its first and last columns down by `height` of the remaining `rows`.

    Returns the new columns, the first past the last if no path can stay within `limit`.
    """
    edge, low, high = band
    stop = min(high + height, len(second))
    added, last = edge[high + 1 : stop + 1], edge[high] >> 1
    for j in range(len(added)):
        added[j] = 2 * (last + j + 1)
    if height > WORD_BITS:
        cross_words(rows[:height], second[low:stop], edge[low:], swaps)
    else:
        cross_word(rows[:height], second[low:stop], edge[low:], swaps, choices)
    return narrowed(edge, low, stop, len(second) - (len(rows) - height), limit)


@leaf
def narrowed(edge: Array, low: int, high: int, goal: int, limit: int) -> tuple[int, int]:
    """The columns from which the diagonal through column `goal` can be reached within `limit`.

    One more is kept on each side, for transpositions. The cost is least at the goal and changes by
    at most 2 a column, which allows long strides.
    """
    if _least_cost(edge, min(max(goal, low), high), goal) > limit:
        return 1, 0
    first, last = low, high
    while _least_cost(edge, first, goal) > limit:
        first += (_least_cost(edge, first, goal) - limit + 1) >> 1
    while _least_cost(edge, last, goal) > limit:
        last -= (_least_cost(edge, last, goal) - limit + 1) >> 1
    return max(first - 1, low), min(last + 1, high)


@leaf
def _least_cost(edge: Array, column: int, goal: int) -> int:
    return int(edge[np.uint64(column)] >> 1) + abs(goal - column)
