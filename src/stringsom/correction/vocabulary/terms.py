"""A user's lists of terms, and the entries in them that a text is searched for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from threading import Lock
from typing import Self

import numpy as np

from stringsom.correction.candidates.lexicon import Lexicon
from stringsom.correction.text.words import Words
from stringsom.correction.vocabulary import settings
from stringsom.correction.vocabulary.hashed import Positions, numbered, tagged
from stringsom.correction.vocabulary.neighbours import Neighbours
from stringsom.correction.vocabulary.phrases import Glossary, Phrases
from stringsom.correction.vocabulary.speech import Speech
from stringsom.errors import InputTypeError, check_limit
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import build_table, number_hashes
from stringsom.symbols.packed import gather, offsets_of

MAX_TERMS = 1_000_000
MAX_TERM_LENGTH = 300

# The kinds of entry: a term; how it is read aloud, as "AT and T"; and a rare word of a longer one.
WHOLE, READING, PART = _KINDS = range(3)


class Terms:
    """One list of terms for all texts. It is indexed once, however many blocks it serves."""

    def __init__(self, terms: Sequence[str], language: str | None = None) -> None:
        self.terms = checked_terms(terms)
        self.language = language
        self._lock = Lock()
        self._entries: dict[tuple[Speech, Lexicon], Entries] = {}

    def entries(self, speech: Speech, lexicon: Lexicon) -> "Entries":
        """What to search for."""
        with self._lock:
            if (speech, lexicon) not in self._entries:
                self._entries[speech, lexicon] = Entries.of(
                    [self.terms], self.language, speech, lexicon
                )
        return self._entries[speech, lexicon]

    def __reduce__(self) -> tuple[type[Self], tuple[Sequence[str], str | None]]:
        return type(self), (self.terms, self.language)


def checked_terms(terms: Sequence[str]) -> Sequence[str]:
    """Return a list if all of it is text, within the limits."""
    check_limit(len(terms), MAX_TERMS, "the number of terms in a vocabulary")
    try:
        "".join(terms)  # The quickest check of their types.
    except TypeError:
        wrong = next(term for term in terms if not isinstance(term, str))
        raise InputTypeError(f"a vocabulary's terms must be text, not {wrong!r}") from None
    longest = max(map(len, terms), default=0)
    check_limit(longest, MAX_TERM_LENGTH, "the length of a term", "Give each term on its own.")
    return terms


@dataclass(frozen=True, eq=False)
class Entries:
    """What to search for, in the order of the `lists`. No list has the same words twice.

    `origins` say which of the glossary's texts is the term behind each. `terms` are the lists as
    given, and `shouts` says which of them are all in capitals.
    """

    phrases: Phrases
    kinds: Array
    origins: Array
    lists: Array
    terms: Sequence[Sequence[str]]
    shouts: list[bool]
    _sets: dict[int, set[str]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, lists: Sequence[Sequence[str]], language: str | None, speech: Speech, lexicon: Lexicon
    ) -> Self:
        """From lists that have passed `checked_terms`."""
        texts, members = numbered(list(map(str.__str__, chain.from_iterable(lists))))
        readings = [
            (origin, said)
            for origin, text in enumerate(texts)
            if text.isupper() or not text.replace("'", "").isalpha()
            for said in speech.readings(text)
        ]
        words = Words.of([*texts, *(said for _, said in readings)], language)
        glossary = Glossary.of(words, speech, lexicon)
        is_name = (glossary.priors < settings.RARE) & (glossary.letters.lengths > 2)
        is_long = (np.diff(words.offsets) > 1) & (np.arange(len(words.texts)) < len(texts))
        names = np.flatnonzero(is_name[glossary.codes] & is_long[words.owners])
        phrases = Phrases(
            glossary, np.r_[words.offsets[:-1], names], np.r_[words.offsets[1:], names + 1]
        )
        kinds = np.repeat(_KINDS, [len(texts), len(readings), len(names)])
        origins = np.r_[: len(texts), np.array([n for n, _ in readings], int), words.owners[names]]

        by_origin = origins.argsort(kind="stable").astype(np.int32)
        rows, offsets = gather(
            by_origin, offsets_of(np.bincount(origins)), members.astype(np.int64)
        )
        owners = np.repeat(np.arange(len(lists)), list(map(len, lists))).repeat(np.diff(offsets))
        order = np.argsort(owners * len(_KINDS) + kinds[rows], kind="stable")
        hashes = identities(phrases[rows[order]], glossary.codes, owners[order])
        kept = order[number_hashes(hashes)[0]]
        kept = kept[phrases.sizes[rows[kept]] > 0]
        rows = rows[kept]
        shouts = ["".join(terms).isupper() for terms in lists]
        return cls(phrases[rows], kinds[rows], origins[rows], owners[kept], lists, shouts)

    def __len__(self) -> int:
        return len(self.phrases)

    @cached_property
    def offsets(self) -> Array:
        """Where each list's entries start."""
        return offsets_of(np.bincount(self.lists, minlength=len(self.terms)))

    @cached_property
    def sizes(self) -> Array:
        """The different numbers of words that entries have."""
        return np.flatnonzero(np.bincount(self.phrases.sizes))

    @cached_property
    def bands(self) -> Array:
        """The band of frequency of each entry."""
        return np.digitize(self.phrases.priors, settings.BANDS)

    @cached_property
    def band_sizes(self) -> Array:
        """(lists, bands): the number of entries."""
        shape = len(self.terms), len(settings.BANDS) + 1
        cells = np.ravel_multi_index((self.lists, self.bands), shape)
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)

    @cached_property
    def codes(self) -> Positions:
        """The code of each of the terms' words."""
        return Positions(self.phrases.glossary.forms)

    @cached_property
    def table(self) -> Array:
        """The entries by their `identities`."""
        return build_table(identities(self.phrases, self.phrases.glossary.codes, self.lists))

    @cached_property
    def neighbours(self) -> Neighbours:
        """The classes of each entry's sounds, list by list."""
        return Neighbours.of(self.phrases.joined(self.phrases.glossary.outlines), self.lists)

    def is_listed(self, own: int, term: str) -> bool:
        """Whether one list has a term, spelled just so."""
        if own not in self._sets:
            self._sets[own] = set(self.terms[own])
        return term in self._sets[own]


def identities(phrases: Phrases, codes: Array, lists: Array) -> Array:
    """A hash of the codes of each phrase's words, and of the number of its list."""
    return tagged(phrases.hashes(codes), lists)
