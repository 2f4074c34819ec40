"""The surroundings of a reference symbol that its edits depend on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel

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
        return _contexts_of(columns, self.children, self.kinds, len(self.levels))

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


@inline
def context_of(own: Any, neighbours: Any, children: Array, kinds: int, depth: int) -> Any:
    """The longest known context of a class, given the classes of its `NEIGHBOURS`."""
    context = np.int64(own)
    for level in range(depth):
        longer = children[context * kinds + neighbours[level]]
        if not longer:
            break
        context = np.int64(longer)
    return context


@kernel
def _contexts_of(columns: Array, children: Array, kinds: int, depth: int) -> Array:
    found = np.empty(len(columns), np.int64)
    previous = earlier = edge = kinds - 1
    for place, own in enumerate(columns):
        following = edge if own == edge else columns[place + 1]
        found[place] = context_of(own, (previous, following, earlier), children, kinds, depth)
        previous, earlier = own, edge if own == edge else previous
    return found


def _neighbours(columns: Array, offset: int, edge: int) -> Array:
    """The class `offset` columns away, or `edge` where that is outside the reference."""
    neighbours = np.roll(columns, -offset)
    if offset > 0:
        return np.where(columns == edge, edge, neighbours)
    return np.where(np.roll(columns, 1) == edge, edge, neighbours)
