"""The user's own strings, which a figure or the page shows beside a model."""

from typing import Any, NamedTuple

import numpy as np

from stringsom.errors import InputError
from stringsom.plots.spelling import names
from stringsom.runtime.arrays import Array
from stringsom.symbols.columns import check_labels, check_weights
from stringsom.symbols.distinct import distinct
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack

NO_CLASS = -1


class ShownStrings(NamedTuple):
    """Distinct pairs of a string and a class, heaviest first. Without labels there is NO_CLASS."""

    strings: Packed
    weights: Array
    class_indices: Array
    classes: Array

    @classmethod
    def of(cls, strings: Strings, labels: Any = None, weights: Any = None) -> "ShownStrings":
        """Check the columns and merge their equal rows."""
        packed = pack(strings)
        if not len(packed):
            raise InputError("there are no strings to show")
        weights = check_weights(weights, len(packed))
        classes = np.empty(0)
        indices = np.full(len(packed), NO_CLASS)
        if labels is not None:
            classes, indices = check_labels(labels, len(packed))
        keys = distinct(packed).inverse * (len(classes) + 1) + indices
        _, first_rows, pairs = np.unique(keys, return_index=True, return_inverse=True)
        totals = np.bincount(pairs, weights)
        order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        return cls(packed[first_rows[order]], totals[order], indices[first_rows[order]], classes)

    @classmethod
    def given(cls, strings: Strings | None, labels: Any, weights: Any) -> "ShownStrings | None":
        """Like `of`, where the user may have passed no data."""
        if strings is None and not (labels is None and weights is None):
            raise InputError("labels and weights need the strings that they belong to")
        return None if strings is None else cls.of(strings, labels, weights)

    @property
    def class_names(self) -> list[str]:
        """The classes as text."""
        return names(self.classes.tolist())
