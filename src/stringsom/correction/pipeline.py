"""All that a corrector does with a block of texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from stringsom.correction import settings
from stringsom.correction.adaptation import adapted
from stringsom.correction.changes import Verdicts, corrections
from stringsom.correction.decoder import Shortlist, closer_look, shortlist
from stringsom.correction.evidence import Knowledge
from stringsom.correction.proposals import Proposals
from stringsom.correction.ranker import Ranker, logistic
from stringsom.correction.results import Correction, Source
from stringsom.correction.transcripts import Kind, Text, Utterances, kind_of
from stringsom.correction.words import Words
from stringsom.errors import InputError, check_choice
from stringsom.lm.model import LanguageModel
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_type


@dataclass(frozen=True, eq=False)
class Lessons(Saveable, saved_as="correction.Lessons"):
    """What corrected texts of one kind have taught, or what serves without any."""

    kind: Kind
    knowledge: Knowledge
    weights: dict[str, float]
    ranker: Ranker | None = None
    term_source: Any = None

    def _state(self) -> State:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        lessons = cls(**state)
        check_choice(lessons.kind, tuple(settings.WEIGHTS), "the kind of text")
        checked_type(lessons.knowledge, Knowledge)
        for name in "context", *lessons.weights:
            checked_type(lessons.weights[name], float)
        if lessons.ranker is not None:
            checked_type(lessons.ranker, Ranker)
        return lessons


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A corrector's parts. `terms` is always None, one `Terms`, or a list for each text."""

    language: str | None
    usual: Knowledge
    model: LanguageModel | None
    lessons: Lessons | None = None

    def review(self, texts: Sequence[Text], terms: Any, min_confidence: float) -> list[Correction]:
        """Correct texts, which may be of several kinds."""
        results: dict[int, Correction] = {}
        for kind in dict.fromkeys(map(kind_of, texts)):
            rows = [row for row, text in enumerate(texts) if kind_of(text) == kind]
            utterances = Utterances.of([texts[row] for row in rows], self.language)
            found = self._review(utterances, terms_of(terms, rows), min_confidence)
            results |= zip(rows, found, strict=True)
        return [results[row] for row in range(len(texts))]

    def _review(self, utterances: Utterances, terms: Any, least: float) -> list[Correction]:
        words = utterances.base
        if not len(words):
            return [Correction(text, text, ()) for text in words.texts]
        lessons = self._lessons_for(utterances)
        own = lessons.knowledge.propose(utterances, widely=bool(self.model or lessons.ranker))
        offered = self._offers(words, terms)
        folded = replace(offered, texts=Words.of(offered.texts, self.language).phrases())
        proposals = Proposals.concatenate([own, replace(folded, features={})])
        found = shortlist(words, proposals, lessons.weights, self.model)
        is_term, written = found.rows >= len(own), [*own.texts, *offered.texts]
        probabilities = self._judge(found, lessons)
        if is_term.any():
            covered = offered.features["covered"][found.rows[is_term] - len(own)]
            probabilities[is_term] = logistic(found.log_odds[is_term]) * covered[:, None]
            _credit_terms(found.lattices.proposals, is_term, probabilities[:, 0])
        source: Source = "lexicon" if utterances.kind == "text" else "transcripts"
        sources: list[Source] = ["vocabulary" if term else source for term in is_term.tolist()]
        verdicts = Verdicts(probabilities, [written[row] for row in found.rows.tolist()], sources)
        return corrections(found.lattices, verdicts, least, self.language)

    def _judge(self, found: Shortlist, lessons: Lessons) -> Array:
        """(proposals, 2): the probability that each is right, and that the heard words are."""
        if lessons.ranker and len(found.rows):
            return logistic(lessons.ranker.log_odds(closer_look(found, self.model), found.log_odds))
        # The search cannot know that the right word is not in its lattice at all.
        sharpness, coverage = settings.UNTRAINED_CALIBRATION
        return coverage * logistic(sharpness * found.log_odds)

    def _lessons_for(self, utterances: Utterances) -> Lessons:
        """Those that were learned, if they are about such texts; or else the usual ones."""
        kind, lessons = utterances.kind, self.lessons
        if not lessons or lessons.kind != kind:
            knowledge = adapted(self.usual, utterances.base) if kind == "text" else self.usual
            return Lessons(kind, knowledge, settings.WEIGHTS[kind])
        positions, counts = len(lessons.knowledge.channels), np.isfinite(utterances.scores).sum(1)
        if positions > 1 and (counts != positions).any():
            raise InputError(
                f"the corrector learned from {positions} transcripts of each utterance, but here "
                f"is one with {counts[counts != positions][0]}"
            )
        return lessons

    def _offers(self, words: Words, terms: Any) -> Proposals:
        if terms is None:
            return Proposals.concatenate([])
        from stringsom.correction.vocabulary.source import TermSource

        source = (self.lessons and self.lessons.term_source) or TermSource(self.language)
        return source.propose(words, terms, self.usual.lexicon)


def terms_of(terms: Any, rows: Sequence[int]) -> Any:
    """The terms for some of the texts."""
    return [terms[row] for row in rows] if isinstance(terms, list) else terms


def _credit_terms(proposals: Proposals, is_term: Array, right: Array) -> None:
    """Where the lexicon proposes a term too, the term takes the probability of both."""
    keys = list(zip(proposals.starts, proposals.stops, proposals.texts, strict=True))
    terms = {keys[row]: row for row in np.flatnonzero(is_term).tolist()}
    for row in np.flatnonzero(~is_term).tolist():
        if (term := terms.get(keys[row])) is not None:
            right[term], right[row] = min(right[term] + right[row], 1), 0
