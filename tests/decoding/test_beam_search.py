"""The search under a scorer that is no language model, against a walk along every path."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stringsom.decoding.beam_search import beam_search
from stringsom.decoding.decoder import Decoder
from stringsom.decoding.graph import NO_WORD, Graph
from stringsom.decoding.nbest import NBest
from stringsom.decoding.scorer import Prepared
from stringsom.decoding.words import END, START, tokenize

pytestmark = pytest.mark.kernels

WORDS = tokenize(["a", "b", "c", "b a"])
TRIPLES = np.random.default_rng(0).normal(size=(5, 5, 5))


@st.composite
def lattices(draw):
    nodes = draw(st.integers(2, 5))
    ends = st.lists(st.integers(0, nodes - 1), min_size=2, max_size=2, unique=True).map(sorted)
    pairs = [[node, node + 1] for node in range(nodes - 1)] + draw(st.lists(ends, max_size=6))
    labels, scores = st.integers(NO_WORD, len(WORDS) - 1), st.floats(-3, 0)
    return [(*pair, draw(labels), draw(scores)) for pair in sorted(pairs, key=lambda p: p[1])]


def paths_from(graph, node):
    links = np.flatnonzero(graph.sources == node).tolist()
    paths = [[link, *rest] for link in links for rest in paths_from(graph, graph.targets[link])]
    return paths or [[]]


def total(graph, path):
    labels = [label for label in graph.labels[path] if label != NO_WORD]
    words = [START, START, *(word for label in labels for word in WORDS.row(label)), END]
    triples = zip(words, words[1:], words[2:], strict=False)
    return graph.scores[path].sum() + sum(TRIPLES[triple] for triple in triples)


@given(st.lists(lattices(), min_size=1, max_size=3))
def test_lattices_side_by_side_each_get_their_best_path_and_posteriors(batch):
    links, starts = [], [0]
    for lattice in batch:
        links += [(s + starts[-1], t + starts[-1], *rest) for s, t, *rest in lattice]
        starts.append(links[-1][1] + 1)
    graph = Graph(*map(np.array, zip(*links, strict=True)))
    found = beam_search(graph, WORDS, lambda rows: TRIPLES[*rows.T], 3, math.inf, math.inf)
    chosen, offsets = found.best_paths()
    posteriors = np.zeros(len(links))
    for start, best in zip(starts, np.split(chosen, offsets[1:-1]), strict=False):
        paths = paths_from(graph, start)
        totals = np.array([total(graph, path) for path in paths])
        assert totals[paths.index(best.tolist())] == pytest.approx(totals.max())
        for path, odds in zip(paths, np.exp(totals / 2), strict=True):
            posteriors[path] += odds / np.exp(totals / 2).sum()
    assert found.posteriors(sharpness=0.5) == pytest.approx(posteriors)


class Repeats:
    names, width = ("repeats", "words"), 2

    def prepare(self, words):
        return Prepared(lambda rows: [rows[:, 0] == rows[:, 1]], lambda texts: texts.lengths)


def test_a_decoder_weights_any_scorer():
    (result,) = Decoder(Repeats(), np.array([-2, 0.5])).rescore([NBest("u", ["a a", "a"], [0, -1])])
    assert (result.text, result.scores.tolist()) == ("a", [-1, -0.5])
