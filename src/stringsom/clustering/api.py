"""`cluster`, which takes reads as reads and anything else as names."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from stringsom.clustering.names.grouping import cluster_names
from stringsom.errors import InputError
from stringsom.metrics.base import Metric
from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.relative import Relative
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import thread_count
from stringsom.search.limit import checked_limit
from stringsom.symbols.columns import check_weights
from stringsom.symbols.distinct import distinct
from stringsom.symbols.nucleotides import nucleic_acid
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack
from stringsom.symbols.states import as_strings

_SHORTEST_READS = 12  # Shorter strings of A, C, G and T may be grades or initials.
_MOST_COUNT = 1e12


@dataclass(frozen=True, eq=False)
class Clustering:
    """The clusters of some strings, numbered from the largest; ties go to the earlier string.

    Attributes
    ----------
    labels : int64 array
        The cluster of each string.
    representatives : list
        A string for each cluster: the commonest spelling of a name, or the consensus of reads.
    sizes : array
        The number of strings in each cluster, or their weight.
    max_distance : float
        The threshold that was given or chosen.
    metric : Metric or None
        What the threshold is a distance under. None is the default distance between names.
    kind : {"names", "reads"}
    """

    labels: Array = field(repr=False)
    representatives: list[Any] = field(repr=False)
    sizes: Array = field(repr=False)
    max_distance: float
    metric: Metric | None
    kind: Literal["names", "reads"]

    def __len__(self) -> int:
        return len(self.representatives)

    def __repr__(self) -> str:
        counts = f"{len(self.labels):,} {self.kind} in {len(self):,} clusters"
        return f"Clustering({counts}, max_distance={self.max_distance:g})"

    @property
    def cleaned(self) -> list[Any]:
        """The representative of each string."""
        return [self.representatives[label] for label in self.labels.tolist()]


def cluster(
    strings: Strings,
    metric: MetricLike | None = None,
    max_distance: float | None = None,
    *,
    length: int | None = None,
    weights: Any = None,
    n_jobs: int | None = -1,
) -> Clustering:
    """Group the variants of each name, or the reads of each strand, however many there are.

    Time and memory are about linear in the strings. To group the units of a trained map instead,
    use `cluster_units`.

    Parameters
    ----------
    metric : optional
        By default names are compared word by word, on a scale from 0 to 1, and tokens by their
        relative Levenshtein distance. DNA and RNA are taken as reads of either strand, unless the
        metric is another than Levenshtein's.
    max_distance : float, optional
        Clusters merge while the mean distance between their members is no more than this. By
        default it is chosen from the strings. Without a `metric`, 1 or more is a number of edits.
    length : int, optional
        The length of the strands that were read, if it is known.
    weights : optional
        How many times each string counts.

    Examples
    --------
    >>> found = cluster(["Akzo Nobel N.V.", "Unilever", "AKZO NOBLE NV", "Akzo Nobel N.V."])
    >>> found.labels, found.representatives
    (array([0, 1, 0, 0]), ['Akzo Nobel N.V.', 'Unilever'])
    """
    items = strings.unpack() if isinstance(strings, Packed) else as_strings(strings)
    packed, threads = pack(items), thread_count(n_jobs)
    if weights is not None:
        weights = check_weights(weights, len(items))
    counts = _as_counts(weights, len(items))
    checked_limit(max_distance, Levenshtein())
    chosen = _chosen_metric(metric, max_distance, packed)
    if not items:
        return Clustering(
            np.empty(0, int), [], np.empty(0, int), max_distance or 0, chosen, "names"
        )
    if _are_reads(packed, length) and chosen in (None, Levenshtein(), Relative()):
        from stringsom.clustering.reads import cluster_reads  # Slow to import.

        groups, consensus, share = cluster_reads(packed, counts, max_distance, length, threads)
        labels, order, sizes = _largest_first(groups, weights)
        return Clustering(labels, consensus[order].unpack(), sizes, share, Relative(), "reads")
    if length is not None:
        raise InputError("a length is for reads of DNA or RNA, under their default metric")
    spellings = distinct(packed, counts)
    del packed
    rows, threshold = cluster_names(spellings, chosen, max_distance, threads)
    labels, order, sizes = _largest_first(rows, weights)
    representatives = [items[row] for row in order.tolist()]
    return Clustering(labels, representatives, sizes, threshold, chosen, "names")


def _are_reads(strings: Packed, length: int | None) -> bool:
    is_long = length is not None or np.median(strings.lengths) >= _SHORTEST_READS
    return bool(is_long and nucleic_acid(strings))


def _as_counts(weights: Array | None, count: int) -> Array:
    """Weights scaled so that each is at least 1. A string without weight counts once."""
    if weights is None or not count:
        return np.ones(count)
    unit = max(min(weights[weights > 0].min(), 1), weights.max() / _MOST_COUNT)
    return np.asarray(np.maximum(weights / unit, 1))


def _chosen_metric(
    metric: MetricLike | None, max_distance: float | None, strings: Packed
) -> Metric | None:
    if metric is not None:
        return resolve_metric(metric, strings)
    if max_distance is not None and max_distance >= 1:
        return Levenshtein()
    return Relative() if strings.alphabet.kind == "tokens" else None


def _largest_first(groups: Array, weights: Array | None) -> tuple[Array, Array, Array]:
    """The strings' labels, and the group and the size that each label stands for."""
    names, first_rows, inverse = np.unique(groups, return_index=True, return_inverse=True)
    sizes = np.bincount(inverse, weights)
    order = np.lexsort((first_rows, -sizes))
    return order.argsort()[inverse], names[order], sizes[order]
