"""Learn the error model from the clusters themselves."""

import numpy as np

from stringsom.averages.consensus.clusters import Clusters
from stringsom.averages.consensus.originals import find_originals
from stringsom.averages.consensus.settings import (
    FEWEST_READS_TO_LEARN,
    FEWEST_TO_LEARN,
    FIRST_ROUND,
    MOST_TO_LEARN,
    SHARE_TO_LEARN,
)
from stringsom.hmm.channel import Parameters, ReadChannel
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import stream_chunks


def learn_channel(clusters: Clusters, n_jobs: int) -> Parameters:
    """Expectation-maximisation on even samples, whose originals are found anew in each round."""
    telling = informative(clusters)
    symbols = min(max(SHARE_TO_LEARN * len(clusters.reads.codes), FEWEST_TO_LEARN), MOST_TO_LEARN)
    samples = [_sample(clusters, telling, share * symbols) for share in (FIRST_ROUND, 1)]
    channel = ReadChannel.for_reads(samples[-1].reads)
    parameters = channel.untrained()
    for sample in samples:
        batches = [chunk.batch() for chunk in sample.chunks()]
        found = stream_chunks(find_originals, batches, parameters, True, n_jobs=n_jobs)
        counts = sum((part.counts for part in found), np.zeros_like(parameters.probabilities))
        parameters = channel.fit(counts)
    return parameters


def informative(clusters: Clusters) -> Array:
    """The numbers of the clusters that tell something about the errors."""
    return np.flatnonzero((clusters.sizes >= FEWEST_READS_TO_LEARN) & (clusters.symbol_counts > 0))


def _sample(clusters: Clusters, numbers: Array, symbols: float) -> Clusters:
    stride = max(1, round(clusters.symbol_counts[numbers].sum() / symbols))
    return clusters[numbers[::stride]]
