import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stringsom.lm.grammar.chart import (
    LEFT,
    LONGEST_PIECE,
    RIGHT,
    Grammar,
    find_trees,
    sentence_scores,
)
from stringsom.lm.morphology.lexicon import Analysis
from stringsom.symbols.packed import offsets_of

pytestmark = pytest.mark.kernels

CLASSES, WORDS = 5, 3


def random_language(seed):
    rng = np.random.default_rng(seed)
    shapes = (CLASSES, CLASSES, 2), CLASSES, (2, 2, CLASSES)
    grammar = Grammar(*(rng.uniform(0.05, 0.95, shape).astype(np.float32) for shape in shapes))
    analysis = Analysis.blank(WORDS)
    for word in range(WORDS):
        size = analysis.sizes[word] = word + 1
        analysis.classes[word, :size] = rng.choice(CLASSES, size, replace=False)
        analysis.shares[word, :size] = rng.dirichlet(np.ones(size))
    return grammar, analysis


def projective_trees(length):
    def is_below(heads, word, ancestor):
        for _ in range(length + 1):
            if word in (ancestor, -1):
                return word == ancestor
            word = heads[word]
        return False

    for heads in product(range(-1, length), repeat=length):
        is_tree = heads.count(-1) == 1 and all(is_below(heads, word, -1) for word in range(length))
        spans = [
            (head, range(min(word, head) + 1, max(word, head))) for word, head in enumerate(heads)
        ]
        if is_tree and all(is_below(heads, word, head) for head, span in spans for word in span):
            yield heads


def all_analyses(grammar, analysis, words):
    """The score of every tree with every choice of classes."""
    scores, trees = {}, list(projective_trees(len(words)))
    for ranks in product(*(range(analysis.sizes[word]) for word in words)):
        classes = tuple(analysis.classes[words, ranks].tolist())
        for heads in trees:
            score = math.prod(analysis.shares[words, ranks].tolist())
            for word, head in enumerate(heads):
                pair = classes[min(word, head)], classes[max(word, head)]
                is_root = head == -1
                score *= (
                    grammar.roots[classes[word]]
                    if is_root
                    else grammar.arcs[*pair, int(word > head)]
                )
                for side, others in (LEFT, heads[:word]), (RIGHT, heads[word:]):
                    taken, stops = (
                        others.count(word),
                        grammar.stops[side, :, classes[word]].tolist(),
                    )
                    score *= math.prod(1 - stops[n > 0] for n in range(taken)) * stops[taken > 0]
            scores[heads, classes] = float(score)
    return scores


def packed(sentences):
    codes = np.array([word for sentence in sentences for word in sentence], np.int32)
    return codes, offsets_of(np.array(list(map(len, sentences))))


SENTENCE = st.lists(st.integers(0, WORDS - 1), min_size=1, max_size=4)


@given(st.integers(0, 99), st.lists(SENTENCE, min_size=1, max_size=3))
def test_the_chart_adds_up_all_trees_and_finds_the_best(seed, sentences):
    grammar, analysis = random_language(seed)
    expected = [all_analyses(grammar, analysis, words) for words in sentences]
    sums = np.exp(sentence_scores(grammar, analysis, *packed(sentences)))
    assert sums == pytest.approx([sum(scores.values()) for scores in expected], rel=1e-4)
    heads, classes = find_trees(grammar, analysis, *packed(sentences[:1]))
    found = expected[0][tuple(heads.tolist()), tuple(classes.tolist())]
    assert found == pytest.approx(max(expected[0].values()), rel=1e-4)


def test_trees_are_drawn_by_their_probability():
    (grammar, analysis), words, count = random_language(0), [0, 1, 0], 4000
    codes, offsets = packed([words] * count)
    heads, classes = find_trees(grammar, analysis, codes, offsets, np.random.default_rng(0))
    heads = np.where(heads < 0, -1, heads % 3).reshape(-1, 3).tolist()
    drawn = Counter(
        zip(map(tuple, heads), map(tuple, classes.reshape(-1, 3).tolist()), strict=True)
    )
    scores = all_analyses(grammar, analysis, words)
    for tree, score in scores.items():
        assert drawn[tree] / count == pytest.approx(score / sum(scores.values()), abs=0.025)


def test_a_long_sentence_is_parsed_in_pieces_and_an_empty_one_scores_nothing():
    grammar, analysis = random_language(0)
    piece = [0, 1, 2, 1] * (LONGEST_PIECE // 4)
    one, empty, many = sentence_scores(grammar, analysis, *packed([piece, [], piece * 500]))
    assert (empty, many) == (0, pytest.approx(500 * one))
    heads, _ = find_trees(grammar, analysis, *packed([piece * 3]))
    assert (heads == -1).sum() == 3
