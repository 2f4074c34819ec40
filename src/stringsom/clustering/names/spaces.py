"""The strings to be clustered, and how far apart they are: as names, or under a given metric."""

from functools import partial
from typing import NamedTuple

import numpy as np

from stringsom.clustering.names.linkage import Measure, link
from stringsom.clustering.names.neighbours import likely_pairs, pair_keys, sorted_once
from stringsom.clustering.names.settings import VARIANTS_WITHIN
from stringsom.clustering.names.words import name_distances, split_words, weighed
from stringsom.metrics.base import Metric
from stringsom.metrics.choice import FunctionMetric
from stringsom.metrics.hash_addressing import EVEN, bag_grams
from stringsom.metrics.name_keys import name_keys
from stringsom.metrics.tfidf import TfIdf
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost
from stringsom.search.scan import scan_nearest
from stringsom.symbols.distinct import Distinct, distinct
from stringsom.symbols.packed import Packed

_GRAM_LENGTH = 3
_NANOSECONDS_FOR_A_SCAN = 2e9  # Where a full scan takes no longer, it adds the exact neighbours.
_EXACT_NEIGHBOURS = 8
_SAMPLE = 200
_SYMBOLS_A_RUN = 2**21


class Space(NamedTuple):
    """Points, each of which stands for one spelling or for several that count as equal."""

    points: Array  # (spellings,)
    weights: Array  # (points,)
    pairs: Array  # The `pair_keys` of points that may belong together.
    measure: Measure
    scale: float  # The usual distance between strings that have nothing in common.


def space_of_names(spellings: Distinct, n_jobs: int | None) -> Space:
    """Names under the distance of `words`."""
    keys = Packed(*name_keys(spellings.strings, _GRAM_LENGTH - 1), spellings.strings.alphabet)
    keys, weights, points = distinct(keys, spellings.weights)
    pairs = likely_pairs(bag_grams(keys.codes, keys.offsets, _GRAM_LENGTH, EVEN))
    words = split_words(keys, weights)
    del keys
    # A name with hundreds of variants would make its own words seem common.
    measure = partial(name_distances, weighed(words, np.arange(len(weights))))
    *_, roots = link(measure, weights, pairs, np.array([0.5, 1]) * VARIANTS_WITHIN, n_jobs)
    return Space(points, weights, pairs, partial(name_distances, weighed(words, roots)), 1.0)


def space_under(metric: Metric, spellings: Distinct, n_jobs: int | None) -> Space:
    """Strings under any metric."""
    strings = spellings.strings
    points = np.arange(len(spellings.strings))
    pairs = likely_pairs(TfIdf().bags(strings))
    if len(strings.codes) ** 2 * metric.nanoseconds_a_cell <= _NANOSECONDS_FOR_A_SCAN:
        nearest, _ = scan_nearest(strings, strings, metric, _EXACT_NEIGHBOURS + 1, n_jobs)
        exact = pair_keys(points[:, None], nearest)[points[:, None] != nearest]
        pairs = sorted_once(np.concatenate([pairs, exact]))
    measure: Measure = partial(_paired, metric, strings)
    if not metric.is_symmetric:
        measure = partial(_both_ways, measure, measure(points, points))
    return Space(points, spellings.weights, pairs, measure, _scale(metric, strings[:_SAMPLE]))


def _paired(metric: Metric, strings: Packed, firsts: Array, seconds: Array) -> Array:
    """In runs, as a metric may copy the strings of each pair."""
    runs = slices_by_cost(strings.lengths[firsts] + strings.lengths[seconds], _SYMBOLS_A_RUN)
    parts = [metric.paired(strings, strings, firsts[run], seconds[run]) for run in runs]
    return np.concatenate([np.empty(0), *parts])


def _both_ways(measure: Measure, own: Array, firsts: Array, seconds: Array) -> Array:
    """The mean of the two directions, less what learned costs charge a string against itself."""
    there, back = measure(firsts, seconds) - own[firsts], measure(seconds, firsts) - own[seconds]
    return np.asarray((there + back) / 2)


def _scale(metric: Metric, sample: Packed) -> float:
    rows = np.arange(len(sample))
    if isinstance(metric, FunctionMetric):  # It may take only strings like those it was given.
        distances = metric.paired(sample, sample, rows, np.roll(rows, 1))
        quantile = 0.9
    else:
        distances = metric.table(sample, Packed.from_rows([rows[:0]], sample.alphabet))
        quantile = 0.5
    distances = distances[np.isfinite(distances) & (distances > 0)]
    return float(np.quantile(distances, quantile)) if len(distances) else 1.0
