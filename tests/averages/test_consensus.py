import csv
import random
from collections import defaultdict
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import betainc

import stringsom as ss
from stringsom.averages.consensus.confidence import outweigh
from stringsom.averages.consensus.likelihood import count_steps, new_scorer
from stringsom.averages.consensus.pileup import Cluster
from stringsom.averages.consensus.polish import new_polisher, start_from
from stringsom.errors import InputError, InputTypeError, LimitError
from stringsom.hmm.channel import DELETE, INSERT, PAIR, ReadChannel
from stringsom.symbols.packing import pack

pytestmark = pytest.mark.kernels


def noisy_copy(original, rng, symbols="ACGT", rate=0.02, in_runs=0.25):
    """Errors of each kind at `rate`, and deletions within runs at `in_runs`."""
    copy = []
    for place, symbol in enumerate(original):
        if rng.random() < rate:
            copy.append(rng.choice(symbols))
        if rng.random() > (in_runs if place and symbol == original[place - 1] else rate):
            copy.append(rng.choice(symbols) if rng.random() < rate else symbol)
    return "".join(copy) if isinstance(original, str) else copy


@cache
def strands(count=150, length=50, copies=6):
    rng = random.Random(0)
    originals = ["".join(rng.choices("ACGT", k=length)) for _ in range(count)]
    return [[noisy_copy(strand, rng) for _ in range(copies)] for strand in originals], originals


def share_right(found, originals):
    return np.mean([a == b for a, b in zip(found, originals, strict=True)])


@cache
def random_tables():
    channel = ReadChannel(np.array([0, 1, 2, 2, 3]), np.array([1.0, 1.0, 2.0]), history=2)
    counts = np.random.default_rng(0).gamma(0.5, 20, channel.shape)
    counts[:, :, -1, PAIR] *= 30
    counts[..., INSERT, :] /= 5
    counts[:, -1, :, :DELETE] = counts[:, :, -2, PAIR] = 0
    for symbol in (0, 1):
        counts[:, symbol, symbol] = 0
    return channel, channel.fit(counts)


def naive_probability(channel, parameters, original, read):
    probabilities = parameters.probabilities.reshape(channel.shape)
    kinds = [*channel.classes[read], 3]

    @cache
    def rest(i, j, state):
        history = 3 * (kinds[j - 1] if j else 0) + (kinds[j - 2] if j > 1 else 0)
        is_same = i < len(original) and j < len(read) and original[i] == read[j]
        column = 4 if is_same else channel.classes[original[i]] if i < len(original) else 3
        pair, insert, delete = probabilities[history, kinds[j], column, :, state]
        total = delete * (rest(i + 1, j, DELETE) if i < len(original) else j == len(read))
        if j < len(read):
            total += insert * rest(i, j + 1, INSERT)
            total += pair * rest(i + 1, j + 1, PAIR) if i < len(original) else 0
        return total

    return rest(0, 0, PAIR)


def as_cluster(reads):
    packed = pack(reads, pack([[0, 1, 2, 3]]).alphabet)
    bounds = np.column_stack([packed.offsets[:-1], packed.offsets[1:]])
    nothing = packed.codes[:0]
    return Cluster(packed.codes, bounds, np.ones(len(reads)), nothing, 0 * bounds, nothing)


short_strings = st.lists(st.integers(0, 3), max_size=3)


@given(short_strings, st.lists(short_strings, min_size=1, max_size=3))
def test_scores_and_gains_are_those_of_the_naive_sum_over_alignments(candidate, reads):
    channel, parameters = random_tables()

    def score(original):
        outliers = [1e-3 / (len(read) + 10) / 4 ** len(read) for read in reads]
        copies = [naive_probability(channel, parameters, original, read) for read in reads]
        return np.log(np.add(outliers, copies)).sum() - np.log(4) * len(original), copies, outliers

    polisher = new_polisher(parameters, len(reads), 3)
    start_from(polisher, as_cluster(reads), np.array(candidate, np.int32))
    _, _, found, gains, symbols = (table[0] for table in polisher.candidates)
    expected, copies, outliers = score(candidate)
    assert found == pytest.approx(expected)
    if (np.divide(copies, outliers) > 0.01).all():
        for i, kind in np.argwhere(np.isfinite(gains[: len(candidate) + 1])):
            new = [] if kind == DELETE else [symbols[i, kind]]
            edited = candidate[:i] + new + candidate[i + (kind != INSERT) :]
            assert gains[i, kind] == pytest.approx(score(edited)[0] - expected, abs=1e-4)


def test_the_probabilities_of_all_reads_add_up_to_one():
    channel, parameters = random_tables()
    reads = [list(read) for size in range(7) for read in np.ndindex((4,) * size)]
    assert 0.999 < sum(naive_probability(channel, parameters, [2], read) for read in reads) <= 1


def test_expected_steps_account_for_every_symbol_once():
    rng, original = random.Random(1), [0, 1, 2, 3, 3, 1, 0, 0, 2] * 4
    reads = [noisy_copy(original, rng, range(4)) for _ in range(2)] + [original]
    channel, _ = random_tables()
    counts = np.zeros(channel.shape)
    scorer = new_scorer(channel.untrained(), len(reads), 50)
    count_steps(scorer, as_cluster(reads), np.array(original, np.int32), True, counts.ravel())
    paired, inserted, deleted = counts.sum(axis=(0, 1, 2, 4))
    assert paired + inserted == pytest.approx(sum(map(len, reads)))
    assert paired + deleted == pytest.approx(3 * (len(original) + 1))


def test_the_probability_of_outweighing_is_the_beta_distributions():
    backing, opposing = np.random.default_rng(0).lognormal(1, 2, (2, 300))
    assert outweigh(backing, opposing) == pytest.approx(betainc(opposing, backing, 0.5), abs=1e-6)


def test_learning_the_errors_beats_the_median_and_the_length_helps_further():
    clusters, originals = strands()
    by_median = share_right(map(ss.median, clusters), originals)
    without_length = share_right(ss.consensus(clusters), originals)
    assert by_median < without_length < share_right(ss.consensus(clusters, 50), originals)


@given(
    st.lists(st.lists(st.text("ab\0é🙂", max_size=12), max_size=5), max_size=4),
    st.none() | st.integers(0, 40),
)
def test_any_clusters_give_strings_of_their_symbols_and_say_if_of_the_length(clusters, length):
    report = ss.consensus_report(clusters, length)
    for found, cluster in zip(report.strings, clusters, strict=True):
        assert set(found) <= set("".join(cluster))
    assert report.has_length.tolist() == [length in (None, len(found)) for found in report.strings]
    assert report.copies.tolist() == list(map(len, clusters))
    assert ((report.confidences >= 0) & (report.confidences <= 1)).all()


@given(st.text("abc", max_size=30), st.integers(1, 4))
def test_equal_copies_give_themselves(text, copies):
    assert ss.consensus([[text] * copies]) == [text]


def test_the_order_of_reads_and_the_threads_change_nothing():
    clusters, _ = strands()
    backwards = [cluster[::-1] for cluster in clusters]
    assert ss.consensus(clusters, n_jobs=1) == ss.consensus(backwards, n_jobs=2)


def test_each_cluster_can_have_its_own_length():
    assert ss.consensus([["CCTG", "CTG", "CTG"]] * 3, [3, 4, None]) == ["CTG", "CCTG", "CTG"]


@pytest.mark.parametrize("length", [0, 6, 8, 20, 110])
def test_a_length_is_not_forced_on_copies_that_agree(length):
    report = ss.consensus_report([["GATTACA"] * 3, ["GATTACA"]], length)
    assert report.strings == ["GATTACA"] * 2
    assert not report.has_length.any()
    assert not report.confidences.any()


@pytest.mark.parametrize("length", [35, 65])
def test_a_length_that_noisy_reads_rule_out_changes_nothing(length):
    clusters = strands()[0]
    assert share_right(ss.consensus(clusters, length), ss.consensus(clusters)) > 0.97


def test_a_few_reads_that_lengthen_a_run_outweigh_many_that_shorten_it():
    original = "GATCTGACCCCCATGTCAGTACTGATC"
    reads = [original] * 2 + [original.replace("CCCCC", "CCCC")] * 4
    reads += [reads[-1].replace(old, new) for old, new in (("GAT", "GT"), ("TAC", "TC"))] * 2
    assert ss.consensus([reads, *strands()[0]], [None] + [50] * 150)[0] == original


@given(st.text("ab", max_size=6), st.lists(st.text("ab", max_size=12), max_size=4), st.booleans())
def test_a_strict_majority_wins_whatever_the_errors_and_the_sources(common, others, knows_length):
    teaching = [["aab", "aab", "aab", "ab", "b"], ["abb", "abb", "abb", "ab", "a"]] * 20
    clusters = [[*others, *[common] * (len(others) + 1)], *teaching]
    lengths = [len(common) if knows_length else None] + [None] * len(teaching)
    sources = [range(len(cluster)) for cluster in clusters]
    assert ss.consensus(clusters, lengths, sources=sources)[0] == common


@pytest.mark.parametrize("side", [1, -1])
def test_nothing_is_invented_where_reads_stop(side):
    rng = random.Random(6)
    for original in strands()[1][:60]:
        reads = [original[: rng.randint(15, 50)][::side] for _ in range(rng.randint(2, 7))]
        for length in (None, 60):
            assert original.startswith(ss.consensus([reads], length)[0][::side])


def test_long_fragments_are_placed_by_their_ends():
    rng = random.Random(8)
    original = "".join(rng.choices("ACGT", k=1500))
    parts = [original] * 3 + [original[:700], original[600:], original[300:1200]] * 3
    report = ss.consensus_report([[noisy_copy(part, rng, in_runs=0.02) for part in parts]])
    assert report.agreeing[0] == len(parts)
    assert ss.distance(report.strings[0], original) <= 5


def test_fragments_correct_the_part_that_they_cover():
    original = strands()[1][0]
    wrong = original[:5] + "A" + original[6:44] + "G" + original[45:]
    fragments = [original[:20], original[:27], original[18:], original[25:], original[12:38]]
    assert ss.consensus([[wrong, *fragments]], 50) == [original]


@pytest.mark.parametrize("spell", [str, str.lower, str.encode, lambda read: read.replace("T", "U")])
def test_reads_of_the_other_strand_are_turned_round(spell):
    def other_strand(read):
        return read.translate(str.maketrans("ACGT", "TGCA"))[::-1]

    clusters = strands()[0]
    mixed = [[*map(other_strand, reads[:2]), *reads[2:]] for reads in clusters]
    found = ss.consensus([list(map(spell, reads)) for reads in mixed], 50)
    assert share_right(found, map(spell, ss.consensus(clusters, 50))) > 0.95


def test_confidence_is_lower_where_the_consensus_is_wrong_or_the_reads_are_mixed():
    clusters, originals = strands()
    report = ss.consensus_report(clusters, 50)
    is_right = np.equal(report.strings, originals)
    assert report.confidences.mean() == pytest.approx(is_right.mean(), abs=0.1)
    assert report.confidences[~is_right].mean() < report.confidences[is_right].mean() - 0.1
    for unclustered in (
        originals[:5],
        originals,
        [read for reads in clusters[:4] for read in reads],
    ):
        report = ss.consensus_report([unclustered])
        assert report.confidences[0] < 0.05
        assert report.agreeing[0] <= len(unclustered) / 2


def test_sources_are_trusted_by_their_errors():
    rng, rates = random.Random(7), {"good": 0.01, "fair": 0.08, "poor": 0.12, "worst": 0.18}
    sentences = [rng.sample(range(1000), 12) for _ in range(300)]
    heard = [[noisy_copy(s, rng, range(2), rate) for rate in rates.values()] for s in sentences]
    report = ss.consensus_report(heard, sources=[list(rates)] * len(heard))
    assert sorted(rates, key=lambda name: -report.sources[name].weight) == list(rates)
    assert report.sources["fair"].error_rate == pytest.approx(0.22, abs=0.05)
    assert share_right(report.strings, sentences) > share_right(ss.consensus(heard), sentences)


def test_words_vote_together_whatever_their_case_and_keep_their_usual_form():
    heard = [
        "The cat saw the dog.",
        "the Cat, saw the fog.",
        "The cat sawed the dog",
        "A cat saw the dog.",
    ]
    assert ss.consensus([heard, [], ["a  b"]], words=True) == ["The cat saw the dog.", "", "a  b"]


def test_outliers_empty_and_cut_reads_do_no_harm():
    rng = random.Random(2)
    original = "".join(rng.choices("ACGT", k=200))
    reads = [noisy_copy(original, rng, in_runs=0.02) for _ in range(12)]
    outliers = ["".join(rng.choices("ACGT", k=size)) for size in (200, 200, 900)]
    assert ss.consensus([[*outliers, "", original[:70], *reads]]) == [original]


def test_unrelated_strings_are_not_erased():
    rng = random.Random(3)
    outliers = [rng.choices(range(20), k=300) for _ in range(5)]
    assert len(ss.consensus([outliers])[0]) > 200


def test_reads_of_thousands_of_symbols_do_not_underflow():
    rng = random.Random(4)
    original = "".join(rng.choices("ACGT", k=3000))
    reads = [noisy_copy(original, rng) for _ in range(9)]
    errors = ss.distance(ss.consensus([reads], 3000)[0], original)
    assert errors < ss.distance(ss.median(reads), original)


def test_transcripts_of_a_large_vocabulary_are_combined():
    rng = random.Random(5)
    sentences = [rng.sample(range(10**6), 100) for _ in range(100)]
    heard = [[noisy_copy(words, rng, range(50), 0.01) for _ in range(5)] for words in sentences]
    assert share_right(ss.consensus(heard), sentences) > 0.95


@pytest.mark.parametrize(
    ("weights", "expected"),
    [([1, 1, 1], "b"), ([3, 1, 1], "a"), ([3e-9, 1e-9, 1e-9], "a"), ([1, 0, 0], "a")],
)
def test_weights_count_by_their_ratios(weights, expected):
    heard = [("influence", "a", "now"), ("influence", "b", "now"), ("influence", "b", "now")]
    assert ss.consensus([heard], weights=[weights]) == [("influence", expected, "now")]


def test_results_have_the_form_of_the_copies():
    assert ss.consensus([[b"ab", b"ab", b"b"], []]) == [b"ab", b""]
    assert ss.consensus([[], [["x"], ["x"]]]) == [[], ["x"]]
    assert ss.consensus([]) == []


def test_an_edit_model_is_learned_without_the_truth():
    model = ss.learn_edit_model(strands()[0], 50)
    in_a_run, alone = ss.cdist(["GATC"], ["GAATC", "GACTC"], model)[0]
    assert in_a_run < alone - 1
    with pytest.raises(InputError, match="at least 3"):
        ss.learn_edit_model([["ab", "b"]])


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"clusters": "ACGT"}, InputTypeError, "single str"),
        ({"clusters": ["ACGT", "AGT"]}, InputTypeError, "each cluster"),
        ({"clusters": [["a"], ["a", None]]}, InputError, "cluster 1, the string in row 1"),
        ({"clusters": [["a"], [["a"]]]}, InputTypeError, "tokens"),
        ({"clusters": [["a" * 10_001]]}, LimitError, "10,000"),
        ({"length": -1}, InputError, "at least 0"),
        ({"length": 2.5}, InputTypeError, "whole number"),
        ({"length": [1, 2]}, InputError, "2 lengths"),
        ({"length": 10**30}, LimitError, "length of a consensus"),
        ({"sources": [["x"]]}, InputError, "2 strings but 1 sources"),
        ({"sources": ["xy"]}, InputTypeError, "sources of cluster 0"),
        ({"sources": [["x", None]]}, InputError, "sources is missing"),
        ({"clusters": [[["a"]]], "words": True}, InputTypeError, "must be a str"),
        ({"weights": [1, 1]}, InputError, "lists of weights"),
        ({"weights": [[1]]}, InputError, "cluster 0"),
        ({"weights": [[0, 0]]}, InputError, "all zero"),
        ({"weights": [[1, -1]]}, InputError, "row 1"),
        ({"weights": [[np.nan, 1]]}, InputError, "row 0"),
    ],
)
def test_bad_input_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        ss.consensus(**{"clusters": [["ab", "b"]], **arguments})


def test_nanopore_strands_are_recovered_as_often_as_by_cpl(data_dir):
    clusters = defaultdict(list)
    with (data_dir / "dna" / "reads.tsv").open() as stream:
        for name, read in list(csv.reader(stream, delimiter="\t"))[1:]:
            clusters[name].append(read)
    with (data_dir / "dna" / "truth.tsv").open() as stream:
        truth = dict(csv.reader(stream, delimiter="\t"))
    for count, rate in ((5, 0.631), (10, 0.93), (None, 0.965)):
        found = ss.consensus([reads[:count] for reads in clusters.values()], 110)
        assert share_right(found, map(truth.get, clusters)) >= rate
