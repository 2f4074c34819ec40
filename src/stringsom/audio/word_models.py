"""A left-to-right hidden Markov model for each word, as profiles for the forward algorithm.

States are numbered through all the words, and the last is silence, which may come before and after
any word. A state is a column of a profile; staying in it is an insertion before the next column.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stringsom.audio import settings
from stringsom.hmm.forward import ProfileLayout, log_end_totals, log_total_table
from stringsom.hmm.viterbi import viterbi
from stringsom.runtime.arrays import Array
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed, offsets_of

SILENCE = -1


@dataclass(frozen=True, eq=False)
class WordModels:
    """Methods take `odds`, of shape (frames, states): how well each state fits each frame."""

    sizes: Array  # (words,): the number of states of each

    @cached_property
    def offsets(self) -> Array:
        """The first state of each word and, last, the state of silence."""
        return offsets_of(self.sizes)

    @property
    def state_count(self) -> int:
        """The number of states, with silence."""
        return int(self.offsets[-1]) + 1

    def states(self, word: int) -> Array:
        """The states of a word in their order, and then SILENCE."""
        own = range(0) if word == SILENCE else range(*self.offsets[word : word + 2])
        return np.array([*own, SILENCE])

    def scores(self, odds: Array) -> Array:
        """The log odds that the frames are each word, with nothing but silence around it."""
        profiles = self._layout.profiles(_weights(odds, self._layout.symbols))
        logs = log_total_table(profiles, _frame_numbers(odds), np.array([0, len(odds)]))
        return logs.ravel()[: len(self.sizes)]

    def end_scores(self, odds: Array) -> Array:
        """The log odds that each word ends before each frame, of shape (frames + 1, words)."""
        profiles = self._layout.profiles(_weights(odds, self._layout.symbols, silence=0))
        return log_end_totals(profiles, _frame_numbers(odds))

    @cached_property
    def _layout(self) -> ProfileLayout:
        states = np.arange(self.offsets[-1], dtype=np.int32)
        return ProfileLayout.of(Packed(states, self.offsets, Alphabet("tuple")))


def align(odds: Array) -> Array:
    """Each frame's place in one word, or SILENCE. The columns of `odds` are the word's `states`."""
    size = odds.shape[1] - 1
    frames, columns, _ = viterbi(_one_word(odds, silence=1), _frame_numbers(odds))
    places = columns[1:][np.diff(frames) > 0] - 1
    places[(places == size - 1) & (odds[:, SILENCE] > odds[:, size - 1])] = SILENCE
    return places


def start_of(odds: Array) -> int:
    """The frame at which a word starts that ends with the last frame; `odds` as for `align`."""
    return int(viterbi(_one_word(odds, silence=0), _frame_numbers(odds), True).source_positions[0])


def _one_word(odds: Array, silence: float) -> Array:
    return _weights(odds, np.append(np.arange(odds.shape[1] - 1), SILENCE), silence)


def _weights(odds: Array, columns: Array, silence: float = 1) -> Array:
    """The weights of profiles, with each frame as a symbol. A word's end column has SILENCE."""
    odds, previous, is_end = odds.astype(np.float64), np.roll(columns, 1), columns == SILENCE
    stays = odds[:, previous] * np.where(previous == SILENCE, silence, settings.STAY)
    stays[:, is_end] += silence * odds[:, SILENCE, None]
    return np.vstack([odds[:, columns] * ~is_end, stays, np.where(is_end, 1, settings.SKIP)])


def _frame_numbers(odds: Array) -> Array:
    return np.arange(len(odds), dtype=np.int32)
