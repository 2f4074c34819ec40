"""How likely a consensus is to be the original, symbol for symbol."""

import numpy as np

from stringsom.averages.consensus.clusters import ANY_LENGTH, Clusters
from stringsom.averages.consensus.likelihood import Scored
from stringsom.averages.consensus.settings import (
    FEW_ERRORS,
    MOST_ERRORS,
    SHARPNESS,
    SHARPNESS_WITH_LENGTH,
)
from stringsom.hmm.channel import DELETE, INSERT, PAIR
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import leaf

_LARGEST_GAIN = 100.0
_LEAST_WEIGHT = 1e-9


def judge(found: list[Scored], clusters: Clusters) -> tuple[Array, Array]:
    """How many reads agree with each original, and its confidence.

    That is the probability that it is the original of most reads, and that no mutation of it is.
    """
    from scipy.special import betainc

    memberships = np.concatenate([np.empty(0), *(one.memberships for one in found)])
    edits = np.concatenate([np.empty(0), *(one.edits for one in found)])
    agrees = (memberships > 0.5) & (
        edits <= np.maximum(MOST_ERRORS * clusters.reads.lengths, FEW_ERRORS)
    )
    share = np.bincount(clusters.owners, clusters.weights * agrees, len(clusters))
    is_dominant = betainc(
        (clusters.sizes - share).clip(_LEAST_WEIGHT), share.clip(_LEAST_WEIGHT), 0.5
    )
    beats_mutations = list(map(_beats_mutations, found, (clusters.lengths != ANY_LENGTH).tolist()))
    agreeing = np.bincount(clusters.owners[agrees], minlength=len(clusters))
    return agreeing, is_dominant * beats_mutations * (agreeing > 0)


@leaf
def _beats_mutations(found: Scored, knows_length: bool) -> float:
    codes, gains, symbols = found.codes, found.gains, found.symbols
    sharpness = SHARPNESS_WITH_LENGTH if knows_length else SHARPNESS
    probability, all_inserting, all_deleting = 1.0, 0.0, 0.0
    for i in range(len(gains)):
        inserting = _odds(sharpness * gains[i, INSERT])
        deleting = _odds(sharpness * gains[i, DELETE])
        if i:  # All the places in a run give the same string, which must count once.
            inserting *= symbols[i, INSERT] != codes[i - 1]
            deleting *= i < len(codes) and codes[i] != codes[i - 1]
        replacing = _odds(sharpness * gains[i, PAIR])
        probability /= 1 + replacing + (0 if knows_length else inserting + deleting)
        all_inserting, all_deleting = all_inserting + inserting, all_deleting + deleting
    # At a known length, insertions and deletions come in pairs.
    return probability / (1 + knows_length * all_inserting * all_deleting)


@leaf
def _odds(gain: float) -> float:
    return float(np.exp(min(gain, _LARGEST_GAIN)))
