"""Merge equal strings."""

from typing import NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel
from stringsom.symbols.packed import Packed


class Distinct(NamedTuple):
    """Distinct strings, their summed weights, and the place among them of each original string."""

    strings: Packed
    weights: Array
    inverse: Array


def distinct(strings: Packed, weights: Array | None = None) -> Distinct:
    """Merge equal strings into weights, in linear time but for one sort of their hashes.

    The result is in the order of the hashes. So it does not depend on the order of the input, and
    any prefix of it is as good as a random sample.
    """
    hashes = hash_strings(strings.codes, strings.offsets)
    first_rows, inverse = _merge_equal(strings.codes, strings.offsets, hashes, hashes.argsort())
    merged = np.bincount(inverse, weights, len(first_rows)).astype(np.float64, copy=False)
    return Distinct(strings[first_rows], merged, inverse)


@inline
def mix(value: np.uint64) -> np.uint64:
    """Spread every bit of `value` over the whole word."""
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return value ^ (value >> np.uint64(32))


@kernel
def hash_strings(codes: Array, offsets: Array) -> Array:
    """A uint64 hash of each string."""
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for index in range(len(hashes)):
        state = np.uint64(offsets[index + 1] - offsets[index])
        for position in range(offsets[index], offsets[index + 1]):
            state = (state ^ (state >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
            state += np.uint64(codes[position])
        hashes[index] = mix(state)
    return hashes


@inline
def same_codes(first: Array, second: Array) -> bool:
    """Whether two arrays of codes spell the same string."""
    if len(first) != len(second):
        return False
    position = 0
    while position < len(first) and first[position] == second[position]:
        position += 1
    return position == len(first)


@kernel
def _merge_equal(codes: Array, offsets: Array, hashes: Array, order: Array) -> tuple[Array, Array]:
    first_rows, inverse = np.empty(len(order), np.int64), np.empty(len(order), np.int64)
    count = 0
    for row in order:
        string = codes[offsets[row] : offsets[row + 1]]
        inverse[row] = count
        for earlier in range(count - 1, -1, -1):
            other = first_rows[earlier]
            if hashes[other] != hashes[row]:
                break
            if same_codes(string, codes[offsets[other] : offsets[other + 1]]):
                inverse[row] = earlier
                break
        if inverse[row] == count:
            first_rows[count] = row
            count += 1
    return first_rows[:count], inverse
