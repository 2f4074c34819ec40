"""Which classes a word may have, and how likely each is, whether or not training saw the word.

Three kinds of evidence add up: the word's own counts; the forms that known lemmas would have if
they inflected like others with the same ending; and the classes of rare words that end alike.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from stringsom.lm.classes import BOUNDARY, FIRST_FEATURE, FUNCTION_WORD, PART, WordClasses
from stringsom.lm.hashing import (
    build_table,
    code_units,
    end_of_text,
    hash_span,
    hash_texts,
    look_up,
)
from stringsom.lm.morfeusz import Morfeusz
from stringsom.lm.text import BOUNDARIES
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel
from stringsom.storage.model_file import (
    Saveable,
    State,
    checked_array,
    checked_offsets,
    checked_type,
)

CLASSES_A_WORD = 12

# The seeds of the hashes: what a piece of text is looked up as. A paradigm's seed is its number.
_AS_FUNCTION_WORD, _AS_WORD, _AS_ENDING, _AS_STEM = -1, -2, -3, -4

_LONGEST_ENDING = 6
_LONGEST_INFLECTION = 10
_LEMMA_ENDINGS = (1, 2, 3)
_RARE = 10
_NOUNS = frozenset({"NOUN", "PROPN", "subst"})
# How many sightings each guess is worth: a shorter ending beside a longer one's words, endings
# beside lemmas, and both together beside the word's own counts.
_SHORTER_ENDING, _ENDINGS, _GUESSES = 8.0, 0.03, 3.0
_NEGLIGIBLE = 0.005


class Analysis(NamedTuple):
    """The classes of some words, likeliest first, and P(class | word): (words, CLASSES_A_WORD).

    `sizes` says how many each has. `seen` counts it in the treebank, and `derived` is the weight of
    the known lemmas that could give it.
    """

    classes: Array
    shares: Array
    sizes: Array
    seen: Array
    derived: Array

    @classmethod
    def blank(cls, words: int) -> "Analysis":
        """Room for the classes of so many words."""
        shape = words, CLASSES_A_WORD
        shares, counts = np.zeros(shape, np.float32), np.zeros((2, words), np.float32)
        return cls(np.zeros(shape, np.int32), shares, np.zeros(words, np.int32), *counts)

    @classmethod
    def of_classes(cls, count: int) -> "Analysis":
        """One word for each class, with no other."""
        analysis = cls.blank(count)
        analysis.classes[:, 0], analysis.shares[:, 0], analysis.sizes[:] = np.arange(count), 1, 1
        return analysis

    def coarsened(self, coarse: Array) -> "Analysis":
        """The same words, with each class replaced by the one that `coarse` gives for it."""
        merged = Analysis.blank(len(self.sizes))
        _merge_classes(self, coarse, merged)
        return merged


class _Entry(NamedTuple):
    text: str
    seed: int
    column: int  # A class, or for a stem a paradigm.
    value: float


@dataclass(frozen=True, eq=False)
class Lexicon(Saveable, saved_as="lm.Lexicon"):
    """One sparse row of evidence for each of the hashes in `keys`."""

    classes: WordClasses
    keys: Array
    offsets: Array
    columns: Array
    values: Array
    morfeusz: Morfeusz | None = None

    @classmethod
    def train(cls, classes: WordClasses, uses: Counter[tuple[str, str, int]]) -> Self:
        """Learn from how often each (form, lemma, class) occurs. Lemmas may be empty."""
        entries = [*_word_entries(classes, uses), *_paradigm_entries(classes, uses)]
        texts, seeds, columns, values = zip(*entries, strict=True)
        keys, rows = np.unique(hash_texts(code_units(texts), np.array(seeds)), return_inverse=True)
        table = csr_array((values, (rows, columns)), dtype=np.float32)
        return cls(
            classes, keys, table.indptr.astype(np.int64), table.indices.astype(np.int32), table.data
        )

    def analyse(self, words: Sequence[str]) -> Analysis:
        """Analyse normalised words, of which the first are the BOUNDARIES."""
        analysis = Analysis.blank(len(words))
        proposed = self.morfeusz.propose(words) if self.morfeusz else None
        proposals = proposed or (
            np.zeros(len(words) + 1, np.int64),
            self.columns[:0].copy(),
            self.values[:0].copy(),
        )
        rows = self._table, self.offsets, self.columns, self.values
        _analyse(code_units(words), rows, proposals, len(self.classes), analysis)
        boundaries = slice(len(BOUNDARIES))
        analysis.classes[boundaries], analysis.sizes[boundaries] = BOUNDARY, 1
        analysis.shares[boundaries] = np.arange(CLASSES_A_WORD) == 0
        return analysis

    @cached_property
    def _table(self) -> Array:
        return build_table(self.keys)

    def _state(self) -> State:
        names = "classes", "keys", "offsets", "columns", "values", "morfeusz"
        return {name: getattr(self, name) for name in names}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        classes = checked_type(state["classes"], WordClasses)
        count = len(checked_array(state["columns"], np.int32, [None], 0))
        checked_array(state["values"], np.float32, [count], 0, 1e12)
        checked_offsets(
            state["offsets"], count, len(checked_array(state["keys"], np.uint64, [None]))
        )
        if state["morfeusz"] and checked_type(state["morfeusz"], Morfeusz).classes > len(classes):
            raise ValueError("Morfeusz's tags do not fit the word classes")
        return cls(**state)


def _word_entries(classes: WordClasses, uses: Counter[tuple[str, str, int]]) -> Iterator[_Entry]:
    totals = Counter[str]()
    for (form, _, index), count in uses.items():
        totals[form] += count
        is_function_word = bool(classes.rows[index][FUNCTION_WORD])
        yield _Entry(form, _AS_FUNCTION_WORD if is_function_word else _AS_WORD, index, count)
    # An unknown word is most like the rare ones. A tiny corpus may have none.
    rare = max(_RARE, min(totals.values()))
    endings = Counter[tuple[str, int]]()
    for (form, _, index), count in uses.items():
        if totals[form] <= rare:
            for length in range(min(_LONGEST_ENDING, len(form)) + 1):
                endings[form[len(form) - length :], index] += count / totals[form]
    for (ending, index), weight in endings.items():
        yield _Entry(ending, _AS_ENDING, index, weight)


def _paradigm_entries(
    classes: WordClasses, uses: Counter[tuple[str, str, int]]
) -> Iterator[_Entry]:
    """A paradigm is a lemma's last letters, its part of speech and, for a noun, its gender."""
    gender = (
        FIRST_FEATURE + classes.features.index("Gender") if "Gender" in classes.features else PART
    )
    kinds = [(row[PART], row[gender] if row[PART] in _NOUNS else "") for row in classes.rows]
    inflected = [key for key in uses if key[1] and not classes.rows[key[2]][FUNCTION_WORD]]
    lemmas = Counter[tuple[str, tuple[str, str]]]()
    for form, lemma, index in inflected:
        lemmas[lemma, kinds[index]] += uses[form, lemma, index]
    paradigms: dict[tuple[int, str, tuple[str, str]], int] = {}
    for length in _LEMMA_ENDINGS:
        for (lemma, kind), count in lemmas.items():
            paradigm = paradigms.setdefault((length, lemma[-length:], kind), len(paradigms))
            yield _Entry(lemma[:-length], _AS_STEM, paradigm, count**0.5 / len(_LEMMA_ENDINGS))
        members = [
            paradigms[length, lemma[-length:], kinds[index]] for _, lemma, index in inflected
        ]
        sizes = Counter(members)
        for (form, lemma, index), paradigm in zip(inflected, members, strict=True):
            if form.startswith(stem := lemma[:-length]):
                yield _Entry(form[len(stem) :], paradigm, index, 1 / (sizes[paradigm] + 1))


@kernel
def _analyse(
    units: Array,
    rows: tuple[Array, Array, Array, Array],
    proposals: tuple[Array, Array, Array],
    classes: int,
    analysis: Analysis,
) -> None:
    table, offsets, columns, values = rows
    scores = np.zeros(classes + 1, np.float32)
    touched = np.zeros(classes + 2, np.int32)  # Its first element is how many follow.
    stop = -1
    for word in range(len(analysis.sizes)):
        start = stop + 1
        stop = end_of_text(units, start)
        row = look_up(table, hash_span(units, start, stop, _AS_FUNCTION_WORD))
        if row < 0:
            derived = _add_row(proposals[0], proposals[1], proposals[2], word, 1.0, scores, touched)
            for cut in range(max(start + 1, stop - _LONGEST_INFLECTION), stop + 1):
                stem = look_up(table, hash_span(units, start, cut, _AS_STEM))
                for entry in range(offsets[max(stem, 0)], offsets[stem + 1]):
                    row = look_up(table, hash_span(units, cut, stop, columns[entry]))
                    derived += _add_row(
                        offsets, columns, values, row, values[entry], scores, touched
                    )
            left = _ENDINGS
            for cut in range(max(start, stop - _LONGEST_ENDING), stop + 1):
                row = look_up(table, hash_span(units, cut, stop, _AS_ENDING))
                if row >= 0 and left > _NEGLIGIBLE * (derived + _ENDINGS):
                    weight = left / (
                        values[offsets[row] : offsets[row + 1]].sum() + _SHORTER_ENDING
                    )
                    left -= _add_row(offsets, columns, values, row, weight, scores, touched)
            analysis.derived[word] = derived
            a_sighting = max(derived + _ENDINGS - left, 1e-9) / _GUESSES
            row = look_up(table, hash_span(units, start, stop, _AS_WORD))
        else:
            a_sighting = 1.0
        seen = _add_row(offsets, columns, values, row, a_sighting, scores, touched)
        analysis.seen[word] = seen / a_sighting
        analysis.sizes[word] = _take_best(
            scores, touched, analysis.classes[word], analysis.shares[word]
        )


@inline
def _add_row(
    offsets: Array,
    columns: Array,
    values: Array,
    row: int,
    weight: float,
    scores: Array,
    touched: Array,
) -> float:
    """Add a weighted row, or nothing for row -1, to the scores, and return how much that was."""
    added = 0.0
    for entry in range(offsets[max(row, 0)], offsets[row + 1]):
        # Rows of paradigms share the arrays, so a damaged file could hold any number here.
        column = min(columns[entry], len(scores) - 2)
        touched[touched[0] + 1] = column
        touched[0] += scores[column] == 0
        scores[column] += max(weight * values[entry], 1e-30)
        added += values[entry]
    return weight * added


@kernel
def _take_best(scores: Array, touched: Array, classes: Array, shares: Array) -> int:
    """Move the highest scores to `classes` and `shares`, in order, and clear the rest."""
    best = np.float32(0)
    for place in range(1, touched[0] + 1):
        best = max(best, scores[touched[place]])
    size = 0
    for place in range(1, touched[0] + 1):
        index = touched[place]
        score, scores[index] = scores[index], 0
        if score >= _NEGLIGIBLE * best and score > shares[-1]:
            rank = min(size, len(shares) - 1)
            size = rank + 1
            while rank and shares[rank - 1] < score:
                classes[rank], shares[rank] = classes[rank - 1], shares[rank - 1]
                rank -= 1
            classes[rank], shares[rank] = index, score
    touched[0] = 0
    total = shares.sum()
    for rank in range(size):
        shares[rank] /= total
    return size


@kernel
def _merge_classes(analysis: Analysis, coarse: Array, merged: Analysis) -> None:
    for word in range(len(analysis.sizes)):
        for rank in range(analysis.sizes[word]):
            index, place = coarse[analysis.classes[word, rank]], 0
            while place < merged.sizes[word] and merged.classes[word, place] != index:
                place += 1
            merged.classes[word, place] = index
            merged.shares[word, place] += analysis.shares[word, rank]
            merged.sizes[word] = max(merged.sizes[word], place + 1)
