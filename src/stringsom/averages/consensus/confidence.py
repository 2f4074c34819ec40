"""How likely a consensus is to be the original, symbol for symbol."""

from math import exp, lgamma, log
from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.clusters import Clusters
from stringsom.averages.consensus.settings import (
    FEW_ERRORS,
    MOST_ERRORS,
    SHARPNESS,
    SHARPNESS_WITH_LENGTH,
)
from stringsom.hmm.channel import DELETE, INSERT, PAIR
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf

_LARGEST_GAIN = 100.0
_LEAST_WEIGHT = 1e-9


class Odds(NamedTuple):
    """A part's probability against its single edits, and the summed odds of those of two kinds."""

    probability: float
    inserting: float
    deleting: float


def judge(clusters: Clusters, edits: Array, beats_mutations: Array) -> tuple[Array, Array]:
    """How many reads agree with each original, and its confidence.

    That is the probability that it is the original of most reads, and that no mutation of it is.
    """
    agrees = edits <= np.maximum(MOST_ERRORS * clusters.reads.lengths, FEW_ERRORS)
    share = np.bincount(clusters.owners, clusters.weights * agrees, len(clusters)).astype(float)
    agreeing = np.bincount(clusters.owners[agrees], minlength=len(clusters))
    return agreeing, outweigh(share, clusters.sizes - share) * beats_mutations * (agreeing > 0)


@kernel
def outweigh(backing: Array, opposing: Array) -> Array:
    """The probability that a share with the beta distribution of these weights is over a half.

    It is SciPy's ``betainc(opposing, backing, 0.5)`` by its series, which spares a slow import.
    """
    probabilities = np.empty(len(backing))
    for place in range(len(backing)):
        more = max(backing[place], opposing[place], _LEAST_WEIGHT)
        less = max(min(backing[place], opposing[place]), _LEAST_WEIGHT)
        both, tail, n = more + less, 0.0, 0
        term = exp(lgamma(both) - lgamma(more + 1) - lgamma(less) - both * log(2))
        while term > _LEAST_WEIGHT:
            tail, term, n = tail + term, term * (both + n) / (more + 1 + n) / 2, n + 1
        probabilities[place] = 1 - tail if backing[place] > opposing[place] else tail
    return probabilities


@leaf
def odds_of_edits(gains: Array, knows_length: bool) -> Odds:
    """The `Odds` of a part of an original, from what its edits would gain."""
    sharpness = SHARPNESS_WITH_LENGTH if knows_length else SHARPNESS
    probability, all_inserting, all_deleting = 1.0, 0.0, 0.0
    for i in range(len(gains)):
        inserting = _odds(sharpness * gains[i, INSERT])
        deleting = _odds(sharpness * gains[i, DELETE])
        replacing = _odds(sharpness * gains[i, PAIR])
        probability /= 1 + replacing + (0 if knows_length else inserting + deleting)
        all_inserting, all_deleting = all_inserting + inserting, all_deleting + deleting
    return Odds(probability, all_inserting, all_deleting)


@leaf
def both_odds(first: Odds, second: Odds) -> Odds:
    """The `Odds` of two parts together."""
    probability = first.probability * second.probability
    return Odds(probability, first.inserting + second.inserting, first.deleting + second.deleting)


@leaf
def beats_mutations(odds: Odds, knows_length: bool) -> float:
    """The probability of an original. At a known length, insertions and deletions come in pairs."""
    return odds.probability / (1 + knows_length * odds.inserting * odds.deleting)


@leaf
def _odds(gain: float) -> float:
    return exp(min(gain, _LARGEST_GAIN))
