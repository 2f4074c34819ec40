"""The likeliest original of each cluster, under an error model learned from the clusters."""

from typing import Any, NamedTuple

import numpy as np

from stringsom.averages.consensus.clusters import Clusters
from stringsom.averages.consensus.likelihood import count_steps
from stringsom.averages.consensus.pileup import Cluster, central_read
from stringsom.averages.consensus.polish import ANY_LENGTH, polish
from stringsom.averages.consensus.settings import DETOURS, FEWEST_READS_TO_LEARN, SYMBOLS_TO_LEARN
from stringsom.averages.lists import MAX_MUTATIONS, Lists, improve
from stringsom.errors import InputError
from stringsom.hmm.channel import Channel, Parameters
from stringsom.hmm.edit_model import EditModel
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, stream_chunks, thread_count
from stringsom.symbols.packed import Packed

_LONGEST_MEDIAN = 400  # A median's time is quadratic in the length, and polishing's about linear.
_MOST_FORCED = 64  # More symbols than this are not made up or dropped for the sake of a length.


class _Guesses(NamedTuple):
    clusters: Clusters
    originals: Packed


def consensus(
    clusters: Any, length: Any = None, n_jobs: int | None = -1, *, weights: Any = None
) -> list[Any]:
    """The most likely original of each cluster of noisy copies, of characters or of tokens.

    The error model is learned from the clusters of this call, so pass them all at once. `length`
    is the originals' length if it is known: one for all, or one (or None) for each cluster. A
    cluster whose copies point to a length more than 64 away keeps its own, and one with no symbols
    gives an empty string. `weights` has a list for each cluster, and only the ratios within a list
    matter. The time is about linear in the copies' symbols, and the active Dask client, if any,
    does the work.

    >>> consensus([["GATTACA", "GATACA", "GATTTACA", "CATTACA"], ["CCTG", "CTG", "CTG"]])
    ['GATTACA', 'CTG']
    >>> consensus([["CCTG", "CTG", "CTG"]], length=4)
    ['CCTG']
    >>> heard = ["wreck a nice beach", "recognize speech", "recognize beach"]
    >>> consensus([[text.split() for text in heard]], weights=[[1, 3, 1]])
    [['recognize', 'speech']]
    """
    return _originals(Clusters.checked(clusters, length, weights), thread_count(n_jobs)).unpack()


def learn_edit_model(
    clusters: Any, length: Any = None, n_jobs: int | None = -1, *, weights: Any = None
) -> EditModel:
    """Learn a metric from clusters of noisy copies whose originals nobody knows.

    The arguments are those of `consensus`, whose results stand in for the originals. Clusters of
    fewer than three copies are passed over.

    >>> scans = [["hello", "he11o", "hello", "hel1o"], ["wor1d", "world", "world"]]
    >>> learn_edit_model(scans).confusions(1)[0][:2]
    ('l', '1')
    """
    telling = _telling(Clusters.checked(clusters, length, weights))
    if not telling:
        raise InputError(f"learning needs a cluster of at least {FEWEST_READS_TO_LEARN} strings")
    originals = _originals(telling, thread_count(n_jobs))
    owners = np.repeat(np.arange(len(telling)), telling.sizes)
    return EditModel.from_pairs(telling.reads, originals[owners], telling.weights)


def _learn_channel(clusters: Clusters, n_jobs: int) -> Parameters:
    """Expectation-maximisation on an even sample: from first guesses, then from better ones."""
    telling = _telling(clusters)
    stride = max(1, round(len(telling.reads.codes) / SYMBOLS_TO_LEARN))
    sample = telling[np.arange(0, len(telling), stride)]
    channel, chunks = Channel.for_reads(sample.reads), sample.chunks()

    def refit(parameters: Parameters, guesses: list[_Guesses]) -> Parameters:
        counts = stream_chunks(_step_counts, guesses, parameters, n_jobs=n_jobs)
        return channel.fit(sum(counts, np.zeros_like(parameters.probabilities)))

    guesses = map_chunks(_first_guesses, chunks, n_jobs=n_jobs)
    parameters = refit(channel.untrained(), guesses)
    return refit(parameters, map_chunks(_polished, guesses, parameters, 0, n_jobs=n_jobs))


def _telling(clusters: Clusters) -> Clusters:
    """The clusters that tell something about the errors."""
    has_enough = clusters.sizes >= FEWEST_READS_TO_LEARN
    return clusters[np.flatnonzero(has_enough & (clusters.symbol_counts > 0))]


def _originals(clusters: Clusters, n_jobs: int) -> Packed:
    parameters, chunks = _learn_channel(clusters, n_jobs), clusters.chunks()
    parts = map_chunks(
        _solve, chunks, parameters, n_jobs=n_jobs, description="Finding originals", distribute=True
    )
    return Packed.concatenate(parts) if parts else clusters.reads


def _solve(parameters: Parameters, clusters: Clusters) -> Packed:
    return _polished(parameters, DETOURS, _first_guesses(clusters)).originals


def _first_guesses(clusters: Clusters) -> _Guesses:
    """A central read of each cluster, taken on to the median where that is the quicker way up."""
    reads = clusters.reads
    rows = [
        reads.row(first + central_read(cluster)) if len(cluster.weights) else reads.codes[:0]
        for first, cluster in zip(clusters.offsets[:-1].tolist(), clusters, strict=True)
    ]
    starts = Packed.from_rows(rows, reads.alphabet)
    if (
        reads.longest <= _LONGEST_MEDIAN
        and 2 * reads.longest * len(reads.alphabet) <= MAX_MUTATIONS
    ):
        lists = Lists(np.arange(len(reads)), clusters.weights, clusters.offsets)
        starts = improve(starts, reads, lists, Levenshtein(), n_jobs=1)
    return _Guesses(clusters, starts)


def _polished(parameters: Parameters, detours: int, guesses: _Guesses) -> _Guesses:
    clusters, rows = guesses.clusters, []
    for number, cluster in enumerate(clusters):
        start, length = guesses.originals.row(number), int(clusters.lengths[number])
        rows.append(_original(parameters, cluster, start, length, detours))
    return _Guesses(clusters, Packed.from_rows(rows, clusters.reads.alphabet))


def _original(
    parameters: Parameters, cluster: Cluster, start: Array, length: int, detours: int
) -> Array:
    if length != ANY_LENGTH and abs(length - len(start)) > _MOST_FORCED:
        start = _original(parameters, cluster, start, ANY_LENGTH, detours)
        if abs(length - len(start)) > _MOST_FORCED:
            return start
    is_blank = cluster.offsets[-1] == cluster.offsets[0]
    is_alone = len(cluster.weights) == 1 and length in (ANY_LENGTH, len(start))
    return start if is_blank or is_alone else polish(parameters, cluster, start, length, detours)


def _step_counts(parameters: Parameters, guesses: _Guesses) -> Array:
    counts = np.zeros_like(parameters.probabilities)
    for number, cluster in enumerate(guesses.clusters):
        count_steps(parameters, cluster, guesses.originals.row(number), counts)
    return counts
