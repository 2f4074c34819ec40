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
        self._counts, self._hopeful = np.diff(offsets), np.arange(len(heard))
        self._gains, self._chosen = np.zeros(len(heard)), first_best(heard, offsets)
        fewest_words = least_length * words[self._chosen]
        self._stubs = np.flatnonzero(words < fewest_words.repeat(self._counts))

    def revise(self, gains: Array) -> None:
        """Take new gains of the hopeful. The others move as the worst of those in their list."""
        if len(gains) < len(self._gains):
            moves = gains - self._gains[self._hopeful]
            worst = np.minimum.reduceat(moves, self._hopeful.searchsorted(self._offsets[:-1]))
            self._gains += worst.repeat(self._counts)
        self._gains[self._hopeful] = gains
        kept = self._gains.copy()
        choices = self._chosen[self._offsets.searchsorted(self._stubs, "right") - 1]
        kept[self._stubs] = np.minimum(kept[self._stubs], kept[choices])
        if self._caution:
            kept = self._caution.restrain(kept, self._words, self._chosen, self._offsets)
        self.scores = self._heard + kept

    def narrow(self, reach: float) -> Array:
        """Give up on those that a gain of `reach` would not bring level with the best.

        Return the places of the rest among those that were hopeful. Caution compares rivals with
        the recognizer's choice, so then that one stays.
        """
        scores = self.scores[self._hopeful]
        firsts = self._hopeful.searchsorted(self._offsets)
        trust = self._caution.trust if self._caution else 1
        least = np.maximum.reduceat(scores, firsts[:-1]) - trust * reach
        is_hopeful = scores >= least.repeat(np.diff(firsts))
        if self._caution:
            is_hopeful[self._hopeful.searchsorted(self._chosen)] = True
        self._hopeful = self._hopeful[is_hopeful]
        return np.flatnonzero(is_hopeful)


def first_best(scores: Array, offsets: Array) -> Array:
    """The place among all scores of each list's highest."""
    highest = np.maximum.reduceat(scores, offsets[:-1]).repeat(np.diff(offsets))
    places = np.flatnonzero(scores == highest)
    return np.asarray(places[places.searchsorted(offsets[:-1])])
