import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import single_edits

import stringsom as ss
from stringsom.averages.lists import Lists, Objective, improve
from stringsom.metrics.mutations import scorer_by_trial
from stringsom.metrics.unit_mutations import MAX_AVERAGED_LENGTH, lay_out, score_mutations
from stringsom.symbols.packing import pack

pytestmark = pytest.mark.kernels

MEAN = ["MAN", "QPAPK", "TMEAN", "MFBJN", "EOMAN", "EN", "MEHTAN", "MEAN", "ZUAN", "MEAN"]
HELSINKI = [
    *("HLSQPKPK", "THELSIFBJI", "EOMLSNI", "HEHTLSINKI", "ZULSINKI"),
    *("HOELSVVKIG", "HELSSINI", "DHELSIRIWKJII", "QHSELINI", "EVSDNFCKVM"),
]
AVERAGES = (ss.set_mean, ss.mean, ss.set_median, ss.median)
WEIGHTED = ss.WeightedLevenshtein(0.5, 1.25, 1, {"a": 2}, {"b": 0.25}, {("a", "c"): 0.125})


def length_gap(a, b):
    return abs(len(a) - len(b)) + (a[:1] != b[:1])


METRICS = ["levenshtein", "osa", "feature", ss.FeatureDistance(3), WEIGHTED, length_gap]
weighted_sets = st.lists(
    st.tuples(st.text("abcd", max_size=9), st.sampled_from([0.5, 1, 3])), min_size=1, max_size=9
)


def costs(candidates, strings, weights, metric, power):
    return np.array(weights) @ ss.cdist(strings, candidates, metric).astype(float) ** power


def test_table_1_of_the_paper():
    for metric in ("levenshtein", "feature"):
        assert [average(MEAN, metric=metric) for average in AVERAGES] == ["MEAN"] * 4
    assert [average(HELSINKI) for average in AVERAGES] == ["HELSSINI", "HELSINKI"] * 2
    by_features = [average(HELSINKI, metric="feature") for average in AVERAGES]
    assert by_features == ["HELSSINI", "HELSIINI", "HELSSINI", "HELSSINI"]
    ours, papers = costs(["HELSIINI", "HELSSINI"], HELSINKI, [1] * 10, "feature", 2)
    assert ours < papers


@pytest.mark.parametrize("metric", METRICS)
@given(weighted_sets, st.sampled_from([1, 2]), st.randoms())
def test_no_single_edit_or_member_is_better_in_any_order(metric, pairs, power, random):
    average, set_average = (ss.median, ss.set_median) if power == 1 else (ss.mean, ss.set_mean)
    strings, weights = zip(*pairs, strict=True)
    found, member = average(strings, weights, metric), set_average(strings, weights, metric)
    rivals = [*single_edits(found, set("".join(strings)), metric == "osa"), *strings]
    own, of_member, *others = costs([found, member, *rivals], strings, weights, metric, power)
    assert own <= min(others) + 1e-6
    assert of_member == pytest.approx(min(others[-len(strings) :]))

    random.shuffle(pairs)
    strings, weights = zip(*pairs, strict=True)
    assert average(strings, weights, metric) == found
    assert set_average(strings, weights, metric) == member


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize(("length", "error_rate"), [(3, 0.9), (12, 0.5), (90, 0.1), (90, 0.7)])
def test_totals_from_tables_are_those_of_making_each_edit(power, length, error_rate):
    draw = random.Random(length)
    original = "".join(draw.choices("abc", k=length))
    strings = pack(["", "cab" * 20, *ss.garble(original, 70, error_rate, alphabet="abc")])
    weights = np.array([draw.uniform(-1, 2) for _ in range(len(strings))])
    in_lanes = lay_out(strings.codes, strings.offsets, weights, 3, power, np.empty(0, np.uint16))
    scorers = [(ss.Levenshtein(), lambda candidate: score_mutations(in_lanes, candidate))]
    scorers += [
        (m, m.mutation_scorer(strings, weights, power)) for m in (ss.Levenshtein(True), WEIGHTED)
    ]
    for metric, scorer in scorers:
        for candidate in map(strings.row, (5, 0, 1)):
            cost, totals = scorer(candidate)
            true_cost, true_totals = scorer_by_trial(metric.table, strings, weights, power)(
                candidate
            )
            assert cost == pytest.approx(true_cost)
            np.testing.assert_allclose(totals[:, :-1], true_totals[:, :-1], atol=1e-6)


@pytest.mark.parametrize("metric", ["feature", "levenshtein", WEIGHTED])
def test_no_member_of_a_large_set_is_better(metric):
    for seed in range(12):
        draw = random.Random(seed)
        originals = ["".join(draw.choices("abcdefgh", k=draw.randint(4, 12))) for _ in range(20)]
        strings = [copy for word in originals for copy in ss.garble(word, 8, 0.2, seed)]
        found = ss.median(strings, metric=metric), ss.set_median(strings, metric=metric)
        own, of_member = costs(found, strings, [1] * len(strings), metric, 1)
        assert own <= of_member


def test_a_long_original_is_recovered():
    original = "".join(random.Random(0).choices("ACGT", k=1500))
    assert ss.median(ss.garble(original, 40, 0.1, alphabet="ACGT")) == original


def test_tokens_of_a_huge_alphabet():
    noise = np.arange(70_000).reshape(-1, 5).tolist()
    wanted = [69_999, 4, 65_536, 0, 7]
    assert ss.median([*noise, wanted], [1] * len(noise) + [20_000]) == wanted


def test_weights_count_like_copies_and_zero_like_absence():
    assert ss.median(["aaa", "bbb"], [1, 2]) == ss.median(["bbb", "aaa", "bbb"]) == "bbb"
    assert ss.set_mean(["aaaa", "aa", ""], [1, 0, 1]) == ""
    assert ss.median([b"", b"", b"x"]) == b""


@pytest.mark.parametrize("metric", [ss.Levenshtein(), WEIGHTED])
def test_negative_weights_cannot_make_a_string_grow_without_end(metric):
    strings = pack(["abc", "ab"])
    lists = Lists(np.array([0, 1]), np.array([1.0, -5.0]), np.array([0, 2, 2]))
    grown, untouched = improve(strings, strings, lists, Objective(metric)).unpack()
    assert (len(grown), untouched) == (6, "ab")


def test_what_cannot_be_averaged_is_refused():
    with pytest.raises(ss.InputError, match="no strings"):
        ss.median([])
    with pytest.raises(ss.LimitError, match="length"):
        ss.mean(["a" * (MAX_AVERAGED_LENGTH + 1), "b"])
    one_list = Lists(np.array([0]), np.ones(1), np.array([0, 1]))
    with pytest.raises(ss.LimitError, match="prototype"):
        improve(pack(["a" * 40_000]), pack(["a"]), one_list, Objective(ss.Levenshtein()))
