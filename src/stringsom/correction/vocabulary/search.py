"""Find the spans of some texts that are entries of their lists, and those that sound like one."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stringsom.correction.text.alignment import Projection
from stringsom.correction.text.words import BARRIER
from stringsom.correction.vocabulary import settings
from stringsom.correction.vocabulary.endings import is_inflection, kept_ending
from stringsom.correction.vocabulary.phrases import Glossary, Phrases, alike_ends, distances
from stringsom.correction.vocabulary.speech import Speech
from stringsom.correction.vocabulary.terms import READING, Entries, identities
from stringsom.metrics.weighted import WeightedLevenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import look_up_all
from stringsom.symbols.packing import pack

_NO_CODE = -1


class Exact(NamedTuple):
    """Spans of the texts, and the entry that each is."""

    spans: Phrases
    entries: Array


class Near(NamedTuple):
    """Spans, the entry that each may stand for, and the cost of mishearing it so.

    `heard` and `meant` are the span and the entry without the words that they share at their ends.
    """

    spans: Phrases
    entries: Array
    costs: Array
    heard: Phrases
    meant: Phrases

    def take(self, rows: Array) -> "Near":
        """Those at some positions."""
        return Near(*(column[rows] for column in self))  # type: ignore[arg-type]

    def are_inflections(self) -> Array:
        """Whether any of the heard words is one of the entry's own with another ending."""
        pairs = zip(self.heard, self.meant, strict=True)
        return np.array([any(map(is_inflection, *pair)) for pair in pairs], np.bool_)

    def outcomes(self, truth: Projection) -> Array:
        """(matches, 2): whether each is right, and whether it would replace a word that is."""
        glossary, lasts = self.heard.glossary, self.heard.stops - 1
        spans = map(slice, truth.word_spans[0][self.heard.starts], truth.word_spans[1][lasts])
        rows = zip(
            spans, self.heard, self.meant, glossary.is_known[glossary.codes[lasts]], strict=True
        )
        outcomes = np.zeros((len(lasts), 2), np.bool_)
        for row, (span, heard, term, is_known) in enumerate(rows):
            said = set(truth.other.forms[span])
            term[-1] += kept_ending(heard[-1], term[-1], is_known)
            harms = not said.difference(term).isdisjoint(heard) or term == heard
            outcomes[row] = said.issuperset(term) and not harms, harms
        return outcomes


@dataclass(frozen=True, eq=False)
class TermSearch:
    """The words of some texts beside one list for all, or one for each."""

    heard: Glossary
    entries: Entries
    speech: Speech

    @cached_property
    def lists(self) -> Array:
        """The list of each word."""
        return np.asarray(self.heard.words.owners * (len(self.entries.terms) > 1))

    @cached_property
    def documents(self) -> Array:
        """The document of each word. Short texts with one list, such as subtitles, make one up."""
        words = self.heard.words
        if len(self.entries.terms) > 1:
            return words.owners
        return np.asarray(words.offsets[words.owners] // settings.WORDS_A_DOCUMENT)

    @cached_property
    def codes(self) -> Array:
        """Each word's code among the terms' words."""
        return self._codes(self.heard.forms)

    @cached_property
    def exact(self) -> Exact:
        """The entries that were heard right, also as in "Culp's" or "d'Artagnan"."""
        stems = [
            max(form.split("'"), key=len) if "'" in form else form for form in self.heard.forms
        ]
        found = []
        for codes in self.codes, self._codes(stems):
            spans = self._spans(self.entries.sizes, codes != _NO_CODE, 1)
            wanted = identities(spans, codes, self.lists[spans.starts])
            entries = look_up_all(self.entries.table, wanted)
            found.append(np.c_[spans.starts, spans.stops, entries][entries >= 0])
        starts, stops, entries = np.unique(np.vstack(found), axis=0).T
        return Exact(Phrases(self.heard, starts, stops), entries)

    @cached_property
    def is_listed(self) -> Array:
        """Whether each word is part of an entry that was heard right."""
        return self.exact.spans.mask()

    def near(self, mishearing: WeightedLevenshtein) -> Near:
        """The spans that may be misheard entries. None would change a listed word or a mark."""
        spans, entries, costs = self._similar(mishearing)
        terms = self.entries.phrases[entries]
        ends = alike_ends(spans.slices(self.codes), terms.slices(terms.glossary.codes))
        heard, meant = spans.trimmed(*ends), terms.trimmed(*ends)
        is_safe = (heard.sizes > 0) & (meant.sizes > 0) & (heard.total(self.is_listed) == 0)
        is_safe &= _pauses(spans) <= _pauses(terms)
        is_safe &= (_numerals(heard) == 0) | (_numerals(meant) > 0)
        return Near(spans, entries, costs, heard, meant).take(np.flatnonzero(is_safe))

    def _similar(self, mishearing: WeightedLevenshtein) -> tuple[Phrases, Array, Array]:
        """Spans and entries whose outlines are near, and then their sounds too."""
        terms, widest = self.entries.phrases, settings.WIDEST_SPAN
        is_shared = self.codes != _NO_CODE
        narrow = self._spans(np.arange(1, widest + 1), is_shared, 0)
        wide = self._spans(np.arange(widest + 1, self.entries.sizes[-1] + 2), is_shared, 0.5)
        starts, stops = np.r_[narrow.starts, wide.starts], np.r_[narrow.stops, wide.stops]
        spans = Phrases(self.heard, starts, stops)[starts.argsort(kind="stable")]
        spans = spans[(spans.total(self.is_listed) < spans.sizes) & (self._budgets(spans) >= 0)]
        rows, entries = self._neighbours(spans)
        is_written = self.entries.kinds[entries] != READING  # Readings count only where exact.
        spans, entries = spans[rows[is_written]], entries[is_written]
        said = terms[entries].joined(terms.glossary.sounds)
        costs = distances(said, spans.joined(self.heard.sounds), mishearing)
        most = np.minimum(self._budgets(spans), settings.COST_A_SOUND * (said.lengths + 1))
        rows = np.flatnonzero(costs <= most)
        # A word at either end that does not improve the match is only a neighbour.
        for ends in (1, 0), (0, 1):
            shorter = spans[rows].trimmed(*ends).joined(self.heard.sounds)
            is_needed = costs[rows] < distances(said[rows], shorter, mishearing)
            rows = rows[is_needed | (spans.sizes[rows] == 1)]
        return spans[rows], entries[rows], costs[rows]

    def _neighbours(self, spans: Phrases) -> tuple[Array, Array]:
        """Pairs of a span and an entry of its list whose outlines are within the span's radius."""
        alphabet = self.entries.phrases.glossary.outlines.alphabet
        outlines = spans.joined(pack(self.heard.outlines, alphabet))
        by_length = np.digitize(outlines.lengths, settings.LENGTHS_FOR_EDITS)
        radii = np.minimum(by_length, self._budgets(spans) // settings.NATS_AN_EDIT).astype(
            np.int64
        )
        lists = self.lists[spans.starts]
        rows, entries, edits = self.entries.neighbours.within(outlines, lists, radii)
        order = np.argsort(rows * len(self.entries) + entries)
        rows, entries, edits = rows[order], entries[order], edits[order]
        if np.diff(self.entries.offsets).max() <= settings.LONG_LIST:
            return rows, entries
        # Of a long list only the nearest are tried, and of equals the likelier.
        is_long = np.diff(self.entries.offsets)[lists[rows]] > settings.LONG_LIST
        order = np.lexsort([-self.entries.phrases.priors[entries], edits, rows])
        kept = order[(np.arange(len(rows)) - rows.searchsorted(rows) < settings.NEAREST) | ~is_long]
        return rows[kept], entries[kept]

    def _budgets(self, spans: Phrases) -> Array:
        """The nats that mishearing may cost: fewer where the span is common or the list is long."""
        sizes = np.diff(self.entries.offsets).clip(1)[self.lists[spans.starts]]
        spare = settings.NATS_TO_SPARE - settings.NATS_A_WORD * (spans.sizes - 1)
        return np.asarray(spare - spans.priors - np.log(sizes))

    def _spans(self, sizes: Array, is_shared: Array, least_share: float) -> Phrases:
        """All spans of some sizes, within one text, of which enough words are the terms' own."""
        barriers = (self.heard.words.gaps == BARRIER).cumsum()
        shared = np.r_[0, is_shared.cumsum()]
        found = [np.zeros((2, 0), np.int64)]
        for size in sizes[sizes <= len(barriers)].tolist():
            is_whole = barriers[size - 1 :] == barriers[: len(barriers) - size + 1]
            has_enough = shared[size:] - shared[:-size] >= least_share * size
            starts = np.flatnonzero(is_whole & has_enough)
            found.append(np.array([starts, starts + size]))
        return Phrases(self.heard, *np.hstack(found))

    def _codes(self, forms: list[str]) -> Array:
        return np.asarray(self.entries.codes.of(forms)[self.heard.codes])


def _pauses(phrases: Phrases) -> Array:
    """The punctuation marks between each phrase's words."""
    return phrases.trimmed(1, 0).total(phrases.glossary.follows_pause)


def _numerals(phrases: Phrases) -> Array:
    """The words of each phrase that hold a digit."""
    return phrases.total_of_forms(phrases.glossary.is_numeral)
