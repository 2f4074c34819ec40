"""The judge of what could be a word: how likely a string is to be one that the lexicon lacks.

A new word is spelled like the known ones, or is a known one after a prefix, or is two of them in
one. How often each happens is learned from the rarest known words, so it fits any language.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from stringsom.correction import settings
from stringsom.correction.candidates.trie import Trie
from stringsom.correction.text.letters import BLANK, Spelled, text_of
from stringsom.decoding.windows import windows_of
from stringsom.decoding.words import as_sentences
from stringsom.lm.ngram.model import NGram
from stringsom.lm.ngram.vocabulary import UNKNOWN
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.numbering import number
from stringsom.symbols.packed import Packed, offsets_of

_SHORTEST_BASE, _SHORTEST_FIRST_PART, _LONGEST_PREFIX, _LONGEST_CUT = 4, 3, 6, 30


class _Cuts(NamedTuple):
    """Ways to cut words so that a known one is at the end, with its probability as a `base`."""

    words: Array
    starts: Array
    places: Array
    bases: Array


@dataclass(frozen=True, eq=False)
class NewWords(Saveable):
    """An n-gram of letters, the share of new words with each prefix, and that of compounds."""

    letters: NGram
    prefixes: Trie
    compounds: float

    @classmethod
    def train(cls, sample: Sequence[str], known: Trie) -> Self:
        """Learn from a sample of the `known` words."""
        spelled = Spelled.of(sample)
        letters = NGram.train(_as_sentences(spelled), settings.LETTER_ORDER)
        probabilities = known.find(*spelled).words
        is_rare = probabilities <= np.quantile(probabilities, settings.RARE_SHARE)
        rare = Spelled(spelled.letters, spelled.starts[is_rare], spelled.stops[is_rare])
        cuts = _cuts(rare, known)
        is_prefix = cuts.places - cuts.starts <= _LONGEST_PREFIX
        spans = zip(cuts.starts[is_prefix].tolist(), cuts.places[is_prefix].tolist(), strict=True)
        prefixes, codes = number(text_of(rare.letters[start:stop]) for start, stop in spans)
        counts = np.bincount(codes, minlength=len(prefixes)) - settings.PREFIX_DISCOUNT
        usual = Spelled.of([prefixes[index] for index in np.flatnonzero(counts > 0)])
        shares = counts[counts > 0] / len(rare.starts)
        compounds = np.unique(cuts.words[_first_parts(rare, cuts, known) > 0])
        trie = Trie.of(usual.letters, shares, np.zeros(len(shares), np.int32))
        return cls(letters, trie, len(compounds) / len(rare.starts))

    def probabilities(self, words: Spelled, known: Trie) -> Array:
        """For each of a `Spelled.of` some words, the probability that a new word is that one."""
        sentences = _as_sentences(words)
        windows = windows_of(sentences, self.letters.order)
        numbers = [self._numbers.get(letter, UNKNOWN) for letter in sentences.alphabet.symbols]
        scores = self.letters.log_probabilities(np.array(numbers, np.int32), windows.rows)
        by_letters = known.spell(words, np.exp(scores)[windows.places])
        cuts = _cuts(words, known)
        firsts = self.prefixes.find(words.letters, cuts.starts, cuts.places).words
        firsts += self.compounds * _first_parts(words, cuts, known)
        by_parts = np.bincount(cuts.words, firsts * cuts.bases, len(by_letters))
        return np.asarray(by_letters + by_parts)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {letter: number for number, letter in enumerate(self.letters.words)}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        checked_array(np.array([state["compounds"]]), np.float64, [1], 0, 1)
        checked_type(state["letters"], NGram)
        checked_type(state["prefixes"], Trie)
        return cls(**state)


def _as_sentences(words: Spelled) -> Packed:
    letters = words.letters[words.letters != BLANK]
    is_used = np.bincount(letters) > 0
    symbols = list(map(chr, np.flatnonzero(is_used).tolist()))
    codes = (is_used.cumsum(dtype=np.int32) - 1)[letters]
    return as_sentences(symbols, codes, offsets_of(words.stops - words.starts))


def _cuts(words: Spelled, known: Trie) -> _Cuts:
    counts = (words.stops - words.starts - _SHORTEST_BASE).clip(0, _LONGEST_CUT)
    owners = np.arange(len(counts)).repeat(counts)
    starts = words.starts[owners]
    places = starts + 1 + np.arange(len(owners)) - offsets_of(counts)[owners]
    bases = _as_part(known.find(words.letters, places, words.stops[owners]).words)
    return _Cuts(*(column[bases > 0] for column in (owners, starts, places, bases)))


def _first_parts(words: Spelled, cuts: _Cuts, known: Trie) -> Array:
    """The probability of what is before each cut as a known word, with or without a link."""
    whole, linked = (
        _as_part(known.find(words.letters, cuts.starts, stops).words)
        * (stops - cuts.starts >= _SHORTEST_FIRST_PART)
        for stops in (cuts.places, cuts.places - 1)
    )
    return np.asarray(whole + settings.SHARE_OF_LINKS * linked)


def _as_part(probabilities: Array) -> Array:
    """The commonest words are no likelier than others to be parts of new ones."""
    return np.asarray(probabilities.clip(max=settings.COMMONEST_PART) / settings.SHARE_OF_PARTS)
