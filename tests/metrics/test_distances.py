import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import edit_distance, feature_distance
from rapidfuzz import process
from rapidfuzz.distance import OSA, Levenshtein

import stringsom as ss

pytestmark = pytest.mark.kernels

SYMBOLS = "abc\0ż😀"
words = st.text(SYMBOLS, max_size=12)
collections = st.lists(words, max_size=20)
symbols, costs = st.sampled_from(SYMBOLS), st.sampled_from([0, 0.1, 0.5, 1, 2.25])
weighted_metrics = st.builds(
    ss.WeightedLevenshtein,
    costs,
    costs,
    costs,
    st.dictionaries(symbols, costs),
    st.dictionaries(symbols, costs),
    st.dictionaries(st.tuples(symbols, symbols).filter(lambda p: p[0] != p[1]), costs),
)
PEERS = [("levenshtein", Levenshtein.distance), ("osa", OSA.distance)]


def random_strings(count, shortest, longest, symbols="abc", seed=0):
    draw = random.Random(seed)
    return ["".join(draw.choices(symbols, k=draw.randint(shortest, longest))) for _ in range(count)]


def table(queries, references, distance):
    rows = [[distance(a, b) for b in references] for a in queries]
    return np.reshape(rows, (len(queries), len(references)))


@given(collections, collections, st.booleans())
def test_unit_costs_agree_with_the_plain_table(queries, references, swaps):
    expected = table(queries, references, lambda a, b: edit_distance(a, b, None, swaps))
    assert np.array_equal(ss.cdist(queries, references, ss.Levenshtein(swaps)), expected)
    latin = [[string.replace("😀", "é") for string in side] for side in (queries, references)]
    assert np.array_equal(ss.cdist(*latin, "osa" if swaps else "levenshtein"), expected)


@pytest.mark.parametrize(("metric", "peer"), PEERS)
@pytest.mark.parametrize("width", [8, 16, 32, 64, 128, 192, 256])
@pytest.mark.parametrize("count", [9, 300])
def test_lengths_on_either_side_of_each_lane_width(metric, peer, width, count):
    queries = ["", *random_strings(12, width - 1, width + 1, "abcd", 1)]
    for shortest, longest in [(width, width), (width - 1, width + 1), (0, width + 1)]:
        references = random_strings(count, shortest, longest)
        expected = process.cdist(queries, references, scorer=peer)
        assert np.array_equal(ss.cdist(queries, references, metric), expected)


@pytest.mark.parametrize(("metric", "peer"), PEERS)
def test_skewed_lengths_over_several_panels(metric, peer):
    references = random_strings(4000, 0, 20) + random_strings(400, 20, 90) + ["ab" * 400]
    random.Random(0).shuffle(references)
    queries = [*random_strings(40, 0, 70, "abd", 1), "ba" * 2100]
    expected = process.cdist(queries, references, scorer=peer)
    assert expected.max() > 255
    for n_jobs in (1, 3):
        assert np.array_equal(ss.cdist(queries, references, metric, n_jobs=n_jobs), expected)
    assert np.array_equal(ss.cdist(references, queries[:2], metric), expected[:2].T)


@pytest.mark.parametrize(("metric", "peer"), PEERS)
@pytest.mark.parametrize("symbols", ["ACGT", "".join(map(chr, range(0x4E00, 0x5000)))], ids=len)
@pytest.mark.parametrize(
    ("shortest", "longest", "count"), [(0, 70, 30), (118, 122, 30), (90, 700, 3)]
)
def test_max_distance_keeps_every_pair_within_it(metric, peer, symbols, shortest, longest, count):
    strings = ["", *random_strings(20, shortest, longest, symbols, 1)]
    for seed, original in enumerate(random_strings(count, shortest, longest, symbols)):
        strings += ss.garble(original, 3 + seed, 0.04, seed, alphabet=symbols)
        strings += [original[3:], original[:-3], original[1::-1] + original[2:]]
    queries = [*strings[::7], "x" + strings[-1]]
    expected = process.cdist(queries, strings, scorer=peer)
    for limit in (0, 1, 3, 9, 18, 60):
        found = ss.cdist(queries, strings, metric, np.uint8, max_distance=limit)
        assert np.array_equal(found, np.minimum(expected, limit + 1))


@pytest.mark.parametrize("limit", [None, 50])
def test_a_few_long_references_among_short_ones(limit):
    long = random_strings(1, 2500, 2500)[0]
    strings = [*random_strings(30, 0, 40), *ss.garble(long, 3, 0.01, 0)]
    expected = process.cdist(strings, strings, scorer=Levenshtein.distance, score_cutoff=limit)
    assert np.array_equal(ss.cdist(strings, strings, max_distance=limit), expected)


@given(st.text(SYMBOLS, max_size=70), st.text(SYMBOLS, max_size=70))
def test_one_pair_agrees_with_rapidfuzz(a, b):
    assert ss.distance(a, b) == Levenshtein.distance(a, b)
    assert ss.distance(list(a), tuple(b), "osa") == OSA.distance(a, b)
    assert ss.distance(a.encode(), b.encode()) == Levenshtein.distance(a.encode(), b.encode())


@given(collections, collections, weighted_metrics)
def test_weighted_costs_agree_with_the_plain_table(queries, references, metric):
    expected = table(queries, references, lambda a, b: edit_distance(a, b, metric))
    found = ss.cdist(queries, references, metric)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, expected, atol=1e-4)


@given(collections, st.lists(words, max_size=60), st.integers(1, 5))
def test_feature_distance_counts_repeated_grams(queries, references, n):
    expected = table(queries, references, lambda a, b: feature_distance(a, b, n))
    assert np.array_equal(ss.cdist(queries, references, ss.FeatureDistance(n)), expected)


@pytest.mark.parametrize("size", [300, 70_000])
@pytest.mark.parametrize("metric", ["levenshtein", "osa", "feature", ss.WeightedLevenshtein()])
def test_alphabets_have_no_ceiling(size, metric):
    references = np.arange(size).reshape(-1, 10).tolist()
    query = [*references[-1][:9], 65_536 + size]
    distances = ss.cdist([query], references, metric)[0]
    assert distances[-1] == 1
    assert distances[:-1].min() >= 9


def test_a_python_function_is_a_metric():
    found = ss.cdist([("a",), ("a", "b")], [("c",) * 3], lambda a, b: len(b) / len(a))
    assert found.tolist() == [[3.0], [1.5]]
    with pytest.raises(ss.InputError, match="no number"):
        ss.distance("a", "b", lambda a, b: None)


def test_composed_and_decomposed_accents_are_one_symbol():
    assert ss.distance("caf\u00e9", "cafe\u0301") == 0
    assert ss.cdist(["cafe\u0301"], ["caf\u00e9", "cafe"]).tolist() == [[0, 1]]
    assert ss.distance("\u00e9", "", ss.WeightedLevenshtein(deletions={"e\u0301": 0.5})) == 0.5


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float16, np.float64])
def test_results_come_in_the_dtype_asked_for(dtype):
    strings = random_strings(300, 0, 40)
    found = ss.cdist(strings, strings, dtype=dtype)
    assert found.dtype == dtype
    assert np.array_equal(found, ss.cdist(strings, strings))


def test_distances_are_never_wrapped_or_rounded_to_fit():
    assert ss.cdist(["a" * 300], ["a" * 301], dtype=np.uint8).item() == 1
    with pytest.raises(ss.InputError, match="300 does not fit in uint8"):
        ss.cdist(["a" * 300], [""], dtype=np.uint8)
    with pytest.raises(ss.InputError, match="not whole numbers"):
        ss.cdist(["a"], [""], ss.WeightedLevenshtein(deletion=0.5), dtype=int)


def test_a_table_that_cannot_fit_in_memory_points_to_the_index():
    strings = ["a"] * 2_000_000
    with pytest.raises(ss.LimitError, match="Index"):
        ss.cdist(strings, strings)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ss.WeightedLevenshtein(insertion=-1),
        lambda: ss.WeightedLevenshtein(deletion=float("nan")),
        lambda: ss.WeightedLevenshtein(substitutions={"ab": 1}),
        lambda: ss.WeightedLevenshtein(insertions=2),
        lambda: ss.FeatureDistance(0),
        lambda: ss.distance("a", "b", "jaro"),
        lambda: ss.distance("a", "b", ss.Levenshtein),
        lambda: ss.align("a", "b", "feature"),
        lambda: ss.cdist(["a"], ["b"], n_jobs=0),
        lambda: ss.cdist(["a"], ["b"], dtype=str),
    ],
)
def test_bad_settings_are_refused(make):
    with pytest.raises(ss.StringSOMError):
        make()


@given(words, words, st.sampled_from(["levenshtein", "osa"]) | weighted_metrics)
def test_an_alignment_spells_both_strings_at_the_cost_of_their_distance(a, b, metric):
    alignment = ss.align(a, b, metric)
    assert "".join(step.source for step in alignment.steps) == a
    assert "".join(step.target for step in alignment.steps) == b
    assert alignment.cost == pytest.approx(ss.distance(a, b, metric), abs=1e-4)
    assert all(a.startswith(edit.source, edit.source_position) for edit in alignment)
    assert all(edit.source != edit.target for edit in alignment)


def test_an_alignment_of_tokens_shows_a_transposition():
    (edit,) = ss.align(["S", "K", "AE"], ["K", "S", "AE"], "osa")
    assert (edit.operation, edit.source, edit.target) == ("transpose", ["S", "K"], ["K", "S"])
