"""Compare each string of one collection with the string beside it in another."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from stringsom.errors import InputError
from stringsom.metrics.alignment import AlignedRun, Alignments
from stringsom.metrics.base import Metric
from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.metrics.tfidf import TfIdf
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks
from stringsom.search.limit import checked_limit
from stringsom.search.scan import cut_off
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack_beside, pack_together, runs_beside
from stringsom.symbols.states import as_strings

_MOST_SYMBOLS_A_CHUNK = 2**17  # Their codes stay in the second-level cache.
_NANOSECONDS_A_CHUNK = 5e6
_CELLS_A_SYMBOL = 500  # At a guess, as the lengths are not yet known.


def paired_distances(
    a: Strings,
    b: Strings,
    metric: MetricLike = "levenshtein",
    n_jobs: int | None = -1,
    max_distance: float | None = None,
) -> Array:
    """The distance from each ``a[i]`` to ``b[i]``: int32 at unit costs, and float32 otherwise.

    Anything further than `max_distance` gets the next whole number above that, as in `cdist`.

    >>> paired_distances(["MEAN", "MAN", ""], ["MEAN", "EN", "MEAN"])
    array([0, 2, 4], dtype=int32)
    """
    metric, chunks = _chunks(a, b, metric)
    limit = checked_limit(max_distance, metric)
    parts = map_chunks(_measure, chunks, metric, limit, n_jobs=n_jobs, description="Comparing")
    distances = np.concatenate([np.empty(0, metric.dtype), *parts])
    cut_off(distances[None], limit)
    return distances


def paired_alignments(
    a: Strings, b: Strings, metric: MetricLike = "levenshtein", n_jobs: int | None = -1
) -> Alignments:
    """The cheapest edits that turn each ``a[i]`` into ``b[i]``: a sequence of what `align` gives.

    >>> for alignment in paired_alignments(["kitten", "form"], ["mitten", "for"]):
    ...     print([(edit.operation, edit.source, edit.target) for edit in alignment])
    [('substitute', 'k', 'm')]
    [('delete', 'm', '')]
    """
    metric, chunks = _chunks(a, b, metric)
    return Alignments(map_chunks(_align, chunks, metric, n_jobs=n_jobs, description="Aligning"))


def _chunks(a: Any, b: Any, given: MetricLike) -> tuple[Metric, Iterable[tuple[Packed, Packed]]]:
    a, b = (side if isinstance(side, Packed) else as_strings(side) for side in (a, b))
    if len(a) != len(b):
        raise InputError(
            f"pairs need as many strings on each side, but there are {len(a):,} and {len(b):,}. "
            "To compare all with all, use stringsom.cdist"
        )
    metric = resolve_metric(given)
    size = _NANOSECONDS_A_CHUNK / (metric.nanoseconds_a_cell * _CELLS_A_SYMBOL)
    size = int(min(max(size, 1024), _MOST_SYMBOLS_A_CHUNK))
    if type(a) is list is type(b) and not isinstance(metric, TfIdf):  # It needs all of `b` first.
        return metric, pack_beside(a, b, size)
    sources, targets = pack_together(a, b)
    return resolve_metric(metric, targets), runs_beside(sources, targets, size)


def _measure(metric: Metric, limit: float, chunk: tuple[Packed, Packed]) -> Array:
    rows = np.arange(len(chunk[0]))
    return metric.paired(*chunk, rows, rows, limit)


def _align(metric: Metric, chunk: tuple[Packed, Packed]) -> AlignedRun:
    return metric.alignments(*chunk)
