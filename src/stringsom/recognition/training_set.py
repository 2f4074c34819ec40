"""Check what users train a recognizer on, and number its symbols and classes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np

from stringsom.errors import InputError, InputTypeError
from stringsom.hmm.edit_learning import as_repetitions
from stringsom.recognition.reach import cut, prefixes
from stringsom.recognition.samples import Labelled
from stringsom.runtime.arrays import Array
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.columns import as_list, check_labels, check_weights
from stringsom.symbols.packed import Packed, offsets_of
from stringsom.symbols.packing import Strings, pack

Dictionary: TypeAlias = Mapping[Any, Any]

_FOLDS = 5
_RUNS = 3
_MOST_COPIES, _MOST_COPIED_SYMBOLS = 50_000, 2_000_000


@dataclass(frozen=True)
class Plan:
    """What the user has settled. `rounds` may be None, for as many as held-out samples favour."""

    dictionary: Labelled
    units: Labelled
    most_prototypes: int
    rounds: int | None
    random: np.random.Generator
    n_jobs: int | None


@dataclass(frozen=True)
class TrainingSet:
    """Samples in the user's order, repeated by their weights, and the entries of a dictionary."""

    classes: Array
    strings: Packed
    labels: Array
    weights: Array
    rows: Array  # Where each sample was among the user's.
    dictionary: Labelled

    @classmethod
    def of(
        cls,
        strings: Strings,
        labels: Any,
        weights: Any,
        dictionary: Dictionary | None = None,
        alphabet: Alphabet | None = None,
    ) -> Self:
        """Give samples and entries one set of classes, and one extension of `alphabet`."""
        if labels is None:
            raise InputError("a recognizer needs a label for each string")
        entries = listed(dictionary) or {}
        words = [word for word, spellings in entries.items() for _ in spellings]
        strings = pack(strings, alphabet)
        sampled, numbers = check_labels(labels, len(strings))
        weights = check_weights(weights, len(strings), "sample_weight")
        rows = np.flatnonzero(weights)
        kept = strings if len(rows) == len(strings) else pack(strings[rows].unpack(), alphabet)
        known = kept.alphabet if kept else alphabet
        spellings = pack([string for each in entries.values() for string in each], known)
        if not kept and not spellings:
            raise InputError("there are no strings to train on")
        present, numbers = np.unique(numbers[rows], return_inverse=True)
        names = [*sampled[present].tolist(), *words]
        classes, places = check_labels(names, len(names), "the labels and the dictionary's words")
        given = Labelled.by_class(
            spellings, places[len(present) :], np.ones(len(words)), len(classes)
        )
        copies, weights = _repeated(as_repetitions(weights[rows]), kept.lengths)
        kept = Packed(kept.codes, kept.offsets, spellings.alphabet)[copies]
        return cls(classes, kept, places[numbers[copies]], weights, rows[copies], given.merged())

    def samples(self, chosen: Array | None = None) -> Labelled:
        """All samples, or those that a mask chooses, sorted by class."""
        rows = np.arange(len(self.rows)) if chosen is None else np.flatnonzero(chosen)
        parts = self.strings[rows], self.labels[rows], self.weights[rows]
        return Labelled.by_class(*parts, len(self.classes))

    def within(self, reach: int | None) -> Self:
        """The same with no more than `reach` symbols of each string."""
        entries = cut(self.dictionary, reach).merged()
        return replace(self, strings=prefixes(self.strings, reach), dictionary=entries)

    def held_out(self, groups: Array | None) -> Array:
        """Mark about a fifth of the samples: whole groups, or else a few runs in each class.

        Neighbouring rows often come from one source, so runs are a fairer test than a random
        choice. No class loses all its samples.
        """
        labels, sizes = self.labels, np.bincount(self.labels)
        if groups is not None:
            is_held: Array = (groups[self.rows].max() - groups[self.rows]) % _FOLDS == 0
            is_held &= (np.bincount(labels, is_held) < sizes)[labels]
            if is_held.any():
                return is_held
        ranks = np.argsort(labels, kind="stable").argsort() - offsets_of(sizes)[labels]
        pieces = ranks * np.minimum(sizes, _RUNS * _FOLDS)[labels] // sizes[labels]
        return np.asarray(pieces % _FOLDS == 1)


def _repeated(counts: Array, lengths: Array) -> tuple[Array, Array]:
    """The rows, each as often as it counts, and their weights. Too many copies are thinned.

    So a tally trains as the rows that it counts would, and part of a common string is held out.
    """
    extra = np.maximum(counts - 1, 0)
    excess = max(1, extra.sum() / _MOST_COPIES, (extra * lengths).sum() / _MOST_COPIED_SYMBOLS)
    copies = 1 + (extra / excess + 1e-9).astype(np.int64)
    weights = np.where(np.isclose(counts, copies, 1e-9), 1, counts / copies)
    return np.repeat(np.arange(len(counts)), copies), np.repeat(weights, copies)


def listed(dictionary: Dictionary | None) -> dict[Any, list[Any]] | None:
    """A dictionary with a list of strings for each word. A lone str or bytes is one string."""
    if dictionary is None:
        return None
    if not isinstance(dictionary, Mapping):
        raise InputTypeError(
            f"a dictionary is a dict of lists of strings, not a {type(dictionary).__name__}"
        )
    entries = {}
    for word, strings in dictionary.items():
        is_lone = isinstance(strings, str | bytes)
        entries[word] = [strings] if is_lone else as_list(strings, f"the entry of {word!r}")
        if not entries[word]:
            raise InputError(f"the dictionary has no string for {word!r}")
    return entries
