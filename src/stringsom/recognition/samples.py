"""Labelled strings: the samples that a recognizer learns from, and its dictionary."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.distinct import distinct
from stringsom.symbols.packed import Packed, offsets_of


@dataclass(frozen=True, eq=False)
class Labelled(Saveable):
    """Weighted strings in the order of their classes, which are numbered below `class_count`."""

    strings: Packed
    labels: Array
    weights: Array
    class_count: int

    @classmethod
    def by_class(cls, strings: Packed, labels: Array, weights: Array, class_count: int) -> Self:
        """Sort by class. Within a class the order is kept."""
        order = np.argsort(labels, kind="stable")
        return cls(strings[order], labels[order], weights[order], class_count)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: Array | slice) -> "Labelled":
        """The rows that a slice, a mask or indices choose, which must keep the classes in order."""
        if isinstance(which, np.ndarray) and which.dtype == bool:
            which = np.flatnonzero(which)
        parts = self.strings[which], self.labels[which], self.weights[which]
        return Labelled(*parts, self.class_count)

    def __add__(self, other: "Labelled") -> "Labelled":
        return Labelled.by_class(
            Packed.concatenate([self.strings, other.strings]),
            np.concatenate([self.labels, other.labels]),
            np.concatenate([self.weights, other.weights]),
            self.class_count,
        )

    @cached_property
    def sizes(self) -> Array:
        """The number of rows of each class."""
        return np.bincount(self.labels, minlength=self.class_count)

    @cached_property
    def offsets(self) -> Array:
        """Class c is the rows from ``offsets[c]`` to ``offsets[c + 1]``."""
        return offsets_of(self.sizes)

    @cached_property
    def ranks(self) -> Array:
        """The place of each row within its class."""
        ranks: Array = np.arange(len(self)) - self.offsets[self.labels]
        return ranks

    @cached_property
    def class_weights(self) -> Array:
        """The total weight of each class."""
        return self.class_sums(self.weights)

    @cached_property
    def shares(self) -> Array:
        """Each row's share of its class's weight."""
        shares: Array = self.weights / self.class_weights[self.labels]
        return shares

    @property
    def log_priors(self) -> Array:
        """How common each class is, against the usual. One with no rows counts as usual."""
        has_rows = self.sizes > 0
        usual = self.class_weights[has_rows].mean()
        return np.where(has_rows, np.log((self.class_weights + 1) / (usual + 1)), 0)

    def class_sums(self, values: Array) -> Array:
        """Add up one value a row within each class."""
        return np.bincount(self.labels, values, self.class_count).astype(np.float64)

    def of_class(self, label: int) -> "Labelled":
        """The rows of one class."""
        return self[self.offsets[label] : self.offsets[label + 1]]

    def merged(self) -> "Labelled":
        """Equal strings of a class as one row, in the place of the first, with summed weights."""
        keys = self.labels * len(self) + distinct(self.strings).inverse
        _, first_rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.bincount(first_rows[inverse], self.weights, len(self))
        return replace(self, weights=weights)[np.sort(first_rows)]

    def thinned(self, most: int) -> "Labelled":
        """At most `most` evenly spaced rows of each class, which keeps its total weight."""
        if self.sizes.max() <= most:
            return self
        kept = self[self.ranks * most % self.sizes[self.labels] < most]
        return replace(kept, weights=kept.shares * self.class_weights[kept.labels])

    def _state(self) -> State:
        return {"strings": self.strings, "sizes": self.sizes, "weights": self.weights}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        strings = checked_type(state["strings"], Packed)
        sizes = checked_array(state["sizes"], np.int64, [None], 1, len(strings))
        if not 0 < len(strings) == sizes.sum():
            raise ValueError("the classes do not fit the prototypes")
        weights = checked_array(state["weights"], np.float64, [len(strings)], 1e-300, 1e300)
        return cls(strings, np.repeat(np.arange(len(sizes)), sizes), weights, len(sizes))
