"""Runs of words, in a text or in a term, with how they are spelled, sound and are used."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from stringsom.correction.candidates.lexicon import Lexicon
from stringsom.correction.text.words import Words
from stringsom.correction.vocabulary.speech import Speech, plain
from stringsom.metrics.edit_table import paired_costs
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.weighted import WeightedLevenshtein
from stringsom.runtime.arrays import Array, Ints
from stringsom.runtime.jit import kernel
from stringsom.symbols.numbering import number
from stringsom.symbols.packed import Packed, gather
from stringsom.symbols.packing import pack

_EDITS = Levenshtein()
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
        forms, codes = number(words.forms)
        letters, sounds = pack(plain("\n".join([*forms, ""])).splitlines()), speech.pronounce(forms)
        facts = lexicon.facts(forms)
        priors, is_known = facts.prior, facts.marks > 0
        if not lexicon.has_frequencies:
            priors = speech.log_probabilities(forms)
            is_known |= (is_counted := np.isfinite(priors))
            guesses = _PRIOR_OF_A_LETTER * letters.lengths + speech.prior_of_an_unknown_word
            priors = np.where(is_counted, priors, guesses)
        return cls(
            words,
            forms,
            codes,
            letters,
            pack(sounds),
            pack(speech.outline(sounds)),
            priors.clip(_LEAST_PRIOR),
            is_known,
            speech.knows(forms),
            lexicon.has_frequencies or speech.has_frequencies,
        )


@dataclass(frozen=True, eq=False)
class Phrases:
    """The words ``starts[i]:stops[i]`` of a glossary, for each `i`."""

    glossary: Glossary
    starts: Array
    stops: Array

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Ints) -> "Phrases":
        return Phrases(self.glossary, self.starts[rows], self.stops[rows])

    @property
    def sizes(self) -> Array:
        """The number of words in each."""
        return np.asarray(self.stops - self.starts)

    @cached_property
    def priors(self) -> Array:
        """The natural-log probability of each, as if its words were independent."""
        return self.total(self.glossary.priors[self.glossary.codes])

    def total(self, by_word: Array) -> Array:
        """The sum over each phrase of a value for each word."""
        totals = np.r_[0, by_word.cumsum()]
        return np.asarray(totals[self.stops] - totals[self.starts])

    def slices(self, values: Array, offsets: Array | None = None) -> tuple[Array, Array]:
        """Each phrase's int32 values and their offsets, from a value or a run for each word."""
        bounds = np.c_[self.starts, self.stops].ravel()
        return gather(
            values, bounds if offsets is None else offsets[bounds], np.arange(0, len(bounds), 2)
        )

    def joined(self, by_form: Packed) -> Packed:
        """Each phrase as one string, from a string for each form."""
        by_word = by_form[self.glossary.codes]
        return Packed(*self.slices(by_word.codes, by_word.offsets), by_form.alphabet)

    def members(self) -> Array:
        """The positions of all the phrases' words, one phrase after another."""
        return self.slices(np.arange(len(self.glossary.codes), dtype=np.int32))[0]

    def mask(self) -> Array:
        """Whether each of the glossary's words is in any phrase."""
        return np.bincount(self.members(), minlength=len(self.glossary.codes)) > 0

    def trimmed(self, heads: Array | int, tails: Array | int) -> "Phrases":
        """Without so many words at each end."""
        return Phrases(self.glossary, self.starts + heads, self.stops - tails)


def distances(
    meant: Packed, heard: Packed, metric: Levenshtein | WeightedLevenshtein = _EDITS
) -> Array:
    """The cost of turning each meant string into the heard one beside it."""
    heard = pack(heard, meant.alphabet)
    return paired_costs(meant, heard, metric.costs(heard.alphabet))


@kernel
def shared_ends(first: tuple[Array, Array], second: tuple[Array, Array]) -> Array:
    """(2, pairs): how many codes each pair of strings begins with alike, and then ends with."""
    (codes, offsets), (others, other_offsets) = first, second
    ends = np.zeros((2, len(offsets) - 1), np.int64)
    for pair in range(len(offsets) - 1):
        one = codes[offsets[pair] : offsets[pair + 1]]
        other = others[other_offsets[pair] : other_offsets[pair + 1]]
        shorter, head, tail = min(len(one), len(other)), 0, 0
        while head < shorter and one[head] == other[head]:
            head += 1
        while head + tail < shorter and one[-1 - tail] == other[-1 - tail]:
            tail += 1
        ends[0, pair], ends[1, pair] = head, tail
    return ends
