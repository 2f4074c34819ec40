"""Runs of words, in a text or in a term, with how they are spelled, sound and are used."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from stringsom.correction.candidates.lexicon import Lexicon
from stringsom.correction.text.letters import shared_ends
from stringsom.correction.text.words import PAUSE, Words
from stringsom.correction.vocabulary.hashed import numbered
from stringsom.correction.vocabulary.speech import Speech, plain
from stringsom.metrics.edit_table import paired_costs
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.weighted import WeightedLevenshtein
from stringsom.runtime.arrays import Array
from stringsom.symbols.distinct import hash_strings
from stringsom.symbols.packed import Packed, gather, offsets_of
from stringsom.symbols.packing import pack

_EDITS = Levenshtein()
_LONGEST_WORD = 300
_LEAST_PRIOR = -22.0
_PRIOR_OF_A_LETTER = -1.1  # Where nothing else tells, short words are the common ones.


@dataclass(frozen=True, eq=False)
class Glossary:
    """Some words, with what is known of each distinct form. `codes` say which form each word is.

    `priors` are natural-log probabilities. Without `has_frequencies` they are guesses.
    """

    words: Words
    forms: list[str]
    codes: Array
    letters: Packed
    sounds: Packed
    outlines: Packed
    priors: Array
    is_known: Array
    is_pronounced: Array
    has_frequencies: bool

    @classmethod
    def of(cls, words: Words, speech: Speech, lexicon: Lexicon) -> Self:
        """Look up and pronounce the words."""
        forms, codes = numbered(words.forms)
        is_short = max(map(len, forms), default=0) <= _LONGEST_WORD
        short = forms if is_short else [form[:_LONGEST_WORD] for form in forms]
        letters = pack(plain("\n".join([*short, ""])).splitlines())
        sounds, is_pronounced = speech.pronounce(short)
        priors = np.full(len(forms), -np.inf)
        is_known = np.zeros(len(forms), np.bool_)
        if lexicon:
            facts = lexicon.facts(forms)
            priors = facts.prior if lexicon.has_frequencies else priors
            is_known = facts.marks > 0
        if not lexicon.has_frequencies:
            listed = list(compress(forms, is_pronounced.tolist()))
            priors[is_pronounced] = speech.log_probabilities(listed)
            is_known |= (is_counted := np.isfinite(priors))
            guesses = _PRIOR_OF_A_LETTER * letters.lengths + speech.prior_of_an_unknown_word
            priors = np.where(is_counted, priors, guesses)
        return cls(
            words,
            forms,
            codes,
            letters,
            sounds,
            speech.outline(sounds),
            priors.clip(_LEAST_PRIOR),
            is_known,
            is_pronounced,
            lexicon.has_frequencies or speech.has_frequencies,
        )

    @cached_property
    def is_numeral(self) -> Array:
        """Whether each form holds a digit."""
        is_digit = np.array(
            [symbol.isdigit() for symbol in self.letters.alphabet.symbols], np.bool_
        )
        places = np.flatnonzero(is_digit[self.letters.codes])
        return np.diff(places.searchsorted(self.letters.offsets)) > 0

    @cached_property
    def follows_pause(self) -> Array:
        """Whether a punctuation mark stands before each word."""
        return np.asarray(self.words.gaps >= PAUSE)


class _Extent(NamedTuple):
    """The words that some phrases need, and where the phrases lie among those."""

    words: Array | slice
    starts: Array
    stops: Array


@dataclass(frozen=True, eq=False)
class Phrases:
    """The words ``starts[i]:stops[i]`` of a glossary, for each `i`."""

    glossary: Glossary
    starts: Array
    stops: Array

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[list[str]]:
        """The folded words of each."""
        spans = map(slice, self.starts.tolist(), self.stops.tolist())
        return map(self.glossary.words.forms.__getitem__, spans)

    def __getitem__(self, rows: Array) -> "Phrases":
        return Phrases(self.glossary, self.starts[rows], self.stops[rows])

    @property
    def sizes(self) -> Array:
        """The number of words in each."""
        return np.asarray(self.stops - self.starts)

    @cached_property
    def priors(self) -> Array:
        """The natural-log probability of each, as if its words were independent."""
        return self.total_of_forms(self.glossary.priors)

    def total(self, by_word: Array) -> Array:
        """The sum over each phrase of a value for each word."""
        return self._sums(by_word[self._extent.words])

    def total_of_forms(self, by_form: Array) -> Array:
        """The same from a value for each form."""
        return self._sums(by_form[self.glossary.codes[self._extent.words]])

    def reduced(self, function: np.ufunc, by_form: Array) -> Array:
        """The same with another function than addition, where no phrase is empty."""
        codes, offsets = self.slices(self.glossary.codes)
        return np.asarray(function.reduceat(by_form[codes], offsets[:-1]))

    def hashes(self, codes: Array | None = None) -> Array:
        """Equal for phrases of the same words, or of the same `codes` for their words."""
        return hash_strings(*self.slices(self.glossary.codes if codes is None else codes))

    def slices(self, by_word: Array) -> tuple[Array, Array]:
        """Each phrase's int32 values and their offsets, from a value for each word."""
        return _pieces(by_word, self.starts, self.stops)

    def joined(self, by_form: Packed) -> Packed:
        """Each phrase as one string, from a string for each form."""
        words, starts, stops = self._extent
        by_word = by_form[self.glossary.codes[words]]
        pieces = _pieces(by_word.codes, by_word.offsets[starts], by_word.offsets[stops])
        return Packed(*pieces, by_form.alphabet)

    def members(self) -> Array:
        """The positions of all the phrases' words, one phrase after another."""
        offsets = offsets_of(self.sizes)
        return np.asarray(np.arange(offsets[-1]) + (self.starts - offsets[:-1]).repeat(self.sizes))

    def mask(self) -> Array:
        """Whether each of the glossary's words is in any phrase."""
        return np.bincount(self.members(), minlength=len(self.glossary.codes)) > 0

    def trimmed(self, heads: Array | int, tails: Array | int) -> "Phrases":
        """Without so many words at each end."""
        return Phrases(self.glossary, self.starts + heads, self.stops - tails)

    @cached_property
    def _extent(self) -> _Extent:
        """Spans of a text overlap, so its words are read once. Of a long list, few are wanted."""
        offsets = offsets_of(self.sizes)
        if 2 * offsets[-1] >= len(self.glossary.codes):
            return _Extent(slice(None), self.starts, self.stops)
        return _Extent(self.members(), offsets[:-1], offsets[1:])

    def _sums(self, values: Array) -> Array:
        totals = np.concatenate([[0], values.cumsum()])
        return np.asarray(totals[self._extent.stops] - totals[self._extent.starts])


def _pieces(values: Array, starts: Array, stops: Array) -> tuple[Array, Array]:
    return gather(values, np.column_stack([starts, stops]).ravel(), 2 * np.arange(len(starts)))


def distances(
    meant: Packed, heard: Packed, metric: Levenshtein | WeightedLevenshtein = _EDITS
) -> Array:
    """The cost of turning each meant string into the heard one beside it."""
    heard = pack(heard, meant.alphabet)
    rows = np.arange(len(meant))
    return paired_costs(meant, heard, rows, rows, metric.costs(heard.alphabet))


def alike_ends(first: tuple[Array, Array], second: tuple[Array, Array]) -> tuple[Array, Array]:
    """How many codes each pair of packed strings begins with alike, and of the rest ends with."""
    spans = [np.c_[offsets[:-1], offsets[1:]] for _, offsets in (first, second)]
    heads, tails = shared_ends(first[0], spans[0], second[0], spans[1]).T
    return heads, np.minimum(tails, np.minimum(np.diff(first[1]), np.diff(second[1])) - heads)
