"""A user's lists of terms, and the entries in them that a text is searched for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from threading import Lock
from typing import Self

import numpy as np

from stringsom.correction.candidates.lexicon import Lexicon
from stringsom.correction.text.words import Words
from stringsom.correction.vocabulary import settings
from stringsom.correction.vocabulary.phrases import Glossary, Phrases
from stringsom.correction.vocabulary.speech import Speech
from stringsom.errors import InputTypeError, check_limit
from stringsom.runtime.arrays import Array
from stringsom.search.index import Index
from stringsom.symbols.numbering import number
from stringsom.symbols.packed import Packed, gather, offsets_of

MAX_TERMS = 1_000_000
MAX_TERM_LENGTH = 300

# The kinds of entry: a term; how it is read aloud, as "AT and T"; and a rare word of a longer one.
WHOLE, READING, PART = range(3)


class Terms:
    """One list of terms for all texts. It is indexed once, however many blocks it serves."""

    def __init__(self, terms: Sequence[str], language: str | None = None) -> None:
        self.terms, self.language, self._lock = checked_terms(terms), language, Lock()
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
        longest = max(map(str.__len__, terms), default=0)
    except TypeError:
        wrong = next(term for term in terms if not isinstance(term, str))
        raise InputTypeError(f"a vocabulary's terms must be text, not {wrong!r}") from None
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
    terms: Sequence[Collection[str]]
    shouts: list[bool]
    _indexes: dict[int, Index] = field(default_factory=dict)

    @classmethod
    def of(
        cls, lists: Sequence[Sequence[str]], language: str | None, speech: Speech, lexicon: Lexicon
    ) -> Self:
        """From lists that have passed `checked_terms`."""
        texts, members = number(chain.from_iterable(lists))
        readings = [(n, said) for n, text in enumerate(texts) for said in speech.readings(text)]
        words = Words.of([*texts, *(said for _, said in readings)], language)
        glossary = Glossary.of(words, speech, lexicon)
        is_name = (glossary.priors < settings.RARE) & (glossary.letters.lengths > 2)
        is_long = (np.diff(words.offsets) > 1) & (np.arange(len(words.texts)) < len(texts))
        names = np.flatnonzero(is_name[glossary.codes] & is_long[words.owners])
        phrases = Phrases(
            glossary, np.r_[words.offsets[:-1], names], np.r_[words.offsets[1:], names + 1]
        )
        kinds = np.repeat([WHOLE, READING, PART], [len(texts), len(readings), len(names)])
        origins = np.r_[: len(texts), np.array([n for n, _ in readings], int), words.owners[names]]

        by_origin = origins.argsort(kind="stable").astype(np.int32)
        rows, offsets = gather(
            by_origin, offsets_of(np.bincount(origins)), members.astype(np.int64)
        )
        owners = np.repeat(np.arange(len(lists)), list(map(len, lists))).repeat(np.diff(offsets))
        order = np.lexsort([kinds[rows], owners])
        hashes = identities(phrases[rows[order]], glossary.codes, owners[order])
        kept = order[np.sort(np.unique(hashes, return_index=True)[1])]
        kept = kept[phrases.sizes[rows[kept]] > 0]
        rows, shouts = rows[kept], ["".join(terms).isupper() for terms in lists]
        return cls(
            phrases[rows], kinds[rows], origins[rows], owners[kept], list(map(set, lists)), shouts
        )

    def __len__(self) -> int:
        return len(self.phrases)

    @cached_property
    def offsets(self) -> Array:
        """Where each list's entries start."""
        return offsets_of(np.bincount(self.lists, minlength=len(self.terms)))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The code of each of the terms' words."""
        return {form: code for code, form in enumerate(self.phrases.glossary.forms)}

    @cached_property
    def identities(self) -> tuple[Array, Array]:
        """The entries' sorted `identities`, and the entry of each."""
        hashes = identities(self.phrases, self.phrases.glossary.codes, self.lists)
        return np.sort(hashes), hashes.argsort()

    @cached_property
    def outlines(self) -> Packed:
        """The classes of each entry's sounds."""
        return self.phrases.joined(self.phrases.glossary.outlines)

    def index(self, own: int) -> Index:
        """Of one list's outlines, with the likelier entry first among equals."""
        if own not in self._indexes:
            rows = slice(*self.offsets[own : own + 2].tolist())
            priors = self.phrases.priors[rows]
            self._indexes[own] = Index(self.outlines[rows], weights=priors - priors.min() + 1)
        return self._indexes[own]


def identities(phrases: Phrases, codes: Array, lists: Array) -> Array:
    """A hash of the codes of each phrase's words, and of the number of its list."""
    return np.asarray(phrases.hashes(codes) + lists.astype(np.uint64))
