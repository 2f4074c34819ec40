"""Number and find many texts by their hashes, several times as fast as a large dict does."""

import sys

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import build_table, look_up_all, number_hashes
from stringsom.symbols.distinct import hash_strings
from stringsom.symbols.points import read_points

_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # Takes a number to the high bits, which tables go by.


class Positions:
    """The position of each of some different texts, which are all exactly `str`."""

    def __init__(self, texts: list[str]) -> None:
        self._table = build_table(_hashes(texts))

    def of(self, texts: list[str]) -> Array:
        """The int32 positions of any texts, with -1 for those that are not there."""
        return look_up_all(self._table, _hashes(texts)).astype(np.int32)


def numbered(texts: list[str]) -> tuple[list[str], Array]:
    """The different texts in the order in which they come, and the position of each among them.

    >>> numbered(["to", "be", "to"])
    (['to', 'be'], array([0, 1, 0], dtype=int32))
    """
    firsts, positions = number_hashes(_hashes(texts))
    return list(map(texts.__getitem__, firsts.tolist())), positions


def tagged(hashes: Array, tags: Array) -> Array:
    """Hashes that stand for a number each as well."""
    return np.asarray(hashes ^ tags.astype(np.uint64) * _SPREAD)


def _hashes(texts: list[str]) -> Array:
    points, offsets, _ = read_points()(texts, 0, len(texts), sys.maxsize, True)
    return hash_strings(points, offsets)
