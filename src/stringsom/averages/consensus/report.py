"""The calls that users make, and what they are told about each consensus."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stringsom.averages.consensus.clusters import ANY_LENGTH, Clusters
from stringsom.averages.consensus.confidence import judge
from stringsom.averages.consensus.settings import FEWEST_READS_TO_LEARN
from stringsom.averages.consensus.solution import informative, solve
from stringsom.averages.consensus.sources import Source, rate_sources
from stringsom.averages.consensus.strands import oriented
from stringsom.averages.sentences import words_of, written
from stringsom.errors import InputError
from stringsom.hmm.edit_model import EditModel
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import thread_count
from stringsom.symbols.columns import as_list


@dataclass(frozen=True, eq=False)
class ConsensusReport:
    """The consensus of each cluster, and how far to believe it. The arrays have a row a cluster."""

    strings: list[Any]
    copies: Array  # Those with no weight are not counted.
    agreeing: Array  # The copies that are no outliers, with at most 30% of errors, or four.
    confidences: Array  # The probability that the consensus is the original, symbol for symbol.
    has_length: Array  # False where the copies rule out the length that was given.
    sources: dict[Any, Source]


def consensus(
    clusters: Any,
    length: Any = None,
    n_jobs: int | None = -1,
    *,
    weights: Any = None,
    sources: Any = None,
    words: bool = False,
) -> list[Any]:
    """The most likely original of each cluster of noisy copies, of characters or of tokens.

    The error model is learned from the clusters of this call, so pass them all at once. Equal
    copies that are a strict majority always win, unless `length` rules them out. Nucleotide reads
    may be of either strand, and copies may start late or end early.

    `length` is the originals' length if it is known: one for all, or one (or None) for each
    cluster. A cluster whose copies rule it out keeps its own. `weights` and `sources` are shaped
    like `clusters`: only the ratios of weights within a cluster matter, and it learns how far to
    trust each source. With `words`, texts are averaged word by word, whatever their case and
    punctuation. The time is about linear in the copies' symbols, and the active Dask client, if
    any, does the work.

    >>> consensus([["GATTACA", "GATACA", "GATTTACA", "CATTACA"], ["CCTG", "CTG", "CTG"]])
    ['GATTACA', 'CTG']
    >>> consensus([["CCTG", "CTG", "CTG"]], length=4)
    ['CCTG']
    >>> consensus([["Turn left now.", "Turn lift now.", "turn left, no"]], words=True)
    ['Turn left now.']
    """
    return consensus_report(
        clusters, length, n_jobs, weights=weights, sources=sources, words=words
    ).strings


def consensus_report(
    clusters: Any,
    length: Any = None,
    n_jobs: int | None = -1,
    *,
    weights: Any = None,
    sources: Any = None,
    words: bool = False,
) -> ConsensusReport:
    """`consensus`, with each result's number of copies and confidence, and the sources' weights.

    >>> report = consensus_report([["GATTACA"] * 3], length=20)
    >>> report.strings, report.copies.tolist(), report.has_length.tolist()
    (['GATTACA'], [3], [False])
    """
    if words:
        texts = [as_list(cluster, "each cluster") for cluster in as_list(clusters, "clusters")]
        split = [list(map(words_of, cluster)) for cluster in texts]
        weights = weights if weights is None else as_list(weights, "weights")
        report = consensus_report(split, length, n_jobs, weights=weights, sources=sources)
        strings = map(written, report.strings, texts, weights or [None] * len(texts))
        return replace(report, strings=list(strings))
    threads = thread_count(n_jobs)
    checked, names = Clusters.checked(clusters, length, weights, sources)
    checked, rated = oriented(checked), []
    if names:
        rated = rate_sources(checked, len(names), threads)
        trust = np.array([source.weight for source in rated])
        checked = checked.weighted(checked.weights * trust[checked.sources])
    originals, beats_mutations, edits = solve(checked, threads)
    agreeing, confidences = judge(checked, edits, beats_mutations)
    has_length = (checked.lengths == ANY_LENGTH) | (checked.lengths == originals.lengths)
    by_name = dict(zip(names, rated, strict=True))
    return ConsensusReport(
        originals.unpack(), checked.sizes, agreeing, confidences * has_length, has_length, by_name
    )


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
    checked, _ = Clusters.checked(clusters, length, weights, None)
    telling = oriented(checked[informative(checked)])
    if not telling:
        raise InputError(f"learning needs a cluster of at least {FEWEST_READS_TO_LEARN} strings")
    originals = solve(telling, thread_count(n_jobs)).originals
    return EditModel.from_pairs(telling.reads, originals[telling.owners], telling.weights)
