"""Learn from corrected texts: first what can be counted, then how far to believe each score."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from stringsom.correction import settings
from stringsom.correction.alignment import Projection
from stringsom.correction.decoder import weighted
from stringsom.correction.evidence import Knowledge
from stringsom.correction.lattices import Lattices
from stringsom.correction.proposals import Proposals
from stringsom.correction.words import Words
from stringsom.decoding.graph import Graph
from stringsom.lm.model import LanguageModel
from stringsom.runtime.arrays import Array
from stringsom.symbols.numbering import number

_COST_OF_AN_ERROR = 6.0  # So that the paths with the fewest errors have nearly all the weight.


def counted(
    usual: Knowledge,
    heard: Sequence[Sequence[str]],
    meant: Sequence[str],
    positions: int,
    language: str | None,
) -> Knowledge:
    """With the errors and the words of some utterances, each of which has its transcripts.

    Each of the first `positions` transcripts gets its own channel; or all share one, for 1.
    """
    if not meant:
        return replace(usual, channels=[usual.channel(0)] * positions)
    forms, codes = number(Words.of(meant, language).forms)
    counts = np.bincount(codes, minlength=len(forms))
    lexicon = usual.lexicon.with_words(
        forms, counts / (len(codes) + settings.TAUGHT_HALF * bool(usual.lexicon))
    )
    channels, habits = [], Counter[str]()
    for position in range(positions):
        own = [copies if positions == 1 else copies[position : position + 1] for copies in heard]
        written = Words.of([copy for copies in own for copy in copies], language)
        said = Words.of(
            [text for text, copies in zip(meant, own, strict=True) for _ in copies], language
        )
        channels.append(
            usual.channel(0).updated(Projection.of(said, written), np.ones(len(said.texts)))
        )
        for start, stop, low, high in Projection.of(written, said).differences.tolist():
            phrase = " ".join(written.forms[start:stop])
            habits.update({f"{phrase}>", f"{phrase}>{' '.join(said.forms[low:high])}"})
    return Knowledge(lexicon, channels, dict(habits))


def errors_of(lattices: Lattices, truth: Projection) -> Array:
    """The word errors of each choice."""
    return truth.errors(lattices.starts, lattices.stops, lattices.phrases)


def targets_of(truth: Projection, proposals: Proposals, language: str | None = None) -> Array:
    """(proposals, 2): whether each is right, and whether the words that it replaces are.

    The `truth` is what was meant, laid along the heard words.
    """
    folded = replace(proposals, texts=Words.of(proposals.texts, language).phrases())
    kept, changed = np.split(errors_of(Lattices(truth.base, folded), truth), [len(truth.base)])
    return np.c_[changed == 0, folded.sums(kept) == 0]


def fitted_weights(
    lattices: Lattices, errors: Array, start: Mapping[str, float], model: LanguageModel | None
) -> dict[str, float]:
    """The weights under which the paths with the fewest errors are likeliest.

    This is a conditional random field over the lattices. Weights stay near the `start` where the
    texts say little.
    """
    proposals, size = lattices.proposals, len(lattices.words)
    features = {"odds": proposals.odds, **proposals.features}
    table = np.column_stack([*features.values()]).astype(np.float64)
    spreads = np.r_[np.sqrt(np.mean(table**2, 0)), 2.0].clip(0.1)
    usual = np.array([start.get(name, 0.0) for name in [*features, "context"]])
    # The search is told the truth, so that the best paths are sure to be in its beam.
    kept = np.r_[0, errors[:size].cumsum()]
    gains = kept[proposals.stops] - kept[proposals.starts] - errors[size:]
    odds = weighted(proposals, start)
    odds = np.where(gains > 0, np.maximum(odds, -3), odds)
    trellis = lattices.search(odds, model.ngram_ if model else None, start["context"])
    choices = np.append(lattices.order, np.zeros(len(trellis.ends), np.int64))[trellis.origins]
    penalties = _COST_OF_AN_ERROR * errors[choices] * (trellis.origins < trellis.link_count)
    context = trellis.gains / start["context"]

    def expectation(scores: Array) -> tuple[float, Array]:
        graph: Graph = trellis.graph._replace(scores=scores)
        return graph.forward()[trellis.ends].sum(), graph.posteriors(trellis.ends)

    def loss(moves: Array) -> tuple[float, Array]:
        weights = usual + moves / spreads
        scores = np.r_[np.zeros(size), table @ weights[:-1]][choices] + weights[-1] * context
        (of_all, shares), (of_best, best_shares) = (
            expectation(scores),
            expectation(scores - penalties),
        )
        excess = shares - best_shares
        slopes = np.r_[np.bincount(choices, excess, len(errors))[size:] @ table, excess @ context]
        return (
            of_all - of_best + settings.STIFFNESS * moves @ moves,
            slopes / spreads + 2 * settings.STIFFNESS * moves,
        )

    moves = minimize(
        loss,
        np.zeros(len(usual)),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": 60, "ftol": 1e-5},
    ).x
    return dict(start) | dict(
        zip([*features, "context"], (usual + moves / spreads).tolist(), strict=True)
    )
