"""Pronounce words that no dictionary has, by analogy with those that one does have.

Each letter of the dictionary is aligned with the phones that it stands for: none, one or two. A new
word's letter then takes the vote of those whose neighbours are most like its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed, offsets_of
from stringsom.symbols.packing import pack

_BITS_A_LETTER = 5
# A context is a letter and its neighbours, the most telling first, as the digits of one number.
# So in sorted order, contexts lie beside those that they share most with.
_NEIGHBOURS = np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, 5])
_VOTERS = 8  # On each side.
_WORTH_OF_A_NEIGHBOUR = 4.0
_ALIGNED_FIRST, _ROUNDS = 8000, 3


@dataclass(frozen=True, eq=False)
class LetterToSound:
    """The sorted contexts of a dictionary's letters, and the sound of each.

    A sound is a number of two digits, each 0 or one more than the code of a phone.

    >>> rules = LetterToSound.learn(["cat", "cent", "tax", "tent"], ["kat", "sent", "taks", "tent"])
    >>> rules.pronounce(["cant", "cet"])
    ['kant', 'set']
    """

    letters: Alphabet
    phones: Alphabet
    contexts: Array
    sounds: Array

    @classmethod
    def learn(cls, words: Sequence[str], pronunciations: Sequence[str]) -> Self:
        """From words of at most 30 different letters, and their phones, a character each."""
        spelled, spoken = pack(words), pack(pronunciations)
        sounds = _aligned(spelled, spoken)
        contexts = _contexts(spelled.codes, spelled.offsets)[sounds >= 0]
        order = contexts.argsort(kind="stable")
        return cls(spelled.alphabet, spoken.alphabet, contexts[order], sounds[sounds >= 0][order])

    def pronounce(self, words: Sequence[str]) -> list[str]:
        """The phones of each word. A new letter, such as a digit, stands for itself."""
        spelled, base = pack(words, self.letters), len(self.phones) + 1
        contexts = _contexts(np.minimum(spelled.codes, len(self.letters)), spelled.offsets)
        distinct, places = np.unique(contexts, return_inverse=True)
        sounds = _vote(self.contexts, self.sounds, distinct, base**2)[places]
        codes = np.column_stack(np.divmod(sounds, base)) - 1
        is_foreign = spelled.codes >= len(self.letters)
        codes[is_foreign] = -1
        codes[is_foreign, 0] = spelled.codes[is_foreign] - len(self.letters) + len(self.phones)
        symbols = self.phones.symbols + spelled.alphabet.symbols[len(self.letters) :]
        offsets = offsets_of((codes >= 0).sum(1))[spelled.offsets]
        return Packed(codes[codes >= 0], offsets, Alphabet("str", symbols)).unpack()


def _aligned(words: Packed, phones: Packed) -> Array:
    """The sound of each letter by Viterbi training, or -1 in a word with too many phones."""
    base, step = len(phones.alphabet) + 1, len(words) // _ALIGNED_FIRST + 1

    def costs_of(letters: Array, sounds: Array) -> Array:
        counts = np.full((len(words.alphabet), base**2), 0.01)
        np.add.at(counts, (letters[sounds >= 0], sounds[sounds >= 0]), 1)
        return np.asarray(np.log(counts.sum(1, keepdims=True) / counts))

    is_even = words.lengths == phones.lengths  # Such words mostly have a phone for each letter.
    costs = costs_of(*(words[even := np.flatnonzero(is_even)].codes, phones[even].codes + 1))
    costs[:, 0] = np.log(5)
    some, theirs = words[::step], phones[::step]
    for _ in range(_ROUNDS):
        sounds = _viterbi(some.codes, some.offsets, theirs.codes, theirs.offsets, costs, base)
        costs = costs_of(some.codes, sounds)
    return _viterbi(words.codes, words.offsets, phones.codes, phones.offsets, costs, base)


@kernel
def _viterbi(
    letters: Array, offsets: Array, phones: Array, phone_offsets: Array, costs: Array, base: int
) -> Array:
    sounds = np.full(len(letters), -1, np.int32)
    shape = np.diff(offsets).max() + 1, np.diff(phone_offsets).max() + 1
    best, lasts = np.empty(shape), np.zeros(shape, np.int32)
    for word in range(len(offsets) - 1):
        spelled = letters[offsets[word] : offsets[word + 1]]
        spoken = phones[phone_offsets[word] : phone_offsets[word + 1]]
        best[0], best[0, 0] = np.inf, 0
        for i, letter in enumerate(spelled):
            for j in range(len(spoken) + 1):
                least, last, sound = best[i, j] + costs[letter, 0], 0, 0
                for count in range(1, min(j, 2) + 1):
                    sound += (spoken[j - count] + 1) * (base if count == 2 else 1)
                    if best[i, j - count] + costs[letter, sound] < least:
                        least, last = best[i, j - count] + costs[letter, sound], sound
                best[i + 1, j], lasts[i + 1, j] = least, last
        j = len(spoken)
        for i in range(len(spelled) if j <= 2 * len(spelled) else 0, 0, -1):
            sound = sounds[offsets[word] + i - 1] = lasts[i, j]
            j -= int(sound > 0) + int(sound >= base)
    return sounds


@kernel
def _contexts(letters: Array, offsets: Array) -> Array:
    contexts = np.zeros(len(letters), np.int64)
    for word in range(len(offsets) - 1):
        start, stop = offsets[word], offsets[word + 1]
        for place in range(start, stop):
            for shift in _NEIGHBOURS:
                digit = letters[place + shift] + 1 if start <= place + shift < stop else 0
                contexts[place] = contexts[place] << _BITS_A_LETTER | digit
    return contexts


@kernel
def _vote(contexts: Array, sounds: Array, queries: Array, sound_count: int) -> Array:
    winners, votes = np.zeros(len(queries), np.int32), np.zeros(sound_count)
    for query, place in enumerate(np.searchsorted(contexts, queries)):
        low, high = max(place - _VOTERS, 0), min(place + _VOTERS, len(contexts))
        for voter in range(low, high):
            difference, worth = contexts[voter] ^ queries[query], 1.0
            while difference:
                difference, worth = difference >> _BITS_A_LETTER, worth / _WORTH_OF_A_NEIGHBOUR
            votes[sounds[voter]] += worth
            if votes[sounds[voter]] > votes[winners[query]]:
                winners[query] = sounds[voter]
        for voter in range(low, high):
            votes[sounds[voter]] = 0
    return winners
