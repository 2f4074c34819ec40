"""Gather the candidates for some utterances, each with all that speaks for it or against it.

A feature compares the new words with the heard ones, unless its name starts with "heard".
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from stringsom.correction import settings
from stringsom.correction.lexicon import LISTED, MODELLED, Facts, Lexicon
from stringsom.correction.proposals import Proposals
from stringsom.correction.spelling.channel import Channel
from stringsom.correction.spelling.respelling import Respeller
from stringsom.correction.spelling.trie import shared_ends
from stringsom.correction.transcripts import Utterances
from stringsom.correction.votes import variants, votes
from stringsom.correction.words import BARRIER, HYPHEN, PAUSE, Words
from stringsom.decoding.words import BOUNDARIES, words_of
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_type

_NEIGHBOURS = 3  # On each side.
_LONG_ENDING = 4


@dataclass(frozen=True, eq=False)
class Knowledge(Saveable, saved_as="correction.Knowledge"):
    """The words that can be meant, and how they are misheard.

    There is one channel for all transcripts, or one for each in its position. `habits` counts how
    often a phrase was wrong, as "heard>", and how often for each other one, as "heard>meant".
    """

    lexicon: Lexicon
    channels: Sequence[Channel]
    habits: dict[str, int] = field(default_factory=dict)

    def propose(self, utterances: Utterances, widely: bool) -> Proposals:
        """The candidates from the lexicon and from other transcripts, with their features."""
        words = utterances.base
        facts = self.lexicon.facts(words.distinct[0])
        if utterances.kind == "text":
            respeller = Respeller(self.lexicon, self.channels[0], widely)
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
        for name, column in old.items():
            totals = np.r_[0, new[name][phrases.codes - len(BOUNDARIES)].cumsum()]
            features[f"heard {name}"] = before = found.sums(column[codes])
            features[name] = np.diff(totals[phrases.offsets]) - before
        features |= _edit_features(words, found) | self._habit_features(words, found)
        features |= _place_features(words, found, facts.prior[codes] < settings.STRANGE_PRIOR)
        features["heard known"] = features["heard unknown"] == 0
        return replace(found, features=features | {"misspelling": _misspelling(features)})

    def _habit_features(self, words: Words, found: Proposals) -> dict[str, Array]:
        if not self.habits:
            return {}
        spans, count = np.c_[found.starts, found.stops].tolist(), self.habits.get
        heard = [" ".join(words.forms[start:stop]) + ">" for start, stop in spans]
        return {
            "habit": np.log1p([count(key, 0) for key in map(str.__add__, heard, found.texts)]),
            "heard habit": np.log1p([count(key, 0) for key in heard]),
        }

    def _state(self) -> State:
        return {"lexicon": self.lexicon, "channels": list(self.channels), "habits": self.habits}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        first, *others = (checked_type(channel, Channel) for channel in state["channels"])
        habits = {key: abs(checked_type(count, int)) for key, count in state["habits"].items()}
        return cls(checked_type(state["lexicon"], Lexicon), [first, *others], habits)


def _word_features(forms: Sequence[str], facts: Facts) -> dict[str, Array]:
    """Those that add up over a phrase."""
    lengths, is_unknown = np.fromiter(map(len, forms), np.int64, len(forms)), facts.marks == 0
    return {
        "prior": facts.prior,
        "unknown": is_unknown,
        "unknown prior": is_unknown * facts.prior,
        "listed": facts.marks & LISTED > 0,
        "modelled": facts.marks & MODELLED > 0,
        "family": facts.family,
        "taught": facts.taught,
        "words": np.ones(len(forms)),
        "letters": lengths,
        "one letter": lengths == 1,
        "numbers": np.fromiter(map(str.isdigit, forms), np.bool_, len(forms)),
    }


def _edit_features(words: Words, found: Proposals) -> dict[str, Array]:
    """Where the letters change. A sound at a word's edge is lost most easily beside its like."""
    (letters, spans), widths = found.spelled, found.stops - found.starts
    lows, highs = words.places[found.starts] - 1, words.ends[found.stops - 1]
    start, end = shared_ends(words.letters, np.c_[lows, highs], letters, spans).T - 1
    heard, new = np.r_[words.letters, 0], np.r_[letters, 0]
    before, after = heard[lows - 1], heard[highs]
    return {
        "change": np.ones(len(found)),
        "split": found.phrases.lengths > widths,
        "join": found.phrases.lengths < widths,
        "new start": start == 0,
        "new end": end == 0,
        "same end": end.clip(max=_LONG_ENDING),
        "echo before": 1 * (new[spans[:, 0] + 1] == before) - (heard[lows + 1] == before),
        "echo after": 1 * (new[spans[:, 1] - 2] == after) - (heard[highs - 2] == after),
    }


def _place_features(words: Words, found: Proposals, is_strange: Array) -> dict[str, Array]:
    """What stands around the heard words."""
    starts, stops, gaps = found.starts, found.stops, np.append(words.gaps, BARRIER)
    owners, strange = words.owners[starts], np.r_[0, is_strange.cumsum()]
    lows = np.maximum(starts - _NEIGHBOURS, words.offsets[owners])
    highs = np.minimum(stops + _NEIGHBOURS, words.offsets[owners + 1])
    strangers = strange[highs] - strange[lows] - found.sums(is_strange)
    return {
        "heard capital": found.sums(words.is_capitalised & ~words.opens_sentence) > 0,
        "heard first": words.opens_sentence[starts],
        "heard last": np.append(words.opens_sentence, True)[stops],
        "heard pause": found.sums(words.gaps >= PAUSE) > (gaps[starts] >= PAUSE),
        "heard hyphen": (gaps[starts] == HYPHEN) | (gaps[starts + 1] == HYPHEN),
        # Among words that are mostly strange, the text is in another language.
        "heard strangers": (strangers / (highs - lows - (stops - starts) + 1)) ** 2,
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
