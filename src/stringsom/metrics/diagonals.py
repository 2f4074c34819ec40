"""The edit distance of two similar strings, in time that grows with the distance (Ukkonen)."""

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, leaf

_UNREACHED = -(2**30)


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
