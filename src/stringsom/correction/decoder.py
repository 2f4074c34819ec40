"""The noisy-channel decoder: a beam search over all candidates, then a closer look at the best."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from stringsom.correction import settings
from stringsom.correction.evidence import phrases_of
from stringsom.correction.lattices import Lattices
from stringsom.correction.proposals import Proposals
from stringsom.correction.words import Words
from stringsom.lm.model import LanguageModel
from stringsom.runtime.arrays import Array


class Shortlist(NamedTuple):
    """Lattices of the proposals that the search found plausible, and each choice's probability."""

    lattices: Lattices
    posteriors: Array
    rows: Array  # Where each proposal was among all.

    @property
    def path(self) -> Array:
        """The choices that get the most words right, as far as the posteriors can tell."""
        lattices = self.lattices
        return lattices.best(self.posteriors * (lattices.stops - lattices.starts))


def weighted(proposals: Proposals, weights: Mapping[str, float]) -> Array:
    """The log odds of proposals, context aside."""
    odds = weights["odds"] * proposals.odds
    for name, column in proposals.features.items():
        if name in weights:
            odds = odds + weights[name] * column
    return np.asarray(odds)


def shortlist(
    words: Words, proposals: Proposals, weights: Mapping[str, float], model: LanguageModel | None
) -> Shortlist:
    """Search each sentence, and keep the proposals that have some probability."""
    odds = weighted(proposals, weights)
    rows = np.flatnonzero(odds >= settings.LEAST_ODDS)
    lattices = Lattices(words, replace(proposals, features={}).take(rows))
    trellis = lattices.search(odds[rows], model.ngram_ if model else None, weights["context"])
    kept, changed = np.split(lattices.posteriors(trellis), [len(words)])
    is_plausible = changed >= settings.LEAST_POSTERIOR
    rows = rows[is_plausible]
    return Shortlist(
        Lattices(words, proposals.take(rows)), np.r_[kept, changed[is_plausible]], rows
    )


def closer_look(found: Shortlist, model: LanguageModel | None) -> dict[str, Array]:
    """The features of a shortlist's proposals, with those that only the search could give."""
    lattices, size = found.lattices, len(found.lattices.words)
    proposals, (kept, changed) = lattices.proposals, np.split(found.posteriors, [size])
    starts, stops = proposals.starts, proposals.stops
    doubt = np.r_[0, (1 - kept).cumsum()]
    firsts = lattices.sentences.searchsorted(lattices.sentences[starts])
    lasts = lattices.sentences.searchsorted(lattices.sentences[starts], "right")
    low, high = np.maximum(starts - 2, firsts), np.minimum(stops + 2, lasts)
    rivals = np.zeros(size)
    np.maximum.at(rivals, starts, changed)
    features = {
        **proposals.features,
        "odds": proposals.odds,
        "posterior": _logit(changed),
        "heard posterior": _logit(np.minimum(kept[starts], kept[stops - 1])),
        "lead": np.log(changed / rivals[starts]),
        "doubt nearby": doubt[high] - doubt[stops] + doubt[starts] - doubt[low],
        "doubt in the sentence": (doubt[lasts] - doubt[firsts] - doubt[stops] + doubt[starts])
        / (lasts - firsts + 2),
    }
    return features | (_in_context(found, model) if model else {})


def priors_of(features: Mapping[str, Array]) -> Array:
    """The search's log odds of each proposal and of the heard words, from a `closer_look`."""
    return np.c_[features["posterior"], features["heard posterior"]]


def _in_context(found: Shortlist, model: LanguageModel) -> dict[str, Array]:
    """What each proposal adds to each of the model's scores, among the best words around it."""
    lattices, path = found.lattices, found.path
    proposals, forms = lattices.proposals, lattices.words.forms
    chosen = [lattices.texts[choice] for choice in path.tolist()]
    starts, stops, sentences = (
        lattices.starts[path],
        lattices.stops[path],
        lattices.sentences[lattices.starts[path]],
    )
    left, right = (
        stops.searchsorted(proposals.starts, "right"),
        starts.searchsorted(proposals.stops),
    )
    low = np.maximum(left - settings.CONTEXT, sentences.searchsorted(sentences[left]))
    high = np.minimum(right + settings.CONTEXT, sentences.searchsorted(sentences[left], "right"))
    rows = np.c_[
        low, left, starts[left], proposals.starts, proposals.stops, stops[right - 1], right, high
    ]
    texts, heard = list[str](), list[int]()
    frames: dict[tuple[int, int], tuple[str, str, int]] = {}
    news = []
    for (a, b, c, start, stop, d, e, f), text in zip(rows.tolist(), proposals.texts, strict=True):
        if (start, stop) not in frames:
            before, after = (
                " ".join(chosen[a:b] + forms[c:start]),
                " ".join(forms[stop:d] + chosen[e:f]),
            )
            frames[start, stop] = before, after, len(texts)
            texts.append(" ".join([before, *forms[start:stop], after]))
        before, after, place = frames[start, stop]
        heard.append(place)
        news.append(f"{before} {text} {after}")
    scores = model.decoder_.measure(phrases_of([*news, *texts]))
    gains = scores[: len(news)] - scores[len(news) :][heard]
    return {f"model's {name}": column for name, column in zip(model.weights_, gains.T, strict=True)}


def _logit(probabilities: Array) -> Any:
    clipped = probabilities.clip(1e-4, 1 - 1e-4)
    return np.log(clipped / (1 - clipped))
