"""Pronounce words that no dictionary has, by analogy with those that one does have.

Each letter of the dictionary is aligned with the phones that it stands for: none, one or two. A new
word's letter then takes the vote of those whose neighbours are most like its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, inline_leaf, kernel, leaf
from stringsom.runtime.lanes import bits, load_n
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed, offsets_of
from stringsom.symbols.packing import pack

_BITS_A_LETTER = 5
# A context is a letter and its neighbours, the most telling first, as the digits of one number.
# So in sorted order, contexts lie beside those that they share most with.
_NEIGHBOURS = np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, 5])
_BUCKET_BITS = 4 * _BITS_A_LETTER
_BITS_IN_A_BUCKET = len(_NEIGHBOURS) * _BITS_A_LETTER - _BUCKET_BITS
_VOTERS = 8  # On each side.
_LANES = 2 * _VOTERS
_WORTH_OF_A_NEIGHBOUR = 4.0
# Of a voter, by the highest bit in which it differs from the query, counted from 1.
_WORTHS = _WORTH_OF_A_NEIGHBOUR ** -np.ceil(np.arange(64) / _BITS_A_LETTER)
_ALIGNED_FIRST, _ROUNDS = 8000, 3


@dataclass(frozen=True, eq=False)
class LetterToSound:
    """The sorted contexts of a dictionary's letters, and the sound of each.

    A sound is a number of two digits, each 0 or one more than the code of a phone. The contexts
    that begin with the same digits are a *bucket*; `starts` says where each begins, and `settled`
    has its sound if all who could vote on it agree, or else -1.

    >>> spoken = pack(["kat", "sent", "taks", "tent"])
    >>> rules = LetterToSound.learn(pack(["cat", "cent", "tax", "tent"]), spoken)
    >>> rules.pronounce(["cant", "cet"]).unpack()
    ['kant', 'set']
    """

    letters: Alphabet
    phones: Alphabet
    contexts: Array
    sounds: Array
    starts: Array
    settled: Array

    @classmethod
    def learn(cls, spelled: Packed, spoken: Packed) -> Self:
        """From words of at most 30 different letters, and their phones."""
        sounds = _aligned(spelled, spoken)
        contexts = _contexts(spelled.codes, spelled.offsets)[sounds >= 0]
        order = contexts.argsort(kind="stable")
        contexts, sounds = contexts[order], sounds[sounds >= 0][order]
        sizes = np.bincount(contexts >> _BITS_IN_A_BUCKET, minlength=1 << _BUCKET_BITS)
        starts = offsets_of(sizes).astype(np.int32)
        changes = np.r_[0, np.cumsum(sounds[1:] != sounds[:-1])]
        first = (starts[:-1] - _VOTERS).clip(0)
        last = (starts[1:] + _VOTERS).clip(max=len(sounds)) - 1
        settled = np.where(changes[first] == changes[last], sounds[first], -1).astype(np.int16)
        return cls(spelled.alphabet, spoken.alphabet, contexts, sounds, starts, settled)

    def pronounce(self, words: Sequence[str]) -> Packed:
        """The phones of each word. A new letter, such as a digit, stands for itself."""
        spelled = pack(words, self.letters)
        base = len(self.phones) + 1
        contexts = _contexts(np.minimum(spelled.codes, len(self.letters)), spelled.offsets)
        sounds = self.settled[contexts >> _BITS_IN_A_BUCKET].astype(np.int32)
        unsettled = np.flatnonzero(sounds < 0)
        unsettled = unsettled[contexts[unsettled].argsort()]  # Then the voters stay in the cache.
        winners = np.empty(len(unsettled), np.int32)
        votes = np.zeros(base**2)
        _vote(self.contexts, self.sounds, self.starts, contexts[unsettled], votes, winners)
        sounds[unsettled] = winners
        new_letters = spelled.alphabet.symbols[len(self.letters) :]
        alphabet = self.phones.extended(new_letters)
        own_codes = np.array([-1] * len(self.letters) + [alphabet.codes[s] for s in new_letters])
        codes = np.empty(2 * len(sounds), np.int32)
        offsets = np.zeros_like(spelled.offsets)
        _spell(sounds, base, own_codes[spelled.codes], spelled.offsets, codes, offsets)
        return Packed(codes[: offsets[-1]], offsets, alphabet)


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
                least = best[i, j] + costs[letter, 0]
                last = 0
                sound = 0
                for count in range(1, min(j, 2) + 1):
                    sound += (spoken[j - count] + 1) * (base if count == 2 else 1)
                    if best[i, j - count] + costs[letter, sound] < least:
                        least = best[i, j - count] + costs[letter, sound]
                        last = sound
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


@leaf
def _vote(
    contexts: Array, sounds: Array, starts: Array, queries: Array, votes: Array, winners: Array
) -> None:
    """Write the sound for each of the sorted `queries`."""
    place = 0
    for row, query in enumerate(queries):
        place = max(place, starts[query >> _BITS_IN_A_BUCKET])
        while place < len(contexts) and contexts[place] < query:
            place += 1
        low = max(place - _VOTERS, 0)
        high = min(place + _VOTERS, len(contexts))
        if row and query == queries[row - 1]:
            winners[row] = winners[row - 1]
        elif high - low == _LANES and not bits(load_n(sounds, low, _LANES) != sounds[low]):
            winners[row] = sounds[low]
        else:
            winners[row] = _winner(contexts[low:high], sounds[low:high], query, votes)


@inline_leaf
def _winner(contexts: Array, sounds: Array, query: int, votes: Array) -> int:
    """`votes` are all 0 before and after."""
    winner, most = 0, 0.0
    for voter, sound in enumerate(sounds):
        total = votes[np.uint32(sound)] + _WORTHS[_bit_length(contexts[voter] ^ query)]
        winner = sound if total > most else winner
        votes[np.uint32(sound)], most = total, max(most, total)
    for sound in sounds:
        votes[np.uint32(sound)] = 0
    return winner


@inline
def _bit_length(value: int) -> np.uint64:
    """From the exponent of a float, which holds a context exactly."""
    return (np.float64(2 * value + 1).view(np.uint64) >> np.uint64(52)) - np.uint64(1023)


@leaf
def _spell(
    sounds: Array, base: int, own_codes: Array, bounds: Array, codes: Array, offsets: Array
) -> None:
    """Write the phones of the letters' `sounds`, or their `own_codes` where those are not -1."""
    count = 0
    for word in range(len(bounds) - 1):
        for letter in range(bounds[word], bounds[word + 1]):
            first, second = divmod(np.uint32(sounds[letter]), np.uint32(base))
            if own_codes[letter] >= 0:
                first, second = np.uint32(0), np.uint32(own_codes[letter] + 1)
            for digit in first, second:
                codes[count] = digit - 1
                count += int(digit > 0)
        offsets[word + 1] = count
