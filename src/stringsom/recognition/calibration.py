"""Scale scores so that their softmax gives honest probabilities."""

from typing import NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.probabilities import softmax

_NEWTON_STEPS = 12
_TOLERANCE = 0.02


class Calibration(NamedTuple):
    """The factor of each kind of evidence, and the mean cross-entropy and error rate with them."""

    scales: Array
    loss: float
    error_rate: float


def calibrate(
    evidence: Array, truth: Array, weights: Array, guess: Array, doubt: Array
) -> Calibration:
    """Find the factors under which the true classes are likeliest, by Newton's method.

    `evidence` has the shape (kinds, classes, samples). With few samples the factors stay near
    `guess`, from which they are expected to differ by about `doubt`.
    """
    relative = evidence - np.take_along_axis(evidence, truth[None, None], axis=1)
    weights = weights * (len(weights) / weights.sum())

    def scores(scales: Array) -> Array:
        return np.asarray(np.einsum("k,kcs->cs", scales.astype(relative.dtype), relative))

    def loss(scales: Array) -> float:
        table = scores(scales)
        best = table.max(axis=0)
        losses = best + np.log(np.exp(table - best).sum(axis=0))
        return float((weights * losses).sum() + (((scales - guess) / doubt) ** 2).sum() / 2)

    scales, least = guess, loss(guess)
    for _ in range(_NEWTON_STEPS):
        shares = softmax(scores(scales), axis=0)
        means = np.einsum("kcs,cs->ks", relative, shares)
        centred = relative - means[:, None]
        curvature = np.einsum("kcs,jcs,cs->kjs", centred, centred, shares) * weights
        slope = (means * weights).sum(axis=1) + (scales - guess) / doubt**2
        step = np.linalg.solve(curvature.sum(axis=2) + np.diag(doubt**-2.0), slope)
        while (is_large := (abs(step) > _TOLERANCE * doubt).any()) and loss(scales - step) > least:
            step /= 2
        if not is_large:
            break
        scales = scales - step
        least = loss(scales)
    # Evidence that is expected to speak for a class must never count against it.
    scales = np.where(guess > 0, np.maximum(scales, guess / 100), scales)
    is_wrong = scores(scales).argmax(axis=0) != truth
    return Calibration(scales, least / len(truth), float(np.average(is_wrong, weights=weights)))
