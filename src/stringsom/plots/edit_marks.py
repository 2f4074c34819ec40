"""How a string differs from its prototype, as one sign for each step of their alignment."""

from stringsom.metrics.alignment import Edit
from stringsom.metrics.base import Metric
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.relative import Relative
from stringsom.symbols.packed import Packed

KEPT, REPLACED, EXTRA, MISSING = "=~+-"


def edit_marks(strings: Packed, prototypes: Packed, metric: Metric) -> list[str]:
    """The signs for each string and the prototype beside it, which share an alphabet.

    >>> from stringsom.symbols.packing import pack
    >>> pair = pack(["xabdef", "abcdeg"])
    >>> edit_marks(pair[:1], pair[1:], Levenshtein())
    ['+==-==~']
    >>> from stringsom import WeightedLevenshtein
    >>> pair = pack(["barn", "bam"])
    >>> edit_marks(pair[:1], pair[1:], WeightedLevenshtein(substitutions={("rn", "m"): 0.2}))
    ['==~+']
    """
    alignments = aligner_of(metric).alignments(strings, prototypes)
    return ["".join(map(_marks, alignment.steps)) for alignment in alignments]


def aligner_of(metric: Metric) -> Metric:
    """What gives a metric's edits: itself, or unit costs if it is not made of any."""
    if isinstance(metric, Relative):
        return aligner_of(metric.metric)
    return Levenshtein() if type(metric).align is Metric.align else metric


def _marks(step: Edit) -> str:
    """An alignment turns the string into the prototype, so what it deletes is extra."""
    if step.operation == "match":
        return KEPT
    own, others = len(step.source), len(step.target)
    return REPLACED * min(own, others) + EXTRA * (own - others) + MISSING * (others - own)
