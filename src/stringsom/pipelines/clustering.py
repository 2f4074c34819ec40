"""A table, written out again with the cluster of each row."""

from collections.abc import Iterator
from typing import Any

from stringsom.clustering.api import Clustering, cluster
from stringsom.errors import FormatError, check_limit
from stringsom.formats.tables.dataset import MAX_ROWS_IN_MEMORY, DatasetReader
from stringsom.formats.tables.rows import Rows, join_headers
from stringsom.formats.tables.splitting import as_cell
from stringsom.formats.tables.weights import parse_weights
from stringsom.formats.tables.writing import Columns, write_table
from stringsom.metrics.choice import MetricLike
from stringsom.storage.atomic import PathLike


def write_clusters(
    reader: DatasetReader,
    path: PathLike | None = None,
    metric: MetricLike | None = None,
    max_distance: float | None = None,
    length: int | None = None,
    n_jobs: int | None = -1,
) -> Clustering:
    """What ``stringsom cluster`` does: add the columns ``cluster`` and ``representative``."""
    table, chunks, strings = reader.table, [], list[Any]()
    for rows in reader.chunks():
        chunks.append(rows)
        strings += reader.split(rows.columns[reader.places["strings"]])
        check_limit(len(strings), MAX_ROWS_IN_MEMORY, f"{table.name}: the number of rows")
    if not strings:
        raise FormatError("there are no strings in it", table.name)
    weights = _weights(reader, chunks)
    found = cluster(strings, metric, max_distance, length=length, weights=weights, n_jobs=n_jobs)
    own = len(table.header) - bool(table.steps)  # Joined steps are not the file's.
    header = join_headers(table.header[:own], ["cluster", "representative"])
    write_table(header, _with_clusters(chunks, own, found), path, [header[own]])
    return found


def _weights(reader: DatasetReader, chunks: list[Rows]) -> list[float] | None:
    if "weights" not in reader.places:
        return None
    cells = [cell for rows in chunks for cell in rows.columns[reader.places["weights"]]]
    return parse_weights(cells, [line for rows in chunks for line in rows.lines], reader.table.name)


def _with_clusters(chunks: list[Rows], own: int, found: Clustering) -> Iterator[Columns]:
    cells, start = list(map(as_cell, found.representatives)), 0
    for rows in chunks:
        labels = found.labels[start : start + len(rows.lines)].tolist()
        start += len(labels)
        yield [*rows.columns[:own], list(map(str, labels)), [cells[label] for label in labels]]
