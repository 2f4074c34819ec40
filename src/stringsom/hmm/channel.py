"""The error model of consensus: a pair hidden Markov model of how an original turns into a read.

The original's symbols are taken in turn. At each step the channel copies the next one, replaces it,
drops it, or inserts a symbol before it. The probabilities depend on that next symbol, on the last
few symbols *of the read*, and on whether the step before was an insertion or a deletion. So the
model knows runs of one letter and bursts of errors. And as its context lies in the read, a mutation
of the original changes a single column of the table, which makes scoring all mutations cheap.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from stringsom.hmm.estimation import normalised, smoothed
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed

# The kinds of step. A state is the kind of the step before.
PAIR, INSERT, DELETE = range(3)

# Tuned like `averages.consensus.settings`, on the even clusters of the nanopore reads.
_MOST_CLASSES = 32
# If the classes would cover less of the reads, the symbols are words, and all are treated alike.
_LEAST_COVER = 0.8
# Errors that fall on rare symbols fall on a few that look or sound alike, however many there are.
_MOST_RIVALS = 8
# A word of an outlier is one of so many. With fewer, a poor transcript would pass for an outlier.
_MOST_UNRELATED = 16  # Chosen on the even tasks of the crowd's transcripts.
LONGEST_HISTORY = 3
_MOST_ENTRIES = 40_000
_SYMBOLS_A_CONTEXT = 50
# By state: the probabilities of a copy, a replacement, an insertion and a deletion at first.
_FIRST_GUESS = np.array([[88, 4, 4, 4], [70, 4, 25, 1], [70, 4, 1, 25]]) / 100
_GUESS_STRENGTH = 30


class Parameters(NamedTuple):
    """A trained channel as the kernels read it.

    For C classes of symbols, `probabilities` is a flat (histories, C + 1, C + 2, 3, 3) array: the
    read's last classes, the newest first; its next class, or C at its end; the original's next
    class, C at its end, or C + 1 if that symbol is the read's next; the kind of step; the state.
    """

    probabilities: Array
    shorter_histories: Array  # Each history without its oldest class. A table spares a division.
    classes: Array  # The class of each code and, last, for the code -1, C.
    null_cost: float  # Minus the log probability of a symbol under the null model: drawn at random.
    outlier_cost: float  # The same for a symbol of an unrelated read, which may be any word at all.


@dataclass(frozen=True)
class ReadChannel:
    """The shape of a model. The commonest symbols are classes, and all others share the last."""

    classes: Array
    members: Array  # (C,): how many symbols each class is taken to have
    history: int

    @classmethod
    def for_reads(cls, reads: Packed) -> Self:
        """As much detail as `reads` can fill in."""
        frequencies = np.bincount(reads.codes, minlength=len(reads.alphabet))
        ranks = np.argsort(-frequencies, kind="stable").argsort()
        is_vocabulary = frequencies[ranks < _MOST_CLASSES].sum() <= _LEAST_COVER * len(reads.codes)
        count = 1 if is_vocabulary else min(len(frequencies), _MOST_CLASSES)
        members = np.ones(count)
        members[-1] = np.clip(len(frequencies) - count + 1, 1, _MOST_RIVALS)
        contexts = len(reads.codes) / _SYMBOLS_A_CONTEXT
        histories = min(contexts / count, _MOST_ENTRIES / (count + 2) ** 2)
        history = sum(count**length <= histories for length in range(1, LONGEST_HISTORY + 1))
        return cls(np.append(np.minimum(ranks, count - 1), count), members, history)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the probabilities before they are flattened."""
        count = len(self.members)
        return count**self.history, count + 1, count + 2, 3, 3

    def untrained(self) -> Parameters:
        """The parameters of a first guess."""
        return self._parameters(_first_guess(tuple(self.members.tolist()), self.history))

    def fit(self, counts: Array) -> Parameters:
        """The parameters for these counts of steps, which are laid out like the probabilities.

        Each context is smoothed with the one with a shorter history, and the symbols alone with
        the rates of all symbols together.
        """
        events = self._events_of(counts.reshape(self.shape))
        probabilities = self._pooled(events.sum(axis=0))[None]
        for length in range(self.history + 1):
            level = events.reshape(len(self.members) ** length, -1, *events.shape[1:]).sum(axis=1)
            prior = np.repeat(probabilities, len(level) // len(probabilities), axis=0)
            probabilities = smoothed(level, prior)
        return self._parameters(self._laid_out(probabilities).ravel())

    def _parameters(self, probabilities: Array) -> Parameters:
        null_cost = float(np.log(max(self.members.sum(), 2)))
        outlier_cost = max(
            null_cost, float(np.log(np.clip(len(self.classes) - 1, 1, _MOST_UNRELATED)))
        )
        shorter = np.arange(self.shape[0]) // len(self.members)
        return Parameters(probabilities, shorter, self.classes, null_cost, outlier_cost)

    def _events_of(self, counts: Array) -> Array:
        """Counts as (histories, C + 1, states, events).

        The events are a replacement by each class, the insertion of each, a deletion and a copy.
        """
        count = len(self.members)
        own = np.arange(len(self.members))
        same, others = counts[:, own, -1], counts[:, :, :-1].copy()
        others[:, own, own, INSERT:] += same[:, :, INSERT:]
        events = np.zeros((len(counts), count + 1, 3, 2 * count + 2))
        events[..., :count] = np.moveaxis(others[:, :count, :, PAIR], 1, -1)
        events[..., count:-2] = np.moveaxis(others[:, :count, :, INSERT], 1, -1)
        events[..., -2] = others[:, :, :, DELETE].sum(axis=1)
        events[:, :count, :, -1] = same[:, :, PAIR]
        return events

    def _laid_out(self, events: Array) -> Array:
        """The inverse of `_events_of`, for probabilities."""
        count = len(self.members)
        own = np.arange(len(self.members))
        probabilities = np.zeros(self.shape)
        rivals = np.maximum(self.members - np.eye(count + 1, count), 1)[:, None]
        probabilities[:, :count, :-1, PAIR] = np.moveaxis(events[..., :count] / rivals, -1, 1)
        probabilities[:, :count, :-1, INSERT] = np.moveaxis(
            events[..., count:-2] / self.members, -1, 1
        )
        probabilities[:, :, :-1, DELETE] = events[:, None, :, :, -2]
        probabilities[:, own, -1] = probabilities[:, own, own]
        probabilities[:, :count, -1, PAIR] = events[:, :count, :, -1]
        return probabilities

    def _pooled(self, events: Array) -> Array:
        """Probabilities (C + 1, states, events) from rates that all symbols share."""
        count = len(self.members)
        kinds = np.repeat([1, 2, 3, 0], [count, count, 1, 1])
        totals = [np.bincount(kinds, state) for state in events[:count].sum(axis=0)]
        rates = np.array(totals) + _GUESS_STRENGTH * _FIRST_GUESS
        probabilities = rates[:, kinds] * self._shares[:, None]
        probabilities[count, :, -2] = rates[:, [0, 1, 3]].sum(
            axis=1
        )  # All but an insertion is the end.
        return normalised(probabilities)

    @cached_property
    def _shares(self) -> Array:
        """(C + 1, events): the share of each event in its kind, if all symbols are alike."""
        count = len(self.members)
        rivals = self.members - np.eye(count)
        shares = np.ones((count + 1, 2 * count + 2))
        shares[:count, :count] = rivals / max(self.members.sum() - 1, 1)
        shares[:, count:-2] = self.members / self.members.sum()
        shares[count, :count] = shares[count, -1] = 0
        return shares


@lru_cache(maxsize=16)
def _first_guess(members: tuple[float, ...], history: int) -> Array:
    """It is kept, because making it takes longer than the consensus of one cluster."""
    channel = ReadChannel(np.arange(len(members) + 1), np.array(members), history)
    return channel.fit(np.zeros(channel.shape)).probabilities
