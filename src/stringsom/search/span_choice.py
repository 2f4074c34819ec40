"""Choose among the spans of a text: the best for each end, and none that overlaps a better one."""

import numpy as np

from stringsom.metrics.unit.bit_parallel import WORD_BITS
from stringsom.metrics.unit.stripes import cross_word
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf
from stringsom.runtime.objects import on_objects
from stringsom.symbols.points import two_points

MOST_ENDS = 64


@leaf
def cheapest_length(costs: Array, room: int, usual: int) -> int:
    """The length from 1 to `room` that costs least. Of equals it is the one nearest to `usual`."""
    best = 1
    for length in range(2, min(room + 1, len(costs))):
        if (costs[length], abs(length - usual)) < (costs[best], abs(best - usual)):
            best = length
    return best


@leaf
def room_before(end: int, is_taken: Array, longest: int) -> int:
    """The length of the free stretch before `end`, up to `longest`."""
    room = 0
    while room < min(end, longest) and not is_taken[end - room - 1]:
        room += 1
    return room


@leaf
def take(start: int, end: int, is_taken: Array) -> bool:
    """Mark a span unless it overlaps a marked one, and say whether it was marked."""
    is_free = room_before(end, is_taken, end - start) == end - start
    for place in range(start, end if is_free else start):
        is_taken[place] = True
    return is_free


@on_objects
def short_text_spans(pattern: str, text: str, swaps: bool, limit: int, only_nearest: bool) -> Array:
    """The distance, start and end of each span that `find` takes at unit costs, in any order.

    This is the search of `spans` in one call, for texts so short that Python's share would be most
    of the time. It gives up, with no columns, if more than `MOST_ENDS` ends are within the limit.
    """
    reference, codes = two_points(pattern, text, True)
    costs = np.zeros(len(codes) + 1, np.int32)
    ends = np.empty(MOST_ENDS, np.int64)
    count = 0
    _last_row(reference, codes, swaps, costs)
    if only_nearest:
        for end in range(len(costs)):
            limit = min(limit, costs[end])
    for end in range(1, len(costs)):
        if costs[end] <= limit:
            ends[count % MOST_ENDS], count = end, count + 1
    if count > MOST_ENDS:
        return np.empty((0, 0), np.int64)
    return _choose(reference, codes, swaps, limit, ends[:count], costs)


@kernel
def _choose(
    pattern: Array, text: Array, swaps: bool, limit: int, ends: Array, costs: Array
) -> Array:
    """Take the best span of each of `ends`, in the order of `waiting`'s rows."""
    usual = len(pattern)
    is_taken = np.zeros(len(text), np.bool_)
    spans, found = np.empty((len(ends), 3), np.int64), 0
    waiting = np.empty((len(ends), 4), np.int64)  # Distance, misfit in length, end and length.
    backwards = np.empty(3 * usual, np.int32)  # The pattern, and the text before an end.
    _reverse(pattern, usual, backwards[:usual])
    while len(ends):  # An end whose span has lost its start to a nearer one tries again.
        count = 0
        for end in ends:
            window = backwards[usual : usual + room_before(end, is_taken, 2 * usual)]
            _reverse(text, end, window)
            for length in range(len(window) + 1):
                costs[length] = length
            _last_row(backwards[:usual], window, swaps, costs)
            length = cheapest_length(costs, len(window), usual)
            if len(window) and costs[length] <= limit:
                distance = int(np.int64(costs[length]))
                _insert(waiting, count, (distance, abs(length - usual), end, length))
                count += 1
        ends = ends[:count]
        for row in range(count):
            ends[row], start = waiting[row, 2], waiting[row, 2] - waiting[row, 3]
            if take(start, ends[row], is_taken):
                spans[found, 0] = waiting[row, 0]
                spans[found, 1], spans[found, 2] = start, ends[row]
                found += 1
    return spans[:found]


@kernel
def _last_row(pattern: Array, text: Array, swaps: bool, costs: Array) -> None:
    """Turn `costs` from the first row of the edit table into the last."""
    no_choices = np.empty(0, np.uint64)
    for column in range(len(text) + 1):
        costs[column] *= 2
    for top in range(0, len(pattern), WORD_BITS):
        cross_word(pattern[top : top + WORD_BITS], text, costs, swaps, no_choices)
    for column in range(len(text) + 1):
        costs[column] >>= 1


@leaf
def _reverse(string: Array, end: int, out: Array) -> None:
    for place in range(len(out)):
        out[place] = string[end - 1 - place]


@leaf
def _insert(rows: Array, count: int, new: tuple[int, int, int, int]) -> None:
    """Add a row to the first `count`, which stay sorted."""
    while count and new[:3] < (rows[count - 1, 0], rows[count - 1, 1], rows[count - 1, 2]):
        for column in range(len(new)):
            rows[count, column] = rows[count - 1, column]
        count -= 1
    for column in range(len(new)):
        rows[count, column] = new[column]
