"""Estimates for one prototype or class, which lean on those of all where samples are few."""

from dataclasses import replace

import numpy as np

from stringsom.hmm.estimation import normalised, smoothed
from stringsom.hmm.pair import PairHMM
from stringsom.recognition.samples import Labelled
from stringsom.recognition.settings import FOLLOWING, SHARED_RATES, SHARED_SPREAD, SHARED_SYMBOLS
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed


def shared_probabilities(model: PairHMM, references: Packed) -> Array:
    """The model's profile of `references`, with a last symbol that stands for all unseen ones."""
    alphabet = references.alphabet.extended([object()])
    return model.profile(replace(references, alphabet=alphabet), np.arange(len(alphabet)))


def own_probabilities(prototypes: Labelled, counts: Array, model: PairHMM) -> Array:
    """The profile of each prototype: its own counts of edits, smoothed with the shared costs."""
    shared = shared_probabilities(model, prototypes.strings)
    rows = len(counts) // 2
    paired, inserted = slice(0, rows), slice(rows, -1)
    rates = smoothed(_by_kind(counts), _by_kind(shared), SHARED_RATES, axis=0)
    # The shared costs of a small training set are no surer than its own counts.
    strength = min(SHARED_SYMBOLS, prototypes.class_weights.mean() / 2)

    usual = normalised(shared[paired], axis=0)
    confusions = _confusions(model, prototypes.strings)
    similar = normalised(np.einsum("os,sc->oc", confusions, counts[paired] + 1e-3 * usual), axis=0)
    prior = usual + FOLLOWING * (similar - usual)
    return np.vstack(
        [
            rates[0] * smoothed(counts[paired], prior, strength, axis=0),
            rates[1]
            * smoothed(counts[inserted], normalised(shared[inserted], 0), strength, axis=0),
            rates[2],
        ]
    )


def length_model(samples: Labelled, prototypes: Labelled) -> Array:
    """The mean and the deviation of log(1 + length) in each class, of shape (2, classes)."""
    both = samples + prototypes[samples.sizes[prototypes.labels] == 0]
    logs = np.log1p(both.strings.lengths)
    means = both.class_sums(both.shares * logs)
    squares = both.class_sums(both.weights * (logs - means[both.labels]) ** 2)
    freedom = np.maximum(both.class_weights - 1, 0)
    pooled = (squares.sum() + 0.25) / (freedom.sum() + 1)
    variances = (squares + SHARED_SPREAD * pooled) / (freedom + SHARED_SPREAD)
    return np.array([means, np.sqrt(variances + 1e-4)])


def _confusions(model: PairHMM, like: Packed) -> Array:
    """P(observed symbol | symbol): one that was seen in a column makes its likes likely too."""
    count = len(like.alphabet)
    each = Packed(np.arange(count, dtype=np.int32), np.array([0, count]), like.alphabet)
    return normalised(shared_probabilities(model, each)[: count + 1], axis=0)


def _by_kind(weights: Array) -> Array:
    """A profile's summed weights of pairings, of insertions and of deletion."""
    return np.add.reduceat(weights, [0, len(weights) // 2, len(weights) - 1])
