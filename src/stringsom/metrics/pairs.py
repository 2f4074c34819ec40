"""The distance and the alignment of one pair of strings."""

from collections.abc import Callable
from functools import cache
from typing import Any
from unicodedata import normalize

from stringsom.metrics.alignment import Alignment
from stringsom.metrics.bit_parallel import WORD_BITS, short_text_distance
from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.runtime.intrinsics import entry_point
from stringsom.symbols.alphabet import String
from stringsom.symbols.packing import pack


def distance(a: String, b: String, metric: MetricLike = "levenshtein") -> Any:
    """The distance from `a` to `b`: an int at unit costs, otherwise a float.

    For more than a few pairs, `cdist` is hundreds of times faster than a loop over this.

    >>> distance("HELSINKI", "HELSSINI")
    2
    >>> distance(["L", "EH", "F", "T"], ["L", "AE", "F"])
    2
    """
    if metric == "levenshtein" and type(a) is str and type(b) is str:
        a, b = normalize("NFC", a), normalize("NFC", b)
        if len(a) <= WORD_BITS >= len(b):
            return _compiled_short_distance()(a, b)
    pair = pack([a, b])
    return resolve_metric(metric).table(pair[:1], pair[1:]).item()


def align(a: String, b: String, metric: MetricLike = "levenshtein") -> Alignment:
    """The cheapest edits that turn `a` into `b`, in time and memory ``len(a) * len(b)``.

    >>> alignment = align("kitten", "sitting")
    >>> [(edit.operation, edit.source, edit.target) for edit in alignment]
    [('substitute', 'k', 's'), ('substitute', 'e', 'i'), ('insert', '', 'g')]
    >>> print(alignment)
    k i t t e n ·
    ~ | | | ~ | +
    s i t t i n g
    """
    return resolve_metric(metric).align(pack([a, b]))


@cache
def _compiled_short_distance() -> Callable[[str, str], int]:
    """The kernel without its dispatcher, which takes microseconds to find the type of a str."""
    return entry_point(short_text_distance, "", "")
