"""The whole method: learn the error model, and find the originals under it."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.clusters import ANY_LENGTH, Clusters
from stringsom.averages.consensus.originals import find_originals
from stringsom.averages.consensus.settings import (
    FEWEST_READS_TO_LEARN,
    FEWEST_TO_LEARN,
    GUESSED_ERRORS,
    MORE_WITH_LENGTH,
    MOST_TO_LEARN,
    PLACES_TO_LEARN,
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
    """Expectation-maximisation on an even sample, whose originals are found anew in each round."""
    sample = _sample(clusters)
    channel = ReadChannel.for_reads(sample.reads)
    batches = [part.batch() for part in sample.chunks()]
    parameters = channel.untrained()
    for _ in range(2 if len(sample.reads.codes) > TOO_FEW_TO_LEARN else 1):
        found = stream_chunks(find_originals, batches, parameters, True, n_jobs=n_jobs)
        counts = sum((part.counts for part in found), np.zeros_like(parameters.probabilities))
        parameters = channel.fit(counts)
    return parameters


def informative(clusters: Clusters) -> Array:
    """The numbers of the clusters that tell something about the errors."""
    return np.flatnonzero((clusters.sizes >= FEWEST_READS_TO_LEARN) & (clusters.symbol_counts > 0))


def _sample(clusters: Clusters) -> Clusters:
    """What teaches is the number of places in the originals, however many reads cover each."""
    numbers = informative(clusters)
    symbols = clusters.symbol_counts[numbers]
    places = (symbols / clusters.sizes[numbers]).sum()
    share = min(PLACES_TO_LEARN / max(places, 1), SHARE_TO_LEARN)
    share *= MORE_WITH_LENGTH if (clusters.lengths != ANY_LENGTH).any() else 1
    wanted = min(max(share * symbols.sum(), FEWEST_TO_LEARN), MOST_TO_LEARN)
    return clusters[numbers[:: max(1, round(symbols.sum() / wanted))]]
