"""What a trained recognizer holds: prototypes, and a way to score the classes with them."""

import numpy as np

from stringsom.metrics.alignment import Alignment
from stringsom.metrics.base import Metric
from stringsom.recognition.samples import Labelled
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable
from stringsom.symbols.packed import Packed


class Scorer(Saveable):
    """Strings given to a scorer are packed with its prototypes' alphabet, or an extension of it."""

    prototypes: Labelled
    metric: Metric

    def probabilities(self, strings: Packed, n_jobs: int | None) -> Array:
        """The probability of each class, of shape (strings, classes)."""
        raise NotImplementedError

    def best(self, strings: Packed, n_jobs: int | None) -> Array:
        """The likeliest class of each string."""
        return self.top(strings, 1, n_jobs)[0][:, 0]

    def top(self, strings: Packed, k: int, n_jobs: int | None) -> tuple[Array, Array]:
        """The `k` likeliest classes of each string, and their probabilities."""
        raise NotImplementedError

    def align(self, string: Packed, label: int) -> tuple[int, Alignment]:
        """The prototype of a class that fits one string best, and how the two align."""
        raise NotImplementedError


def softmax(scores: Array, axis: int) -> Array:
    """Exponentials that add up to 1 along `axis`."""
    shares: Array = np.exp(scores - scores.max(axis, keepdims=True))
    shares /= shares.sum(axis, keepdims=True)
    return shares


def best_columns(scores: Array, k: int) -> Array:
    """The columns of each row's `k` highest scores. Of equals, the lower column is first."""
    if k == 1:
        return np.asarray(scores.argmax(axis=1))[:, None]
    return np.argsort(-scores, axis=1, kind="stable")[:, :k]
