"""The hypotheses of some lists, scored in rounds. Each costlier round is only for the hopeful."""

import numpy as np

from stringsom.decoding.caution import Caution
from stringsom.runtime.arrays import Array


class Contest:
    """Hypotheses with the recognizer's scores and so many `words`, in lists that `offsets` cut.

    `scores` are the recognizer's plus the latest gains, as far as any `caution` allows those. A
    rival with less than the `least_length` of the recognizer's choice, as a share, gains nothing.
    """

    def __init__(
        self,
        heard: Array,
        offsets: Array,
        words: Array,
        caution: Caution | None = None,
        least_length: float = 0.0,
    ) -> None:
        self.scores = self._heard = heard
        self._offsets, self._words, self._caution = offsets, words, caution
        self._counts = np.diff(offsets)
        self._hopeful = np.arange(len(heard))
        self._gains = np.zeros(len(heard))
        self._chosen = first_best(heard, offsets)
        fewest_words = least_length * words[self._chosen]
        self._stubs = np.flatnonzero(words < fewest_words.repeat(self._counts))

    def revise(self, gains: Array) -> None:
        """Take new gains of the hopeful. The others move as the worst of those in their list."""
        if len(gains) < len(self._gains):
            moves = gains - self._gains[self._hopeful]
            firsts = self._hopeful.searchsorted(self._offsets)
            is_open = np.diff(firsts) > 0
            worst = np.zeros(len(self._counts))
            worst[is_open] = np.minimum.reduceat(moves, firsts[:-1][is_open])
            self._gains += worst.repeat(self._counts)
        self._gains[self._hopeful] = gains
        self.scores = self._scores_with(self._gains.copy())

    def narrow(self, reach: float) -> Array:
        """Give up on those that a gain of `reach` would not bring level with the best.

        Return the places of the rest among those that were hopeful. Caution compares rivals with
        the recognizer's choice, so that one stays for as long as any of them does.
        """
        trust = self._caution.trust if self._caution else 1
        firsts = self._offsets[:-1]
        least = np.maximum.reduceat(self.scores, firsts) - trust * reach
        is_hopeful = np.zeros(len(self.scores), np.bool_)
        is_hopeful[self._hopeful] = True
        is_hopeful &= self.scores >= least.repeat(self._counts)
        if self._caution:
            is_hopeful &= self._would_overrule(reach)
            is_hopeful[self._chosen] = np.logical_or.reduceat(is_hopeful, firsts)
        kept = np.flatnonzero(is_hopeful[self._hopeful])
        self._hopeful = self._hopeful[kept]
        return kept

    def _would_overrule(self, gain: float) -> Array:
        """Which rivals that much more would bring level with the recognizer's choice."""
        gains = self._gains + gain
        gains[self._chosen] = self._gains[self._chosen]
        would: Array = self._scores_with(gains) >= self.scores[self._chosen].repeat(self._counts)
        would[self._chosen] = False
        return would

    def _scores_with(self, gains: Array) -> Array:
        """The scores that `gains` would make. Those of stubs are lowered in place."""
        choices = self._chosen[self._offsets.searchsorted(self._stubs, "right") - 1]
        gains[self._stubs] = np.minimum(gains[self._stubs], gains[choices])
        if self._caution:
            gains = self._caution.restrain(gains, self._words, self._chosen, self._offsets)
        return np.asarray(self._heard + gains)


def first_best(scores: Array, offsets: Array) -> Array:
    """The place among all scores of each list's highest."""
    highest = np.maximum.reduceat(scores, offsets[:-1]).repeat(np.diff(offsets))
    places = np.flatnonzero(scores == highest)
    return np.asarray(places[places.searchsorted(offsets[:-1])])
