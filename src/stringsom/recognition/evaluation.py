"""Measure a recognizer on labelled strings, or cross-validate a way of training one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from sklearn.base import clone

from stringsom.errors import InputError, check_count, check_limit
from stringsom.recognition.lvq import StringLVQ
from stringsom.recognition.results import Ranking
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track
from stringsom.runtime.wording import counted
from stringsom.symbols.columns import check_labels, check_weights
from stringsom.symbols.packing import pack

MAX_MATRIX_CLASSES = 10_000

_CALIBRATION_BINS = 10


class Recognizer(Protocol):
    """A `StringLVQ`, or a `VoiceRecognizer`, whose "strings" are recordings."""

    def top(self, X: Any, k: int, min_confidence: float) -> Ranking: ...


@dataclass(frozen=True, eq=False)
class ErrorReport:
    """A recognizer's predictions, one a string. Rates are weighted, and go from 0 to 1."""

    labels: Array
    predictions: Array
    confidences: Array
    accepted: Array
    weights: Array
    folds: Array | None = None

    @property
    def samples(self) -> int:
        """The number of strings."""
        return len(self.labels)

    @property
    def errors(self) -> int:
        """The number of wrong predictions, rejected or not."""
        return int(self._is_wrong.sum())

    @property
    def error_rate(self) -> float:
        """The share of wrong predictions, rejected or not."""
        return _share(self._is_wrong, self.weights)

    @property
    def rejection_rate(self) -> float:
        """The share of predictions below the least confidence."""
        return _share(~self.accepted, self.weights)

    @property
    def accepted_error_rate(self) -> float:
        """The share of wrong predictions among the accepted; 0 if none was accepted."""
        return _share(self._is_wrong, self.weights * self.accepted)

    @property
    def calibration_error(self) -> float:
        """How far confidence is from accuracy, on average over ten equal bins of confidence."""
        bins = np.minimum(self.confidences * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
        gaps = np.bincount(bins, self.weights * (self.confidences - ~self._is_wrong))
        return float(np.abs(gaps).sum() / self.weights.sum())

    @property
    def fold_error_rates(self) -> tuple[float, ...]:
        """The error rate in each fold of a cross-validation."""
        folds = () if self.folds is None else np.unique(self.folds)
        return tuple(_share(self._is_wrong, self.weights * (self.folds == fold)) for fold in folds)

    @property
    def classes(self) -> Array:
        """Every label that is true or predicted somewhere, sorted."""
        return self._numbered[0]

    def confusion_matrix(self) -> Array:
        """Counts of strings, with true `classes` down and predicted ones across."""
        classes, (truth, predicted) = self._numbered
        count = len(classes)
        check_limit(count, MAX_MATRIX_CLASSES, "the number of classes", "Use confusions().")
        return np.bincount(truth * count + predicted, minlength=count**2).reshape(count, count)

    def confusions(self, n: int = 10) -> list[tuple[Any, Any, int]]:
        """The `n` commonest errors, as (true label, predicted label, count)."""
        classes, numbers = self._numbered
        pairs, counts = np.unique(numbers[:, self._is_wrong], axis=1, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[: check_count(n, "n", minimum=0)]
        return list(
            zip(*classes[pairs[:, commonest]].tolist(), counts[commonest].tolist(), strict=True)
        )

    def __repr__(self) -> str:
        counts = f"{counted(self.errors, 'error')} in {self.samples:,}"
        if (self.weights == self.weights[:1]).all():
            return f"ErrorReport({counts}: {self.error_rate:.2%})"
        return f"ErrorReport({counts}, with {self.error_rate:.2%} of the weight)"

    @cached_property
    def _numbered(self) -> tuple[Array, Array]:
        both = [*self.labels.tolist(), *self.predictions.tolist()]
        classes, numbers = check_labels(both, len(both), "the labels and the recognizer's classes")
        return classes, numbers.reshape(2, -1)

    @property
    def _is_wrong(self) -> Array:
        truth, predicted = self._numbered[1]
        return np.asarray(truth != predicted)


def evaluate(
    model: Recognizer,
    strings: Any,
    labels: Any,
    sample_weight: Any = None,
    min_confidence: float = 0.0,
) -> ErrorReport:
    """Test a trained recognizer. A label that it does not know is always an error.

    >>> conventional = StringLVQ.from_dictionary({"up": ["AP"], "go": ["GO"]})
    >>> result = evaluate(conventional, ["AP", "KO", "O", "GO"], ["up", "go", "up", "go"])
    >>> result.error_rate, result.confusions()
    (0.25, [('up', 'go', 1)])
    """
    best = model.top(strings, 1, min_confidence)
    count = len(best.labels)
    if not count:
        raise InputError("there are no strings to evaluate on")
    classes, numbers = check_labels(labels, count)
    weights = check_weights(sample_weight, count, "sample_weight")
    columns = best.labels[:, 0], best.probabilities[:, 0], best.accepted
    return ErrorReport(classes[numbers], *columns, weights)


def cross_validate(
    model: Recognizer,
    strings: Any,
    labels: Any,
    groups: Any = None,
    folds: int = 5,
    sample_weight: Any = None,
    min_confidence: float = 0.0,
) -> ErrorReport:
    """Predict for each fold with a copy of `model` that is trained afresh on the other folds.

    With `groups` (speakers, say), a group's fold is its sorted rank modulo `folds`, so no group is
    on both sides. Without, each class is dealt out over the folds in turn.

    >>> from stringsom import garble
    >>> strings = garble("HELSINKI", 12, 0.2) + garble("TAMPERE", 12, 0.2)
    >>> cross_validate(StringLVQ(), strings, [0] * 12 + [1] * 12, groups=[*"abc"] * 8)
    ErrorReport(0 errors in 24: 0.00%)
    """
    strings = pack(strings) if isinstance(model, StringLVQ) else np.fromiter(strings, object)
    classes, numbers = check_labels(labels, len(strings))
    weights = check_weights(sample_weight, len(strings), "sample_weight")
    if groups is None:
        ranks = np.argsort(numbers, kind="stable").argsort()
    else:
        ranks = check_labels(groups, len(strings), "groups")[1]
    fold_of = ranks % check_count(folds, "folds", minimum=2)
    if not fold_of.any():
        raise InputError(
            f"cross-validation needs at least two {'strings' if groups is None else 'groups'}"
        )
    parts, fold_count = [], int(fold_of.max()) + 1
    for fold in track(range(fold_count), "Cross-validating", fold_count):
        train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        inner_groups = None if groups is None else ranks[train]
        copy = clone(model).fit(
            strings[train], classes[numbers[train]], weights[train], inner_groups
        )
        parts.append(evaluate(copy, strings[test], classes[numbers[test]], None, min_confidence))
    original_order = np.argsort(fold_of, kind="stable").argsort()
    columns = [(part.predictions, part.confidences, part.accepted) for part in parts]
    predictions, confidences, accepted = (
        np.concatenate(column)[original_order] for column in zip(*columns, strict=True)
    )
    return ErrorReport(classes[numbers], predictions, confidences, accepted, weights, fold_of)


def _share(chosen: Array, weights: Array) -> float:
    total = weights.sum()
    return float(weights[chosen].sum() / total) if total else 0.0
