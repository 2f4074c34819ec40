"""What speaks for and against each near match, as columns of numbers."""

import numpy as np
from scipy.special import expit

from stringsom.correction.vocabulary import settings
from stringsom.correction.vocabulary.phrases import Phrases, distances, shared_ends
from stringsom.correction.vocabulary.search import Near, Search
from stringsom.runtime.arrays import Array
from stringsom.symbols.distinct import hash_strings
from stringsom.symbols.packing import pack

_RARE_PHRASE = -11.0


def features_of(search: Search, near: Near) -> dict[str, Array]:
    """All but those of `context_of`, which take longer."""
    return {
        "by sound": np.full(len(near.costs), search.speech.name == "phones"),
        "has frequencies": np.full(len(near.costs), search.heard.has_frequencies),
        "part": search.entries.is_part[near.entries],
        **_likeness(near),
        **_words("heard", near.heard),
        **_words("meant", near.meant),
        **_surroundings(near),
        **_relevance(search, near),
    }


def context_of(search: Search, near: Near) -> dict[str, Array]:
    """How well the heard words fit between the two on each side, and how well the entry does."""
    words, terms, speech = search.heard.words, near.meant.glossary.words, search.speech
    texts = words.owners[near.heard.starts]
    lows = np.maximum(near.heard.starts - 2, words.offsets[texts])
    highs = np.minimum(near.heard.stops + 2, words.offsets[texts + 1])
    rows = np.c_[
        lows, near.heard.starts, near.heard.stops, highs, near.meant.starts, near.meant.stops
    ]
    fits = np.zeros((len(rows), 2))
    for row, (low, start, stop, high, first, last) in enumerate(
        rows.tolist() * speech.has_frequencies
    ):
        before, after = ["<s>", "<s>", *words.forms[low:start]][-2:], words.forms[stop:high]
        fits[row] = [
            speech.fit_in_context([*before, *middle, *after])
            for middle in (words.forms[start:stop], terms.forms[first:last])
        ]
    return {"heard fit": fits[:, 0], "meant fit": fits[:, 1]}


def company_of(near: Near, odds: Array) -> dict[str, Array]:
    """By first `odds`: how each match stands among its rivals, and what else points to its term."""
    heard, meant = near.heard, near.meant
    texts = heard.glossary.words.owners[heard.starts].astype(np.uint64) << np.uint64(32)
    term = hash_strings(*meant.slices(meant.glossary.codes)) + texts
    phrase = hash_strings(*heard.slices(heard.glossary.codes)) + texts
    chances = expit(odds + np.log(settings.SHARE_OF_WRONG_MATCHES))
    members, offsets = heard.slices(np.arange(len(heard.glossary.codes), dtype=np.int32))
    by_word = np.bincount(members, chances.repeat(heard.sizes))
    here = np.maximum.reduceat(by_word[members], offsets[:-1])
    same = _totals(term + np.uint64(3) * phrase, chances)
    return {
        "first odds": odds,
        "lead": np.log(chances / here),
        "support": np.log(0.05 + (_totals(term, chances) - same).clip(0)),
        "own support": np.log(0.05 + (same - chances).clip(0)),
    }


def _likeness(near: Near) -> dict[str, Array]:
    """How the words that differ compare, in sound and in spelling."""
    heard, meant = near.heard, near.meant
    outlines, said = heard.joined(heard.glossary.outlines), meant.joined(meant.glossary.outlines)
    spelled = meant.joined(meant.glossary.letters)
    letters = pack(heard.joined(heard.glossary.letters), spelled.alphabet)
    edits = distances(spelled, letters)
    head, tail = shared_ends((letters.codes, letters.offsets), (spelled.codes, spelled.offsets))
    longer = np.maximum(letters.lengths, spelled.lengths)
    shorter = np.minimum(letters.lengths, spelled.lengths)
    return {
        "cost": near.costs,
        "cost a sound": near.costs / (said.lengths + 1),
        "homophone": near.costs == 0,
        "outline edits": distances(said, outlines),
        "sounds": np.log1p(said.lengths),
        "extra sounds": outlines.lengths - said.lengths,
        "edits": edits,
        "edits a letter": edits / longer.clip(1),
        "same letters": edits == 0,
        "letters": np.log1p(spelled.lengths),
        "extra letters": letters.lengths - spelled.lengths,
        "same start": head > 0,
        "same end": tail > 0,
        "other ending": (head >= np.maximum(shorter - 2, 3)) & (tail == 0),
    }


def _words(side: str, phrases: Phrases) -> dict[str, Array]:
    """How usual the heard or the meant words are."""
    glossary = phrases.glossary
    return {
        f"{side} words": phrases.sizes,
        f"{side} prior": phrases.priors,
        f"{side} rarest": _rarest(phrases),
        f"{side} unknown": phrases.total(~glossary.is_known[glossary.codes]),
        f"{side} unpronounced": phrases.total(~glossary.is_pronounced[glossary.codes]) > 0,
    }


def _surroundings(near: Near) -> dict[str, Array]:
    """What the texts show: the entry's other words, capitals, and the same words heard again."""
    heard, words = near.heard, near.heard.glossary.words
    is_name = words.is_capitalised & ~words.opens_sentence
    texts = words.owners[heard.starts]
    same = hash_strings(*near.spans.slices(heard.glossary.codes)) + near.entries.astype(np.uint64)
    repeats = np.log(_totals(same + (texts.astype(np.uint64) << np.uint64(32)), np.ones(len(same))))
    expected = heard.priors + np.log(np.diff(words.offsets)[texts])
    uses = np.bincount(heard.glossary.codes)[heard.glossary.codes]
    return {
        "anchors": np.sqrt((heard.priors - near.spans.priors).clip(0)),
        "capitals": heard.total(is_name) / heard.sizes,
        "repeats": repeats,
        "burst": np.clip(repeats - expected, 0, 6) * np.minimum(repeats, 2),
        "repeated cost": repeats * near.costs,
        "uses": np.log(np.minimum(uses[heard.starts], uses[heard.stops - 1])),
        "words in all": np.full(len(texts), np.log(len(words))),
    }


def _relevance(search: Search, near: Near) -> dict[str, Array]:
    """How much the lists have to do with these texts, by the entries that were heard right.

    Both shares are taken in bands of frequency, since a list of anything has common words.
    """
    entries, heard, exact = search.entries, search.heard, search.exact
    owners, count = heard.words.owners, len(settings.BANDS) + 1
    hits = owners[exact.spans.starts] * len(entries) + exact.entries
    bands = np.digitize(entries.phrases.priors, settings.BANDS)
    said = np.bincount(bands[np.unique(hits) % len(entries)], minlength=count)
    chances = np.bincount(
        bands, np.bincount(search.lists, minlength=len(entries.terms))[entries.lists], count
    )
    usual = (said[:-2].sum() + 1) / (chances.sum() * (1 + 100 / len(owners)))
    rates = np.log((said + 2) / (chances + 2 / usual))

    firsts = np.unique(owners * len(heard.forms) + heard.codes, return_index=True)[1]
    word_bands = np.digitize(heard.priors, settings.BANDS)[heard.codes[firsts]]
    listed = np.bincount(word_bands, search.is_listed[firsts], count)
    unlisted = np.log1p(-listed / (np.bincount(word_bands, minlength=count) + 5))

    wanted = owners[near.spans.starts] * len(entries) + near.entries
    own_hits = np.sort(hits).searchsorted([wanted, wanted + 1])
    uses = np.bincount(search.codes[search.codes >= 0], minlength=len(entries.numbers))
    codes = near.meant.glossary.codes
    least_used = np.minimum(uses[codes[near.meant.starts]], uses[codes[near.meant.stops - 1]])
    return {
        "list size": np.log(np.diff(entries.offsets)[entries.lists[near.entries]]),
        "rate": rates[bands[near.entries]],
        "rate of rare": np.full(len(wanted), np.log(usual)),
        "unlisted": unlisted[np.digitize(_rarest(near.heard), settings.BANDS)],
        "hits": np.log1p(own_hits[1] - own_hits[0]),
        "meant uses": np.log1p(least_used) * (_rarest(near.meant) < _RARE_PHRASE),
    }


def _rarest(phrases: Phrases) -> Array:
    """The prior of each phrase's rarest word."""
    codes, offsets = phrases.slices(phrases.glossary.codes)
    return np.minimum.reduceat(phrases.glossary.priors[codes], offsets[:-1])


def _totals(keys: Array, values: Array) -> Array:
    """For each row, the sum of the values of all rows with its key."""
    places = np.unique(keys, return_inverse=True)[1]
    return np.asarray(np.bincount(places, values)[places])
