"""The nearest references, by scan or by index, whichever is quicker for the job at hand."""

from stringsom.metrics.base import Metric
from stringsom.runtime.arrays import Array
from stringsom.search.index import Index
from stringsom.search.scan import scan_nearest
from stringsom.symbols.packed import Packed

_FEWEST_REFERENCES = 4096  # With fewer, a scan takes no longer than a filter.
# Building an index takes about 20 ns a symbol. It is risked where a scan takes ten times that.
_LEAST_NANOSECONDS_A_SYMBOL = 200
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

    That depends on how noisy the queries are, so the filter is tried on a few of them.
    """
    scanning = len(queries.codes) * metric.nanoseconds_a_cell
    if len(references) < _FEWEST_REFERENCES * margin or scanning < _LEAST_NANOSECONDS_A_SYMBOL:
        return None
    index = Index(references, metric)
    trial = queries[:: 1 + len(queries) // _TRIAL_QUERIES]
    return index if 1 - index.filtered_share(trial, k, margin) < 0.5 / margin else None
