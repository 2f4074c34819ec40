"""Lay other transcripts of the same utterances along the words of the first."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from stringsom.correction.text.letters import BLANK
from stringsom.correction.text.words import Words
from stringsom.decoding.word_errors import MAX_ERRORS_A_SENTENCE, word_errors
from stringsom.metrics.unit.band import bounded_distance
from stringsom.metrics.unit.paths import trace_path
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.symbols.numbering import number
from stringsom.symbols.packed import Packed

_MOST_ERRORS_A_PHRASE = 200
_LONGEST_ALIGNED_STRETCH = 2000  # In letters. Past it, two texts have nothing in common.


@dataclass(frozen=True, eq=False)
class Projection:
    """Where the `other` texts are at each of the `base` texts' letters.

    The first i letters of the base account for ``path[i]`` of the other's. Whatever the other
    adds belongs to the next word, or at the end of a text to the last.
    """

    base: Words
    other: Words
    path: Array

    @classmethod
    def of(cls, base: Words, other: Words) -> Self:
        """Align equal words first, and then the letters between them."""
        if max(np.diff(base.offsets).max(), np.diff(other.offsets).max()) > MAX_ERRORS_A_SENTENCE:
            word_errors(base.texts, other.texts, [1] * len(base.texts))  # It refuses too many.
        _, codes = number([*base.forms, *other.forms])
        sides = _side(base, codes[: len(base)]), _side(other, codes[len(base) :])
        return cls(base, other, _project(*sides))

    @cached_property
    def letter_spans(self) -> tuple[Array, Array]:
        """For each word of the base and the space after it, the start and stop in other letters."""
        return self.path[self.base.places], self.path[self.base.ends]

    @cached_property
    def word_spans(self) -> tuple[Array, Array]:
        """The same in the other's words, each of which goes where its middle is."""
        middles = (self.other.places + self.other.ends - 1) // 2
        starts, stops = self.letter_spans
        return middles.searchsorted(starts), middles.searchsorted(stops)

    @cached_property
    def is_shared_start(self) -> Array:
        """Whether the other too is between words where each word of the base starts."""
        return np.asarray(self.other.letters[self.letter_spans[0] - 1] == BLANK)

    @cached_property
    def stretches(self) -> Array:
        """The shortest spans of whole words in both: rows of (start, stop) in base and other."""
        is_first = self.is_shared_start.copy()
        is_first[self.base.offsets[:-1][np.diff(self.base.offsets) > 0]] = True
        starts = np.flatnonzero(is_first)
        stops = np.r_[starts[1:], len(self.base)][: len(starts)]
        lows, highs = self.word_spans
        return np.column_stack([starts, stops, lows[starts], highs[stops - 1]])

    @cached_property
    def differences(self) -> Array:
        """The `stretches` in which the texts differ."""
        changed = np.r_[0, self.is_changed.cumsum()]
        starts, stops = self.stretches[:, 0], self.stretches[:, 1]
        letters = changed[self.base.ends[stops - 1]] - changed[self.base.places[starts]]
        return self.stretches.compress(letters > 0, 0)

    @cached_property
    def is_changed(self) -> Array:
        """Whether the other has anything but the same letter for each of the base's."""
        path = self.path
        is_changed = (np.diff(path) != 1) | (self.other.letters[path[1:] - 1] != self.base.letters)
        is_changed[self.base.text_places[:-1]] = False
        return np.asarray(is_changed)

    def errors(self, starts: Array, stops: Array, phrases: Packed) -> Array:
        """The word errors of phrases, each against the other's words at a span of the base."""
        known, (forms, numbers) = phrases.alphabet.codes, self.other.distinct
        codes = np.array([known.get(form, -1) for form in forms], np.int32)[numbers]
        lows, highs = self.word_spans[0][starts], self.word_spans[1][stops - 1]
        return _errors(phrases.codes, phrases.offsets, codes, lows, highs)


def _side(words: Words, codes: Array) -> tuple[Array, ...]:
    return codes, words.offsets, words.letters.astype(np.int32), words.places, words.text_places


@kernel
def _errors(codes: Array, offsets: Array, others: Array, lows: Array, highs: Array) -> Array:
    errors = np.empty(len(lows), np.int64)
    for row in range(len(lows)):
        phrase, other = codes[offsets[row] : offsets[row + 1]], others[lows[row] : highs[row]]
        errors[row] = bounded_distance(phrase, other, _MOST_ERRORS_A_PHRASE, False)
    return errors


@kernel
def _project(base: tuple[Array, ...], other: tuple[Array, ...]) -> Array:
    codes, offsets, letters, places, text_places = base
    other_codes, other_offsets, other_letters, other_places, other_text_places = other
    path, by_words = np.empty(len(letters) + 2, np.int32), np.empty(len(codes) + 2, np.int32)
    for text in range(len(offsets) - 1):
        first, stop, other_first = offsets[text], offsets[text + 1], other_offsets[text]
        others = other_codes[other_first : other_offsets[text + 1]]
        trace_path(others, codes[first:stop], by_words[first:])
        path[text_places[text]] = other_text_places[text]
        done, other_done = text_places[text] + 1, other_text_places[text] + 1
        for word in range(first, stop + 1):
            end = text_places[text + 1]
            other_end = other_text_places[text + 1]
            length = 0
            if word < stop:
                match = other_first + by_words[word + 1] - 1
                if by_words[word + 1] == by_words[word] or other_codes[match] != codes[word]:
                    continue
                length = (places[word + 1] if word + 1 < stop else end) - places[word]
                end, other_end = places[word], other_places[match]
            _align_letters(other_letters[other_done:other_end], letters[done:end], path[done:])
            for place in range(done, end + 1):
                path[place] += other_done
            for letter in range(1, length + 1):
                path[end + letter] = other_end + letter
            done, other_done = end + length, other_end + length
        path[text_places[text + 1]] = other_text_places[text + 1]
    return path[:-1]


@kernel
def _align_letters(first: Array, second: Array, path: Array) -> None:
    """`path` has one place to spare."""
    if max(len(first), len(second)) <= _LONGEST_ALIGNED_STRETCH:
        trace_path(first, second, path)
    else:
        for place in range(len(second)):
            path[place] = place * len(first) // len(second)
    path[len(second)] = len(first) if len(second) else 0
