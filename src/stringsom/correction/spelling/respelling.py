"""Candidates from the lexicon: other spellings of a word, its splits, and joins with the next."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stringsom.correction import settings
from stringsom.correction.lexicon import LISTED, Facts, Lexicon
from stringsom.correction.proposals import Proposals
from stringsom.correction.spelling.channel import Channel
from stringsom.correction.spelling.lookup import (
    HEARD,
    LONGEST_WORD,
    MEANT,
    Effort,
    Phrases,
    look_up_phrases,
)
from stringsom.correction.spelling.trie import letters_of
from stringsom.correction.words import HYPHEN, SPACE, Words
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import offsets_of

_STRAYS = "0123456789'^}\\|_"
_ELIDED = re.compile(r"[^\W\d]{1,2}'(?=[^\W\d]{4})|")  # As in l'ouverture; or nothing.


@dataclass(frozen=True, eq=False)
class Respeller:
    """Searches a lexicon, `widely` if a later judge may prefer a word that is unlikely in itself.

    Digits and stray marks inside words change only by the channel's rules, unless it
    `edits_strays`. Numbers, and words in another script, never change.
    """

    lexicon: Lexicon
    channel: Channel
    widely: bool
    edits_strays: bool = False

    def propose(self, words: Words, facts: Facts, suspects: Array) -> Proposals:
        """Proposals for the `suspects` among the words, with the feature "channel".

        The `facts` are those of the distinct words.
        """
        (forms, codes), alphabet = words.distinct, frozenset(self.lexicon.alphabet)
        lengths = np.fromiter(map(len, forms), np.int64, len(forms))
        is_short = lengths <= LONGEST_WORD
        is_open = is_short & ~np.fromiter(map(alphabet.isdisjoint, forms), np.bool_, len(forms))
        margin = settings.WIDE_MARGIN if self.widely else settings.NARROW_MARGIN
        costs = self._costs(facts, lengths)

        singles = np.flatnonzero(suspects & is_open[codes])
        asked, places = np.unique(codes[singles], return_inverse=True)
        queries = [forms[code] for code in asked.tolist()]
        found = self._search_elided(queries, facts.marks[asked] == 0, costs[asked] + margin)
        respelled = _spread(found, singles, 1, places)

        firsts, seconds, gaps = codes[:-1], codes[1:], words.gaps[1:]
        is_pair = (gaps == SPACE) & is_open[firsts] & is_open[seconds]
        # A hyphen stays, unless what stands on one side of it is no word.
        is_broken = (gaps == HYPHEN) & ((facts.marks[firsts] == 0) | (facts.marks[seconds] == 0))
        is_broken &= is_short[firsts] & is_short[seconds] & (is_open[firsts] | is_open[seconds])
        pairs = np.flatnonzero((is_pair | is_broken) & (suspects[:-1] | suspects[1:]))
        keys = firsts[pairs] * np.int64(len(forms)) + seconds[pairs]
        _, distinct, places = np.unique(keys, return_index=True, return_inverse=True)
        left, right = firsts[pairs[distinct]], seconds[pairs[distinct]]
        # A join must rival the best readings of its two words, not only the heard ones.
        np.minimum.at(costs, asked[found.queries], found.totals)
        queries = [f"{forms[i]} {forms[j]}" for i, j in np.c_[left, right].tolist()]
        found = self._search(queries, costs[left] + costs[right] + settings.PAIR_MARGIN * margin)
        return Proposals.concatenate([respelled, _spread(found, pairs, 2, places)])

    def _costs(self, facts: Facts, lengths: Array) -> Array:
        """What a candidate has to beat: -log P of each heard word, and more if that is in doubt."""
        if self.widely:
            doubts = settings.MARGIN_OF_DOUBT * self.lexicon.is_doubtful(facts.marks)
        else:
            is_long = (lengths >= settings.SHORTEST_MISSPELLING) & (facts.marks & LISTED == 0)
            doubts = settings.MARGIN_OF_MISSPELLINGS * (is_long & (facts.marks > 0))
        return np.asarray(doubts - facts.prior)

    def _search_elided(self, queries: list[str], is_unknown: Array, limits: Array) -> Phrases:
        """An elided word at the start of an unknown one is set aside for the search."""
        heads = [""] * len(queries)
        for index in np.flatnonzero(is_unknown).tolist():
            heads[index] = _ELIDED.match(queries[index])[0]  # type: ignore[index]
        found = self._search(list(map(str.removeprefix, queries, heads)), limits)
        starts = map(heads.__getitem__, found.queries.tolist())
        return found._replace(texts=list(map(str.__add__, starts, found.texts)))

    def _search(self, queries: list[str], limits: Array) -> Phrases:
        """The finds in all the lexicon's tries, each once, in the order of their queries."""
        effort = Effort(*(settings.WIDE_EFFORT if self.widely else settings.NARROW_EFFORT))
        parts = [
            look_up_phrases(trie, self.channel, self._editable, queries, limits, effort)
            for trie in self.lexicon.tries
        ]
        texts = [text for part in parts for text in part.texts]
        owners, costs, totals = (
            np.concatenate([np.zeros(0, np.int64), *(part[field] for part in parts)])
            for field in (0, 2, 3)
        )
        last = dict(zip(zip(owners.tolist(), texts, strict=True), range(len(texts)), strict=True))
        rows = np.fromiter(last.values(), np.int64, len(last))
        rows = rows[np.argsort(owners[rows], kind="stable")]
        return Phrases(owners[rows], [texts[i] for i in rows.tolist()], costs[rows], totals[rows])

    @cached_property
    def _editable(self) -> Array:
        editable = np.zeros(1 << 16, np.uint8)
        editable[letters_of(_STRAYS * self.edits_strays)] = HEARD
        editable[letters_of(self.lexicon.alphabet)] = MEANT
        return editable


def _spread(found: Phrases, starts: Array, width: int, queries: Array) -> Proposals:
    """Give each span, by its start, the finds of its query."""
    firsts = found.queries.searchsorted(queries)
    counts = found.queries.searchsorted(queries, "right") - firsts
    rows = np.arange(counts.sum()) + (firsts - offsets_of(counts)[:-1]).repeat(counts)
    starts, texts = starts.repeat(counts), list(map(found.texts.__getitem__, rows.tolist()))
    features = {"channel": -found.costs[rows]}
    return Proposals(starts, starts + width, texts, np.zeros(len(rows)), features)
