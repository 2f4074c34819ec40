import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import single_edits

import stringsom as ss
from stringsom.averages.lengths import MAX_AVERAGED_LENGTH
from stringsom.averages.lists import Lists, Objective, best_edits, improve
from stringsom.symbols.packing import pack

MEAN = ["MAN", "QPAPK", "TMEAN", "MFBJN", "EOMAN", "EN", "MEHTAN", "MEAN", "ZUAN", "MEAN"]
HELSINKI = [
    *("HLSQPKPK", "THELSIFBJI", "EOMLSNI", "HEHTLSINKI", "ZULSINKI"),
    *("HOELSVVKIG", "HELSSINI", "DHELSIRIWKJII", "QHSELINI", "EVSDNFCKVM"),
]
AVERAGES = (ss.set_mean, ss.mean, ss.set_median, ss.median)
WEIGHTED = ss.WeightedLevenshtein(0.5, 1.25, 1, {"a": 2}, {"b": 0.25}, {("a", "c"): 0.125})


def length_gap(a, b):
    return abs(len(a) - len(b)) + (a[:1] != b[:1])


MEANT = ["aabca", "bbd", "ab", "cdc"] * 9
LEARNED = ss.EditModel.from_pairs(["abca", "bcd", "dab", "cc"] * 9 + MEANT * 2, MEANT * 3)
INDELS = ss.WeightedLevenshtein(substitution=2)
METRICS = [
    "levenshtein",
    "osa",
    "hamming",
    "feature",
    "relative-osa",
    WEIGHTED,
    LEARNED,
    length_gap,
]
# The descent is the same for all scorers, so one is enough for the run with bounds checks.
UNIT = pytest.param("levenshtein", marks=pytest.mark.kernels)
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
    found, member = average(strings, weights, metric, "any"), set_average(strings, weights, metric)
    rivals = [*single_edits(found, set("".join(strings)), metric == "osa"), *strings]
    own, of_member, *others = costs([found, member, *rivals], strings, weights, metric, power)
    assert own <= min(others) * (1 + 1e-5)
    assert of_member == pytest.approx(min(others[-len(strings) :]))

    random.shuffle(pairs)
    strings, weights = zip(*pairs, strict=True)
    assert average(strings, weights, metric, "any") == found
    assert set_average(strings, weights, metric) == member


@pytest.mark.parametrize("metric", ["feature", "levenshtein", WEIGHTED])
def test_no_member_of_a_large_set_is_better(metric):
    for seed in range(12):
        draw = random.Random(seed)
        originals = ["".join(draw.choices("abcdefgh", k=draw.randint(4, 12))) for _ in range(20)]
        strings = [copy for word in originals for copy in ss.garble(word, 8, 0.2, seed)]
        found = ss.median(strings, metric=metric), ss.set_median(strings, metric=metric)
        own, of_member = costs(found, strings, [1] * len(strings), metric, 1)
        assert own <= of_member


@given(
    st.lists(st.text("abł\u0301", max_size=34), min_size=1, max_size=40), st.sampled_from([3, 32])
)
@pytest.mark.kernels
def test_the_short_cut_for_a_few_words_finds_the_same_member(words, size):
    for some in (words, [word.replace("\u0301", "")[:size] for word in words]):
        for average in (ss.set_median, ss.set_mean):
            assert average(some) == average(some, [1] * len(some))


@pytest.mark.kernels
def test_a_long_original_is_recovered():
    original = "".join(random.Random(0).choices("ACGT", k=1500))
    assert ss.median(ss.garble(original, 40, 0.1, alphabet="ACGT")) == original


@pytest.mark.kernels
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


def test_far_strings_are_averaged_under_learned_costs_too():
    assert ss.median(["abcd", "d" * 700], [1e6, 1], LEARNED) == "abcd"


@pytest.mark.parametrize(
    "metric", [UNIT, *METRICS[1:], INDELS, ss.WeightedLevenshtein(0.7, 0.9, 1.57)]
)
@given(weighted_sets, st.integers(0, 12))
def test_no_substitution_improves_an_average_of_a_given_length(metric, pairs, length):
    strings, weights = zip(*[*pairs, ("d", 1)], strict=True)
    found = ss.median(strings, weights, metric, length)
    rivals = [
        edit for edit in single_edits(found, set("".join(strings)), False) if len(edit) == length
    ]
    own, *others = costs([found, *rivals], strings, weights, metric, 1)
    assert len(found) == length
    assert own <= min(others, default=own) * (1 + 1e-5)


def test_sequences_of_states_keep_their_length_and_noisy_words_do_not():
    lives = ["SSSS" + state * 8 for state in "WUT"]
    assert ss.median(lives, metric=INDELS, length="any") == "SSSS"
    assert len(ss.median(lives, metric=INDELS)) == len(ss.mean(lives, metric=INDELS)) == 12
    assert ss.median(["elsinki", "hlsinki", "helsnki", "helsink"]) == "helsinki"


def test_a_deletion_and_an_insertion_together_keep_the_length():
    strings = pack(["abcdefghij", "bcdefghijx"])
    lists = Lists(np.array([0]), np.ones(1), np.array([0, 1]))
    assert improve(strings[1:], strings, lists, Objective(INDELS, 1, 10)).unpack() == ["abcdefghij"]


@pytest.mark.kernels
def test_the_best_edits_are_distinct_and_in_order():
    strings = pack(["aabb", "aab", "aabbc", "x"])
    lists = Lists(np.array([1, 2]), np.array([3.0, 2.0]), np.array([0, 2, 2]))
    found = best_edits(strings[[0, 3]], strings, lists, Objective(ss.Levenshtein()), 3).unpack()
    assert found == ["aab", "aabc", "aabbc", "x", "x", "x"]


def test_what_cannot_be_averaged_is_refused():
    with pytest.raises(ss.InputError, match="no strings"):
        ss.median([])
    for length, message in (("all", "'any'"), (-1, "at least 0"), (3, "strings are empty")):
        with pytest.raises(ss.InputError, match=message):
            ss.median([""], length=length)
    with pytest.raises(ss.LimitError, match="length"):
        ss.mean(["a" * (MAX_AVERAGED_LENGTH + 1), "b"])
    with pytest.raises(ss.LimitError, match="possible edits"):
        ss.median(np.arange(20_000).reshape(-1, 5).tolist(), length=MAX_AVERAGED_LENGTH)
    one_list = Lists(np.array([0]), np.ones(1), np.array([0, 1]))
    with pytest.raises(ss.LimitError, match="prototype"):
        improve(pack(["a" * 40_000]), pack(["a"]), one_list, Objective(ss.Levenshtein()))
