"""The probability that an input is of a known class at all, from measures of how well it fits."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.recognition.calibration import calibrate
from stringsom.recognition.settings import DOUBT_OF_LOG_ODDS, UNKNOWN_PRIOR, USUAL_LOG_ODDS
from stringsom.runtime.arrays import Array
from stringsom.runtime.probabilities import logistic
from stringsom.storage.model_file import Saveable, State, checked_array

_LEAST_VARIANCE = 0.01  # Of the squared gap between the means.
_TINY, _LARGEST = 1e-9, 1e30


@dataclass(frozen=True, eq=False)
class Rejector(Saveable):
    """A logistic regression on measures of fit, each of which is higher for a better fit.

    No examples of unknown classes are needed: a held-out sample stands for one when it is measured
    against the best class other than its own.

    >>> known, unknown = np.array([[3.0], [4.0], [5.0]]), np.array([[0.0], [1.0], [2.0]])
    >>> (Rejector.fit(known, unknown).known_probability(np.array([[0.0], [5.0]])) > 0.5).tolist()
    [False, True]
    """

    slopes: Array  # (measures,)
    intercept: float

    @classmethod
    def fit(cls, known: Array, unknown: Array, weights: Array | None = None) -> Self:
        """Tell two tables of shape (inputs, measures) apart. `weights` are for both in a row."""
        measures = np.concatenate([known, unknown]).astype(np.float64)
        is_known = (np.arange(len(measures)) < len(known)).astype(np.int64)
        weights = np.ones(len(measures)) if weights is None else weights
        weights = weights / np.bincount(is_known, weights)[is_known]
        means = np.array([np.average(measures, 0, weights * (is_known == side)) for side in (0, 1)])
        variances = np.average((measures - means[is_known]) ** 2, 0, weights)
        gaps = np.maximum(means[1] - means[0], 0)
        # Each measure counts by how well it separates the two, as in naive Bayes.
        direction = gaps / (variances + _LEAST_VARIANCE * gaps**2 + _TINY)
        scores = np.einsum("im,m->i", measures - means.mean(axis=0), direction)
        spread = np.sqrt(np.average(scores**2, weights=weights)) + _TINY

        evidence = np.zeros((2, 2, len(scores)))
        evidence[0, 1], evidence[1, 1] = scores / spread, 1
        fitted = calibrate(evidence, is_known, weights, USUAL_LOG_ODDS, DOUBT_OF_LOG_ODDS)
        slope, offset = fitted.scales
        slopes, prior_odds = slope * direction / spread, (1 - UNKNOWN_PRIOR) / UNKNOWN_PRIOR
        return cls(slopes, float(offset - slopes @ means.mean(axis=0) + np.log(prior_odds)))

    def known_probability(self, measures: Array) -> Array:
        """For each row of measures, the probability that its input is of a known class."""
        return logistic(np.einsum("im,m->i", measures, self.slopes) + self.intercept)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        slopes = checked_array(state["slopes"], np.float64, [None], 0, _LARGEST)
        intercept = checked_array(np.array(state["intercept"]), np.float64, [], -_LARGEST, _LARGEST)
        return cls(slopes, float(intercept))
