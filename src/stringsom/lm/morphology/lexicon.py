"""Which classes a word may have, and how likely each is, whether or not training saw the word.

Three kinds of evidence add up: the word's own counts; the forms that known lemmas would have if
they inflected like others with the same ending; and the classes of rare words that end alike.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from stringsom.decoding.words import BOUNDARIES
from stringsom.lm.morphology.classes import (
    BOUNDARY,
    FIRST_FEATURE,
    FUNCTION_WORD,
    PART,
    WordClasses,
)
from stringsom.lm.morphology.morfeusz import Morfeusz
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import (
    build_table,
    code_units,
    end_of_text,
    extend,
    hash_span,
    hash_texts,
    look_up,
)
from stringsom.runtime.jit import inline, inline_leaf, leaf
from stringsom.storage.model_file import (
    Saveable,
    State,
    checked_array,
    checked_offsets,
    checked_type,
)

CLASSES_A_WORD = 12

# The roles in which a piece of text is looked up. For an ending in a paradigm, that is its number.
_AS_ANALYSED, _AS_SEEN, _AS_ENDING, _AS_STEM, _AS_INFLECTION = -1, -2, -3, -4, -5

_MARK_BITS = 21
_MARK_SHIFT = np.uint64(64 - _MARK_BITS)

_NOUNS = frozenset({"NOUN", "PROPN", "subst"})

# Tuned constants, whose measure is the Polish lists of benchmarks/lm_accuracy.py.
_LONGEST_ENDING = 6
_LONGEST_INFLECTION = 10
_LEMMA_ENDINGS = (1, 2, 3)
_RARE = 10
# The pseudocount of each guess: a shorter ending beside a longer one's words, endings
# beside lemmas, and both together beside the word's own counts.
_SHORTER_ENDING, _ENDINGS, _GUESSES = 8.0, 0.03, 3.0
_CLASSES_AN_ENDING = 24
_ENDINGS_LEFT_OUT = 0.03
_NEGLIGIBLE = 0.01  # Beside the likeliest class of a word.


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


_Cells: TypeAlias = tuple[Array, Array, Array]  # The hash, the column and the value of each.


class _Table(NamedTuple):
    """Most guesses fail. A bit for each start of a key says so from the processor's cache."""

    marks: Array
    slots: Array


class _Rows(NamedTuple):
    offsets: Array
    columns: Array
    values: Array


class _Tally(NamedTuple):
    """A score for each class, and the number of those above 0 followed by which they are."""

    scores: Array
    touched: Array


class _Entry(NamedTuple):
    text: str
    role: int
    column: int  # A class, or for a stem a paradigm.
    value: float


@dataclass(frozen=True, eq=False)
class ClassLexicon(Saveable):
    """One sparse row of evidence for each of the hashes in `keys`.

    A known word's row is its count, shared among its classes, and has a value in `derived`.
    """

    classes: WordClasses
    keys: Array
    offsets: Array
    columns: Array
    values: Array
    derived: Array
    morfeusz: Morfeusz | None

    @classmethod
    def train(
        cls,
        classes: WordClasses,
        uses: Counter[tuple[str, str, int]],
        morfeusz: Morfeusz | None = None,
    ) -> Self:
        """Learn from how often each (form, lemma, class) occurs. Lemmas may be empty."""
        guesses = _hashed([*_ending_entries(uses), *_paradigm_entries(classes, uses)])
        roles = [_AS_ANALYSED if row[FUNCTION_WORD] else _AS_SEEN for row in classes.rows]
        counts = _hashed(_Entry(form, roles[i], i, count) for (form, _, i), count in uses.items())
        # The known words are analysed now, once, and their counts give way to the result.
        words = [*BOUNDARIES, *dict.fromkeys(form for form, _, _ in uses)]
        found = cls._assemble(classes, guesses, counts, morfeusz).analyse(words)
        keys = hash_texts(code_units(words), np.full(len(words), _AS_ANALYSED))
        word, rank = found.shares.nonzero()
        analysed = (
            keys[word],
            found.classes[word, rank],
            found.shares[word, rank] * found.seen[word],
        )
        lexicon = cls._assemble(classes, guesses, analysed, morfeusz)
        lexicon.derived[lexicon.keys.searchsorted(keys)] = found.derived
        return lexicon

    @classmethod
    def _assemble(
        cls, classes: WordClasses, guesses: _Cells, words: _Cells, morfeusz: Morfeusz | None
    ) -> Self:
        hashes, columns, values = map(np.concatenate, zip(guesses, words, strict=True))
        keys, rows = np.unique(hashes, return_inverse=True)
        table = csr_array((values, (rows, columns)), dtype=np.float32)
        offsets, columns = table.indptr.astype(np.int64), table.indices.astype(np.int32)
        derived = np.zeros(len(keys), np.float32)
        return cls(classes, keys, offsets, columns, table.data, derived, morfeusz)

    def analyse(self, words: Sequence[str]) -> Analysis:
        """Analyse normalised words, of which the first are the BOUNDARIES."""
        analysis = Analysis.blank(len(words))
        rows = _Rows(self.offsets, self.columns, self.values)
        classes = len(self.classes)
        nothing = np.zeros(len(words) + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32)
        proposals = _Rows(*(self.morfeusz.propose(words) if self.morfeusz else nothing))
        tally = _Tally(np.zeros(classes, np.float32), np.zeros(classes + 2, np.int32))
        _analyse(code_units(words), self._table, rows, self.derived, proposals, tally, analysis)
        boundaries = slice(len(BOUNDARIES))
        analysis.classes[boundaries], analysis.sizes[boundaries] = BOUNDARY, 1
        analysis.shares[boundaries] = np.arange(CLASSES_A_WORD) == 0
        return analysis

    @cached_property
    def _table(self) -> _Table:
        marks = np.zeros(1 << _MARK_BITS, np.bool_)
        marks[self.keys >> _MARK_SHIFT] = True
        return _Table(np.packbits(marks, bitorder="little"), build_table(self.keys))

    @classmethod
    def _from_state(cls, state: State) -> Self:
        classes = checked_type(state["classes"], WordClasses)
        count = len(checked_array(state["columns"], np.int32, [None], 0))
        checked_array(state["values"], np.float32, [count], 0, 1e12)
        rows = len(checked_array(state["keys"], np.uint64, [None]))
        morfeusz = state["morfeusz"]
        checked_offsets(state["offsets"], count, rows)
        checked_array(state["derived"], np.float32, [rows], 0, 1e12)
        if morfeusz is not None and checked_type(morfeusz, Morfeusz).classes > len(classes):
            raise ValueError("Morfeusz's tags do not fit the word classes")
        return cls(**state)


def _hashed(entries: Iterable[_Entry]) -> _Cells:
    texts, roles, columns, values = zip(*entries, strict=True)
    return hash_texts(code_units(texts), np.array(roles)), np.array(columns), np.array(values)


def _ending_entries(uses: Counter[tuple[str, str, int]]) -> Iterator[_Entry]:
    totals = Counter[str]()
    for (form, _, _), count in uses.items():
        totals[form] += count
    # An unknown word is most like the rare ones. A tiny corpus may have none.
    rare = max(_RARE, min(totals.values()))
    endings: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for (form, _, index), count in uses.items():
        if totals[form] <= rare:
            for length in range(min(_LONGEST_ENDING, len(form)) + 1):
                endings[form[len(form) - length :]][index] += count / totals[form]
    for ending, weights in endings.items():
        whole = sum(weights.values()) + _SHORTER_ENDING
        for index in nlargest(_CLASSES_AN_ENDING, weights, weights.__getitem__):
            yield _Entry(ending, _AS_ENDING, index, weights[index] / whole)


def _paradigm_entries(
    classes: WordClasses, uses: Counter[tuple[str, str, int]]
) -> Iterator[_Entry]:
    """A paradigm is a lemma's last letters, its part of speech and, for a noun, its gender."""
    has_gender = "Gender" in classes.features
    gender = FIRST_FEATURE + classes.features.index("Gender") if has_gender else PART
    kinds = [(row[PART], row[gender] if row[PART] in _NOUNS else "") for row in classes.rows]
    inflected = [key for key in uses if key[1] and not classes.rows[key[2]][FUNCTION_WORD]]
    lemmas = Counter[tuple[str, tuple[str, str]]]()
    for form, lemma, index in inflected:
        lemmas[lemma, kinds[index]] += uses[form, lemma, index]
    paradigms: dict[tuple[int, str, tuple[str, str]], int] = {}
    inflections = set()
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
                inflections.add(form[len(stem) :])
    yield from (_Entry(ending, _AS_INFLECTION, 0, 1) for ending in inflections)


@inline
def _look_up(table: _Table, key: np.uint64) -> Any:
    mark = key >> _MARK_SHIFT
    is_marked = table.marks[mark >> np.uint64(3)] >> (mark & np.uint64(7)) & np.uint64(1)
    return look_up(table.slots, key) if is_marked else -1


@leaf
def _analyse(
    units: Array,
    table: _Table,
    rows: _Rows,
    derived: Array,
    proposals: _Rows,
    tally: _Tally,
    analysis: Analysis,
) -> None:
    stop = -1
    for word in range(len(analysis.sizes)):
        start = stop + 1
        stop = end_of_text(units, start)
        row = _look_up(table, extend(hash_span(units, start, stop), _AS_ANALYSED))
        per_count = 1.0
        if row >= 0:
            analysis.derived[word] = derived[row]
        else:
            weight = _add_row(proposals, word, 1.0, tally)
            weight += _add_inflections(units[start:stop], table, rows, tally)
            analysis.derived[word] = weight
            weight += _add_endings(units[start:stop], table, rows, weight, tally)
            row = _look_up(table, extend(hash_span(units, start, stop), _AS_SEEN))
            per_count = max(weight, 1e-9) / _GUESSES
        analysis.seen[word] = _add_row(rows, row, per_count, tally) / per_count
        analysis.sizes[word] = _take_best(tally, analysis.classes[word], analysis.shares[word])


@inline_leaf
def _add_inflections(word: Array, table: _Table, rows: _Rows, tally: _Tally) -> float:
    """Try each cut of the word as a known stem, and an ending of one of that stem's paradigms."""
    added = 0.0
    for cut in range(max(min(len(word), 2), len(word) - _LONGEST_INFLECTION), len(word) + 1):
        ending = hash_span(word, cut, len(word))
        if _look_up(table, extend(ending, _AS_INFLECTION)) >= 0:
            stem = _look_up(table, extend(hash_span(word, 0, cut), _AS_STEM))
            for entry in range(rows.offsets[max(stem, 0)], rows.offsets[stem + 1]):
                row = _look_up(table, extend(ending, rows.columns[entry]))
                if row >= 0:
                    added += _add_row(rows, row, rows.values[entry], tally)
    return added


@inline_leaf
def _add_endings(word: Array, table: _Table, rows: _Rows, derived: float, tally: _Tally) -> float:
    """From the longest ending down, each takes its share of the weight that is left."""
    left = _ENDINGS
    for cut in range(max(0, len(word) - _LONGEST_ENDING), len(word) + 1):
        if left > _ENDINGS_LEFT_OUT * (derived + _ENDINGS):
            row = _look_up(table, extend(hash_span(word, cut, len(word)), _AS_ENDING))
            left -= _add_row(rows, row, left, tally)
    return _ENDINGS - left


@inline_leaf
def _add_row(rows: _Rows, row: int, weight: float, tally: _Tally) -> float:
    """Add a weighted row, or nothing for row -1, to the tally, and return how much that was."""
    (offsets, columns, values), (scores, touched) = rows, tally
    added = 0.0
    for entry in range(offsets[max(row, 0)], offsets[row + 1]):
        # Rows of paradigms share the arrays, so a damaged file could hold any number here.
        column = np.uint32(min(columns[entry], len(scores) - 1))
        touched[touched[0] + 1] = column
        touched[0] += scores[column] == 0
        scores[column] += max(weight * values[entry], 1e-30)
        added += values[entry]
    return weight * added


@leaf
def _take_best(tally: _Tally, classes: Array, shares: Array) -> int:
    """Move the highest scores to `classes` and `shares`, in order, and clear the rest."""
    scores, touched = tally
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
    total = 0.0
    for rank in range(size):
        total += shares[rank]
    for rank in range(size):
        shares[rank] /= total
    return size


@leaf
def _merge_classes(analysis: Analysis, coarse: Array, merged: Analysis) -> None:
    for word in range(len(analysis.sizes)):
        for rank in range(analysis.sizes[word]):
            index, place = coarse[analysis.classes[word, rank]], 0
            while place < merged.sizes[word] and merged.classes[word, place] != index:
                place += 1
            merged.classes[word, place] = index
            merged.shares[word, place] += analysis.shares[word, rank]
            merged.sizes[word] = max(merged.sizes[word], place + 1)
