"""Offer the decoder a vocabulary's terms, each with its odds against the words that were heard."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from stringsom.correction.candidates.lexicon import Lexicon
from stringsom.correction.candidates.proposals import Proposals
from stringsom.correction.ranker import Ranker
from stringsom.correction.text.alignment import Projection
from stringsom.correction.text.words import Words
from stringsom.correction.vocabulary import settings
from stringsom.correction.vocabulary.model import TermModel, default_model
from stringsom.correction.vocabulary.phrases import Glossary
from stringsom.correction.vocabulary.search import TermSearch
from stringsom.correction.vocabulary.speech import speech_of
from stringsom.correction.vocabulary.spelling import Speller
from stringsom.correction.vocabulary.terms import Entries, Terms, checked_terms
from stringsom.runtime.arrays import Array
from stringsom.runtime.probabilities import logistic
from stringsom.storage.model_file import Saveable, State, checked_type

Lists = Terms | Sequence[Sequence[str]]


@dataclass(frozen=True, eq=False)
class TermSource(Saveable):
    """A source of proposals from one list of terms for all texts, or one for each."""

    language: str | None
    model: TermModel = field(default_factory=default_model)

    def propose(self, words: Words, terms: Lists, lexicon: Lexicon) -> Proposals:
        """Terms for the spans that may be misheard ones, and for those that are surely right.

        The feature "covered" is the probability that the span or any term for it is right: where
        a name is garbled past knowing, a term can have good odds and still be wrong.
        """
        search = self._search(words, terms, lexicon)
        if not len(search.entries):
            return Proposals.concatenate([])
        speller = Speller(search, self.language)
        found = self.model.candidates(search)
        near, _, odds = found.take(np.flatnonzero(found.odds[:, 0] > settings.LEAST_ODDS))
        right, harmful = logistic(odds.T)
        heard_right = harmful + settings.HARM_OF_A_WRONG_TERM * (1 - right - harmful).clip(0)
        rivals = np.bincount(near.heard.members(), right.repeat(near.heard.sizes), len(words))
        covered = np.minimum(heard_right + near.heard.total(rivals) / near.heard.sizes, 1)
        starts, stops = near.spans.starts, near.spans.stops
        texts = list(map(speller.misheard, starts.tolist(), stops.tolist(), near.entries.tolist()))
        odds = np.log(right / heard_right)
        misheard = Proposals(starts, stops, texts, odds, {"covered": covered})
        is_claimed = near.spans[np.flatnonzero(right > heard_right)].mask()
        return Proposals.concatenate([misheard, _heard_right(search, speller, is_claimed)])

    def fit(self, words: Words, terms: Lists, lexicon: Lexicon, truth: Projection) -> Self:
        """With one more judge. The `truth` is what was meant, laid along the words."""
        search = self._search(words, terms, lexicon)
        if not len(search.entries):
            return self
        near, features, odds = self.model.candidates(search)
        if not len(odds):
            return self
        outcomes = near.outcomes(truth)
        judge = Ranker.fit(features, outcomes, odds, settings.UNITS_TAUGHT, settings.DECAY_TAUGHT)
        return replace(self, model=replace(self.model, judges=[*self.model.judges, judge]))

    def _search(self, words: Words, terms: Lists, lexicon: Lexicon) -> TermSearch:
        speech = speech_of(self.language, words.forms)
        if isinstance(terms, Terms):
            entries = terms.entries(speech, lexicon)
        else:
            entries = Entries.of(list(map(checked_terms, terms)), self.language, speech, lexicon)
        return TermSearch(Glossary.of(words, speech, lexicon), entries, speech)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        checked_type(state["language"], str | None)
        checked_type(state["model"], TermModel)
        return cls(**state)


def _heard_right(search: TermSearch, speller: Speller, is_claimed: Array) -> Proposals:
    """Each listed word for itself, so that nothing replaces it, but for the term's own capitals.

    Words that are claimed are left to the longer term that keeps them.
    """
    (spans, entries), words = search.exact, search.heard.words
    rows = np.c_[spans.starts, spans.stops, entries][np.lexsort([-spans.stops, spans.starts])]
    is_done, found = is_claimed.tolist(), []
    for start, stop, entry in rows.tolist():
        if not any(is_done[start:stop]):
            found.append((start, stop, speller.heard_right(start, stop, entry)))
            is_done[start:stop] = [True] * (stop - start)
    left = np.flatnonzero(search.is_listed > np.array(is_done)).tolist()
    found += [(word, word + 1, words.written(word, word + 1)) for word in left]
    starts, stops = np.array([row[:2] for row in found], np.int64).reshape(-1, 2).T
    odds = np.full(len(found), settings.CERTAIN)
    covered = np.ones(len(found))
    return Proposals(starts, stops, [row[2] for row in found], odds, {"covered": covered})
