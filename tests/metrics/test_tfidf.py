"""The distance that weighs n-grams by rarity, and distances relative to length."""

import math
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import edit_distance, feature_distance

import stringsom as ss
from stringsom.search.filtered import Wanted
from stringsom.search.filters.by_rarity import RaritySearch
from stringsom.symbols.packing import pack

pytestmark = pytest.mark.kernels

names = st.lists(st.text("abc ", max_size=12), min_size=1, max_size=30)


def grams(name, n):
    gap = " " * (n - 1)
    text = gap + gap.join(name.split()) + gap if name.split() else " " * n
    return Counter(text[start : start + n] for start in range(len(text) - n + 1))


def naive_table(queries, references, n):
    corpus = {(" " * (n - 1)).join(name.split()) for name in references}
    holders = Counter(gram for name in corpus for gram in grams(name, n))

    def weight(bag):
        rarities = (
            math.log((len(corpus) + 100) / max(holders[gram], 1)) for gram in bag.elements()
        )
        return sum(math.ceil(8 * rarity**2) for rarity in rarities)

    def distance(a, b):
        return 1 - weight(a & b) / math.sqrt(weight(a) * weight(b))

    return [[distance(grams(a, n), grams(b, n)) for b in references] for a in queries]


@given(names, names, st.integers(1, 4))
def test_tfidf_is_the_cosine_of_weighted_grams(queries, references, n):
    distances = ss.cdist(queries, references, ss.TfIdf(references, n))
    np.testing.assert_allclose(distances, naive_table(queries, references, n), atol=1e-6)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Łódź Straße", "LODZ STRASSE"),
        ("İstanbul", "ıstanbul"),
        ("O’Neil, Mary-Ann", "maryann  oneil"),
        ("ＡＢＣ\u00a0co\u00adop", "abc coop"),
        (b"Acme, B.V.", b"ACME BV"),
        ("", " ?"),
    ],
)
def test_case_accents_punctuation_and_order_are_ignored(a, b):
    assert ss.distance(a, b, "tfidf") == 0


def test_symbols_ideographs_and_tokens_count():
    assert ss.distance("C++", "C", "tfidf") > 0
    assert ss.distance("1.5 mg", "15 mg", "tfidf") > 0
    assert ss.distance("", "a", "tfidf") == 1
    assert 0 < ss.distance("大北京市", "小北京城", "tfidf") < 1
    assert ss.distance(["AH", "P"], ["ah", "p"], "tfidf") == 1
    assert ss.distance([1, 2, 3], [1, 2, 4], "tfidf") == 0.5


def test_a_corpus_is_kept_whatever_the_alphabet(tmp_path):
    metric = ss.TfIdf([f"{number} żurek" for number in range(300)])
    metric.save(tmp_path / "metric")
    pair = ["alfa żurek"], ["echo zurek", "alfa"]
    for copy in (metric, ss.load(tmp_path / "metric"), pickle.loads(pickle.dumps(metric))):
        far, near = ss.cdist(*pair, copy)[0]
        assert near < 0.01
        assert far > 0.99


@pytest.mark.parametrize(("k", "limit"), [(1, np.inf), (3, np.inf), (3, 0.4), (5000, 0.5), (1, 0)])
def test_the_filter_finds_what_a_scan_does(k, limit):
    generator = np.random.default_rng(0)
    words = ["".join(generator.choice(list("abcdefghijklmnop"), 5)) for _ in range(1500)]
    references = [" ".join(generator.choice(words, 2)) + " inc" for _ in range(5000)]
    queries = [ss.garble(name, 1, 0.1)[0] for name in references[:100]] + ["", "inc", "zzz"]
    metric = ss.TfIdf(references)
    search = RaritySearch(pack(references), metric)
    found = search.filter(Wanted(k, limit), pack(queries, search.references.alphabet))
    assert (found.counts >= 0).mean() > 0.8
    for query, row in enumerate(ss.cdist(queries, references, metric)):
        if found.counts[query] >= 0:
            nearest = [index for index in row.argsort(kind="stable")[:k] if row[index] <= limit]
            assert found.indices[found.rows == query].tolist() == nearest
            assert found.distances[found.rows == query].tolist() == row[nearest].tolist()


@given(names, names)
def test_relative_distances_are_shares_of_the_longer_string(queries, references):
    for name, whole, unused in [
        ("levenshtein", edit_distance, 0),
        ("feature", feature_distance, 1),
    ]:
        expected = [
            [whole(a, b) / max(len(a) - unused, len(b) - unused, 1) for b in references]
            for a in queries
        ]
        np.testing.assert_allclose(
            ss.cdist(queries, references, f"relative-{name}"), expected, 1e-6
        )


def test_a_relative_metric_is_saved_with_its_costs(tmp_path):
    ss.Relative(ss.WeightedLevenshtein(substitution=0.5)).save(tmp_path / "metric")
    assert ss.distance("abcd", "abce", ss.load(tmp_path / "metric")) == 0.125


@pytest.mark.parametrize(
    "make",
    [
        lambda: ss.TfIdf(n=0),
        lambda: ss.TfIdf(n=9),
        lambda: ss.TfIdf("one name"),
        lambda: ss.Relative("osa"),
        lambda: ss.Relative(ss.TfIdf()),
        lambda: ss.align("a", "b", "tfidf"),
    ],
)
def test_bad_settings_are_refused(make):
    with pytest.raises(ss.StringSOMError):
        make()


@pytest.mark.parametrize("metric", ["tfidf", "feature", "relative-osa", "relative-feature"])
@given(pairs=st.lists(st.tuples(*[st.text("abc ", max_size=12)] * 2), min_size=1))
def test_paired_distances_are_the_tables_diagonal(metric, pairs):
    firsts, seconds = map(list, zip(*pairs, strict=True))
    diagonal = ss.cdist(firsts, seconds, metric).diagonal()
    assert ss.paired_distances(firsts, seconds, metric).tolist() == diagonal.tolist()


@pytest.mark.parametrize(
    ("name", "distances"), [("tfidf", [0.261, 0.0]), ("relative", [0.7333, 0.25])]
)
def test_saved_indexes_give_the_same_answers(name, distances):
    index = ss.load(Path(__file__).parents[1] / "fixtures" / f"index-{name}.som")
    matches = index.query(["AKZO NOBLE nv", "Lodz 1.5 Ltd"])
    assert matches.strings == [["Akzo Nobel N.V."], ["Łódź 1.5 Ltd"]]
    assert matches.distances.ravel().tolist() == pytest.approx(distances, abs=1e-4)
