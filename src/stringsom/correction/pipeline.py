"""All that a corrector does with a batch of texts, and with corrected ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.special import expit

from stringsom.correction import settings
from stringsom.correction.adaptation import adapted
from stringsom.correction.alignment import Projection
from stringsom.correction.changes import Verdicts, corrections
from stringsom.correction.channel import Channel
from stringsom.correction.decoder import closer_look, priors_of, shortlist
from stringsom.correction.evidence import Knowledge
from stringsom.correction.lattices import Lattices
from stringsom.correction.lexicon import Lexicon
from stringsom.correction.proposals import Proposals
from stringsom.correction.ranker import Ranker
from stringsom.correction.results import Correction, Source
from stringsom.correction.transcripts import Kind, Text, Utterances, kind_of, transcripts_of
from stringsom.correction.words import Words
from stringsom.errors import InputError, check_choice
from stringsom.lm.model import LanguageModel
from stringsom.runtime.chunks import map_chunks
from stringsom.storage.model_file import Saveable, State, checked_type

DUMP: list[Any] = []


@dataclass(frozen=True, eq=False)
class Lessons(Saveable, saved_as="correction.Lessons"):
    """What corrected texts of one kind have taught."""

    kind: Kind
    knowledge: Knowledge
    weights: dict[str, float]
    ranker: Ranker | None
    term_source: Any

    def _state(self) -> State:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        check_choice(state["kind"], tuple(settings.WEIGHTS), "the kind of text")
        checked_type(state["knowledge"], Knowledge)
        checked_type(state["ranker"], Ranker | None)
        for name in "odds", "context", *state["weights"]:
            checked_type(state["weights"][name], float)
        return cls(**state)


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A corrector's parts. Where the vocabulary is a list for each text, `terms` is those lists."""

    language: str | None
    lexicon: Lexicon
    model: LanguageModel | None
    lessons: Lessons | None = None

    def review(self, texts: Sequence[Text], terms: Any, min_confidence: float) -> list[Correction]:
        """Correct texts, which may be of several kinds."""
        results: dict[int, Correction] = {}
        for kind in dict.fromkeys(map(kind_of, texts)):
            rows = [row for row, text in enumerate(texts) if kind_of(text) == kind]
            found = self._review(
                [texts[row] for row in rows], _of_rows(terms, rows), min_confidence
            )
            results |= zip(rows, found, strict=True)
        return [results[row] for row in range(len(texts))]

    def _review(self, texts: Sequence[Text], terms: Any, min_confidence: float) -> list[Correction]:
        utterances = Utterances.of(texts, self.language)
        words = utterances.base
        if not len(words):
            return [Correction(text, text, ()) for text in words.texts]
        lessons = self._lessons_for(utterances)
        own = lessons.knowledge.propose(utterances, bool(self.model or lessons.ranker))
        offered, spellings = self._terms(lessons.term_source, words, terms)
        proposals = Proposals.concatenate([own, replace(offered, features={})])
        found = shortlist(words, proposals, lessons.weights, self.model)
        kept, changed = np.split(found.posteriors, [len(words)])
        chosen, is_term = found.lattices.proposals, found.rows >= len(own)
        probabilities = np.c_[changed, np.minimum(kept[chosen.starts], kept[chosen.stops - 1])]
        if lessons.ranker and len(chosen):
            features = closer_look(found, self.model)
            judged = expit(lessons.ranker.log_odds(features, priors_of(features)))
            probabilities[~is_term] = judged[~is_term]
        if "covered" in offered.features:
            probabilities[is_term] *= offered.features["covered"][
                found.rows[is_term] - len(own), None
            ]
        source: Source = "lexicon" if utterances.kind == "text" else "transcripts"
        written = [*own.texts, *spellings]
        verdicts = Verdicts(
            *probabilities.T,
            [written[row] for row in found.rows.tolist()],
            ["vocabulary" if term else source for term in is_term.tolist()],
        )
        return corrections(found.lattices, verdicts, min_confidence, self.language)

    def _lessons_for(self, utterances: Utterances) -> Lessons:
        """Those that were learned, if they are about such texts; or else the usual ones."""
        kind, lessons = utterances.kind, self.lessons
        if lessons and lessons.kind == kind:
            positions, counts = (
                len(lessons.knowledge.channels),
                np.isfinite(utterances.scores).sum(1),
            )
            if positions > 1 and (counts != positions).any():
                raise InputError(
                    f"the corrector learned from {positions} transcripts of each utterance, but "
                    f"here is one with {counts[counts != positions][0]}"
                )
            return lessons
        knowledge = self._usual
        if kind == "text" and self.lexicon:
            knowledge = adapted(knowledge, utterances)
        return Lessons(
            kind, knowledge, settings.WEIGHTS[kind], None, lessons and lessons.term_source
        )

    @property
    def _usual(self) -> Knowledge:
        return Knowledge(self.lexicon, [Channel.usual(self.lexicon.alphabet)])

    def _terms(self, source: Any, words: Words, terms: Any) -> tuple[Proposals, list[str]]:
        """The vocabulary's proposals in folded words, and their own spellings."""
        if terms is None:
            return Proposals.concatenate([]), []
        from stringsom.correction.vocabulary.source import TermSource

        offered = (source or TermSource(self.language)).propose(words, terms, self.lexicon)
        return replace(
            offered, texts=Words.of(offered.texts, self.language).phrases()
        ), offered.texts

    def taught(
        self, heard: Sequence[Text], meant: Sequence[str], terms: Any, n_jobs: int | None
    ) -> Self:
        """After learning from texts of one kind, and from what each should have been."""
        from stringsom.correction.training import counted, errors_of, fitted_weights, targets_of

        kind, copies = kind_of(heard[0]), list(map(transcripts_of, heard))
        counts = set(map(len, copies))
        positions = (
            max(counts) if len(counts) == 1 and max(counts) <= settings.MOST_POSITIONS else 1
        )
        folds = [
            range(fold, len(heard), settings.FOLDS)
            for fold in range(min(settings.FOLDS, len(heard)))
        ]

        def knowledge_of(rows: Sequence[int]) -> Knowledge:
            return counted(
                self._usual,
                [copies[i] for i in rows],
                [meant[i] for i in rows],
                positions,
                self.language,
            )

        def held_out(fold: range) -> tuple[Words, Proposals]:
            # Counts from the same texts would make every rule and word look reliable.
            knowledge = knowledge_of([row for row in range(len(heard)) if row not in fold])
            utterances = Utterances.of([heard[row] for row in fold], self.language)
            return utterances.base, knowledge.propose(utterances, has_context=True)

        bases, parts = zip(
            *map_chunks(held_out, folds, n_jobs=n_jobs, description="Learning"), strict=True
        )
        order = [row for fold in folds for row in fold]
        words = Words.of([text for base in bases for text in base.texts], self.language)
        truth = Projection.of(words, Words.of([meant[row] for row in order], self.language))
        shifts = np.cumsum([0, *map(len, bases)])
        parts = [
            replace(p, starts=p.starts + shift, stops=p.stops + shift)
            for p, shift in zip(parts, shifts, strict=False)
        ]

        source = None
        if terms is not None:
            from stringsom.correction.vocabulary.source import TermSource

            terms, targets = (
                _of_rows(terms, order),
                partial(targets_of, truth, language=self.language),
            )
            source = TermSource(self.language).fit(words, terms, self.lexicon, targets)
        proposals = Proposals.concatenate(parts)
        weights, ranker = settings.WEIGHTS[kind], None
        if len(proposals):
            lattices = Lattices(words, proposals)
            errors = errors_of(lattices, truth)
            weights = fitted_weights(lattices, errors, weights, self.model)
            found = shortlist(words, proposals, weights, self.model)
            if len(found.rows):
                chosen, kept = found.lattices.proposals, np.r_[0, errors[: len(words)].cumsum()]
                before, after = (
                    kept[chosen.stops] - kept[chosen.starts],
                    errors[len(words) :][found.rows],
                )
                features = closer_look(found, self.model)
                DUMP[:] = [lattices, errors, found, features, before, after]
                ranker = Ranker.fit(features, np.c_[after == 0, before == 0], priors_of(features))
        return replace(
            self, lessons=Lessons(kind, knowledge_of(range(len(heard))), weights, ranker, source)
        )


def _of_rows(terms: Any, rows: Sequence[int]) -> Any:
    return [terms[row] for row in rows] if isinstance(terms, list) else terms
