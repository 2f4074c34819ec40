"""Learn how far to trust each source of copies, from how much its copies differ from the rest."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.clusters import Clusters
from stringsom.averages.consensus.drafts import drafts
from stringsom.averages.consensus.settings import POWER_A_COPY, SOURCE_PRIOR, SOURCE_RIVALS
from stringsom.averages.consensus.solution import informative
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import stream_chunks

_WORST_RATE = 0.9


class Source(NamedTuple):
    """A source's estimated errors a symbol, and the weight that its copies get for them."""

    error_rate: float
    weight: float


def rate_sources(clusters: Clusters, count: int, n_jobs: int) -> list[Source]:
    """Compare each source's copies with the drafts. A source with few stays near the average.

    Drafts under the learned weights would only flatter the best source, so there is one round.
    """
    chunks = clusters[informative(clusters)].chunks()
    parts = stream_chunks(_count_errors, chunks, count, n_jobs=n_jobs, distribute=True)
    errors, expected, symbols = sum(parts, np.zeros((3, count)))
    average = (errors.sum() + 0.5) / (symbols.sum() + 1)
    rates = average * (errors + SOURCE_PRIOR) / (expected + SOURCE_PRIOR)
    power = POWER_A_COPY * len(clusters.reads) / len(clusters)
    weights = _weight(rates, power) / _weight(average, power)
    return list(map(Source, rates.tolist(), weights.tolist()))


def _weight(error_rates: Array, power: float) -> Array:
    """The log odds against one particular error, times a power of the accuracy."""
    rates = np.minimum(error_rates, _WORST_RATE)
    return np.asarray(np.log(SOURCE_RIVALS / rates) * (1 - rates) ** power)


def _count_errors(count: int, clusters: Clusters) -> Array:
    """By source: its errors, an average source's on the same originals, and their symbols.

    So a source that was given the hard cases is not blamed for them.
    """
    owners, originals = clusters.owners, drafts(clusters)
    symbols = originals.lengths[owners]
    edits = Levenshtein().paired(clusters.reads, originals, np.arange(len(owners)), owners)
    errors = np.minimum(edits, symbols + 1)
    expected = (np.bincount(owners, errors) / clusters.sizes)[owners]
    return np.array(
        [np.bincount(clusters.sources, part, count) for part in (errors, expected, symbols)]
    )
