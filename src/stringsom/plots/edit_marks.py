"""How a string differs from its prototype, as one sign for each step of their alignment."""

from stringsom.metrics.base import Metric
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.symbols.packed import Packed

KEPT, REPLACED, EXTRA, MISSING = "=~+-"

# An alignment turns the string into the prototype, so what it deletes is extra in the string.
_MARKS = {
    "match": KEPT,
    "substitute": REPLACED,
    "transpose": REPLACED * 2,
    "delete": EXTRA,
    "insert": MISSING,
}


def edit_marks(pair: Packed, metric: Metric) -> str:
    """The signs for a string and its prototype. A metric without edits gets unit costs.

    >>> from stringsom.symbols.packing import pack
    >>> edit_marks(pack(["xabdef", "abcdeg"]), Levenshtein())
    '+==-==~'
    """
    aligner = Levenshtein() if type(metric).align is Metric.align else metric
    return "".join([_MARKS[step.operation] for step in aligner.align(pair).steps])
