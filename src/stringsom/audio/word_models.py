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
from stringsom.runtime.jit import kernel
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
        profiles = self._layout.profiles(_weights(odds, self._layout.symbols, 1.0))
        logs = log_total_table(profiles, _frame_numbers(odds), np.array([0, len(odds)]))
        return logs.ravel()[: len(self.sizes)]

    def end_scores(self, odds: Array) -> Array:
        """The log odds that each word ends before each frame, of shape (frames + 1, words)."""
        profiles = self._layout.profiles(_weights(odds, self._layout.symbols, 0.0))
        return log_end_totals(profiles, _frame_numbers(odds))

    @cached_property
    def _layout(self) -> ProfileLayout:
        states = np.arange(self.offsets[-1], dtype=np.int32)
        return ProfileLayout.of(Packed(states, self.offsets, Alphabet("tuple")))


def align(odds: Array) -> Array:
    """Each frame's place in one word, or SILENCE. The columns of `odds` are the word's `states`."""
    size = odds.shape[1] - 1
    frames, columns, _ = viterbi(_one_word(odds, silence=1.0), _frame_numbers(odds))
    places = columns[1:][np.diff(frames) > 0] - 1
    places[(places == size - 1) & (odds[:, SILENCE] > odds[:, size - 1])] = SILENCE
    return places


def start_of(odds: Array) -> int:
    """The frame at which a word starts that ends with the last frame; `odds` as for `align`."""
    return int(
        viterbi(_one_word(odds, silence=0.0), _frame_numbers(odds), True).source_positions[0]
    )


def _one_word(odds: Array, silence: float) -> Array:
    columns = np.arange(odds.shape[1], dtype=np.int32)
    columns[-1] = SILENCE
    return _weights(np.ascontiguousarray(odds), columns, silence)


@kernel
def _weights(odds: Array, columns: Array, silence: float) -> Array:
    """The weights of profiles, with each frame as a symbol. A word's end column has SILENCE."""
    frames = len(odds)
    weights = np.empty((2 * frames + 1, len(columns)))
    for column, state in enumerate(columns):
        previous, is_end = columns[column - 1], state == SILENCE
        stay = silence if previous == SILENCE else settings.STAY
        for frame in range(frames):
            pause = silence * odds[frame, SILENCE] if is_end else 0
            weights[frame, column] = 0 if is_end else odds[frame, state]
            weights[frames + frame, column] = stay * odds[frame, previous] + pause
        weights[-1, column] = 1 if is_end else settings.SKIP
    return weights


def _frame_numbers(odds: Array) -> Array:
    return np.arange(len(odds), dtype=np.int32)
