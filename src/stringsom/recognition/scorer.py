"""What a trained recognizer holds: prototypes, and a way to score the classes with them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from stringsom.metrics.alignment import Alignment
from stringsom.metrics.base import Metric
from stringsom.recognition.samples import Labelled
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks
from stringsom.runtime.probabilities import softmax
from stringsom.storage.model_file import Saveable
from stringsom.symbols.packed import Packed

T = TypeVar("T")


class Ranked(NamedTuple):
    """The likeliest classes of each string, best first. All have the shape (strings, k)."""

    classes: Array
    probabilities: Array
    fits: Array


class PrototypeScorer(Saveable):
    """Strings given to a scorer are packed with its prototypes' alphabet, or an extension of it."""

    prototypes: Labelled
    metric: Metric

    def chunks(self, strings: Packed) -> list[Packed]:
        """Runs of strings that each take some milliseconds."""
        raise NotImplementedError

    def class_scores(self, strings: Packed) -> Array:
        """Log probabilities, but for a constant, of shape (strings, classes), for one chunk."""
        raise NotImplementedError

    def scores_and_fits(self, strings: Packed) -> tuple[Array, Array]:
        """`class_scores`, and how well each class fits in itself, whatever the others do."""
        scores = self.class_scores(strings)
        return scores, scores

    def align(self, string: Packed, label: int) -> tuple[int, Alignment]:
        """The prototype of a class that fits one string best, and how the two align."""
        raise NotImplementedError

    def best(self, strings: Packed, n_jobs: int | None) -> Array:
        """The likeliest class of each string. Of equals, it is the first."""
        return np.concatenate(self._map(_best, strings, n_jobs))

    def probabilities(self, strings: Packed, n_jobs: int | None) -> Array:
        """The probability of each class, of shape (strings, classes)."""
        return np.concatenate(self._map(_probabilities, strings, n_jobs))

    def top(self, strings: Packed, k: int, n_jobs: int | None) -> Ranked:
        """The `k` likeliest classes of each string."""
        parts = self._map(partial(_top, k), strings, n_jobs)
        return Ranked(*map(np.concatenate, zip(*parts, strict=True)))

    def _map(self, function: Callable[..., T], strings: Packed, n_jobs: int | None) -> list[T]:
        chunks = self.chunks(strings)
        return map_chunks(
            function, chunks, self, n_jobs=n_jobs, description="Recognizing", distribute=True
        )


def _best(scorer: PrototypeScorer, strings: Packed) -> Array:
    return np.asarray(scorer.class_scores(strings).argmax(axis=1))


def _probabilities(scorer: PrototypeScorer, strings: Packed) -> Array:
    return softmax(scorer.class_scores(strings).astype(np.float64), axis=1)


def _top(k: int, scorer: PrototypeScorer, strings: Packed) -> Ranked:
    scores, fits = scorer.scores_and_fits(strings)
    if k == 1:
        classes = scores.argmax(axis=1)[:, None]
    else:
        classes = np.argsort(-scores, axis=1, kind="stable")[:, :k].copy()
    tables = softmax(scores.astype(np.float64), 1), fits
    return Ranked(classes, *(np.take_along_axis(table, classes, axis=1) for table in tables))
