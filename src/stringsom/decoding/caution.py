"""How far weights that were never tuned may overrule a recognizer.

Such weights suit natural-log scores and a model that knows the words. So they shrink with the gaps
between the recognizer's scores and with the share of known words, and a rival can gain only so much
on the recognizer's choice: least of all by being shorter, which any language model likes. Where
a few short lists hide the scale, the model gets the benefit of the doubt.
"""

from typing import NamedTuple, Self

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel

RIVALS = 9  # The hypotheses behind the best one whose gaps show the scale.

# Chosen on all the real lists of benchmarks/lm_untuned.py, for the least harm at any scale.
_NATURAL_GAPS = 0.7, 5.0  # Typical gaps in this range are taken for natural logarithms.
_TYPICAL = 0.25  # The quantile of the lists' gaps. Only the narrow ones can be overruled.
_COVERAGE_POWER = 3
_MARGIN = 1.0  # This comes off a rival's gain,
_COST_OF_A_WORD = 2.0  # and this for each word more or fewer.

_MOST_GAIN = 3.0  # So a rival that the recognizer finds 20 times less likely never wins.
_SLACK = 3.0  # A list whose own gaps are this much narrower than the rest has another scale.
_WORDS_A_CHANGE = 20  # The bounds are for a sentence, and grow with a longer text.
# One gap in 25 is a 25th of the typical one or less, so a lone gap says little about the scale.
_DOUBT_OF_ONE_GAP = 24


class Caution(NamedTuple):
    """For each of some lists, the factor on the weights, and what bounds a rival's gain."""

    trust: Array
    ceiling: Array
    margin: Array

    @classmethod
    def of(cls, scores: Array, offsets: Array, coverage: float) -> Self:
        """From the recognizer's scores, and the share of its words that the model knows."""
        gaps, rivals = _typical_gaps(scores, offsets)
        typical = float(np.quantile(gaps[rivals > 0], _TYPICAL)) if rivals.any() else 1.0
        scales = np.where(rivals > 0, np.minimum(typical, _SLACK * _doubt(rivals) * gaps), typical)
        least, most = _NATURAL_GAPS
        doubt = _doubt(rivals.sum())
        small = doubt * np.minimum(scales / least, 1)
        large = np.maximum(scales / most, 1)
        trust = np.minimum(small * coverage**_COVERAGE_POWER, 1) * large
        return cls(
            trust, _MOST_GAIN * np.minimum(small, 1) * large, np.full_like(trust, _MARGIN / doubt)
        )

    def only(self, index: int) -> "Caution":
        """That of one list."""
        return Caution(*(column[index : index + 1] for column in self))

    def restrain(self, gains: Array, words: Array, chosen: Array, offsets: Array) -> Array:
        """What is left of the weighted scores of hypotheses that have so many `words`.

        The lists start at `offsets`, and `chosen` has the recognizer's choice in each.
        """
        return _restrain(self, gains, words, chosen, offsets)


def _doubt(gaps: Array) -> Array:
    """How many times wider the typical gap may be than so few suggest."""
    return np.asarray(1 + _DOUBT_OF_ONE_GAP / np.maximum(gaps, 1) ** 2)


@kernel
def _typical_gaps(scores: Array, offsets: Array) -> tuple[Array, Array]:
    """For each list, the expected gap behind its best score, and how many lower ones show it.

    Among the highest of many scores, the gap behind the rth is about 1/r of the first gap.
    """
    gaps, rivals = np.zeros(len(offsets) - 1), np.zeros(len(offsets) - 1, np.int64)
    for index in range(len(gaps)):
        own = scores[offsets[index] : offsets[index + 1]]
        best = last = own.max()
        shares = 0.0
        for rank in range(1, RIVALS + 1):
            tied, following = last - 1e-12 * abs(last), -np.inf
            for score in own:
                following = max(following, score if score < tied else -np.inf)
            if following == -np.inf:
                break
            last, shares = following, shares + 1 / rank
            gaps[index], rivals[index] = (best - last) / shares, rank
    return gaps, rivals


@kernel
def _restrain(caution: Caution, gains: Array, words: Array, chosen: Array, offsets: Array) -> Array:
    kept = np.empty(len(gains))
    for index, own in enumerate(chosen):
        trust, margin = caution.trust[index], caution.margin[index]
        allowed = max(words[own] / _WORDS_A_CHANGE, 1)
        for rival in range(offsets[index], offsets[index + 1]):
            lead = gains[rival] - gains[own]
            changes = abs(words[rival] - words[own])
            bound = allowed * caution.ceiling[index] if changes <= allowed else 0
            earned = min(max(trust * (lead - margin - _COST_OF_A_WORD * changes), 0), bound)
            kept[rival] = trust * gains[own] + min(trust * lead, earned)
    return kept
