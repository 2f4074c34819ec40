"""The distance and the alignment of one pair of strings."""

from typing import Any
from unicodedata import normalize

import numpy as np

from stringsom.metrics.alignment import Alignment
from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.unit.band import UNBOUNDED, bounded_distance
from stringsom.metrics.unit.marks import MarkedAlignment
from stringsom.metrics.unit.texts import text_distance, text_marks, text_table
from stringsom.runtime.arrays import Array
from stringsom.symbols.alphabet import String
from stringsom.symbols.packing import MAX_STRING_LENGTH, pack

# The metrics that can go straight to a kernel, and their types: others need not be hashable.
_SWAPS: dict[Any, bool] = {
    "levenshtein": False,
    "osa": True,
    Levenshtein(): False,
    Levenshtein(True): True,
}
_UNIT = {str, Levenshtein}
_SMALL_TABLE_PAIRS, _SMALL_TABLE_SYMBOLS = 400, 500  # Past those, a scan repays its set-up.
_FIRST, _SECOND = np.arange(2).reshape(2, 1)


def distance(a: String, b: String, metric: MetricLike = "levenshtein") -> Any:
    """The distance from `a` to `b`: an int at unit costs, otherwise a float.

    For many pairs, `paired_distances` and `cdist` are far faster than a loop over this.

    >>> distance("HELSINKI", "HELSSINI")
    2
    >>> distance(["L", "EH", "F", "T"], ["L", "AE", "F"])
    2
    """
    is_text = type(a) is str is type(b)
    if (is_text or type(a) is bytes is type(b)) and type(metric) in _UNIT and metric in _SWAPS:
        if is_text:
            a, b = normalize("NFC", a), normalize("NFC", b)  # type: ignore[arg-type]
        if len(a) <= MAX_STRING_LENGTH >= len(b):
            return text_distance()(a, b, is_text, _SWAPS[metric])
    pair, metric = pack([a, b]), resolve_metric(metric)
    if isinstance(metric, Levenshtein):
        return bounded_distance(pair.row(0), pair.row(1), UNBOUNDED, bool(metric.transpositions))
    return metric.paired(pair, pair, _FIRST, _SECOND).item()


def align(a: String, b: String, metric: MetricLike = "levenshtein") -> Alignment:
    """The cheapest edits that turn `a` into `b`. For many pairs, use `paired_alignments`.

    >>> alignment = align("kitten", "sitting")
    >>> [(edit.operation, edit.source, edit.target) for edit in alignment]
    [('substitute', 'k', 's'), ('substitute', 'e', 'i'), ('insert', '', 'g')]
    >>> print(alignment)
    k i t t e n ·
    ~ | | | ~ | +
    s i t t i n g
    """
    is_text = type(a) is str is type(b)
    if (is_text or type(a) is bytes is type(b)) and type(metric) in _UNIT and metric in _SWAPS:
        if is_text:
            a, b = normalize("NFC", a), normalize("NFC", b)  # type: ignore[arg-type]
        if len(a) <= MAX_STRING_LENGTH >= len(b):
            return MarkedAlignment(a, b, text_marks()(a, b, is_text, _SWAPS[metric]))
    return resolve_metric(metric).align(pack([a, b]))


def small_table(queries: object, references: object, metric: MetricLike) -> Array | None:
    """All distances between two short lists of words at unit costs; None for anything else."""
    if type(queries) is not list or type(references) is not list or type(metric) not in _UNIT:
        return None
    if metric not in _SWAPS or not 0 < len(queries) * len(references) <= _SMALL_TABLE_PAIRS:
        return None
    table: Array = text_table()(queries, references, _SWAPS[metric], _SMALL_TABLE_SYMBOLS)
    return table if len(table) else None
