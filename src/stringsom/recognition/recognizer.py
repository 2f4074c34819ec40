"""A trained recognizer of strings: its decisions, and the reasons for them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from stringsom.errors import (
    InputError,
    check_confidence,
    check_count,
    check_limit,
)
from stringsom.maps.string_map import StringMap
from stringsom.metrics.base import Metric
from stringsom.recognition.migration import upgraded
from stringsom.recognition.nearest import NearestScorer
from stringsom.recognition.reach import prefixes
from stringsom.recognition.rejection.verification import Verifier
from stringsom.recognition.results import Explanation, History, Ranking
from stringsom.recognition.scorer import PrototypeScorer
from stringsom.recognition.spotting import Find, spot_in_string
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import State, checked_array, checked_type
from stringsom.storage.trained import Trained
from stringsom.symbols.alphabet import Alphabet, String
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack

MAX_PROBABILITIES = 1_000_000_000


class Recognizer(Trained):
    """All that a `StringLVQ` does with strings once it is trained."""

    def predict(self, X: Strings) -> Array:
        """The likeliest label of each string, of shape (strings,)."""
        strings = self._read(X)
        return self.classes_[self._scorer.best(strings, self.n_jobs) if strings else []]

    def predict_proba(self, X: Strings) -> Array:
        """The probability of each of `classes_`, if it is one of them: (strings, classes)."""
        strings = self._read(X)
        self._check_size(len(strings), len(self.classes_))
        if not strings:
            return np.empty((0, len(self.classes_)))
        return self._scorer.probabilities(strings, self.n_jobs)

    def top(self, X: Strings, k: int = 1, min_confidence: float = 0.0) -> Ranking:
        """The `k` likeliest labels of each string, with the probability that each is right.

        That allows for strings of no known class. One below `min_confidence` is not accepted.
        """
        strings = self._read(X)
        k = min(check_count(k, "k"), len(self.classes_))
        check_confidence(min_confidence)
        self._check_size(len(strings), k)
        classes, probabilities = np.empty((0, k), np.int64), np.empty((0, k))
        if strings:
            classes, probabilities = self._top(strings, k, self.n_jobs)
        return Ranking(self.classes_[classes], probabilities, probabilities[:, 0] >= min_confidence)

    def spot(self, string: String, min_confidence: float = 0.5) -> list[Find]:
        """The words within a longer string, in their order, each as ``string[start:end]``."""
        packed = self._pack([string])
        least = check_confidence(min_confidence)
        prototypes = self._scorer.prototypes.strings
        return spot_in_string(lambda spans: self.top(spans, 1, least), prototypes, packed)

    def explain(self, string: String, label: Any = None) -> Explanation:
        """The prototype and the edits behind the decision on one string, or behind `label`."""
        packed = self._read([string])
        names = self.classes_.tolist()
        if label is not None and label not in names:
            raise InputError(f"{label!r} is not one of the recognizer's classes")
        count = min(2, len(names)) if label is None else len(names)
        ranked, probabilities = (row[0].tolist() for row in self._top(packed, count, 1))
        confidences = dict(zip(ranked, probabilities, strict=True))
        chosen = ranked[0] if label is None else names.index(label)
        rivals = [(names[other], confidences[other]) for other in ranked[:2] if other != chosen]
        index, edits = self._scorer.align(packed, chosen)
        prototype = self._scorer.prototypes.strings.string(index)
        rival = rivals[0] if rivals else (None, 0.0)
        return Explanation(names[chosen], confidences[chosen], prototype, edits, *rival)

    @cached_property
    def prototypes_(self) -> list[Any]:
        self._check_fitted()
        return self._scorer.prototypes.strings.unpack()

    @property
    def prototype_labels_(self) -> Array:
        self._check_fitted()
        return np.asarray(self.classes_[self._scorer.prototypes.labels])

    @property
    def prototype_weights_(self) -> Array:
        self._check_fitted()
        return self._scorer.prototypes.shares

    @property
    def metric_(self) -> Metric:
        self._check_fitted()
        return self._scorer.metric

    @property
    def alphabet_(self) -> Alphabet:
        self._check_fitted()
        return self._scorer.prototypes.strings.alphabet

    def transliterate(self, spell: Callable[[list[Any]], list[Any]]) -> None:
        """Write the strings of a recognizer at unit costs in other symbols, and keep all else."""
        scorer = checked_type(self._scorer, NearestScorer)
        verifier = self._verifier
        count = len(scorer.prototypes)
        strings = pack(spell(self.prototypes_ + verifier.exemplars.strings.unpack()))
        scorer = replace(scorer, prototypes=replace(scorer.prototypes, strings=strings[:count]))
        verifier = replace(verifier, exemplars=replace(verifier.exemplars, strings=strings[count:]))
        self._set_fitted(self.classes_, scorer, verifier, self.som_, self.history_, self._reach)

    def _pack(self, strings: Strings) -> Packed:
        return pack(strings, self.alphabet_)

    def _read(self, strings: Strings) -> Packed:
        return prefixes(self._pack(strings), self._reach)

    def _top(self, strings: Packed, k: int, n_jobs: int | None) -> tuple[Array, Array]:
        ranked = self._scorer.top(strings, k, n_jobs)
        known = self._verifier.known_probability(strings, ranked, n_jobs)
        return ranked.classes, ranked.probabilities * known[:, None]

    def _check_size(self, rows: int, columns: int) -> None:
        advice = "Ask for the few likeliest classes with top(), or pass fewer strings at a time."
        check_limit(rows * columns, MAX_PROBABILITIES, "the number of probabilities", advice)

    def _set_fitted(
        self,
        classes: Array,
        scorer: PrototypeScorer,
        verifier: Verifier,
        som: StringMap | None,
        history: History,
        reach: int | None = None,
    ) -> Self:
        self.classes_, self.som_, self.history_ = classes, som, history
        self._scorer, self._verifier, self._reach = scorer, verifier, reach
        self.__dict__.pop("prototypes_", None)
        return self

    @classmethod
    def _from_state(cls, state: State) -> Self:
        state = upgraded(state)
        scorer = checked_type(state["scorer"], PrototypeScorer)
        classes = checked_type(state["classes"], np.ndarray)
        if classes.shape != (scorer.prototypes.class_count,):
            raise ValueError("the classes do not fit the prototypes")
        som = None if state["som"] is None else checked_type(state["som"], StringMap)
        training, validation, rounds, error = state["history"]
        checked_array(training, np.float64, [None])
        checked_array(validation, np.float64, [None])
        history = History(training, validation, int(rounds), error and float(error))
        verifier = checked_type(state["verifier"], Verifier)
        if verifier.exemplars.class_count != len(classes):
            raise ValueError("the classes do not fit the exemplars")
        params = state["params"]
        model = cls._with_params(params | {"som": som if params["som"] else None})
        reach = state.get("reach") and check_count(state["reach"], "the reach")
        return model._set_fitted(classes, scorer, verifier, som, history, reach)
