"""The likeliest original of each cluster, under an error model learned from the clusters."""

import numpy as np

from stringsom.averages.consensus.clusters import ANY_LENGTH, Clusters
from stringsom.averages.consensus.drafts import draft
from stringsom.averages.consensus.likelihood import Scored, count_steps, score_mutations
from stringsom.averages.consensus.pileup import Cluster
from stringsom.averages.consensus.polish import polish
from stringsom.averages.consensus.settings import (
    DETOURS,
    FEWEST_READS_TO_LEARN,
    LOSS_A_READ,
    LOSS_A_SYMBOL,
    MOST_LOSS,
    SYMBOLS_TO_LEARN,
)
from stringsom.hmm.channel import Parameters, ReadChannel
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, stream_chunks

_MOST_FORCED = 64  # No reads' errors explain a length that is further off than this.


def learn_channel(clusters: Clusters, n_jobs: int) -> Parameters:
    """Expectation-maximisation on an even sample: from the drafts, then from better guesses."""
    telling = informative(clusters)
    stride = max(1, round(len(telling.reads.codes) / SYMBOLS_TO_LEARN))
    sample = telling[np.arange(0, len(telling), stride)]
    channel, chunks = ReadChannel.for_reads(sample.reads), sample.chunks()
    drafted = list(zip(chunks, map_chunks(draft, chunks, n_jobs=n_jobs), strict=True))
    parameters = channel.untrained()
    for polishes in (False, True):
        counts = stream_chunks(_expected_steps, drafted, parameters, polishes, n_jobs=n_jobs)
        parameters = channel.fit(sum(counts, np.zeros_like(parameters.probabilities)))
    return parameters


def informative(clusters: Clusters) -> Clusters:
    """The clusters that tell something about the errors."""
    has_enough = clusters.sizes >= FEWEST_READS_TO_LEARN
    return clusters[np.flatnonzero(has_enough & (clusters.symbol_counts > 0))]


def find_originals(
    parameters: Parameters, clusters: Clusters, drafts: list[Cluster], detours: int = DETOURS
) -> list[Scored]:
    """The likeliest original of each cluster, of its length if the reads allow that."""
    givens = zip(drafts, clusters.lengths.tolist(), clusters.has_majority.tolist(), strict=True)
    return [_original(parameters, *given, detours) for given in givens]


def _original(
    parameters: Parameters, cluster: Cluster, length: int, has_majority: bool, detours: int
) -> Scored:
    start = score_mutations(parameters, cluster, cluster.draft)
    if length in (ANY_LENGTH, len(start.codes)):
        return start if has_majority else polish(parameters, cluster, start, length, detours)
    if not has_majority and not _could_have(start, length):
        start = polish(parameters, cluster, start, ANY_LENGTH, detours)
    if _could_have(start, length):
        forced = polish(parameters, cluster, start, length, detours)
        loss = start.score - forced.score + LOSS_A_SYMBOL * abs(length - len(start.codes))
        if loss <= MOST_LOSS + LOSS_A_READ * len(cluster.weights):
            return forced
    return start if has_majority else polish(parameters, cluster, start, ANY_LENGTH, detours)


def _could_have(guess: Scored, length: int) -> bool:
    """A length may overrule the reads only as far as their own errors could have misled."""
    errors = round((guess.memberships * guess.edits).max(initial=0))
    return abs(length - len(guess.codes)) <= min(errors, _MOST_FORCED)


def _expected_steps(
    parameters: Parameters, polishes: bool, chunk: tuple[Clusters, list[Cluster]]
) -> Array:
    drafts, counts = chunk[1], np.zeros_like(parameters.probabilities)
    originals = [cluster.draft for cluster in drafts]
    if polishes:
        originals = [found.codes for found in find_originals(parameters, *chunk, detours=0)]
    for cluster, original in zip(drafts, originals, strict=True):
        count_steps(parameters, cluster, original, counts)
    return counts
