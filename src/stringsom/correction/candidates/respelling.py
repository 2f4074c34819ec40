"""Candidates from the lexicon: other spellings of a word, its splits, and joins with the next."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stringsom.correction import settings
from stringsom.correction.candidates.channel import Channel
from stringsom.correction.candidates.lexicon import LISTED, Facts, Lexicon
from stringsom.correction.candidates.lookup import (
    HEARD,
    LONGEST_WORD,
    MEANT,
    Readings,
    look_up_phrases,
)
from stringsom.correction.candidates.proposals import Proposals
from stringsom.correction.text.letters import letters_of
from stringsom.correction.text.words import HYPHEN, SPACE, Words
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import offsets_of

_ODD_MARKS = "0123456789'^}\\|_"
_ELIDED = re.compile(r"[^\W\d]{1,2}'(?=[^\W\d]{4})")  # As in l'ouverture.


@dataclass(frozen=True, eq=False)
class Respeller:
    """A search of a lexicon, which `is_wide` if the context may favour an unlikely word.

    Digits and odd marks inside words change only by the channel's rules, unless it
    `edits_marks`. Numbers, and words in another script, never change.
    """

    lexicon: Lexicon
    channel: Channel
    is_wide: bool
    edits_marks: bool = False

    def propose(self, words: Words, facts: Facts, suspects: Array) -> Proposals:
        """Proposals for the `suspects` among the words, with the feature "channel".

        The `facts` are those of the distinct words.
        """
        forms, codes = words.distinct
        alphabet = frozenset(self.lexicon.alphabet)
        lengths = np.fromiter(map(len, forms), np.int64, len(forms))
        is_short = lengths <= LONGEST_WORD
        is_open = is_short & ~np.fromiter(map(alphabet.isdisjoint, forms), np.bool_, len(forms))
        margin = settings.WIDE_MARGIN if self.is_wide else settings.NARROW_MARGIN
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
        doubts = settings.MARGINS_OF_DOUBT[self.is_wide] * self.lexicon.is_doubtful(facts.marks)
        if not self.is_wide:
            is_long = (lengths >= settings.SHORTEST_MISSPELLING) & (facts.marks & LISTED == 0)
            doubts += settings.MARGIN_OF_MISSPELLINGS * (is_long & (facts.marks > 0))
        return np.asarray(doubts - facts.prior)

    def _search_elided(self, queries: list[str], is_unknown: Array, limits: Array) -> Readings:
        """An elided word at the start of an unknown one is set aside for the search."""
        heads = [""] * len(queries)
        for index in np.flatnonzero(is_unknown).tolist():
            if elided := _ELIDED.match(queries[index]):
                heads[index] = elided[0]
        found = self._search(list(map(str.removeprefix, queries, heads)), limits)
        starts = map(heads.__getitem__, found.queries.tolist())
        return found._replace(texts=list(map(str.__add__, starts, found.texts)))

    def _search(self, queries: list[str], limits: Array) -> Readings:
        """The finds in all the lexicon's tries, each once, in the order of their queries."""
        effort = settings.WIDE_EFFORT if self.is_wide else settings.NARROW_EFFORT
        finds: dict[tuple[int, str], list[float]] = {}
        for trie in self.lexicon.tries:
            found = look_up_phrases(trie, self.channel, self._editable, queries, limits, effort)
            keys = zip(found.queries.tolist(), found.texts, strict=True)
            finds |= dict(zip(keys, np.c_[found.costs, found.totals].tolist(), strict=True))
        rows = sorted(finds)
        if "ß" in self.lexicon.alphabet:  # Folded words do not say which of ss and ß is right.
            rows = [row for row in rows if row[1].count("ss") <= queries[row[0]].count("ss")]
        owners = np.array([row[0] for row in rows], np.int64)
        texts = [row[1] for row in rows]
        return Readings(owners, texts, *np.array([finds[row] for row in rows]).reshape(-1, 2).T)

    @cached_property
    def _editable(self) -> Array:
        editable = np.zeros(1 << 16, np.uint8)
        editable[letters_of(_ODD_MARKS * self.edits_marks)] = HEARD
        editable[letters_of(self.lexicon.alphabet)] = MEANT
        return editable


def _spread(found: Readings, starts: Array, width: int, queries: Array) -> Proposals:
    """Give each span, by its start, the finds of its query."""
    firsts = found.queries.searchsorted(queries)
    counts = found.queries.searchsorted(queries, "right") - firsts
    rows = np.arange(counts.sum()) + (firsts - offsets_of(counts)[:-1]).repeat(counts)
    starts = starts.repeat(counts)
    texts = list(map(found.texts.__getitem__, rows.tolist()))
    features = {"channel": -found.costs[rows]}
    return Proposals(starts, starts + width, texts, np.zeros(len(rows)), features)
