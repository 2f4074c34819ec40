"""How a string differs from its prototype, as one sign for each step of their alignment."""

from stringsom.metrics.alignment import Edit
from stringsom.metrics.base import Metric
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.symbols.packed import Packed

KEPT, REPLACED, EXTRA, MISSING = "=~+-"


def edit_marks(pair: Packed, metric: Metric) -> str:
    """The signs for a string and its prototype. A metric without edits gets unit costs.

    >>> from stringsom.symbols.packing import pack
    >>> edit_marks(pack(["xabdef", "abcdeg"]), Levenshtein())
    '+==-==~'
    >>> from stringsom import WeightedLevenshtein
    >>> edit_marks(pack(["barn", "bam"]), WeightedLevenshtein(substitutions={("rn", "m"): 0.2}))
    '==~+'
    """
    aligner = Levenshtein() if type(metric).align is Metric.align else metric
    return "".join(map(_marks, aligner.align(pair).steps))


def _marks(step: Edit) -> str:
    """An alignment turns the string into the prototype, so what it deletes is extra."""
    if step.operation == "match":
        return KEPT
    own, others = len(step.source), len(step.target)
    return REPLACED * min(own, others) + EXTRA * (own - others) + MISSING * (others - own)
