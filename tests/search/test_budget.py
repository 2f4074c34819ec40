"""The filter runs where it pays, and the results do not depend on where that is."""

import random

import numpy as np
import pytest

import stringsom as ss
from stringsom.search.nearest import k_nearest, quicker_index
from stringsom.search.scan import scan_nearest
from stringsom.symbols.packing import pack

pytestmark = pytest.mark.kernels


def random_strings(count, length, seed):
    draw = random.Random(seed)
    return ["".join(draw.choices("abcdefghijklmnop", k=length)) for _ in range(count)]


WORDS = random_strings(20_000, 12, 0)
NEAR, FAR = [word[:5] + word[6:] for word in WORDS[:4000]], random_strings(4000, 12, 1)


@pytest.mark.parametrize(
    "metric", ["levenshtein", "feature", "relative-osa", ss.WeightedLevenshtein(1, 1, 1.5)]
)
def test_near_queries_are_filtered_and_far_ones_scanned_with_the_same_results(metric):
    index, mixed = ss.Index(WORDS, metric), NEAR[:30] + FAR[:30] + NEAR[30:60]
    assert index.filtered_share(NEAR[:100]) > 0.9
    assert index.filtered_share(FAR[:100]) < 0.2
    assert 0.55 < index.filtered_share(mixed) < 0.75
    table = ss.cdist(mixed, WORDS, metric)
    assert index.query(mixed).indices.ravel().tolist() == table.argmin(axis=1).tolist()
    assert index.lookup(FAR[0])[0].index == table[30].argmin()


def test_the_budget_is_a_share_of_the_scan():
    assert ss.Index(WORDS).filtered_share(NEAR[:100], speedup=1000) == 0
    assert ss.Index(WORDS[:20]).filtered_share(NEAR[:20] * 200) < 0.1


@pytest.mark.parametrize(
    ("queries", "is_indexed"), [(NEAR, True), (NEAR[:99], False), (FAR, False)]
)
def test_an_index_is_built_only_for_many_near_queries(queries, is_indexed):
    references, metric = pack(WORDS), ss.Levenshtein()
    queries = pack(queries, references.alphabet)
    assert bool(quicker_index(queries, references, metric, 1)) == is_indexed
    found = k_nearest(queries, references, metric, n_jobs=1)
    for ours, scanned in zip(found, scan_nearest(queries, references, metric, 1, 1), strict=True):
        np.testing.assert_array_equal(ours, scanned, strict=True)
