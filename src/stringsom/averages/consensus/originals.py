"""The likeliest original of each cluster, under an error model that the clusters themselves give."""

from typing import Any

import numpy as np

from stringsom.averages.consensus.channel import Channel, Tables
from stringsom.averages.consensus.clusters import Clusters
from stringsom.averages.consensus.guides import central_read
from stringsom.averages.consensus.polish import ANY_LENGTH, polish
from stringsom.averages.consensus.pricing import count_steps
from stringsom.averages.lists import Lists, improve
from stringsom.errors import InputError
from stringsom.metrics.edit_model import EditModel
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, stream_chunks, thread_count
from stringsom.symbols.packed import Packed

# With fewer reads, a consensus is mostly one of them, and so hides that one's errors.
_FEWEST_READS_TO_LEARN = 3
_SYMBOLS_TO_LEARN = 150_000
_DETOURS = 4


def consensus(
    clusters: Any, length: Any = None, n_jobs: int | None = -1, *, weights: Any = None
) -> list[Any]:
    """The most likely original of each cluster of noisy copies, of characters or of tokens.

    The error model is learned from the clusters of this call, so pass them all at once. `length`
    is the originals' length if it is known: one for all, or one (or None) for each cluster.
    `weights` has a list for each cluster, and only the ratios within a list matter. A cluster with
    no symbols gives an empty string. The time is about linear in the copies' symbols, and the
    active Dask client, if any, does the work.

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
        raise InputError(f"learning needs a cluster of at least {_FEWEST_READS_TO_LEARN} strings")
    originals = _originals(telling, thread_count(n_jobs))
    owners = np.repeat(np.arange(len(telling)), telling.sizes)
    return EditModel.from_pairs(telling.reads, originals[owners], telling.weights)


def learn_channel(clusters: Clusters, n_jobs: int) -> Tables:
    """Expectation-maximisation on an even sample: from its medians, then from better guesses."""
    telling = _telling(clusters)
    stride = max(1, len(telling.reads.codes) // _SYMBOLS_TO_LEARN)
    sample = telling[np.arange(0, len(telling), stride)]
    channel = Channel.for_reads(sample.reads)
    tables, chunks = channel.untrained(), sample.chunks()
    if not chunks:
        return tables
    guesses = list(zip(chunks, map_chunks(_medians, chunks, n_jobs=n_jobs), strict=True))
    tables = channel.fit(sum(stream_chunks(_step_counts, guesses, tables, n_jobs=n_jobs)))
    guesses = list(
        zip(chunks, map_chunks(_polished, guesses, tables, 0, n_jobs=n_jobs), strict=True)
    )
    return channel.fit(sum(stream_chunks(_step_counts, guesses, tables, n_jobs=n_jobs)))


def _telling(clusters: Clusters) -> Clusters:
    """The clusters that tell something about the errors."""
    has_enough = clusters.sizes >= _FEWEST_READS_TO_LEARN
    return clusters[np.flatnonzero(has_enough & (clusters.symbol_counts > 0))]


def _originals(clusters: Clusters, n_jobs: int) -> Packed:
    tables, chunks = learn_channel(clusters, n_jobs), clusters.chunks()
    parts = map_chunks(
        _solve, chunks, tables, n_jobs=n_jobs, description="Finding originals", distribute=True
    )
    return Packed.concatenate(parts) if parts else clusters.reads


def _solve(tables: Tables, clusters: Clusters) -> Packed:
    return _polished(tables, _DETOURS, (clusters, _medians(clusters)))


def _medians(clusters: Clusters) -> Packed:
    reads = clusters.reads
    rows = [
        reads.row(first + central_read(cluster)) if len(cluster.weights) else reads.codes[:0]
        for first, cluster in zip(clusters.offsets.tolist(), clusters, strict=False)
    ]
    lists = Lists(np.arange(len(reads)), clusters.weights, clusters.offsets)
    return improve(Packed.from_rows(rows, reads.alphabet), reads, lists, Levenshtein(), n_jobs=1)


def _polished(tables: Tables, detours: int, guesses: tuple[Clusters, Packed]) -> Packed:
    clusters, starts = guesses
    rows = [starts.row(number) for number in range(len(starts))]
    for number, (cluster, length) in enumerate(
        zip(clusters, clusters.lengths.tolist(), strict=True)
    ):
        has_symbols = cluster.offsets[-1] > cluster.offsets[0]
        is_its_own = len(cluster.weights) == 1 and length in (ANY_LENGTH, len(rows[number]))
        if has_symbols and not is_its_own:
            rows[number] = polish(tables, cluster, rows[number], length, detours)
    return Packed.from_rows(rows, starts.alphabet)


def _step_counts(tables: Tables, guesses: tuple[Clusters, Packed]) -> Array:
    clusters, originals = guesses
    counts = np.zeros_like(tables.chances)
    for number, cluster in enumerate(clusters):
        count_steps(tables, cluster, originals.row(number), counts)
    return counts
