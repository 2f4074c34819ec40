"""The trie, the channel, the search and the alignment, each against a naive version."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from stringsom.correction.candidates.channel import UNRELATED, Channel
from stringsom.correction.candidates.lookup import MEANT, look_up_phrases
from stringsom.correction.candidates.trie import Trie
from stringsom.correction.settings import SearchLimits
from stringsom.correction.text.alignment import Projection
from stringsom.correction.text.letters import Spelled, letters_of
from stringsom.correction.text.words import Words, phrases_of

pytestmark = pytest.mark.kernels

WORD = st.text("abż", min_size=1, max_size=4)
TEXT = st.lists(WORD, max_size=6).map(" ".join)
CHANNEL = Channel(
    {("ż", "ab"): 0.1, ("", " "): 0.02, (" ", ""): 0.01, ("b ", "a "): 0.2, ("aa", ""): 0.03},
    np.array([1e-3, 2e-3, 4e-3]),
)


def trie_of(words, probabilities):
    return Trie.of(
        Spelled.of(words).letters, np.array(probabilities), np.ones(len(words), np.int32)
    )


@cache
def naive_cost(heard, meant, spaces=True):
    """Without `spaces`, only the rules edit those."""
    if not heard and not meant:
        return 0.0
    edits = dict(CHANNEL.rules)
    one, other = heard[:1], meant[:1]
    for rule, general in zip([(one, other), (one, ""), ("", other)], CHANNEL.general, strict=True):
        is_whole = len("".join(rule)) == 1 + (general == CHANNEL.general[0])
        if is_whole and (spaces or " " not in rule):
            edits[rule] = max(edits.get(rule, 0), general)
    if one == other:
        edits[one, other] = 1
    return min(
        (
            naive_cost(heard[len(written) :], meant[len(said) :], spaces) - np.log(probability)
            for (written, said), probability in edits.items()
            if heard.startswith(written) and meant.startswith(said)
        ),
        default=np.inf,
    )


@given(st.lists(st.text("abż😀", min_size=1, max_size=5), max_size=120), st.lists(WORD))
def test_a_trie_finds_words_and_the_likeliest_with_each_start(words, queries):
    shares = [1 / (200 + 7 * index) for index in range(len(words))]
    totals = dict.fromkeys(words, 0)
    for word, share in zip(words, shares, strict=True):
        totals[word] += share
    trie, asked = trie_of(words, shares), queries + words
    found = trie.find(*Spelled.of(asked))
    below = [max([p for w, p in totals.items() if w.startswith(q)], default=0) for q in asked]
    assert trie.size == len(totals)
    assert found.words == pytest.approx([totals.get(query, 0) for query in asked], rel=2e-3)
    assert found.likeliest == pytest.approx(below, rel=2e-3)


@given(TEXT, TEXT)
def test_the_channel_costs_its_cheapest_rules(heard, meant):
    spans = [np.array([[0, len(text)]]) for text in (heard, meant)]
    (cost,) = CHANNEL.costs(letters_of(heard), spans[0], letters_of(meant), spans[1])
    assert cost == pytest.approx(min(naive_cost(heard, meant), UNRELATED), abs=1e-3)


@given(st.lists(WORD, min_size=1, max_size=6, unique=True), st.lists(WORD, min_size=1, max_size=2))
def test_an_unpruned_search_finds_all_phrases_within_its_limit(words, parts):
    # No phrase within the limit has more than three words, or more than four edits.
    limit, word_cost, query = 10.7, 3.0, " ".join(parts)
    editable = np.zeros(1 << 16, np.uint8)
    editable[letters_of("abż")] = MEANT
    trie = trie_of(words, [np.exp(-word_cost)] * len(words))
    effort = SearchLimits(300, 100.0, 0.0, 0.0, 0.0, 0.0, 10**6)
    found = look_up_phrases(trie, CHANNEL, editable, [query], np.array([limit]), effort)
    expected = {}
    for phrase in (
        p for size in ((1,) if parts[1:] else range(4)) for p in product(words, repeat=size)
    ):
        total = naive_cost(f" {query} ", " ".join(["", *phrase, ""]), False) + word_cost * len(
            phrase
        )
        if (
            total <= limit
            and phrase[:1] != (parts[0],)
            and (not parts[1:] or phrase[0] != parts[1])
        ):
            expected[" ".join(phrase)] = total
    assert dict(zip(found.texts, found.totals, strict=True)) == pytest.approx(expected, abs=0.01)


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4))
def test_the_differences_turn_the_base_into_the_other(pairs):
    base, other = (Words.of(side) for side in zip(*pairs, strict=True))
    projection, rebuilt = Projection.of(base, other), [[form] for form in base.forms]
    for start, stop, low, high in projection.differences:
        assert base.forms[start:stop] != other.forms[low:high]
        rebuilt[start:stop] = [other.forms[low:high]] + [[]] * (stop - start - 1)
    every = np.arange(len(base))
    errors = projection.errors(every, every + 1, phrases_of(base.forms))
    for text, (first, second) in enumerate(pairs):
        span = slice(*base.offsets[text : text + 2])
        if first:
            assert [word for words in rebuilt[span] for word in words] == second.split()
            assert errors[span].sum() >= Levenshtein.distance(first.split(), second.split())


def test_a_channel_learns_rules_of_several_letters(sentences, scanned):
    default = Channel.default("abcdefghijklmnopqrstuvwxyz")
    rules = default.updated(Projection.of(Words.of(sentences), Words.of(scanned))).rules
    assert rules["rn", "m"] == pytest.approx(0.3, abs=0.07)
    assert rules["li", "h"] == pytest.approx(0.2, abs=0.05)
    assert rules["", " "] == pytest.approx(0.025, abs=0.015)
