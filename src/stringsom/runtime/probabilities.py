"""Probabilities from scores. SciPy has both, but importing it takes longer than a short job."""

import numpy as np

from stringsom.runtime.arrays import Array


def logistic(log_odds: Array) -> Array:
    """The probabilities that have these log odds."""
    lesser = np.exp(-np.abs(log_odds))
    return np.asarray(np.where(log_odds < 0, lesser, 1) / (1 + lesser))


def softmax(scores: Array, axis: int) -> Array:
    """Exponentials that add up to 1 along `axis`."""
    shares: Array = np.exp(scores - scores.max(axis, keepdims=True))
    shares /= shares.sum(axis, keepdims=True)
    return shares
