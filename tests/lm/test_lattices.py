import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from stringsom import InputError, LimitError
from stringsom.decoding import beam_search
from stringsom.decoding.graph import NO_WORD
from stringsom.decoding.lattice import Links
from stringsom.formats.hypotheses.reading import read_hypotheses
from stringsom.formats.hypotheses.slf import format_slf
from stringsom.lm import LanguageModel, Lattice, NBest

WORDS = ["Kot", "stoi", "za", "małą", "stary kot", ",", "rybą", "'em", "a\\b"]


def connect(arcs, nodes):
    sources, targets, labels, scores = map(np.array, zip(*arcs, strict=True))
    zeros = np.zeros(len(arcs))
    links = Links(sources, targets, labels, scores * 1.0, zeros, zeros)
    return Lattice.connect("u 1", WORDS, links, np.full(nodes, np.nan), (0, nodes - 1))


@st.composite
def graphs(draw):
    nodes = draw(st.integers(2, 6))
    ends = st.lists(st.integers(0, nodes - 1), min_size=2, max_size=2, unique=True).map(sorted)
    pairs = [(0, nodes - 1), *draw(st.lists(ends, max_size=12))]
    labels, scores = st.integers(NO_WORD, len(WORDS) - 1), st.integers(-40, 0)
    return [(*pair, draw(labels), draw(scores) / 8) for pair in pairs], nodes


def enumerate_paths(arcs, nodes, node=0, words=(), score=0):
    if node == nodes - 1:
        yield " ".join(words), score
    for source, target, label, gain in arcs:
        if source == node:
            longer = [*words, WORDS[label]] if label != NO_WORD else words
            yield from enumerate_paths(arcs, nodes, target, longer, score + gain)


def enumerate_sentences(arcs, nodes):
    """The best score of each sentence, from every path."""
    return dict(sorted(enumerate_paths(arcs, nodes)))


def sentences_of(lattice):
    found = lattice.nbest(10_000)
    return dict(zip(found.texts, found.scores.tolist(), strict=True))


@pytest.mark.kernels
@given(graphs(), st.integers(1, 5))
def test_the_n_best_are_the_best_distinct_sentences(graph, count):
    expected = enumerate_sentences(*graph)
    assert sentences_of(connect(*graph)) == expected
    assert connect(*graph).nbest(count).scores.tolist() == sorted(expected.values())[::-1][:count]


@given(graphs())
def test_without_a_beam_the_written_lattice_has_every_sentence_rescored(tuned, tmp_path, graph):
    expected = enumerate_sentences(*graph)
    parts = tuned.measure(list(expected))
    local = tuned.combine(parts | {"chart": 0})
    (rescored,) = tuned.rescore_lattices([connect(*graph)], beam=math.inf)
    (tmp_path / "out.slf").write_text("".join(format_slf(rescored)), encoding="utf-8")
    (reread,) = read_hypotheses(tmp_path / "out.slf")
    totals = {
        text: score + gain for (text, score), gain in zip(expected.items(), local, strict=True)
    }
    assert sentences_of(reread) == pytest.approx(totals, abs=1e-3)
    assert reread.id == "u 1"


@given(graphs())
def test_the_whole_model_chooses_as_it_would_among_all_sentences(tuned, graph):
    expected = enumerate_sentences(*graph)
    (listed,) = tuned.rescore([NBest("u", list(expected), list(expected.values()))])
    (result,) = tuned.rescore([connect(*graph)], beam=math.inf, nbest=1000)
    assert result.scores.max() == pytest.approx(listed.scores.max(), abs=1e-3)


def sausage(slots):
    rng = np.random.default_rng(0)
    return connect(
        [(s, s + 1, w, -rng.random()) for s in range(slots) for w in range(8)], slots + 1
    )


@given(graphs())
def test_posteriors_add_up_all_paths_under_the_whole_model(tuned, graph):
    paths = list(enumerate_paths(*graph))
    totals = [score for _, score in paths] + tuned.score([text for text, _ in paths])
    expected = Counter()
    for (text, _), share in zip(paths, softmax(0.8 * totals), strict=True):
        expected[text] += share
    (result,) = tuned.rescore([connect(*graph)], beam=math.inf, nbest=2)
    assert result.posteriors == pytest.approx([expected[t] for t in result.nbest.texts], abs=1e-4)


def test_confidences_come_from_far_more_sentences_than_are_listed():
    slots = 30
    words = [f"{letter}{slot}" for slot in range(slots) for letter in "xy"]
    places, zeros = np.arange(2 * slots) // 2, np.zeros(2 * slots)
    scores = np.log([0.66, 0.34] * slots)
    links = Links(places, places + 1, np.arange(2 * slots), scores, zeros, zeros)
    lattice = Lattice.connect("u", words, links, np.full(slots + 1, np.nan), (0, slots))
    (result,) = LanguageModel("ngram").fit(["no word of the lattice"]).rescore([lattice])
    expected = dict.fromkeys(words[::2], 0.66)
    assert dict(result.word_confidences()) == pytest.approx(expected, abs=0.01)
    assert result.confidence < 0.001


@pytest.mark.parametrize("architecture", ["ngram", "default"])
def test_an_untuned_model_keeps_a_lattices_unknown_words(architecture, treebank):
    model = LanguageModel(architecture, shape=(3, 3)).fit(treebank)
    lattice = connect([*((s, s + 1, 7, 0) for s in range(20)), (0, 20, NO_WORD, -4.6)], 21)
    (result,), (rescored,) = model.rescore([lattice]), model.rescore_lattices([lattice])
    assert result.text == rescored.nbest(1).texts[0] == " ".join(["'em"] * 20)
    assert result.confidence > 0.98


def test_a_beam_keeps_the_best_sentence_in_fewer_links(tuned):
    (exact,), (pruned,) = (tuned.rescore_lattices([sausage(8)], beam) for beam in (math.inf, 4))
    assert len(pruned) < len(exact) / 2
    assert pruned.nbest(1).texts == exact.nbest(1).texts


def test_an_exact_search_that_grows_too_large_is_refused(model, monkeypatch):
    monkeypatch.setattr(beam_search, "MAX_LINKS", 3000)
    with pytest.raises(LimitError, match="beam"):
        model.rescore([sausage(8)], beam=math.inf)


def test_a_long_lattice_of_equal_paths_gives_its_n_best_at_once():
    tied = connect([(s, s + 1, w, 0) for s in range(300) for w in (0, 0, 1, NO_WORD)], 301)
    assert len(tied.nbest(20)) == 20


@pytest.mark.parametrize(
    ("arcs", "message"),
    [
        ([(0, 1, 0, 0), (1, 1, 0, 0), (1, 2, 0, 0)], "cycle"),
        ([(0, 7, 0, 0)], "dangling"),
        ([(0, 1, 0, 0)], "no path"),
        ([(0, 2, 0, math.nan)], "finite"),
    ],
)
def test_a_faulty_graph_is_explained(arcs, message):
    with pytest.raises(InputError, match=message):
        connect(arcs, 3)
