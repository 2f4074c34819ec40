"""Read strings straight out of Python's objects: code points, the values of bytes, and tokens."""

from typing import Any

import numpy as np

from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import EMPTY, extend, slot_of
from stringsom.runtime.intrinsics import prefetch
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.objects import array_at, contents, item_of, number_in, on_objects, size_of

FIRST_COMBINING = 0x300  # Text whose code points are all lower is in NFC.
_AHEAD = 24  # Strings lie anywhere in memory, so each is asked for this many places early.
_RECENT_TOKENS = 2**14  # Their numbers are found without a call to Python's dict.
SPARE = 16  # `copy_points` may write so many places past a string's end.


@leaf
def copy_points(address: int, count: int, width: int, points: Array) -> None:
    """Copy a string, as `contents` describes it, to the start of int32 `points`."""
    if width == 1:
        _widen(array_at(address, count, np.uint8), points)
    elif width == 2:
        _widen(array_at(address, count, np.uint16), points)
    else:
        _widen(array_at(address, count, np.int32), points)


@leaf
def _widen(string: Array, points: Array) -> None:
    start = 0
    while start + SPARE < len(string):
        lanes.store(points, start, lanes.load_n(string, start, SPARE))
        start += SPARE
    lanes.store(points, start, lanes.load_first(string[start:], SPARE))


@kernel
def two_points(a: Any, b: Any, is_text: bool) -> tuple[Array, Array]:
    """The int32 points of two `str` or, if not `is_text`, `bytes`, for a function on objects."""
    first, second = contents(a, is_text), contents(b, is_text)
    middle, end = first[1], first[1] + second[1]
    points = np.empty(end + SPARE, np.int32)
    copy_points(first[0], first[1], first[2], points)
    copy_points(second[0], second[1], second[2], points[middle:])
    return points[:middle], points[middle:end]


def _read_points(
    items: list[Any], start: int, stop: int, most_points: int, is_text: bool
) -> tuple[Array, Array, int]:
    """The int32 points of ``items[start:stop]``, their offsets, and a bound on the highest.

    It ends early once it has `most_points`, and before an item that is not exactly a `str` or,
    if not `is_text`, `bytes`.
    """
    most, count = max(min(stop, size_of(items)) - start, 0), 0
    offsets = np.empty(most + 1, np.int64)
    addresses, widths = np.empty(most, np.intp), np.empty(most, np.uint8)
    offsets[0] = 0
    while count < most and offsets[count] < most_points:
        address, length, width = contents(item_of(items, start + count), is_text)
        if not width:
            break
        addresses[count], widths[count] = address, width
        offsets[count + 1] = offsets[count] + length
        count += 1
    points = np.empty(offsets[count] + SPARE, np.int32)
    highest = _copy_all(addresses[:count], widths, offsets, points)
    return points[: offsets[count]], offsets[: count + 1], highest


read_points = on_objects(_read_points)
points_of = inline(_read_points)  # For other functions on objects.


@leaf
def _copy_all(addresses: Array, widths: Array, offsets: Array, points: Array) -> int:
    widest, highest = 1, np.int32(255)
    for index, address in enumerate(addresses):
        prefetch(array_at(addresses[min(index + _AHEAD, len(addresses) - 1)], 0, np.uint8), 0)
        start, stop = offsets[index], offsets[index + 1]
        copy_points(address, stop - start, widths[index], points[start:])
        widest = max(widest, widths[index])
    if widest > 1:
        for index in range(offsets[len(addresses)]):
            highest = max(highest, points[index])
    return int(highest)


@on_objects
def read_tokens(items: list[Any], numbers: dict[Any, int]) -> tuple[Array, Array]:
    """The codes and offsets of lists or tuples of `str` and `int`; no offsets for anything else.

    The tokens are numbered in the order in which they come, in the empty dict `numbers`.
    """
    offsets, count = np.zeros(size_of(items) + 1, np.int64), 0
    for row in range(len(offsets) - 1):
        offsets[row + 1] = offsets[row] + size_of(item_of(items, row))
        if offsets[row + 1] < offsets[row]:
            return np.empty(0, np.int32), offsets[:0]
    codes = np.empty(offsets[-1], np.int32)
    recent = np.zeros((min(len(codes), _RECENT_TOKENS) + 1, 2), np.uint64)
    for row in range(len(offsets) - 1):
        tokens = item_of(items, row)
        for place in range(offsets[row], offsets[row + 1]):
            token = item_of(tokens, place - offsets[row])
            key = _short_key(token)
            slot = np.uint64(slot_of(extend(EMPTY, key), len(recent)))
            if not key or recent[slot, 0] != key:
                number = number_in(numbers, token, count)
                if number < 0:
                    return codes, offsets[:0]
                recent[slot, 0], recent[slot, 1] = key, number
                count += number == count
            codes[np.uint64(place)] = recent[slot, 1]
    return codes, offsets


@inline
def _short_key(token: Any) -> np.uint64:
    """A `str` of under eight one-byte characters, such as a phone, as a number; otherwise 0."""
    address, length, width = contents(token, True)
    if width != 1 or length >= 8:
        return np.uint64(0)
    letters = lanes.load_first(array_at(address, length, np.uint8), 8)
    return np.uint64(lanes.total(lanes.reinterpret(letters, np.uint64)) << 8 | length + 1)


@leaf
def are_all(is_chosen: Array, points: Array) -> bool:
    """Whether `is_chosen` is true of each of `points`."""
    count = 0
    for index in range(len(points)):
        count += is_chosen[np.uint32(points[index])]
    return count == len(points)
