"""Divide takes among the states of their words, and find the axes that tell the states apart.

This is segmental k-means, with a linear discriminant analysis (LDA) in each round.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from stringsom.audio import settings
from stringsom.audio.word_models import SILENCE, WordModels, align
from stringsom.runtime.arrays import Array

_MARGIN = settings.MARGIN // settings.SPECTRA_A_FRAME
_LEAST_VARIANCE = 1e-6
_WORST_FIT = -50


class Takes(NamedTuple):
    """For each take its frames, of shape (copies, frames, features), its word and its weight.

    A take of noise alone has SILENCE for its word.
    """

    frames: list[Array]
    words: Array
    weights: Array


class Segmentation(NamedTuple):
    """The frames of all copies, as ``(features - origin) @ axes``, and the state of each."""

    origin: Array
    axes: Array
    points: Array
    states: Array
    weights: Array
    means: Array  # (states, dimensions)


def segment(takes: Takes, models: WordModels, chosen: settings.MapSettings) -> Segmentation:
    """Start from equal parts. The copies of a take share its alignment."""
    features = np.concatenate([copies.reshape(-1, copies.shape[2]) for copies in takes.frames])
    origin = features.mean(axis=0)
    features -= origin
    sizes = [copies.shape[0] * copies.shape[1] for copies in takes.frames]
    weights = np.repeat(takes.weights / takes.weights.mean(), sizes).astype(np.float32)
    own = [np.remainder(models.states(word), models.state_count) for word in takes.words]
    places = [
        _equal_parts(copies.shape[1], len(states) - 1)
        for copies, states in zip(takes.frames, own, strict=True)
    ]
    for rounds_left in range(settings.ALIGNMENT_ROUNDS, -1, -1):
        states = np.concatenate(
            [np.resize(own[take][places[take]], size) for take, size in enumerate(sizes)]
        )
        means = _means(features, states, weights, models.state_count)
        axes = _discriminants(features - means[states], means, states, weights, chosen)
        means = means @ axes
        if rounds_left:
            places = [
                _aligned((copies[0] - origin) @ axes, means[states])
                for copies, states in zip(takes.frames, own, strict=True)
            ]
    return Segmentation(origin, axes, features @ axes, states, weights, means)


def sums_by_state(values: Array, states: Array, weights: Array, count: int) -> Array:
    """The weighted sum of the rows of each of `count` states."""
    members = csr_array((weights, states, np.arange(len(states) + 1)), (len(states), count))
    return np.asarray(members.T @ values)


def _equal_parts(frames: int, size: int) -> Array:
    places = (np.arange(frames) - _MARGIN) * size // max(frames - 2 * _MARGIN, 1)
    return np.where((places >= 0) & (places < size), places, SILENCE)


def _means(features: Array, states: Array, weights: Array, count: int) -> Array:
    """A state that has no frames lies at the origin."""
    masses = np.bincount(states, weights, count).astype(np.float32)[:, None]
    return np.asarray(sums_by_state(features, states, weights, count) / (masses + 1e-6))


def _discriminants(
    residuals: Array, means: Array, states: Array, weights: Array, chosen: settings.MapSettings
) -> Array:
    """The axes along which the states of speech differ most, scaled to a deviation of 1 in them."""
    weights = weights * (states < len(means) - 1)
    masses = np.bincount(states, weights, len(means)) + 1e-6
    within = (residuals.T * weights) @ residuals / masses.sum()
    within += np.diag(chosen.shrinkage * within.diagonal() + _LEAST_VARIANCE)
    axes = eigh(np.cov(means.T, aweights=masses, bias=True), within)[1]
    return np.ascontiguousarray(axes[:, ::-1][:, : chosen.dimensions], np.float32)


def _aligned(points: Array, means: Array) -> Array:
    logs = -settings.ALIGNMENT_SHARPNESS / 2 * cdist(points, means, "sqeuclidean")
    return align(np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), _WORST_FIT)))
