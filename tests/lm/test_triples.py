from itertools import product

import numpy as np
import pytest

from stringsom.lm.grammar.triples import TripleTables, score_triples
from stringsom.lm.morphology.lexicon import CLASSES_A_WORD, Analysis

CLASSES, WORDS = 70, 30


def ratio_by_definition(tables, analysis, window):
    ratios, backoffs, counted = tables
    first, second, last = (
        list(zip(analysis.classes[word], analysis.shares[word], strict=True))[
            : analysis.sizes[word]
        ]
        for word in window
    )
    total = whole = 0
    for (middle, share), (earlier, other_share) in product(second, first):
        weight = share * other_share * ratios[earlier, middle]
        after = sum(own * ratios[middle, index] for index, own in last)
        if weight > 0.03 * whole:
            after *= backoffs[earlier, middle]
            after += sum(own * counted.get((earlier, middle, index), 0) for index, own in last)
        total, whole = total + weight * after, whole + weight
    return total / whole


@pytest.mark.kernels
@pytest.mark.parametrize("count", [1, 600])
def test_the_kernel_averages_over_classes_by_the_definition(count):
    rng, analysis = np.random.default_rng(count), Analysis.blank(WORDS)
    for word in range(WORDS):
        size = analysis.sizes[word] = 1 + word % CLASSES_A_WORD
        analysis.classes[word, :size] = rng.permutation(CLASSES)[:size]
        analysis.shares[word, :size] = rng.dirichlet(np.ones(size))
    triples = rng.permutation(np.unique(rng.integers(CLASSES, size=(9000, 3)), axis=0))
    discounted, ratios = (
        rng.random(len(triples), np.float32),
        rng.random((CLASSES,) * 2, np.float32),
    )
    backoffs = np.ones_like(ratios)
    backoffs[triples[:, 0], triples[:, 1]] = rng.random(len(triples))
    windows, found = rng.integers(WORDS, size=(count, 3), dtype=np.int32), np.empty(count, "f")
    score_triples(TripleTables.of(ratios, backoffs, triples, discounted), analysis, windows, found)
    tables = ratios, backoffs, dict(zip(map(tuple, triples.tolist()), discounted, strict=True))
    expected = [ratio_by_definition(tables, analysis, window) for window in windows]
    assert found == pytest.approx(expected, rel=1e-4)
