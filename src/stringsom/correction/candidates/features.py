"""Gather the candidates for some utterances, each with all that speaks for it or against it.

A feature compares the new words with the heard ones, unless its name starts with "heard".
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from stringsom.correction import settings
from stringsom.correction.candidates.channel import Channel
from stringsom.correction.candidates.lexicon import LISTED, MODELLED, Facts, Lexicon
from stringsom.correction.candidates.proposals import Proposals
from stringsom.correction.candidates.respelling import Respeller
from stringsom.correction.candidates.votes import variants, votes
from stringsom.correction.text.letters import shared_ends
from stringsom.correction.text.transcripts import Utterances
from stringsom.correction.text.words import BARRIER, HYPHEN, PAUSE, Words
from stringsom.decoding.words import BOUNDARIES, words_of
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_type

_NEIGHBOURS = 3  # On each side.
_LONG_ENDING, _SHORT_WORD, _LONGEST_SUFFIX = 4, 4, 2


@dataclass(frozen=True, eq=False)
class Proposer(Saveable):
    """Proposes from the words that can be meant, and from how they are misheard.

    There is one channel for all transcripts, or one for each in its position. `confusions` counts
    how often a phrase was wrong, as "heard>", and how often for each other one, as "heard>meant".
    """

    lexicon: Lexicon
    channels: Sequence[Channel]
    confusions: dict[str, int] = field(default_factory=dict)

    @classmethod
    def default(cls, lexicon: Lexicon) -> Self:
        """For a recognizer of which nothing is known."""
        return cls(lexicon, [Channel.default(lexicon.alphabet)])

    def propose(self, utterances: Utterances, is_wide: bool) -> Proposals:
        """The candidates from the lexicon and from other transcripts, with their features."""
        words = utterances.base
        facts = self.lexicon.facts(words.distinct[0])
        if utterances.kind == "text":
            respeller = Respeller(self.lexicon, self.channels[0], is_wide)
            found = respeller.propose(words, facts, np.ones(len(words), np.bool_))
        else:
            found = variants(utterances, self.lexicon, self.channels)
            found = replace(found, features=votes(utterances, found, self.channels))
        return self.described(words, facts, found)

    def described(self, words: Words, facts: Facts, found: Proposals) -> Proposals:
        """With the features that any proposal has, given the `facts` of the distinct words."""
        (forms, codes), phrases = words.distinct, found.phrases
        old = _word_features(forms, facts)
        new = _word_features(words_of(phrases), self.lexicon.facts(words_of(phrases)))
        features = dict(found.features)
        numbers = phrases.codes - len(BOUNDARIES)
        for name, column in old.items():
            totals = np.r_[0, new[name][numbers].cumsum()]
            features[f"heard {name}"] = before = found.sums(column[codes])
            features[name] = np.diff(totals[phrases.offsets]) - before
        features |= _edit_features(words, found) | self._confusion_features(words, found)
        features |= _place_features(words, found, facts.prior[codes] < settings.FOREIGN_PRIOR)
        features |= _split_features(found, new["prior"][numbers], new["letters"][numbers])
        features["heard short"] = features["heard letters"] <= _SHORT_WORD
        features["heard known"] = features["heard unknown"] == 0
        return replace(found, features=features | {"misspelling": _misspelling(features)})

    def _confusion_features(self, words: Words, found: Proposals) -> dict[str, Array]:
        if not self.confusions:
            return {}
        spans = np.c_[found.starts, found.stops].tolist()
        count = self.confusions.get
        heard = [" ".join(words.forms[start:stop]) + ">" for start, stop in spans]
        return {
            "confusion": np.log1p([count(key, 0) for key in map(str.__add__, heard, found.texts)]),
            "heard confusion": np.log1p([count(key, 0) for key in heard]),
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        first, *others = (checked_type(channel, Channel) for channel in state["channels"])
        confusions = {key: abs(int(count)) for key, count in state["confusions"].items()}
        return cls(checked_type(state["lexicon"], Lexicon), [first, *others], confusions)


def _word_features(forms: Sequence[str], facts: Facts) -> dict[str, Array]:
    """Those that add up over a phrase."""
    lengths = np.fromiter(map(len, forms), np.int64, len(forms))
    is_unknown = facts.marks == 0
    return {
        "prior": facts.prior,
        "unknown": is_unknown,
        "unknown prior": is_unknown * facts.prior,
        "listed": facts.marks & LISTED > 0,
        "modelled": facts.marks & MODELLED > 0,
        "family": facts.family,
        "in domain": facts.in_domain,
        "words": np.ones(len(forms)),
        "letters": lengths,
        "one letter": lengths == 1,
        "numbers": np.fromiter(map(str.isdigit, forms), np.bool_, len(forms)),
    }


def _edit_features(words: Words, found: Proposals) -> dict[str, Array]:
    """Where the letters change. A sound at a word's edge is lost most easily beside its like."""
    letters, spans = found.spelled
    widths = found.stops - found.starts
    lows = words.places[found.starts] - 1
    highs = words.ends[found.stops - 1]
    start, end = shared_ends(words.letters, np.c_[lows, highs], letters, spans).T - 1
    heard, new = np.r_[words.letters, 0], np.r_[letters, 0]
    before, after = heard[lows - 1], heard[highs]
    return {
        "change": np.ones(len(found)),
        "join": found.phrases.lengths < widths,
        "new start": start == 0,
        "new end": end == 0,
        "same end": end.clip(max=_LONG_ENDING),
        "echo before": 1 * (new[spans[:, 0] + 1] == before) - (heard[lows + 1] == before),
        "echo after": 1 * (new[spans[:, 1] - 2] == after) - (heard[highs - 2] == after),
    }


def _split_features(found: Proposals, priors: Array, letters: Array) -> dict[str, Array]:
    """Most lost spaces are beside a common word. Other cuts may be a compound's or a suffix's.

    `priors` and `letters` are of each new word.
    """
    offsets = found.phrases.offsets
    is_split = found.phrases.lengths > found.stops - found.starts
    common = np.r_[0, np.cumsum(priors >= settings.COMMON_PRIOR)]
    return {
        "split": is_split,
        "compound split": is_split * (found.phrases.lengths - 1 - np.diff(common[offsets])).clip(0),
        "suffix split": is_split & (np.r_[0, letters][offsets[1:]] <= _LONGEST_SUFFIX),
    }


def _place_features(words: Words, found: Proposals, is_rare: Array) -> dict[str, Array]:
    """What stands around the heard words."""
    starts = found.starts
    stops = found.stops
    gaps = np.append(words.gaps, BARRIER)
    owners, rare = words.owners[starts], np.r_[0, is_rare.cumsum()]
    lows = np.maximum(starts - _NEIGHBOURS, words.offsets[owners])
    highs = np.minimum(stops + _NEIGHBOURS, words.offsets[owners + 1])
    nearby = rare[highs] - rare[lows] - found.sums(is_rare)
    return {
        "heard capital": found.sums(words.is_capitalised & ~words.opens_sentence) > 0,
        "heard acronym": found.sums(words.is_acronym) > 0,
        "heard first": words.opens_sentence[starts],
        "heard last": np.append(words.opens_sentence, True)[stops],
        "heard pause": found.sums(words.gaps >= PAUSE) > (gaps[starts] >= PAUSE),
        "heard hyphen": (gaps[starts] == HYPHEN) | (gaps[starts + 1] == HYPHEN),
        # Among words that are mostly rare, the text is in another language.
        "heard rare neighbours": (nearby / (highs - lows - (stops - starts) + 1)) ** 2,
    }


def _misspelling(features: dict[str, Array]) -> Array:
    """Frequencies are counted on text with errors, so a known word may be a common misspelling.

    A long one seldom lies by chance just beside one far commoner, but for its first letter or its
    ending.
    """
    is_long = features["heard letters"] >= settings.SHORTEST_MISSPELLING
    is_inside = ~features["new start"] & (features["same end"] >= 2)
    is_one = (features["heard words"] == 1) & (features["words"] == 0)
    lead = (features["prior"] - settings.LEAD_OVER_A_MISSPELLING).clip(0, 2)
    is_counted = features["heard known"] & (features["heard listed"] == 0)
    return np.asarray(lead * (is_long & is_inside & is_one & is_counted))
