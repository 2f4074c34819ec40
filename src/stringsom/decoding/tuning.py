"""Fit the weights of a log-linear model so that it chooses hypotheses with few word errors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from stringsom.runtime.arrays import Array

# L2 penalties on moving a weight, in units of its score's spread within a list.
_LIKELIHOOD_PENALTY, _RISK_PENALTY = 1.0, 20.0
_RISK_SHARPNESS = 2.0

_LEAST_WEIGHT, _MOST_WEIGHT = 1e-4, 1e4  # Of the recognizer's score, in the same units.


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

    def log_loss(self, weights: Array) -> tuple[float, Array]:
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
        gradient = _RISK_SHARPNESS * (posteriors * excess) @ self.scores
        return float(posteriors @ self.errors), gradient


def fit_weights(scores: Array, errors: Array, offsets: Array, start: Array) -> Array:
    """Weights that turn (hypotheses, scores) into log posteriors. Score 0 is the recognizer's.

    Maximum likelihood of the best hypotheses finds the region, and minimum risk the place in it.
    Both stay near `start` where the lists say little. The likelihood then sets the overall scale.
    """
    lengths = np.diff(offsets)
    centred = scores - (np.add.reduceat(scores, offsets[:-1]) / lengths[:, None]).repeat(lengths, 0)
    spreads = np.where(centred.std(0) > 1e-9, centred.std(0), 1)
    lists = _Lists(centred / spreads, errors, offsets)
    most_probable = _minimise(lists.log_loss, start * spreads, _LIKELIHOOD_PENALTY)
    weights = _minimise(lists.risk, most_probable, _RISK_PENALTY)
    combined = _Lists(lists.scores @ weights[:, None], errors, offsets)
    return np.asarray(weights * _minimise(combined.log_loss, np.ones(1), 1.0) / spreads)


def _minimise(loss: Callable[[Array], tuple[float, Array]], start: Array, penalty: float) -> Array:
    start = np.r_[np.clip(start[0], _LEAST_WEIGHT, _MOST_WEIGHT), start[1:]]

    def penalised(weights: Array) -> tuple[float, Array]:
        value, gradient = loss(weights)
        # Recognizers' scales differ by orders of magnitude, so that weight moves by ratio.
        moves = np.r_[np.log(weights[0] / start[0]) / 4, weights[1:] - start[1:]]
        slopes = np.r_[moves[0] / weights[0] / 4, moves[1:]]
        return value + penalty * moves @ moves, gradient + 2 * penalty * slopes

    bounds = [(_LEAST_WEIGHT, _MOST_WEIGHT)] + [(None, None)] * (len(start) - 1)
    return np.asarray(minimize(penalised, start, jac=True, method="L-BFGS-B", bounds=bounds).x)
