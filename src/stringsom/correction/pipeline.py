"""All that a corrector does with a block of texts."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from stringsom.correction import settings
from stringsom.correction.adaptation import adapted, default_weights
from stringsom.correction.blocks import Block
from stringsom.correction.candidates.features import Proposer
from stringsom.correction.candidates.proposals import Proposals
from stringsom.correction.changes import Verdicts, corrections
from stringsom.correction.decoder import Shortlist, ranker_features, shortlist
from stringsom.correction.ranker import Ranker
from stringsom.correction.results import Correction, Source
from stringsom.correction.text.transcripts import Kind, Utterances, kind_of
from stringsom.correction.text.words import Words
from stringsom.correction.vocabulary.source import Lists, TermSource
from stringsom.correction.vocabulary.terms import Terms
from stringsom.errors import InputError, check_choice
from stringsom.runtime.arrays import Array
from stringsom.runtime.probabilities import logistic
from stringsom.storage.model_file import Saveable, State, checked_type

if TYPE_CHECKING:
    from stringsom.lm.rescorer import Rescorer


@dataclass(frozen=True, eq=False)
class TrainedModel(Saveable):
    """What was learned from corrected texts of one kind, or what serves without any."""

    kind: Kind
    proposer: Proposer
    weights: dict[str, float]
    ranker: Ranker | None = None
    term_source: TermSource | None = None
    words: int = 0  # How many it learned from.
    real_share: float = 1.0  # Of the unknown words in the text that it was adapted to.

    @classmethod
    def _from_state(cls, state: State) -> Self:
        trained = cls(**state)
        check_choice(trained.kind, tuple(settings.WEIGHTS), "the kind of text")
        checked_type(trained.proposer, Proposer)
        for name in "context", *trained.weights:
            checked_type(trained.weights[name], float)
        checked_type(trained.ranker, Ranker | None)
        checked_type(trained.term_source, TermSource | None)
        return trained


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A corrector's parts. The `default` proposer serves for texts that it was not trained on."""

    language: str | None
    default: Proposer
    model: "Rescorer | None" = None
    trained: TrainedModel | None = None

    def review(self, shared: Terms | None, least: float, block: Block) -> list[Correction]:
        """Correct texts, which may be of several kinds, with the `least` confidence."""
        results: dict[int, Correction] = {}
        for kind in dict.fromkeys(map(kind_of, block.texts)):
            rows = [row for row, text in enumerate(block.texts) if kind_of(text) == kind]
            utterances = Utterances.of([block.texts[row] for row in rows], self.language)
            terms = [block.lists[row] for row in rows] if block.lists else shared
            results |= zip(rows, self._review(utterances, terms, least), strict=True)
        return [results[row] for row in range(len(block.texts))]

    def _review(
        self, utterances: Utterances, terms: Lists | None, least: float
    ) -> list[Correction]:
        words = utterances.base
        if not len(words):
            return [Correction(text, text, ()) for text in words.texts]
        trained = self._model_for(utterances)
        own = trained.proposer.propose(utterances, is_wide=bool(self.model or trained.ranker))
        offered = self._offers(words, terms)
        folded = replace(offered, texts=Words.of(offered.texts, self.language).phrases())
        proposals = Proposals.concatenate([own, replace(folded, features={})])
        found = shortlist(words, proposals, trained.weights, self.model)
        source: Source = "lexicon" if utterances.kind == "text" else "transcripts"
        texts = found.lattices.proposals.texts.copy()
        sources = [source] * len(found.rows)
        verdicts = Verdicts(self._judge(found, trained), texts, sources)
        _rank_terms(verdicts, found, offered, found.rows - len(own))
        return corrections(utterances, found.lattices, verdicts, least, self.language)

    def _judge(self, found: Shortlist, trained: TrainedModel) -> Array:
        """(proposals, 2): the probability that each is right, and that the heard words are."""
        if not len(found.rows):
            return np.zeros((0, 2))
        if trained.ranker:
            features = ranker_features(found, self.model)
            return logistic(trained.ranker.log_odds(features, found.log_odds))
        log_odds = found.log_odds
        is_known = found.lattices.proposals.features["heard known"] > 0
        # The two columns mirror each other, so this moves the point where they meet by the share.
        log_odds[~is_known, 1] += 2 * np.log(trained.real_share)
        return logistic(settings.CALIBRATION[0] * log_odds + settings.CALIBRATION[1])

    def _model_for(self, utterances: Utterances) -> TrainedModel:
        """The trained model, if it learned from such texts; or else one with default weights."""
        kind, trained = utterances.kind, self.trained
        if not trained or trained.kind != kind:
            weights = default_weights(kind, self.default.lexicon)
            proposer = self.default
            real = 1.0
            if kind == "text":
                proposer, real = adapted(self.default, utterances.base)
            return TrainedModel(kind, proposer, weights, real_share=real)
        positions = len(trained.proposer.channels)
        counts = np.isfinite(utterances.scores).sum(1)
        if positions > 1 and (counts != positions).any():
            raise InputError(
                f"the corrector learned from {positions} transcripts of each utterance, but here "
                f"is one with {counts[counts != positions][0]}"
            )
        if kind == "text" and trained.words < settings.ENOUGH_WORDS:
            return replace(trained, proposer=adapted(trained.proposer, utterances.base)[0])
        return trained

    def _offers(self, words: Words, terms: Lists | None) -> Proposals:
        if terms is None:
            return Proposals.concatenate([])
        source = (self.trained and self.trained.term_source) or TermSource(self.language)
        return source.propose(words, terms, self.default.lexicon)


def _rank_terms(verdicts: Verdicts, found: Shortlist, offered: Proposals, offers: Array) -> None:
    """Terms keep their own odds and spelling. `offers` is each proposal's row in `offered`, if any.

    Where the lexicon proposes a term too, the term takes the probability of both.
    """
    rows = np.flatnonzero(offers >= 0)
    proposals = found.lattices.proposals
    if not len(rows):
        return
    covered = offered.features["covered"][offers[rows], None]
    verdicts.probabilities[rows] = logistic(found.log_odds[rows]) * covered
    keys = list(zip(proposals.starts, proposals.stops, proposals.texts, strict=True))
    terms = {keys[row]: row for row in rows.tolist()}
    right = verdicts.probabilities[:, 0]
    for row, key in enumerate(keys):
        if offers[row] >= 0:
            verdicts.texts[row], verdicts.sources[row] = offered.texts[offers[row]], "vocabulary"
        elif (term := terms.get(key)) is not None:
            right[term], right[row] = min(right[term] + right[row], 1), 0
