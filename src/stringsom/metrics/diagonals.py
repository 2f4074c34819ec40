"""The edit distance of two similar strings, in time that grows with the distance (Ukkonen)."""

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf

_UNREACHED = -(2**30)
_FIRST_LIMIT = 24


@inline
def slot(edits: int, diagonal: int) -> int:
    """The place of a state in a triangle whose rows, from -1 edits on, have two spare ends each."""
    return (edits + 2) * (edits + 3) + diagonal


@inline
def new_triangle(limit: int) -> Array:
    """Room for `bounded_distance` up to `limit`. It can be used again and again."""
    return np.full(slot(limit + 1, 0), _UNREACHED, np.int32)


@leaf
def bounded_distance(first: Array, second: Array, limit: int, swaps: bool, reach: Array) -> int:
    """The Levenshtein distance, or with `swaps` the OSA distance; ``limit + 1`` if it is more.

    Afterwards ``reach[slot(edits, diagonal)]`` is the length of the longest prefix of `second`
    that `edits` edits turn into the prefix of `first` that is `diagonal` symbols longer.
    """
    reach[slot(-1, 0)] = -1
    for edits in range(limit + 1):
        for diagonal in range(-edits, edits + 1):
            above = slot(edits - 1, diagonal)
            end = min(len(second), len(first) - diagonal)
            stuck = reach[above]
            done = max(stuck + 1, reach[above - 1], reach[above + 1] + 1)
            if (
                swaps
                and 0 <= stuck < end - 1
                and first[stuck + diagonal] == second[stuck + 1]
                and first[stuck + diagonal + 1] == second[stuck]
            ):
                done = max(done, stuck + 2)
            done = min(done, end) if end >= max(0, -diagonal) else _UNREACHED
            while 0 <= done < end and first[done + diagonal] == second[done]:
                done += 1
            reach[slot(edits, diagonal)] = done
        surplus = len(first) - len(second)
        if abs(surplus) <= edits and reach[slot(edits, surplus)] == len(second):
            return edits
    return limit + 1


@kernel
def near_distance(first: Array, second: Array) -> tuple[int, Array]:
    """The distance and the triangle of `bounded_distance`, which grows only as far as needed."""
    longer = max(len(first), len(second))
    limit = _FIRST_LIMIT + abs(len(first) - len(second)) + longer // 16
    while True:
        reach = new_triangle(min(limit, longer))
        edits = bounded_distance(first, second, min(limit, longer), False, reach)
        if edits <= limit:
            return edits, reach
        limit *= 2


@kernel
def trace_path(first: Array, second: Array, path: Array) -> int:
    """The distance. Symbol i of `second` aligns with ``first[path[i]:path[i + 1]]``.

    That is what is inserted before it, and then its partner. The end counts as a symbol, so `path`
    needs ``len(second) + 2`` places.
    """
    distance, reach = near_distance(first, second)
    edits, i, j = distance, len(second), len(first)
    path[i] = path[i + 1] = j
    while i or j:
        if i and j and second[i - 1] == first[j - 1]:
            i, j = i - 1, j - 1
        else:
            edits -= 1
            if i and j and reach[slot(edits, j - i)] >= i - 1:
                i, j = i - 1, j - 1
            elif j and reach[slot(edits, j - i - 1)] >= i:
                j -= 1
            else:
                i -= 1
        path[i] = j
    return distance
