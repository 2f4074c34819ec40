import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz import process
from rapidfuzz.distance import OSA, Levenshtein

import stringsom as ss
from stringsom.metrics.unit.band import bounded_distance
from stringsom.metrics.unit.paths import trace_path
from stringsom.symbols.packing import MAX_STRING_LENGTH, pack

pytestmark = pytest.mark.kernels

PEERS = [("levenshtein", Levenshtein.distance), ("osa", OSA.distance)]
ALPHABETS = ["ab", "ACGT", "abcdefghijklmnopqrstuvwxyz", "a\u0161\u0261\U00010061"]
LEARNED = ss.EditModel.from_pairs(["ab", "cb", "abc", "b"], ["ab", "ab", "ab", "ab"])
METRICS = [
    "levenshtein",
    "osa",
    "feature",
    "tfidf",
    "relative-levenshtein",
    ss.WeightedLevenshtein(0.5, 1.25, substitutions={("a", "b"): 0.25, ("ab", "c"): 0.5}),
    ss.WeightedLevenshtein(0.5, 1.25, 0.75),
    ss.WeightedLevenshtein(deletions={"c": 0.5}, substitutions={("a", "b"): 0.25}),
    LEARNED,
    lambda a, b: abs(len(a) - len(b)) / 2,
]
words = st.text("abc\0ż", max_size=12)


def related_pairs(count, longest, seed=0):
    """From equal to unrelated, some with a long gap, and some with swaps across word boundaries."""
    draw = random.Random(seed)
    for _ in range(count):
        symbols = draw.choice(ALPHABETS)
        a = "".join(draw.choices(symbols, k=draw.randint(longest // 2, longest)))
        rate = draw.choice([0, 0.01, 0.05, 0.15, 0.4, 1])
        b = list(ss.garble(a, 1, rate, draw.randrange(2**31), alphabet=symbols)[0])
        if draw.random() < 0.3:
            start = draw.randint(0, len(b))
            del b[start : start + draw.randint(0, longest // 2)]
        if draw.random() < 0.5:
            for place in range(draw.choice([0, 63]), len(b) - 1, draw.choice([3, 16, 64])):
                b[place], b[place + 1] = b[place + 1], b[place]
        yield draw.sample([a, "".join(b)], 2)


def assert_spells(alignment, a, b):
    assert "".join(step.source for step in alignment.steps) == a
    assert "".join(step.target for step in alignment.steps) == b
    assert list(alignment) == [step for step in alignment.steps if step.source != step.target]


@pytest.mark.parametrize(("metric", "peer"), PEERS)
@pytest.mark.parametrize("longest", [9, 17, 33, 66, 130, 260, 600, 2200])
def test_pairs_of_any_length_and_likeness(metric, peer, longest):
    a, b = map(list, zip(*related_pairs(70, longest), strict=True))
    expected = process.cpdist(a, b, scorer=peer).tolist()
    assert [ss.distance(*pair, metric) for pair in zip(a, b, strict=True)] == expected
    assert ss.paired_distances(a, b, metric).tolist() == expected
    for limit in (0, longest // 10, longest // 3):
        bounded = ss.paired_distances(a, b, metric, max_distance=limit)
        assert bounded.tolist() == np.minimum(expected, limit + 1).tolist()
    alignments = ss.paired_alignments(a, b, metric)
    assert [alignment.cost for alignment in alignments] == expected
    for row in range(0, len(a), 5):
        assert_spells(alignments[row], a[row], b[row])
        assert alignments[row] == ss.align(a[row], b[row], metric)


@pytest.mark.parametrize("swaps", [False, True])
def test_a_limit_at_the_very_distance_loses_no_path(swaps):
    for a, b in related_pairs(150, 700, seed=1):
        pair, expected = pack([a, b]), (OSA if swaps else Levenshtein).distance(a, b)
        for limit in (expected, max(expected - 1, 0)):
            assert bounded_distance(pair.row(0), pair.row(1), limit, swaps) == expected


@pytest.mark.parametrize("longest", [10, 100, 1200])
def test_ties_are_broken_as_in_the_whole_table(longest):
    for a, b in related_pairs(25, longest, seed=2):
        assert ss.align(a, b) == ss.align(a, b, ss.WeightedLevenshtein())


def test_a_traced_path_gives_each_symbol_its_partner_and_what_is_inserted_before_it():
    pair, path = pack(["xabyd", "abcd"]), np.empty(6, np.int32)
    assert trace_path(pair.row(0), pair.row(1), path) == 2
    assert path.tolist() == [0, 2, 3, 4, 5, 5]


def test_the_longest_strings_can_be_aligned():
    draw = random.Random(0)
    a = "".join(draw.choices("ACGT", k=MAX_STRING_LENGTH))
    b = ss.garble(a[:99_000], 1, 0.03, 0)[0]
    alignment = ss.align(a, b)
    assert len(alignment) == ss.distance(a, b) == Levenshtein.distance(a, b, score_hint=4000)
    assert_spells(alignment, a, b)
    for call in (ss.distance, ss.align, lambda a, b: ss.paired_distances([b], [a])):
        with pytest.raises(ss.LimitError, match="length"):
            call(a + "A", b)


def test_long_strings_of_many_tokens():
    a = list(range(70_000))
    b = [token for token in a if token % 7]
    b[::100] = [-1] * len(b[::100])
    assert ss.distance(a, b) == len(ss.align(a, b)) == 10_000 + len(b[::100])


@given(st.lists(st.tuples(words, words), max_size=40), st.sampled_from(METRICS))
def test_paired_distances_are_the_diagonal_of_cdist(pairs, metric):
    a, b = [a for a, _ in pairs], [b for _, b in pairs]
    expected, found = ss.cdist(a, b, metric).diagonal(), ss.paired_distances(a, b, metric)
    assert found.dtype == expected.dtype
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("limit", [0, 0.6, 2, 6.1])
def test_anything_past_max_distance_gets_the_next_whole_number(metric, limit):
    draw = random.Random(0)
    a, b = (["".join(draw.choices("abc", k=draw.randrange(9))) for _ in range(40)] for _ in "ab")
    for call in (ss.cdist, ss.paired_distances):
        whole = call(a, b, metric)
        expected = np.where(whole > np.float32(limit), limit // 1 + 1, whole)
        assert np.array_equal(call(a, b, metric, max_distance=limit), expected)


@pytest.mark.parametrize("odd", ["cafe\u0301", "кафе", "caf😀", np.str_("cafe")])
def test_one_odd_string_late_in_a_long_column(odd):
    a, b = ["cafe"] * 30_000, ["caf\u00e9"] * 30_000
    a[20_000] = odd
    expected = [1] * 20_000 + [ss.distance(odd, b[0])] + [1] * 9_999
    assert ss.paired_distances(a, b).tolist() == expected
    assert ss.paired_distances(b, np.array(a), n_jobs=1).tolist() == expected
    alignments = ss.paired_alignments(a, b)
    assert alignments[20_000] == ss.align(odd, b[0])
    assert alignments[-2:] == [ss.align("cafe", b[0])] * 2
    a[25_000] = None
    with pytest.raises(ss.InputError, match="row 25000 is missing"):
        ss.paired_distances(a, b)


@pytest.mark.parametrize("form", [str, str.encode, list, tuple])
@pytest.mark.parametrize("metric", ["osa", ss.WeightedLevenshtein(deletion=0.5)])
def test_many_alignments_come_in_the_form_given(form, metric):
    a, b = list(map(form, ["form", "", "ab"])), list(map(form, ["from", "x", ""]))
    alignments = pickle.loads(pickle.dumps(ss.paired_alignments(a, b, metric)))
    assert list(alignments) == [ss.align(*pair, metric) for pair in zip(a, b, strict=True)]
    assert alignments[1][0].target == form("x")
    assert len(ss.paired_alignments([], [], metric)) == 0


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (["a"], ["a", "b"], "there are 1 and 2"),
        ("ab", "ab", "put it in a list"),
        (["a"], [b"a"], "made of characters"),
    ],
)
def test_columns_that_make_no_pairs_are_refused(a, b, message):
    for call in (ss.paired_distances, ss.paired_alignments):
        with pytest.raises(ss.StringSOMError, match=message):
            call(a, b)
