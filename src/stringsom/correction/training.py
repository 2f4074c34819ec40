"""Learn from corrected texts: first what can be counted, then how far to believe each score."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import minimize

from stringsom.correction import settings
from stringsom.correction.alignment import Projection
from stringsom.correction.decoder import closer_look, shortlist, weighted
from stringsom.correction.evidence import Knowledge
from stringsom.correction.lattices import Lattices
from stringsom.correction.pipeline import Lessons, Pipeline, terms_of
from stringsom.correction.proposals import Proposals
from stringsom.correction.ranker import Ranker
from stringsom.correction.transcripts import Text, Utterances, kind_of, transcripts_of
from stringsom.correction.words import Words
from stringsom.lm.model import LanguageModel
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks

_COST_OF_AN_ERROR = 6.0  # So that the paths with the fewest errors have nearly all the weight.
_ODDS_OF_THE_TRUTH = -3.0  # At least, so that the best paths are sure to be in the beam.
_SPREAD_OF_THE_CONTEXT, _LEAST_SPREAD = 2.0, 0.1
_STOPPING = {"maxiter": 50, "ftol": 1e-5}


def learn(
    pipeline: Pipeline, heard: Sequence[Text], meant: Sequence[str], terms: Any, n_jobs: int | None
) -> Lessons:
    """From texts of one kind, and what each should have been.

    Counts from the same texts would make every rule and word look reliable. So the weights and the
    ranker learn from candidates that each fold of the texts got from the counts of the others.
    """
    corpus, kind, language = _Corpus(pipeline, heard, meant), kind_of(heard[0]), pipeline.language
    size = np.cumsum(list(map(len, meant))).searchsorted(settings.MOST_TUNING_CHARACTERS) + 1
    tuning = range(len(meant))[:size]
    folds = [tuning[fold :: settings.FOLDS] for fold in tuning[: settings.FOLDS]]
    held_out = map_chunks(corpus.held_out, folds, n_jobs=n_jobs, description="Learning")
    order, parts, shift = [row for fold in folds for row in fold], [], 0
    for base, part in held_out:
        parts.append(replace(part, starts=part.starts + shift, stops=part.stops + shift))
        shift += len(base)
    words = Words.of([text for base, _ in held_out for text in base.texts], language)
    truth = Projection.of(words, Words.of([meant[row] for row in order], language))
    lessons = Lessons(kind, corpus.knowledge(range(len(meant))), settings.WEIGHTS[kind])
    if terms is not None:
        from stringsom.correction.vocabulary.source import TermSource

        source = TermSource(language).fit(
            words, terms_of(terms, order), pipeline.usual.lexicon, truth
        )
        lessons = replace(lessons, term_source=source)
    if not len(proposals := Proposals.concatenate(parts)):
        return lessons
    weights = _fitted_weights(Lattices(words, proposals), truth, lessons.weights, pipeline.model)
    found, ranker = shortlist(words, proposals, weights, pipeline.model), None
    if len(found.rows):
        kept, changed = np.split(_errors(found.lattices, truth), [len(words)])
        is_right = np.column_stack([changed, found.lattices.proposals.sums(kept)]) == 0
        ranker = Ranker.fit(closer_look(found, pipeline.model), is_right, found.log_odds)
    return replace(lessons, weights=weights, ranker=ranker)


@dataclass(frozen=True)
class _Corpus:
    pipeline: Pipeline
    heard: Sequence[Text]
    meant: Sequence[str]

    @cached_property
    def positions(self) -> int:
        """The number of recognizers; or 1, if there is no telling whose a transcript is."""
        count, *others = {len(transcripts_of(text)) for text in self.heard}
        return 1 if others or count > settings.MOST_POSITIONS else count

    def held_out(self, fold: range) -> tuple[Words, Proposals]:
        """The words of some texts, and their candidates from the knowledge of all others."""
        knowledge = self.knowledge([row for row in range(len(self.meant)) if row not in fold])
        utterances = Utterances.of([self.heard[row] for row in fold], self.pipeline.language)
        return utterances.base, knowledge.propose(utterances, widely=True)

    def knowledge(self, rows: Sequence[int]) -> Knowledge:
        """The usual knowledge, with the errors and the words of some of the texts."""
        usual, language = self.pipeline.usual, self.pipeline.language
        if not rows:
            return replace(usual, channels=[usual.channels[0]] * self.positions)
        forms, codes = Words.of([self.meant[row] for row in rows], language).distinct
        total = len(codes) + settings.WORDS_WORTH_A_LEXICON * bool(usual.lexicon)
        lexicon = usual.lexicon.with_words(forms, np.bincount(codes) / max(total, 1))
        channels, habits = [], Counter[str]()
        for position in range(self.positions):
            pairs = [
                (copy, self.meant[row])
                for row in rows
                for copy in transcripts_of(self.heard[row])[position :: self.positions]
            ]
            heard, meant = (Words.of(side, language) for side in zip(*pairs, strict=True))
            channels.append(usual.channels[0].updated(Projection.of(meant, heard)))
            for start, stop, low, high in Projection.of(heard, meant).differences.tolist():
                phrase = " ".join(heard.forms[start:stop]) + ">"
                habits.update(sorted({phrase, phrase + " ".join(meant.forms[low:high])}))
        return Knowledge(lexicon, channels, dict(habits))


def _errors(lattices: Lattices, truth: Projection) -> Array:
    """The word errors of each choice."""
    return truth.errors(lattices.starts, lattices.stops, lattices.phrases)


def _fitted_weights(
    lattices: Lattices, truth: Projection, usual: Mapping[str, float], model: LanguageModel | None
) -> dict[str, float]:
    """The weights under which the paths with the fewest errors are likeliest.

    This is a conditional random field over the lattices. Weights stay near the `usual` ones where
    the texts say little.
    """
    proposals, size, errors = lattices.proposals, len(lattices.words), _errors(lattices, truth)
    names, table = [*proposals.features, "context"], np.column_stack([*proposals.features.values()])
    spreads = np.r_[np.sqrt(np.mean(table**2, 0)), _SPREAD_OF_THE_CONTEXT].clip(_LEAST_SPREAD)
    start, odds = np.array([usual.get(name, 0.0) for name in names]), weighted(proposals, usual)
    is_better = errors[size:] < proposals.sums(errors[:size])
    odds[is_better] = odds[is_better].clip(_ODDS_OF_THE_TRUTH)
    trellis = lattices.search(odds, model.ngram_ if model else None, usual["context"])
    # The link that ends a sentence has no features and no errors, like a word that was heard right.
    choices = np.r_[lattices.order, np.zeros(len(trellis.ends), np.int64)][trellis.origins]
    penalties = _COST_OF_AN_ERROR * errors[choices] * (trellis.origins < trellis.link_count)
    context = trellis.gains / usual["context"]

    def expectation(scores: Array) -> tuple[float, Array]:
        graph = trellis.graph._replace(scores=scores)
        return graph.forward()[trellis.ends].sum(), graph.posteriors(trellis.ends)

    def loss(moves: Array) -> tuple[Any, Array]:
        weights = start + moves / spreads
        scores = np.r_[np.zeros(size), table @ weights[:-1]][choices] + weights[-1] * context
        (of_all, shares), (of_best, best) = expectation(scores), expectation(scores - penalties)
        excess, pull = shares - best, settings.STIFFNESS * moves
        slopes = np.r_[np.bincount(choices, excess, len(errors))[size:] @ table, excess @ context]
        return of_all - of_best + pull @ moves, slopes / spreads + 2 * pull

    moves = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options=_STOPPING).x
    return dict(usual) | dict(zip(names, (start + moves / spreads).tolist(), strict=True))
