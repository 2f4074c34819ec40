"""Candidates from the lexicon: other spellings of a word, its splits, and joins with the next."""

import numpy as np

from stringsom.correction import settings
from stringsom.correction.channel import Channel
from stringsom.correction.lexicon import LISTED, Lexicon
from stringsom.correction.lookup import (
    HEARD,
    LONGEST_QUERY,
    MEANT,
    Effort,
    Phrases,
    look_up_phrases,
)
from stringsom.correction.proposals import Proposals
from stringsom.correction.trie import letters_of
from stringsom.correction.words import HYPHEN, SPACE, Words
from stringsom.runtime.arrays import Array
from stringsom.symbols.numbering import number
from stringsom.symbols.packed import offsets_of

_STRAYS = "0123456789'^}\\|_"


def respell(
    words: Words,
    suspects: Array,
    lexicon: Lexicon,
    channel: Channel,
    has_context: bool,
    edits_strays: bool = False,
) -> Proposals:
    """Proposals for the `suspects` among the words, with their log probability in the "channel".

    With `has_context`, a later judge may prefer a candidate that is unlikely in itself, so more
    are found. Digits and stray marks inside words change only by the channel's rules, unless it
    `edits_strays`. Numbers, and words in another script, do not change.
    """
    forms, codes = number(words.forms)
    facts, alphabet = lexicon.facts(forms), frozenset(lexicon.alphabet)
    lengths = np.fromiter(map(len, forms), np.int64, len(forms))
    is_open = np.array([not alphabet.isdisjoint(form) for form in forms], np.bool_)
    is_open &= lengths <= LONGEST_QUERY // 2
    editable = np.zeros(1 << 16, np.uint8)
    editable[letters_of(_STRAYS * edits_strays)] = HEARD
    editable[letters_of(lexicon.alphabet)] = MEANT
    margin = settings.MARGIN_IN_CONTEXT if has_context else settings.MARGIN_ALONE
    effort = Effort(*(settings.EFFORT_IN_CONTEXT if has_context else settings.EFFORT_ALONE))

    def search(queries: list[str], limits: Array) -> Phrases:
        found = [
            look_up_phrases(t, channel, editable, queries, limits, effort) for t in lexicon.tries
        ]
        return _merged(found)

    best = facts.prior - has_context * settings.MARGIN_OF_UNKNOWN * (facts.marks & (LISTED if lexicon_has_list(facts) else 255) == 0)
    singles = np.flatnonzero(suspects & is_open[codes])
    asked, places = np.unique(codes[singles], return_inverse=True)
    found = search([forms[code] for code in asked.tolist()], margin - best[asked])
    alone = _spread(found, singles, 1, places)

    # A hyphen stays, unless what stands on one side of it is no word.
    firsts, seconds, gaps = codes[:-1], codes[1:], words.gaps[1:]
    is_broken = (facts.marks[firsts] == 0) | (facts.marks[seconds] == 0)
    is_pair = (gaps == SPACE) & is_open[firsts] & is_open[seconds]
    is_pair |= (
        (gaps == HYPHEN)
        & is_broken
        & (is_open[firsts] | is_open[seconds])
        & (lengths[firsts] + lengths[seconds] < LONGEST_QUERY)
    )
    pairs = np.flatnonzero(is_pair & (suspects[:-1] | suspects[1:]))
    keys, places = np.unique(
        firsts[pairs] * np.int64(len(forms)) + seconds[pairs], return_inverse=True
    )
    left, right = np.divmod(keys, max(len(forms), 1))
    # A join must rival the best readings of its two words, not only the heard ones.
    np.maximum.at(best, asked[found.queries], -found.totals)
    queries = [f"{forms[i]} {forms[j]}" for i, j in zip(left.tolist(), right.tolist(), strict=True)]
    found = search(queries, settings.PAIR_MARGIN * margin - best[left] - best[right])
    return Proposals.concatenate([alone, _spread(found, pairs, 2, places)])


def lexicon_has_list(facts):
    return (facts.marks & LISTED).any()


def _merged(found: list[Phrases]) -> Phrases:
    """The finds in several tries, each once, in the order of their queries."""
    if len(found) == 1:
        return found[0]
    rows = {
        (query, text): (cost, total)
        for queries, texts, costs, totals in reversed(found)
        for query, text, cost, total in zip(
            queries.tolist(), texts, costs.tolist(), totals.tolist(), strict=True
        )
    }
    keys = sorted(rows)
    costs, totals = np.array([rows[key] for key in keys]).reshape(-1, 2).T
    return Phrases(
        np.array([key[0] for key in keys], np.int64), [key[1] for key in keys], costs, totals
    )


def _spread(found: Phrases, starts: Array, width: int, queries: Array) -> Proposals:
    """Give each span, by its start, the finds of its query."""
    firsts = found.queries.searchsorted(queries)
    counts = found.queries.searchsorted(queries, "right") - firsts
    rows = np.arange(counts.sum()) + (firsts - offsets_of(counts)[:-1]).repeat(counts)
    starts, texts = starts.repeat(counts), list(map(found.texts.__getitem__, rows.tolist()))
    return Proposals(
        starts, starts + width, texts, np.zeros(len(rows)), {"channel": -found.costs[rows]}
    )
