"""The surroundings of a reference symbol that its edits depend on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from stringsom.runtime.arrays import Array

# Where each further neighbour lies: the previous symbol, the next, and the one before the previous.
NEIGHBOURS = (-1, 1, -2)

_FEWEST_OCCURRENCES = 8


@dataclass(frozen=True)
class Contexts:
    """A tree of contexts. Each adds one neighbour to its parent.

    Symbols come as `kinds` classes, the last of which is the edge of a string. Contexts 0 to
    ``kinds - 1`` are the symbols alone; context ``kinds + i`` has the key ``keys[i]``, which is
    ``parent * kinds + neighbour``. Parents come before their children.
    """

    kinds: int
    keys: Array

    @classmethod
    def grow(cls, columns: Array, kinds: int, depth: int, most: int) -> Self:
        """The commonest contexts, at most `most`, of up to `depth` neighbours in `columns`."""
        tree, newest = cls(kinds, np.empty(0, np.int64)), 0
        for level in range(depth):
            found = tree.of(columns)
            keys = found * kinds + _neighbours(columns, NEIGHBOURS[level], kinds - 1)
            keys, counts = np.unique(keys[found >= newest], return_counts=True)
            commonest = np.argsort(-counts, kind="stable")[: max(0, most - len(tree))]
            kept = np.sort(keys[commonest[counts[commonest] >= _FEWEST_OCCURRENCES]])
            tree, newest = cls(kinds, np.concatenate([tree.keys, kept])), len(tree)
        return tree

    def __len__(self) -> int:
        return self.kinds + len(self.keys)

    def of(self, columns: Array) -> Array:
        """The longest known context of each column: references' classes, each with its edge."""
        found, is_growing = columns.astype(np.int64), np.ones(len(columns), bool)
        for offset in NEIGHBOURS[: len(self.levels)]:
            longer = self.children[
                found * self.kinds + _neighbours(columns, offset, self.kinds - 1)
            ]
            is_growing &= longer > 0
            found = np.where(is_growing, longer, found)
        return found

    @cached_property
    def parents(self) -> Array:
        """The parent of each context; symbols alone have -1."""
        return np.concatenate([np.full(self.kinds, -1), self.keys // self.kinds])

    @cached_property
    def levels(self) -> list[slice]:
        """The contexts with one neighbour, with two, and so on."""
        levels, start = [], self.kinds
        while (stop := int(self.parents.searchsorted(start))) > start:
            levels.append(slice(start, stop))
            start = stop
        return levels

    @cached_property
    def children(self) -> Array:
        """The context of each key, or 0 where there is none."""
        children = np.zeros(len(self) * self.kinds, np.int32)
        children[self.keys] = np.arange(self.kinds, len(self))
        return children


def _neighbours(columns: Array, offset: int, edge: int) -> Array:
    """The class `offset` columns away, or `edge` where that is outside the reference."""
    neighbours = np.roll(columns, -offset)
    if offset > 0:
        return np.where(columns == edge, edge, neighbours)
    return np.where(np.roll(columns, 1) == edge, edge, neighbours)
