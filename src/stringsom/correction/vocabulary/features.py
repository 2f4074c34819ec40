"""What speaks for and against each near match, as columns of numbers."""

import numpy as np

from stringsom.correction.vocabulary import settings
from stringsom.correction.vocabulary.phrases import Phrases, alike_ends, distances
from stringsom.correction.vocabulary.search import Near, TermSearch
from stringsom.correction.vocabulary.terms import PART
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import number_hashes
from stringsom.runtime.probabilities import logistic
from stringsom.symbols.distinct import hash_strings
from stringsom.symbols.packed import offsets_of
from stringsom.symbols.packing import pack


def features_of(search: TermSearch, near: Near) -> dict[str, Array]:
    """Those that the screen sees: all but `context_of` and `company_of`."""
    return {
        "by sound": np.full(len(near.costs), search.speech.name == "phones"),
        "has frequencies": np.full(len(near.costs), search.heard.has_frequencies),
        "part": search.entries.kinds[near.entries] == PART,
        **_likeness(near),
        **_words("heard", near.heard),
        **_words("meant", near.meant),
        **_surroundings(search, near),
        **_relevance(search, near),
    }


def context_of(search: TermSearch, near: Near) -> dict[str, Array]:
    """How well the heard words fit between the two on each side, and how well the entry does."""
    words = search.heard.words
    heard = near.heard
    fits = np.zeros((len(near.costs), 2))
    if search.speech.has_frequencies:
        texts = words.owners[heard.starts]
        lefts = Phrases(
            search.heard, np.maximum(heard.starts - 2, words.offsets[texts]), heard.starts
        )
        rights = Phrases(
            search.heard, heard.stops, np.minimum(heard.stops + 2, words.offsets[texts + 1])
        )
        for row, (left, right, *middles) in enumerate(
            zip(lefts, rights, heard, near.meant, strict=True)
        ):
            fits[row] = [search.speech.fit_in_context(left, middle + right) for middle in middles]
    return {"heard fit": fits[:, 0], "meant fit": fits[:, 1]}


def company_of(search: TermSearch, near: Near, odds: Array) -> dict[str, Array]:
    """By the screen's `odds`: how each match stands among its rivals, and what else backs it."""
    heard = near.heard
    documents = search.documents[near.heard.starts]
    term, phrase = near.meant.hashes(), heard.hashes()
    probabilities = logistic(odds + np.log(settings.SHARE_OF_WRONG_MATCHES))
    by_word = np.bincount(heard.members(), probabilities.repeat(heard.sizes))
    of_the_phrase = _totals(probabilities, documents, term, phrase)
    return {
        "first odds": odds,
        "lead": np.log(
            probabilities
            / np.maximum.reduceat(by_word[heard.members()], offsets_of(heard.sizes)[:-1])
        ),
        "support": np.log(0.05 + (_totals(probabilities, documents, term) - of_the_phrase).clip(0)),
        "own support": np.log(0.05 + (of_the_phrase - probabilities).clip(0)),
    }


def _likeness(near: Near) -> dict[str, Array]:
    """How the words that differ compare, in sound and in spelling."""
    heard, meant = near.heard, near.meant
    outlines, said = heard.joined(heard.glossary.outlines), meant.joined(meant.glossary.outlines)
    spelled = meant.joined(meant.glossary.letters)
    letters = pack(heard.joined(heard.glossary.letters), spelled.alphabet)
    edits = distances(spelled, letters)
    head, tail = alike_ends((letters.codes, letters.offsets), (spelled.codes, spelled.offsets))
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
        f"{side} unknown": phrases.sizes - phrases.total_of_forms(glossary.is_known),
        f"{side} unpronounced": phrases.total_of_forms(glossary.is_pronounced) < phrases.sizes,
    }


def _surroundings(search: TermSearch, near: Near) -> dict[str, Array]:
    """What the texts show: the entry's other words, capitals, and the same words heard again."""
    heard, words, codes = near.heard, search.heard.words, search.heard.codes
    documents = search.documents[heard.starts]
    repeats = np.log(_totals(np.ones(len(heard)), documents, near.entries, near.spans.hashes()))
    expected = heard.priors + np.log(np.bincount(search.documents)[documents])
    return {
        "anchors": np.sqrt((heard.priors - near.spans.priors).clip(0)),
        "capitals": heard.total(words.is_capitalised > words.opens_sentence) / heard.sizes,
        "repeats": repeats,
        "burst": np.clip(repeats - expected, 0, 6) * np.minimum(repeats, 2),
        "repeated cost": repeats * near.costs,
        "uses": np.log(heard.reduced(np.minimum, np.bincount(codes))),
        "words in all": np.full(len(heard), np.log(min(len(words), settings.MOST_WORDS))),
    }


def _relevance(search: TermSearch, near: Near) -> dict[str, Array]:
    """How much the lists have to do with these texts, by the entries that were heard right."""
    entries, exact, meant = search.entries, search.exact, near.meant
    hits = np.sort(search.documents[exact.spans.starts] * len(entries) + exact.entries)
    wanted = search.documents[near.spans.starts] * len(entries) + near.entries
    rates, usual = _rates_of_entries(search, np.unique(hits) % len(entries))
    uses = np.bincount(search.codes[search.codes >= 0], minlength=len(meant.glossary.forms))
    least_used = meant.reduced(np.minimum, uses)
    return {
        "list size": np.log(np.diff(entries.offsets)[entries.lists[near.entries]]),
        "rate": np.log(rates[entries.bands[near.entries]]),
        "usual rate": np.full(len(wanted), np.log(usual)),
        "unlisted": np.log1p(
            -_shares_listed(search)[np.digitize(_rarest(near.heard), settings.BANDS)]
        ),
        "hits": np.log1p(hits.searchsorted(wanted, "right") - hits.searchsorted(wanted)),
        "meant uses": np.log1p(least_used) * (_rarest(meant) < settings.COMMON),
    }


def _rates_of_entries(search: TermSearch, hits: Array) -> tuple[Array, float]:
    """How likely a word is to be a given entry: in each band of frequency, and on the whole.

    A list of anything has some common words, so the commonest bands say nothing of the whole.
    """
    entries, count = search.entries, len(settings.BANDS) + 1
    trials = np.bincount(search.lists, minlength=len(entries.terms)) @ entries.band_sizes
    said = np.bincount(entries.bands[hits], minlength=count)
    usual = (said[:-2].sum() + 1) / (trials.sum() * (1 + 100 / len(search.lists)))
    return (said + 2) / (trials + 2 / usual), usual


def _shares_listed(search: TermSearch) -> Array:
    """Of the words heard, in each band of frequency. Where most are, the rest are suspect."""
    heard, count = search.heard, len(settings.BANDS) + 1
    firsts = np.unique(search.documents * len(heard.forms) + heard.codes, return_index=True)[1]
    bands = np.digitize(heard.priors, settings.BANDS)[heard.codes[firsts]]
    listed = np.bincount(bands, search.is_listed[firsts], count)
    return np.asarray(listed / (np.bincount(bands, minlength=count) + 5))


def _rarest(phrases: Phrases) -> Array:
    """The prior of each phrase's rarest word."""
    return phrases.reduced(np.minimum, phrases.glossary.priors)


def _totals(values: Array, *keys: Array) -> Array:
    """For each row, the sum of the values of all rows with the same keys."""
    table = np.column_stack([key.astype(np.int64) for key in keys]).view(np.int32)
    _, places = number_hashes(
        hash_strings(table.ravel(), np.arange(len(table) + 1) * table.shape[1])
    )
    return np.asarray(np.bincount(places, values)[places])
