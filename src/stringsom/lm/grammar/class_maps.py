"""Train maps on windows of word classes, coded one-hot, and put their units into words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from stringsom.lm.grammar.grammar_map import Description, GrammarMap
from stringsom.lm.morphology.classes import FIRST_FEATURE, FUNCTION_WORD, PART, WordClasses
from stringsom.maps.grid import Grid
from stringsom.maps.vectors import VectorMap
from stringsom.runtime.arrays import Array

READINGS = ("mixture", "hits", "error", "backoff", "counts")

# Tuned constants, whose measure is the Polish lists of benchmarks/lm_accuracy.py.
_LEADING_WEIGHTS = (4, 3, 2)  # In the distance: part of speech, function word and first feature.
_HITS_OF_THE_BACKGROUND = 2.0  # Its pseudocount in each unit's frequencies.

_TYPICAL = 0.7  # A value is part of a unit's rule if this share of its windows has it.
_EXAMPLES = 3
_SAME = "="
_PART_NAMES = {
    "|": "sentence boundary",
    "ADJ": "adjective",
    "ADP": "adposition",
    "ADV": "adverb",
    "AUX": "auxiliary",
    "CCONJ": "conjunction",
    "DET": "determiner",
    "INTJ": "interjection",
    "NOUN": "noun",
    "NUM": "numeral",
    "PART": "particle",
    "PRON": "pronoun",
    "PROPN": "proper noun",
    "SCONJ": "subordinator",
    "SYM": "symbol",
    "VERB": "verb",
    "": "word",
}


@dataclass(frozen=True)
class MapTraining:
    """How a model's maps are made and read."""

    grid: Grid
    reading: str
    random: np.random.Generator
    n_jobs: int | None

    def capped(self, side: int) -> "MapTraining":
        """These settings, for a map of at most `side` units each way."""
        return replace(self, grid=Grid(min(self.grid.columns, side), min(self.grid.rows, side)))


class Wording(NamedTuple):
    """How to write a map's rules.

    `words` has a word for each class. `link` stands between the words of a rule, and `gap` between
    those of an example. A window that `is_backwards` has its words in the reverse of their order.
    """

    words: Sequence[str]
    link: str = "and"
    gap: str = " "
    is_backwards: bool = False

    def in_order(self, pieces: list[str]) -> list[str]:
        """A piece for each word of a window, as the words stand in a sentence."""
        return pieces[::-1] if self.is_backwards else pieces

    def example(self, window: Array) -> str:
        """Words that have the classes of a window."""
        return self.gap.join(self.in_order([self.words[code] for code in window]))


@dataclass(frozen=True, eq=False)
class Coding:
    """The one-hot code of a window of `width` classes.

    A pair codes each feature of its second word that equals the first word's as "the same". One
    unit can then hold a rule of agreement for all cases, numbers and genders at once.
    """

    classes: WordClasses
    width: int

    @cached_property
    def dimensions(self) -> list[tuple[int, int, str]]:
        """The (place in the window, attribute, value) of each dimension."""
        values = [(place, *value) for place in range(self.width) for value in self.classes.values]
        attributes = range(self.classes.codes.shape[1] if self.width == 2 else 0)
        return values + [(1, attribute, _SAME) for attribute in attributes]

    @cached_property
    def scales(self) -> Array:
        """What stands for a one in each dimension."""
        weights = dict(enumerate(_LEADING_WEIGHTS))
        return np.sqrt([weights.get(attribute, 1) for _, attribute, _ in self.dimensions])

    def columns(self, windows: Array) -> Array:
        """The dimensions that are one for each window: (windows, width × attributes)."""
        size = len(self.classes.values)
        codes = self.classes.codes[windows]
        columns = codes + size * np.arange(self.width)[:, None]
        if self.width == 2:
            can_agree = np.array([at >= FIRST_FEATURE and v != "" for at, v in self.classes.values])
            agrees = (codes[:, 0] == codes[:, 1]) & can_agree[codes[:, 0]]
            columns[:, 1] = np.where(agrees, 2 * size + np.arange(codes.shape[2]), columns[:, 1])
        return np.asarray(columns.reshape(len(windows), -1))

    def vectors(self, windows: Array) -> csr_array:
        """The code of each window."""
        columns = self.columns(windows)
        starts = np.arange(0, columns.size + 1, columns.shape[1])
        parts = self.scales[columns.ravel()], columns.ravel(), starts
        return csr_array(parts, shape=(len(windows), len(self.scales)))

    def train(self, windows: Array, counts: Array, settings: MapTraining) -> VectorMap:
        """Train a map."""
        return VectorMap.train(
            self.vectors(windows), settings.grid, counts, settings.random, settings.n_jobs
        )

    def describe(
        self, trained: VectorMap, windows: Array, counts: Array, wording: Wording
    ) -> GrammarMap:
        """The map, with the hits and the rules that its units have under these counts."""
        vectors, units = self.vectors(windows), len(trained.hits)
        winners = trained.match(vectors, n_jobs=1)[0]
        won = csr_array((counts, (winners, np.arange(len(counts)))), shape=(units, len(counts)))
        hits = np.bincount(winners, counts, units)
        means = (won @ vectors).toarray() / np.where(hits, hits, 1)[:, None]
        is_typical = means / self.scales >= _TYPICAL
        # A window illustrates its unit's rule if it has every value that the rule names.
        agreed = is_typical[winners[:, None], self.columns(windows)].sum(1)
        fitting = np.flatnonzero(agreed == is_typical.sum(1)[winners])
        fitting = fitting[np.lexsort((-counts[fitting], winners[fitting]))]
        by_unit = np.split(fitting, winners[fitting].searchsorted(np.arange(1, units)))
        descriptions = (
            self._description(typical, windows[own[:_EXAMPLES]], wording)
            for typical, own in zip(is_typical, by_unit, strict=True)
        )
        return GrammarMap.describing(replace(trained, hits=hits), descriptions)

    def frequencies(self, trained: VectorMap) -> tuple[Array, Array]:
        """How often each dimension is one in all windows, and how many times that in each unit's.

        A unit's weights are these frequencies already. Those of small units are shrunk toward the
        background, so that nothing is impossible.
        """
        hits = trained.hits[:, None]
        weights = trained.weights / self.scales
        background = ((hits * weights).sum(0) + 0.1) / hits.sum()
        shrunk = hits * weights / background + _HITS_OF_THE_BACKGROUND
        return background, shrunk / (hits + _HITS_OF_THE_BACKGROUND)

    def _description(self, is_typical: Array, examples: Array, wording: Wording) -> Description:
        words = [[""] * self.classes.codes.shape[1] for _ in range(self.width)]
        for dimension in np.flatnonzero(is_typical):
            place, attribute, value = self.dimensions[dimension]
            words[place][attribute] = value
        described = _describe(words, self.classes.features, wording)
        return described._replace(examples=tuple(dict.fromkeys(map(wording.example, examples))))


def _describe(words: list[list[str]], features: Sequence[str], wording: Wording) -> Description:
    """Put a unit's typical values, a list for each word, into words."""
    shared = {
        attribute: name.lower()
        for attribute, name in enumerate(features, FIRST_FEATURE)
        for values in [{word[attribute] for word in words}]
        if _SAME in values or (len(values) == 1 and values != {""})
    }
    phrases, details = [], []
    for word in words:
        part = word[PART]
        spelling = word[FUNCTION_WORD] and f"“{word[FUNCTION_WORD]}”"
        case = "".join(word[FIRST_FEATURE : FIRST_FEATURE + 1]) * (FIRST_FEATURE not in shared)
        phrases.append(_spaced(_PART_NAMES.get(part, part), spelling, case and f"({case})"))
        details.append(_spaced(part or "*", spelling, *word[FIRST_FEATURE:]))
    agreement = f", same {_listed(list(shared.values()), 'and')}" if shared else ""
    label = " ".join(wording.in_order([word[PART] or "*" for word in words]))
    text = _listed(phrases, wording.link) + agreement
    return Description(label, text, " + ".join(wording.in_order(details)))


def _spaced(*pieces: str) -> str:
    return " ".join(filter(None, pieces))


def _listed(items: list[str], last_link: str) -> str:
    return f" {last_link} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
