"""Fit the weights of a log-linear model so that it chooses hypotheses with few word errors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from stringsom.runtime.arrays import Array

# Penalties on moving a weight, in units of its score's spread within a list.
_STAY_NEAR_THE_START, _STAY_NEAR_THE_LIKELIEST = 1.0, 20.0
_RISK_SHARPNESS = 2.0
_LEAST_TRUST, _MOST_TRUST = 1e-4, 1e4  # Bounds on the weight of the recognizer, in the same units.


@dataclass(frozen=True)
class _Lists:
    """The scores and the errors of all hypotheses, cut into lists at `offsets`."""

    scores: Array
    errors: Array
    offsets: Array

    @cached_property
    def owners(self) -> Array:
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def each(self, reduce: np.ufunc, values: Array) -> Array:
        """Reduce over each list, and give the result to all of its hypotheses."""
        return np.asarray(reduce.reduceat(values, self.offsets[:-1])[self.owners])

    def posteriors(self, totals: Array) -> tuple[Array, float]:
        """The softmax within each list, and the summed logarithms of its denominators."""
        highest = self.each(np.maximum, totals)
        odds = np.exp(totals - highest)
        sums = self.each(np.add, odds)
        return odds / sums, (highest + np.log(sums))[self.offsets[:-1]].sum()

    def surprise(self, weights: Array) -> tuple[float, Array]:
        """Minus the log posterior of the hypotheses with the fewest errors, and its gradient."""
        totals = self.scores @ weights
        is_best = self.errors == self.each(np.minimum, self.errors)
        of_all, log_all = self.posteriors(totals)
        of_best, log_best = self.posteriors(np.where(is_best, totals, -np.inf))
        return log_all - log_best, (of_all - of_best) @ self.scores

    def risk(self, weights: Array) -> tuple[float, Array]:
        """The expected number of errors, and its gradient."""
        posteriors, _ = self.posteriors(_RISK_SHARPNESS * (self.scores @ weights))
        excess = self.errors - self.each(np.add, posteriors * self.errors)
        return float(posteriors @ self.errors), _RISK_SHARPNESS * (
            posteriors * excess
        ) @ self.scores


def fit_weights(scores: Array, errors: Array, offsets: Array, start: Array) -> Array:
    """Weights that turn (hypotheses, scores) into log posteriors. Score 0 is the recognizer's.

    The likelihood of the best hypotheses finds the region, and the expected errors the place in it.
    Both stay near `start` where the lists say little. The likelihood then sets the overall scale.
    """
    lengths = np.diff(offsets)
    centred = scores - (np.add.reduceat(scores, offsets[:-1]) / lengths[:, None]).repeat(lengths, 0)
    spreads = np.where(centred.std(0) > 1e-9, centred.std(0), 1)
    lists = _Lists(centred / spreads, errors, offsets)
    likeliest = _minimise(lists.surprise, start * spreads, _STAY_NEAR_THE_START)
    weights = _minimise(lists.risk, likeliest, _STAY_NEAR_THE_LIKELIEST)
    combined = _Lists(lists.scores @ weights[:, None], errors, offsets)
    return np.asarray(weights * _minimise(combined.surprise, np.ones(1), 1.0) / spreads)


def _minimise(
    loss: Callable[[Array], tuple[float, Array]], start: Array, stiffness: float
) -> Array:
    start = np.r_[np.clip(start[0], _LEAST_TRUST, _MOST_TRUST), start[1:]]

    def penalised(weights: Array) -> tuple[float, Array]:
        value, gradient = loss(weights)
        # Recognizers' scales differ by orders of magnitude, so that weight moves by ratio.
        moves = np.r_[np.log(weights[0] / start[0]) / 4, weights[1:] - start[1:]]
        slopes = np.r_[moves[0] / weights[0] / 4, moves[1:]]
        return value + stiffness * moves @ moves, gradient + 2 * stiffness * slopes

    bounds = [(_LEAST_TRUST, _MOST_TRUST)] + [(None, None)] * (len(start) - 1)
    return np.asarray(minimize(penalised, start, jac=True, method="L-BFGS-B", bounds=bounds).x)
