"""The noisy-channel decoder: a beam search of all candidates, and features to rerank the best."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stringsom.correction import settings
from stringsom.correction.candidates.proposals import Proposals
from stringsom.correction.lattices import Lattices
from stringsom.correction.text.words import Words, phrases_of
from stringsom.runtime.arrays import Array

if TYPE_CHECKING:
    from stringsom.lm.rescorer import Rescorer

_SUREST = 1 - 1e-4
_NEARBY = 2  # Words on each side.


class Shortlist(NamedTuple):
    """Lattices of the proposals that the search found plausible, which were `rows` of all.

    `kept` is the posterior of each heard word, and `changed` that of each proposal.
    """

    lattices: Lattices
    rows: Array
    kept: Array
    changed: Array

    @property
    def path(self) -> Array:
        """The choices that get the most words right, as far as the posteriors can tell."""
        lattices = self.lattices
        return lattices.best(np.r_[self.kept, self.changed] * (lattices.stops - lattices.starts))

    @property
    def log_odds(self) -> Array:
        """(proposals, 2): that each is right, and that the words which it replaces are."""
        proposals = self.lattices.proposals
        kept = np.minimum(self.kept[proposals.starts], self.kept[proposals.stops - 1])
        probabilities = np.c_[self.changed, kept].clip(1 - _SUREST, _SUREST)
        return np.asarray(np.log(probabilities / (1 - probabilities)))


def weighted(proposals: Proposals, weights: Mapping[str, float]) -> Array:
    """The log odds of proposals, context aside."""
    terms = (weights[name] * part for name, part in proposals.features.items() if name in weights)
    return np.asarray(sum(terms, proposals.odds))


def shortlist(
    words: Words, proposals: Proposals, weights: Mapping[str, float], model: "Rescorer | None"
) -> Shortlist:
    """Search each sentence, and keep the proposals that have some probability."""
    odds = weighted(proposals, weights)
    rows = np.flatnonzero(odds >= settings.LEAST_ODDS)
    lattices = Lattices(words, replace(proposals, features={}).take(rows))
    trellis = lattices.search(odds[rows], model.ngram_ if model else None, weights["context"])
    kept, changed = np.split(lattices.posteriors(trellis), [len(words)])
    is_plausible = changed >= settings.LEAST_POSTERIOR
    rows = rows[is_plausible]
    return Shortlist(Lattices(words, proposals.take(rows)), rows, kept, changed[is_plausible])


def ranker_features(found: Shortlist, model: "Rescorer | None") -> dict[str, Array]:
    """The main features of a shortlist's proposals, and those that only the search can give."""
    proposals, sentences = found.lattices.proposals, found.lattices.sentences
    starts, stops, log_odds = proposals.starts, proposals.stops, found.log_odds
    firsts, lasts = (sentences.searchsorted(sentences[starts], side) for side in ("left", "right"))
    lows = np.maximum(starts - _NEARBY, firsts)
    highs = np.minimum(stops + _NEARBY, lasts)
    doubts = np.r_[0, (1 - found.kept).cumsum()]
    own = proposals.sums(1 - found.kept)
    given, best = proposals.features, np.zeros(len(found.kept))
    np.maximum.at(best, starts, found.changed)
    features = {
        **{name: given[name] for name in settings.RANKED_FEATURES if name in given},
        "posterior": log_odds[:, 0],
        "heard posterior": log_odds[:, 1],
        "lead": np.log(found.changed / best[starts]),
        "doubt nearby": doubts[highs] - doubts[lows] - own,
        "doubt in the sentence": (doubts[lasts] - doubts[firsts] - own) / (lasts - firsts + 2),
    }
    return features | (_in_context(found, model) if model else {})


def _in_context(found: Shortlist, model: "Rescorer") -> dict[str, Array]:
    """What each proposal adds to each of the model's scores, among the best words around it."""
    lattices, path, proposals = found.lattices, found.path, found.lattices.proposals
    forms = lattices.words.forms
    chosen = [lattices.texts[choice] for choice in path.tolist()]
    starts, stops = lattices.starts[path], lattices.stops[path]
    sentences = lattices.sentences[starts]
    distinct, spans = proposals.distinct_spans
    lows, highs = proposals.starts[distinct], proposals.stops[distinct]
    # The choices that a span cuts into give way to the heard words.
    left, right = stops.searchsorted(lows, "right"), starts.searchsorted(highs)
    first = np.maximum(left - settings.CONTEXT, sentences.searchsorted(sentences[left]))
    last = np.minimum(right + settings.CONTEXT, sentences.searchsorted(sentences[left], "right"))
    before = [chosen[i:j] + forms[k:m] for i, j, k, m in _rows(first, left, starts[left], lows)]
    after = [forms[i:j] + chosen[k:m] for i, j, k, m in _rows(highs, stops[right - 1], right, last)]
    frames = [(" ".join(one), " ".join(other)) for one, other in zip(before, after, strict=True)]
    middles = [*proposals.texts, *(" ".join(forms[i:j]) for i, j in _rows(lows, highs))]
    places = zip([*spans.tolist(), *range(len(frames))], middles, strict=True)
    texts = [f"{frames[span][0]} {middle} {frames[span][1]}" for span, middle in places]
    new, heard = np.split(model.decoder_.measure(phrases_of(texts)), [len(proposals)])
    gains = zip(model.weights_, (new - heard[spans]).T, strict=False)
    return {f"model's {name}": column for name, column in gains}


def _rows(*columns: Array) -> list[list[int]]:
    rows: list[list[int]] = np.column_stack(columns).tolist()
    return rows
