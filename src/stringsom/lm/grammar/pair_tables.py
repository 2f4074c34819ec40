"""Read a map of class pairs as a table of how well each class goes with each other one."""

from collections.abc import Callable

import numpy as np

from stringsom.lm.grammar.class_maps import Coding, MapTraining, Wording
from stringsom.lm.grammar.discounting import discount
from stringsom.lm.grammar.grammar_map import GrammarMap
from stringsom.lm.morphology.classes import PART, WordClasses
from stringsom.maps.vectors import UNITS_A_BLOCK, VectorMap, in_blocks
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices
from stringsom.runtime.jit import kernel
from stringsom.runtime.lanes import load, splat, total

# Bounds on what one pair can say, which also keep the products in a chart within float64.
LEAST_RATIO, MOST_RATIO = 1e-3, 1e5

# Tuned constants, whose measure is the Polish lists of benchmarks/lm_accuracy.py.
_SHARE_DISCOUNTED, _MOST_DISCOUNTED = 0.85, 1.3  # A count gives up this share, and at most so much.
_PAIRS_FROM_ANY_PART = 20  # The weight of all continuations, beside those of a part of speech.
_UNSEEN_CLASS = 0.3  # The count that every class gets on top of its own.
_BALANCING_ROUNDS = 3

_PAIRS_A_CHUNK = 1 << 15


def learn_pairs(
    counts: Array, classes: WordClasses, settings: MapTraining, wording: Wording
) -> tuple[Array, GrammarMap | None]:
    """P(second class | first class) from a table of counts, and the map that it was read from.

    The readings "hits" and "error" score a pair by its winning unit. That is no probability, so
    they take it as a factor on P(second class). "backoff" keeps most of the counts, and shares out
    the rest as a map of the distinct pairs would. "counts" does the same without a map.
    """
    is_seen = counts > 0
    if settings.reading == "counts" or not is_seen.any():
        return _interpolated(counts, _after_parts_of_speech(is_seen, classes)), None
    coding, pairs = Coding(classes, 2), np.argwhere(is_seen)
    weights = is_seen.astype(float) if settings.reading == "backoff" else counts
    trained = coding.train(pairs, weights[is_seen], settings)
    if settings.reading in ("hits", "error"):
        table = _winner_scores(trained, coding, settings) * (counts.sum(0) + _UNSEEN_CLASS)
    else:
        table = _balanced(_mixture(trained, coding, settings.n_jobs), weights)
    table /= table.sum(1, keepdims=True)
    if settings.reading == "backoff":
        table = _interpolated(counts, table)
    return table, coding.describe(trained, pairs, counts[is_seen], wording)


def as_ratios(probabilities: Array, prior: Array) -> Array:
    """How many times likelier than its `prior` each class is, as float32."""
    return np.asarray(np.minimum(probabilities / prior + LEAST_RATIO, MOST_RATIO), np.float32)


def _balanced(joint: Array, counts: Array) -> Array:
    """Give `joint` the marginals of `counts`: a mixture also spreads over impossible classes."""
    for _ in range(_BALANCING_ROUNDS):
        joint *= (counts.sum(0) + _UNSEEN_CLASS) / joint.sum(0)
        joint *= (counts.sum(1, keepdims=True) + _UNSEEN_CLASS) / joint.sum(1, keepdims=True)
    return joint


def _interpolated(counts: Array, lower: Array) -> Array:
    first, second = counts.nonzero()
    seen = counts[first, second]
    discounts = np.minimum(_SHARE_DISCOUNTED * seen, _MOST_DISCOUNTED)
    discounted, backoffs = discount(first, seen, discounts, len(counts), _UNSEEN_CLASS)
    table: Array = backoffs[:, None] * lower
    table[first, second] += discounted
    return table


def _after_parts_of_speech(is_seen: Array, classes: WordClasses) -> Array:
    """Kneser-Ney's continuation probabilities, given the first class's part of speech."""
    _, parts = np.unique(classes.codes[:, PART], return_inverse=True)
    after_part = np.array([is_seen[parts == part].sum(0) for part in range(parts.max() + 1)])
    anywhere = is_seen.sum(0) + _UNSEEN_CLASS
    table = (after_part + _PAIRS_FROM_ANY_PART * anywhere / anywhere.sum())[parts]
    return np.asarray(table / table.sum(1, keepdims=True))


def _for_all_pairs(score: Callable[[Array], Array], coding: Coding, n_jobs: int | None) -> Array:
    size = len(coding.classes)

    def read(chunk: slice) -> Array:
        return score(np.column_stack(np.divmod(np.arange(chunk.start, chunk.stop), size)))

    parts = map_chunks(read, slices(size * size, _PAIRS_A_CHUNK), n_jobs=n_jobs)
    return np.concatenate(parts).reshape(size, size)


def _mixture(trained: VectorMap, coding: Coding, n_jobs: int | None) -> Array:
    """Σ over units of (share of hits × the product of its frequencies), for every pair."""
    background, ratios = coding.frequencies(trained)
    is_used = trained.hits > 0
    shares, blocks = in_blocks(trained.hits[is_used, None]), in_blocks(ratios[is_used])
    return _for_all_pairs(
        lambda pairs: _mix(coding.columns(pairs), shares, blocks, background), coding, n_jobs
    )


def _winner_scores(trained: VectorMap, coding: Coding, settings: MapTraining) -> Array:
    def score(pairs: Array) -> Array:
        winners, squares = trained.match(coding.vectors(pairs))
        by_hits = settings.reading == "hits"
        return np.asarray(trained.hits[winners] + 1 if by_hits else np.exp(-squares / 2))

    return _for_all_pairs(score, coding, settings.n_jobs)


@kernel
def _mix(columns: Array, shares: Array, ratios: Array, background: Array) -> Array:
    """Ratios to the background keep the products within the range of float32."""
    densities = np.empty(len(columns))
    for row in range(len(columns)):
        sums = splat(0, shares)
        for block in range(len(ratios)):
            product = load(shares, block * UNITS_A_BLOCK)
            for place in range(columns.shape[1]):
                product *= load(
                    ratios, (block * ratios.shape[1] + columns[row, place]) * UNITS_A_BLOCK
                )
            sums += product
        densities[row] = min(max(total(sums), 1e-30), 1e38)
        for place in range(columns.shape[1]):
            densities[row] *= background[columns[row, place]]
    return densities
