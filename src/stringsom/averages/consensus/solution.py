"""The whole method: learn the error model, and find the originals under it."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.clusters import Clusters
from stringsom.averages.consensus.originals import find_originals
from stringsom.averages.consensus.settings import (
    FEWEST_READS_TO_LEARN,
    FEWEST_TO_LEARN,
    FIRST_ROUND,
    GUESSED_ERRORS,
    MOST_TO_LEARN,
    SHARE_TO_LEARN,
    TOO_FEW_TO_LEARN,
)
from stringsom.hmm.channel import Parameters, ReadChannel
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, stream_chunks
from stringsom.symbols.packed import Packed


class Solution(NamedTuple):
    """`Originals` in their alphabet."""

    originals: Packed
    beats_mutations: Array
    edits: Array


def solve(clusters: Clusters, n_jobs: int) -> Solution:
    """The originals of checked clusters, whose reads all run the same way."""
    if len(clusters.reads.codes) <= TOO_FEW_TO_LEARN:
        found = _solve_chunk(ReadChannel.for_reads(clusters.reads).untrained(), clusters)
        if found.edits[found.edits < np.inf].sum() <= GUESSED_ERRORS * len(clusters.reads.codes):
            return found
    parts = map_chunks(
        _solve_chunk,
        clusters.chunks(),
        learn_channel(clusters, n_jobs),
        n_jobs=n_jobs,
        description="Finding originals",
        distribute=True,
    )
    originals, *columns = zip(*parts, strict=True)
    return Solution(Packed.concatenate(originals), *map(np.concatenate, columns))


def _solve_chunk(parameters: Parameters, clusters: Clusters) -> Solution:
    found = find_originals(parameters, False, clusters.batch())
    originals = Packed(found.codes, found.offsets, clusters.reads.alphabet)
    return Solution(originals, found.beats_mutations, found.edits)


def learn_channel(clusters: Clusters, n_jobs: int) -> Parameters:
    """Expectation-maximisation on even samples, whose originals are found anew in each round."""
    telling = informative(clusters)
    symbols = min(max(SHARE_TO_LEARN * len(clusters.reads.codes), FEWEST_TO_LEARN), MOST_TO_LEARN)
    shares = (FIRST_ROUND, 1) if len(clusters.reads.codes) > TOO_FEW_TO_LEARN else (1,)
    samples = [_sample(clusters, telling, share * symbols) for share in shares]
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
