"""The nearest references, by scan or by index, whichever is quicker for the job at hand."""

from collections.abc import Callable
from time import perf_counter

from stringsom.metrics.base import Metric
from stringsom.runtime.arrays import Array
from stringsom.search.index import Index
from stringsom.search.scan import Scan, scan_nearest
from stringsom.symbols.packed import Packed

# With fewer of either, an index does not repay its building.
_FEWEST_REFERENCES = 4096
_FEWEST_QUERIES = 1024
_TRIAL_QUERIES = 64


def k_nearest(
    queries: Packed, references: Packed, metric: Metric, k: int = 1, n_jobs: int | None = -1
) -> tuple[Array, Array]:
    """The int64 indices and the distances of each query's `k` nearest, lower index first in ties.

    Both have the shape (queries, min(k, references)). The queries' alphabet must extend the
    references'. The result is the same by scan and by index.
    """
    k = min(k, len(references))
    if index := quicker_index(queries, references, metric, k):
        matches = index.query(queries, k, n_jobs=n_jobs)
        return matches.indices, matches.distances
    return scan_nearest(queries, references, metric, k, n_jobs)


def quicker_index(
    queries: Packed, references: Packed, metric: Metric, k: int, margin: float = 1.0
) -> Index | None:
    """An index of the references, if it answers these queries `margin` times as fast as a scan.

    That depends on how noisy the queries are, so a large job tries both ways on a few of them.
    """
    if len(references) < _FEWEST_REFERENCES * margin or len(queries) < _FEWEST_QUERIES:
        return None
    index, scan = Index(references, metric), Scan(references, metric)
    trial = queries[:: len(queries) // _TRIAL_QUERIES]
    by_index = _seconds(lambda some: index.query(some, k, n_jobs=1), trial)
    by_scan = _seconds(lambda some: scan.nearest(some, k), trial)
    return index if by_index * margin < by_scan else None


def _seconds(search: Callable[[Packed], object], trial: Packed) -> float:
    search(trial[:2])  # The first call may have to compile.
    started = perf_counter()
    search(trial)
    return perf_counter() - started
