"""Learn from corrected texts: first what can be counted, then how far to believe each score."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import minimize

from stringsom.correction import settings
from stringsom.correction.candidates.features import Proposer
from stringsom.correction.candidates.proposals import Proposals
from stringsom.correction.decoder import Shortlist, ranker_features, shortlist, weighted
from stringsom.correction.lattices import Lattices
from stringsom.correction.pipeline import Pipeline, TrainedModel
from stringsom.correction.ranker import Ranker
from stringsom.correction.text.alignment import Projection
from stringsom.correction.text.transcripts import Text, Utterances, kind_of, transcripts_of
from stringsom.correction.text.words import Words
from stringsom.correction.vocabulary.source import Lists, TermSource
from stringsom.correction.vocabulary.terms import Terms
from stringsom.errors import InputError
from stringsom.lm.rescorer import Rescorer
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks

_COST_OF_AN_ERROR = 6.0  # So that the paths with the fewest errors have nearly all the weight.
_ODDS_OF_THE_TRUTH = -3.0  # At least, so that the best paths are sure to be in the beam.
_SPREAD_OF_THE_CONTEXT, _LEAST_SPREAD = 2.0, 0.1
_STOPPING = {"maxiter": 50, "ftol": 1e-5}


def train(
    pipeline: Pipeline,
    heard: Sequence[Text],
    meant: Sequence[str],
    terms: Lists | None,
    n_jobs: int | None,
) -> TrainedModel:
    """Learn from texts, and from what each should have been.

    Counts from the same texts would make every rule and word look reliable. So the weights and the
    ranker learn from candidates that each fold of the texts got from the counts of the others.
    """
    corpus = _Corpus(pipeline, _of_one_kind(heard), meant)
    language = pipeline.language
    rows, words, proposals = corpus.cross_proposed(n_jobs)
    truth = Projection.of(words, Words.of([meant[row] for row in rows], language))
    kind = kind_of(corpus.heard[0])
    source = None
    ranker = None
    if terms is not None and len(words):
        terms = terms if isinstance(terms, Terms) else [terms[row] for row in rows]
        source = TermSource(language).fit(words, terms, pipeline.default.lexicon, truth)
    weights = settings.WEIGHTS[kind]
    if len(proposals):
        weights = _fitted_weights(Lattices(words, proposals), truth, weights, pipeline.model)
        found = shortlist(words, proposals, weights, pipeline.model)
        ranker = _fitted_ranker(found, truth, pipeline.model)
    proposer = corpus.proposer(range(len(meant)))
    return TrainedModel(kind, proposer, weights, ranker, source, len(words))


def _of_one_kind(texts: Sequence[Text]) -> Sequence[Text]:
    """Among lists of transcripts, a plain text is a list of one."""
    kinds = set(map(kind_of, texts))
    if len(kinds) > 1 and "nbest" in kinds:
        raise InputError("to learn from n-best lists, give nothing but n-best lists")
    return texts if len(kinds) == 1 else list(map(transcripts_of, texts))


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

    def cross_proposed(self, n_jobs: int | None) -> tuple[list[int], Words, Proposals]:
        """The rows of the texts to tune on, fold by fold, their words, and their candidates."""
        sizes = np.cumsum(list(map(len, self.meant)))
        rows = range(len(sizes))[: sizes.searchsorted(settings.MOST_TUNING_CHARACTERS) + 1]
        folds = [rows[fold :: settings.FOLDS] for fold in rows[: settings.FOLDS]]
        texts, parts, shift = list[str](), [], 0
        for words, part in map_chunks(self._held_out, folds, n_jobs=n_jobs, description="Learning"):
            parts.append(replace(part, starts=part.starts + shift, stops=part.stops + shift))
            texts += words.texts
            shift += len(words)
        words = Words.of(texts, self.pipeline.language)
        return [row for fold in folds for row in fold], words, Proposals.concatenate(parts)

    def _held_out(self, fold: range) -> tuple[Words, Proposals]:
        """The words of some texts, and their candidates from the counts of all others."""
        proposer = self.proposer([row for row in range(len(self.meant)) if row not in fold])
        utterances = Utterances.of([self.heard[row] for row in fold], self.pipeline.language)
        if not len(utterances.base):
            return utterances.base, Proposals.concatenate([])
        return utterances.base, proposer.propose(utterances, is_wide=True)

    def proposer(self, rows: Sequence[int]) -> Proposer:
        """The default proposer, with the errors and the words of some of the texts."""
        default, language = self.pipeline.default, self.pipeline.language
        if not rows:
            return replace(default, channels=[default.channels[0]] * self.positions)
        forms, codes = Words.of([self.meant[row] for row in rows], language).distinct
        total = len(codes) + settings.WORDS_WORTH_A_LEXICON * bool(default.lexicon)
        lexicon = default.lexicon.with_words(forms, np.bincount(codes) / max(total, 1))
        channels, confusions = [], Counter[str]()
        for position in range(self.positions):
            pairs = [
                (copy, self.meant[row])
                for row in rows
                for copy in transcripts_of(self.heard[row])[position :: self.positions]
            ]
            heard, meant = (Words.of(side, language) for side in zip(*pairs, strict=True))
            channels.append(default.channels[0].updated(Projection.of(meant, heard)))
            for start, stop, low, high in Projection.of(heard, meant).differences.tolist():
                phrase = " ".join(heard.forms[start:stop]) + ">"
                confusions.update(sorted({phrase, phrase + " ".join(meant.forms[low:high])}))
        return Proposer(lexicon, channels, dict(confusions))


def _errors(lattices: Lattices, truth: Projection) -> Array:
    """The word errors of each choice."""
    return truth.errors(lattices.starts, lattices.stops, lattices.phrases)


def _fitted_ranker(found: Shortlist, truth: Projection, model: Rescorer | None) -> Ranker | None:
    if not len(found.rows):
        return None
    kept, changed = np.split(_errors(found.lattices, truth), [len(found.kept)])
    is_right = np.column_stack([changed, found.lattices.proposals.sums(kept)]) == 0
    return Ranker.fit(ranker_features(found, model), is_right, found.log_odds)


def _fitted_weights(
    lattices: Lattices, truth: Projection, default: Mapping[str, float], model: Rescorer | None
) -> dict[str, float]:
    """The weights under which the paths with the fewest errors are likeliest.

    This is a conditional random field over the lattices. Weights stay near the `default` ones where
    the texts say little.
    """
    proposals = lattices.proposals
    size = len(lattices.words)
    errors = _errors(lattices, truth)
    names = [*proposals.features, "context"]
    table = np.column_stack([*proposals.features.values()])
    spreads = np.r_[np.sqrt(np.mean(table**2, 0)), _SPREAD_OF_THE_CONTEXT].clip(_LEAST_SPREAD)
    start = np.array([default.get(name, 0.0) for name in names])
    odds = weighted(proposals, default)
    is_better = errors[size:] < proposals.sums(errors[:size])
    odds[is_better] = odds[is_better].clip(_ODDS_OF_THE_TRUTH)
    trellis = lattices.search(odds, model.ngram_ if model else None, default["context"])
    # The link that ends a sentence has no features, like a word that is kept, and no errors.
    choices = np.r_[lattices.order, np.zeros(len(trellis.ends), np.int64)][trellis.origins]
    penalties = _COST_OF_AN_ERROR * errors[choices] * (trellis.origins < trellis.link_count)
    context = trellis.gains / default["context"]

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
    return dict(default) | dict(zip(names, (start + moves / spreads).tolist(), strict=True))
