"""Estimates for one prototype or class, which lean on those of all where samples are few."""

from dataclasses import replace

import numpy as np

from stringsom.hmm.pair import PairHMM
from stringsom.recognition.samples import Labelled
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed

# What the shared estimates count for, in samples.
_SHARED_SYMBOLS = 16.0
_SHARED_RATES = 8.0
_SHARED_SPREAD = 30.0
# How much of the shared estimate of a column's symbols follows what was seen there.
_FOLLOWING = 0.8


def shared_probabilities(model: PairHMM, references: Packed) -> Array:
    """The model's profile of `references`, with a last symbol that stands for all unseen ones."""
    alphabet = references.alphabet.extended([object()])
    return model.profile(replace(references, alphabet=alphabet), np.arange(len(alphabet)))


def own_probabilities(prototypes: Labelled, counts: Array, model: PairHMM) -> Array:
    """The profile of each prototype: its own counts of edits, drawn toward the shared costs."""
    shared, rows = shared_probabilities(model, prototypes.strings), len(counts) // 2
    paired, inserted, deleted = slice(0, rows), slice(rows, -1), slice(-1, None)
    blended = counts + _SHARED_RATES * shared
    rates = _normalised(
        np.array([blended[kind].sum(axis=0) for kind in (paired, inserted, deleted)])
    )
    # The shared costs of a small training set are no surer than its own counts.
    strength = min(_SHARED_SYMBOLS, prototypes.class_weights.mean() / 2)

    usual = _normalised(shared[paired])
    confusions = _confusions(model, prototypes.strings)
    similar = _normalised(np.einsum("os,sc->oc", confusions, counts[paired] + 1e-3 * usual))
    prior = usual + _FOLLOWING * (similar - usual)
    return np.vstack(
        [
            rates[0] * _normalised(counts[paired] + strength * prior),
            rates[1] * _normalised(counts[inserted] + strength * _normalised(shared[inserted])),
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
    variances = (squares + _SHARED_SPREAD * pooled) / (freedom + _SHARED_SPREAD)
    return np.array([means, np.sqrt(variances + 1e-4)])


def _confusions(model: PairHMM, like: Packed) -> Array:
    """P(observed symbol | symbol): one that was seen in a column makes its likes likely too."""
    count = len(like.alphabet)
    each = Packed(np.arange(count, dtype=np.int32), np.array([0, count]), like.alphabet)
    return _normalised(shared_probabilities(model, each)[: count + 1])


def _normalised(columns: Array) -> Array:
    shares: Array = columns / np.maximum(columns.sum(axis=0), 1e-30)
    return shares
