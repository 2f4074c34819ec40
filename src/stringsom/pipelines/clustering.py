"""A table, written out again with the cluster of each row."""

from collections.abc import Iterator, Sequence
from typing import Any

from stringsom.clustering.api import Clustering, cluster
from stringsom.errors import FormatError, InputError, check_limit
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
    others: Sequence[str] = (),
) -> Clustering:
    """What ``stringsom cluster`` does: add the columns ``cluster`` and ``representative``.

    The columns named in `others` count as further words of each name. Each gets a column like
    ``representative_town``, from the same row as the representative.
    """
    table = reader.table
    chunks = []
    strings = list[Any]()
    places = list(dict.fromkeys([reader.places["strings"], *map(reader.place, others)]))
    for rows in reader.chunks():
        chunks.append(rows)
        cells = zip(*(rows.columns[place] for place in places), strict=True)
        strings += reader.split(list(map(" ".join, cells)))
        check_limit(len(strings), MAX_ROWS_IN_MEMORY, f"{table.name}: the number of rows")
    if not strings:
        raise FormatError("there are no strings in it", table.name)
    weights = _weights(reader, chunks)
    found = cluster(strings, metric, max_distance, length=length, weights=weights, n_jobs=n_jobs)
    if others:
        representatives = _cells_of_representatives(found, strings, chunks, places)
    else:
        representatives = [list(map(as_cell, found.representatives))]
    own = len(table.header) - bool(table.steps)  # Joined steps are not the file's.
    further = (f"representative_{table.header[place]}" for place in places[1:])
    header = join_headers(table.header[:own], ["cluster", "representative", *further])
    write_table(header, _with_clusters(chunks, own, found, representatives), path, [header[own]])
    return found


def _column(chunks: list[Rows], place: int) -> list[str]:
    return [cell for rows in chunks for cell in rows.columns[place]]


def _weights(reader: DatasetReader, chunks: list[Rows]) -> list[float] | None:
    if "weights" not in reader.places:
        return None
    cells = _column(chunks, reader.places["weights"])
    return parse_weights(cells, [line for rows in chunks for line in rows.lines], reader.table.name)


def _cells_of_representatives(
    found: Clustering, strings: list[Any], chunks: list[Rows], places: list[int]
) -> list[list[str]]:
    """For each of `places`, its cell in the row that stands for each cluster."""
    if found.kind == "reads":
        raise InputError("reads of DNA or RNA are clustered by one column")
    row_of = {string: row for row, string in enumerate(strings)}
    rows = [row_of[string] for string in found.representatives]
    return [list(map(_column(chunks, place).__getitem__, rows)) for place in places]


def _with_clusters(
    chunks: list[Rows], own: int, found: Clustering, representatives: list[list[str]]
) -> Iterator[Columns]:
    start = 0
    for rows in chunks:
        labels = found.labels[start : start + len(rows.lines)].tolist()
        start += len(labels)
        chosen = ([cells[label] for label in labels] for cells in representatives)
        yield [*rows.columns[:own], list(map(str, labels)), *chosen]
