"""Whatever the metric and the query, the index gives what a full scan gives."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stringsom as ss
from stringsom.errors import InputError, InputTypeError, LimitError
from stringsom.search.budget import ScanTime
from stringsom.search.filters import by_costs
from stringsom.search.filters.automaton import DEPTH
from stringsom.search.index import _SEARCHES

pytestmark = pytest.mark.kernels

LETTERS = "abcdefghij"
FILTERED = ["levenshtein", "osa", "feature", "trigrams", "weighted", "learned"]
FILTERED += ["relative-osa", "relative-feature"]


def misspell(word, edits, rng, symbols=LETTERS):
    out = list(word)
    for _ in range(edits):
        place = rng.randrange(len(out) + 1)
        match rng.randrange(4):
            case 0:
                out.insert(place, rng.choice(symbols))
            case 1:
                del out[place : place + 1]
            case 2:
                out[place : place + 1] = [rng.choice(symbols)]
            case 3:
                out[place : place + 2] = out[place : place + 2][::-1]
    return "".join(out) if isinstance(word, str) else out


def random_words(count, lengths, rng):
    return ["".join(rng.choices(LETTERS, k=rng.choice(lengths))) for _ in range(count)]


@cache
def metric_named(name):
    if name == "learned":
        rng = random.Random(0)
        words = random_words(300, range(3, 9), rng)
        return ss.EditModel.from_pairs([misspell(word, 1, rng) for word in words], words)
    return {
        "trigrams": ss.FeatureDistance(3),
        "weighted": ss.WeightedLevenshtein(
            0.9, 1.3, 1.1, substitutions={("a", "b"): 0.7}, deletions={"c": 0.6}
        ),
        "free edits": ss.WeightedLevenshtein(insertions={"a": 0}),
        "function": lambda a, b: abs(len(a) - len(b)) / 2,
    }.get(name, name)


def assert_same_as_scan(index, references, queries, k, max_distance=None, weights=None):
    table = ss.cdist(queries, references, index.metric, n_jobs=1)
    matches = index.query(queries, k, max_distance, n_jobs=1)
    for row, indices, distances in zip(table, matches.indices, matches.distances, strict=True):
        best = np.lexsort((np.zeros(len(row)) if weights is None else -np.array(weights), row))
        best = best[row[best] <= (np.inf if max_distance is None else max_distance)][:k]
        assert indices.tolist() == best.tolist() + [-1] * (len(indices) - len(best))
        assert distances[: len(best)].tolist() == row[best].tolist()


@pytest.fixture(scope="module", autouse=True)
def slow_scans():
    """Filters are to be tested even on a few references, where they do not pay."""
    with pytest.MonkeyPatch.context() as patch:
        for search in set(_SEARCHES.values()):
            patch.setattr(search, "scan_time", lambda *_: ScanTime(0.0, 1e12, 0.0))
        patch.setattr(by_costs.BoundedSearch, "_most_verified", 10**9)
        yield


@pytest.mark.parametrize("metric", [*FILTERED, "free edits", "function"])
@given(
    references=st.lists(st.text("abc", max_size=9), min_size=1, max_size=25),
    queries=st.lists(st.text("abcx\0", max_size=12) | st.text("xyz"), min_size=1, max_size=4),
    k=st.integers(1, 5) | st.just(30),
    max_distance=st.sampled_from([None, None, 0, 0.25, 0.5, 1, 1.8, 2, 3, 9, 25]),
    is_weighted=st.booleans(),
)
def test_results_are_the_scans(metric, references, queries, k, max_distance, is_weighted):
    weights = [1 + place * 7 % 3 for place in range(len(references))] if is_weighted else None
    index = ss.Index(references, metric_named(metric), weights)
    assert_same_as_scan(index, references, queries, k, max_distance, weights)
    if max_distance is not None:
        assert_same_as_scan(index, references, queries, None, max_distance, weights)


@pytest.mark.parametrize("metric", FILTERED)
def test_filters_answer_most_queries_of_a_large_dictionary_and_are_exact(metric):
    rng = random.Random(1)
    words = random_words(30_000, [4, 6, 7, 7, 7, 7, 7, 8, 11], rng)
    queries = [misspell(word, rng.randrange(4), rng) for word in words[:40]]
    index = ss.Index(words, metric_named(metric))
    assert index.filtered_share(queries) > 0.7
    assert_same_as_scan(index, words, queries, 3)
    assert_same_as_scan(
        index, words, queries, None, {"learned": 14}.get(metric, 0.3 if "relative" in metric else 2)
    )


@pytest.mark.parametrize("metric", ["levenshtein", "osa"])
@pytest.mark.parametrize("length", [DEPTH - 1, DEPTH, DEPTH + 1, 2 * DEPTH, 2 * DEPTH + 3, 400])
def test_strings_longer_than_the_bitmaps(metric, length):
    rng = random.Random(length)
    ancestors = random_words(5, [length], rng)
    words = ancestors + [misspell(rng.choice(ancestors), 6, rng) for _ in range(600)]
    queries = [misspell(word, rng.randrange(10), rng) for word in words[:30]]
    index = ss.Index(words, metric)
    assert index.filtered_share(queries) > 0.5
    assert_same_as_scan(index, words, queries, 2)


def test_strings_on_either_side_of_the_most_n_grams_that_are_addressed():
    rng = random.Random(6)
    ancestor = "".join(rng.choices(LETTERS, k=140))
    words = [misspell(ancestor[:length], 1, rng) for length in range(118, 140)]
    queries = [misspell(word, 1, rng) for word in words]
    index = ss.Index(words, "feature")
    assert 0 < index.filtered_share(queries) < 1
    assert_same_as_scan(index, words, queries, 2)


@pytest.mark.parametrize("length", [2, 3, 8, 9, 2 * DEPTH - 2, 2 * DEPTH, 2 * DEPTH + 1])
def test_a_swap_is_one_edit_wherever_it_lies(length):
    word = list(range(length))
    swapped = [[*word[:i], i + 1, i, *word[i + 2 :]] for i in range(length - 1)]
    matches = ss.Index([word, [0] * length], "osa").query(swapped, max_distance=1)
    assert matches.indices.ravel().tolist() == [0] * len(swapped)


@pytest.mark.parametrize("metric", ["levenshtein", "feature", "weighted"])
def test_more_than_65536_tokens(metric):
    rng = random.Random(2)
    sentences = [list(range(start, start + 7)) for start in range(0, 70_000, 6)]
    queries = [misspell(sentence, 2, rng, [3, 69_999, "new"]) for sentence in sentences[::1000]]
    assert_same_as_scan(ss.Index(sentences, metric_named(metric)), sentences, queries, 1)


@pytest.mark.parametrize("metric", FILTERED)
def test_equal_references_come_in_index_order(metric):
    matches = ss.Index(["abab"] * 3000, metric_named(metric)).query(["abab", "b"], k=3)
    assert matches.indices.tolist() == [[0, 1, 2]] * 2


def test_distances_above_255():
    matches = ss.Index(["a" * 700, "b" * 300]).query(["c"], k=2)
    assert matches.distances.tolist() == [[300, 700]]


def test_a_large_k():
    words = random_words(2500, range(8), random.Random(3))
    assert_same_as_scan(ss.Index(words), words, words[:3], 2000)


def test_empty_places_sort_last_and_name_no_reference():
    index = ss.Index(["left"])
    matches = index.query(["lift"], k=2)
    assert matches.distances.tolist() == [[1, 2**31 - 1]]
    assert matches.strings == [["left"]]
    assert ss.Index(["left"], metric_named("weighted")).query(["x"], k=2).distances[0, 1] == np.inf
    with pytest.raises(IndexError):
        index[matches.indices[0, 1]]


def test_references_come_back_in_the_form_and_order_given():
    references = [("L", "EH"), ("R", "AY"), ()]
    index = ss.Index(references, weights=[1, 3, 2])
    assert list(index) == references
    assert index.lookup(("R", "EH"), k=2) == [(("R", "AY"), 1, 1), (("L", "EH"), 1, 0)]
    assert [row.strings for row in index.within([["L"], ["x"] * 5], 1)] == [[(), ("L", "EH")], []]


def test_decomposed_accents_match_composed_ones():
    assert ss.Index(["żółć", "日本語", "🙂"]).lookup("z\u0307o\u0301łc\u0301") == [("żółć", 0, 0)]


def test_no_queries_give_no_rows():
    assert ss.Index(["a"]).query([], k=3).indices.shape == (0, 3)
    assert ss.Index(["a"], "feature").within([], 1) == []


def test_threads_and_pickling_change_nothing():
    rng = random.Random(4)
    words = random_words(3000, range(3, 10), rng)
    queries = [misspell(word, rng.randrange(9), rng) for word in words[:1500]]
    index = ss.Index(words)
    expected = index.query(queries, 2, n_jobs=1).indices
    with ThreadPoolExecutor(3) as pool:
        copies = [index, index, pickle.loads(pickle.dumps(index))]
        for matches in pool.map(lambda copy: copy.query(queries, 2, n_jobs=2), copies):
            assert (matches.indices == expected).all()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ss.Index([]), InputError, "at least one"),
        (lambda: ss.Index("word"), InputTypeError, "single str"),
        (lambda: ss.Index(["a", None]), InputError, "row 1"),
        (lambda: ss.Index(["a", "b"], weights=[1]), InputError, "2 strings"),
        (lambda: ss.Index(["a", "b"], weights=[1, -1]), InputError, "row 1"),
        (lambda: ss.Index(["a", "b"], weights=[np.nan, 1]), InputError, "row 0"),
        (lambda: ss.Index(["a"]).query("word"), InputTypeError, "single str"),
        (lambda: ss.Index(["a"]).query([["a"]]), InputTypeError, "tokens"),
        (lambda: ss.Index([["a"]]).query(["a"]), InputTypeError, "characters"),
        (lambda: ss.Index(["a"]).query(["a"], k=0), InputError, "at least 1"),
        (lambda: ss.Index(["a"]).query(["a"], k=None), InputError, "max_distance"),
        (lambda: ss.Index(["a"]).query(["a"], k=10**12), LimitError, "matches"),
        (lambda: ss.Index(["a"]).query(["a"], max_distance=-1), InputError, "0 or more"),
        (lambda: ss.Index(["a"]).query(["a"], max_distance=np.nan), InputError, "0 or more"),
        (lambda: ss.Index(["a"]).query(["a"], max_distance="2"), InputTypeError, "a number"),
        (lambda: ss.Index(["a"]).query(["a"], n_jobs=0), InputError, "jobs"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
