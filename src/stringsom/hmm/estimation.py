"""The maximisation step that all the models share: probabilities from expected counts.

Each estimate is the mean of a Dirichlet posterior, whose prior is the estimate of something more
general: a shorter context, all symbols together, or all prototypes together.
"""

from math import lgamma

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf

_ROWS_TO_JUDGE_BY = 400
_HIGHEST_POWER = 14


def normalised(counts: Array, axis: int = -1) -> Array:
    """Shares that add up to 1 along `axis`, or are all 0."""
    shares: Array = counts / np.maximum(counts.sum(axis, keepdims=True), 1e-30)
    return shares


def smoothed(counts: Array, prior: Array, strength: float | None = None, axis: int = -1) -> Array:
    """Probabilities along `axis`, where those of `prior` count as `strength` observations.

    Without a strength it takes the one under which the counts are likeliest (empirical Bayes), so
    the prior prevails unless the counts really differ from it.
    """
    if strength is None:
        strength = _likeliest_strength(_some_rows(counts, axis), _some_rows(prior, axis))
    return normalised(counts + strength * prior, axis)


def _some_rows(table: Array, axis: int) -> Array:
    rows = np.moveaxis(table, axis, -1).reshape(-1, table.shape[axis])
    return np.array(rows[:: 1 + len(rows) // _ROWS_TO_JUDGE_BY], np.float64, order="C")


@kernel
def _likeliest_strength(counts: Array, prior: Array) -> float:
    """A power of two, found by bisection: the evidence has one peak."""
    low, high = 0, _HIGHEST_POWER
    while low < high:
        middle = (low + high) // 2
        if _evidence(counts, prior, 2.0**middle) >= _evidence(counts, prior, 2.0 ** (middle + 1)):
            high = middle
        else:
            low = middle + 1
    return 2.0**low


@leaf
def _evidence(counts: Array, prior: Array, strength: float) -> float:
    """The log probability of the counts, but for a constant."""
    evidence = 0.0
    for row in range(len(counts)):
        total = 0.0
        for event, count in enumerate(counts[row]):
            expected = strength * prior[row, event]
            if count > 0.01 and expected > 0:
                evidence += lgamma(count + expected) - lgamma(expected)
                total += count
        evidence -= lgamma(total + strength) - lgamma(strength)
    return evidence
