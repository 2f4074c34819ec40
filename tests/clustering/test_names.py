"""Clusters of names, and of any strings under a metric."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

import stringsom as ss
from stringsom.cli import main
from stringsom.clustering.names.linkage import link
from stringsom.clustering.names.neighbours import ends_of, likely_pairs, pair_keys
from stringsom.symbols.packing import pack

TOWNS = ["helsinki", "tampere", "jyväskylä", "rovaniemi", "kraków", "wrocław", "białystok"]
TYPED = [copy for town in TOWNS for copy in ss.garble(town, 30, 0.1)]
TRUTH = np.repeat(range(len(TOWNS)), 30)


def made_up_words(count, length=9):
    letters = np.random.default_rng(0).choice(list("abcdefghiklmnoprstuvy"), (count, length))
    return ["".join(row) for row in letters]


def are_together(first, second, max_distance=0.25):
    return len(ss.cluster([first, second], max_distance=max_distance)) == 1


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Akzo Nobel N.V.", "AKZO NOBLE NV"),
        ("Smith, John", "John Smith"),
        ("Gist-Brocades", "Gist Brocades"),
        ("12 North Elm Street", "12 N Elm St"),
        ("Unilever NV", "Unilever NV, Rotterdam"),
        ("He1sinki", "Helsinki"),
        ("Ward ٣", "ward 3"),
    ],
)
def test_variants_of_a_name_are_near(first, second):
    assert are_together(first, second)


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Ward 3", "Ward 4"),
        ("Invoice 20240001", "Invoice 20240002"),
        ("Henry VII", "Henry VIII"),
        ("Aspirin 1.5 mg", "Aspirin 15 mg"),
        ("Route 1 23", "Route 12 3"),
        ("North Dakota", "South Dakota"),
        ("", "a"),
    ],
)
def test_different_names_are_far(first, second):
    assert not are_together(first, second)


@pytest.mark.parametrize(
    "metric",
    [
        None,
        "levenshtein",
        "relative-osa",
        "feature",
        "tfidf",
        ss.WeightedLevenshtein(1.5, 1, 0.8),
        lambda a, b: ss.distance(a, b) * 100,
    ],
)
def test_the_threshold_is_chosen_under_any_metric(metric):
    found = ss.cluster(TYPED, metric)
    assert adjusted_rand_score(TRUTH, found.labels) > 0.85
    assert sorted(found.representatives[: len(TOWNS)]) == sorted(TOWNS)
    assert ss.cluster(TYPED, metric, found.max_distance).labels.tolist() == found.labels.tolist()


def test_learned_costs_are_a_metric_too():
    costs = ss.EditModel.from_pairs(TYPED, np.repeat(TOWNS, 30).tolist())
    assert adjusted_rand_score(TRUTH, ss.cluster(TYPED, costs).labels) > 0.85


@pytest.mark.parametrize("form", [list, tuple, str.encode])
def test_tokens_and_bytes_come_back_as_they_were_given(form):
    found = ss.cluster(pd.Series(map(form, TYPED)))
    assert adjusted_rand_score(TRUTH, found.labels) > 0.85
    assert form("tampere") in found.representatives


@pytest.mark.parametrize("metric", [None, "levenshtein", "tfidf"])
@pytest.mark.parametrize(
    ("strings", "labels"),
    [
        ([], []),
        (["Oulu"], [0]),
        ([""], [0]),
        (["Oulu"] * 3, [0, 0, 0]),
        (["Oulu", "", "", "Tampere"], [1, 0, 0, 2]),
        (made_up_words(500), list(range(500))),
    ],
)
def test_lists_with_nothing_to_decide(strings, labels, metric):
    found = ss.cluster(strings, metric)
    assert (found.labels.tolist(), found.cleaned) == (labels, strings)


def test_a_short_list_is_merged_with_caution():
    marys = ["St. Mary's Hospital", "Saint Marys Hospital", "St Mary Hosp."]
    found = ss.cluster([*marys, "St. Luke's Hospital", "St Lukes Hospital"])
    assert found.labels.tolist() == [0, 0, 0, 1, 1]


def test_the_forms_of_a_dictionarys_words_stay_apart():
    forms = [stem + ending for stem in made_up_words(100) for ending in ("", "s", "ed", "ing")]
    assert len(ss.cluster(forms)) == len(forms)


@pytest.mark.parametrize("metric", [None, "levenshtein"])
def test_names_that_differ_in_a_number_stay_apart(metric):
    stores = [f"Acme Superstore {number}" for number in range(300)]
    assert len(ss.cluster(stores, metric)) == len(stores)


def test_the_representative_is_the_commonest_spelling_as_typed():
    decomposed = "Jyva\u0308skyla\u0308"
    typed = ["JYVASKYLA", "Jyväskyla.", decomposed, "Jyvskylä", decomposed]
    assert ss.cluster(typed).representatives == [decomposed]
    weighed = ss.cluster(typed, weights=[9, 0, 1, 1, 1])
    assert (weighed.representatives, weighed.sizes.tolist()) == (["JYVASKYLA"], [12])


def test_of_equally_common_spellings_the_most_central_stands_for_all():
    assert ss.cluster(["helsinky", "hellsinki", "helsinki", "helsnki"]).cleaned == ["helsinki"] * 4


def test_neither_order_nor_threads_nor_weights_for_repeats_change_the_clusters():
    labels = ss.cluster(TYPED, n_jobs=1).labels
    assert adjusted_rand_score(labels[::-1], ss.cluster(TYPED[::-1], n_jobs=2).labels) == 1
    spellings, inverse, counts = np.unique(TYPED, return_inverse=True, return_counts=True)
    assert adjusted_rand_score(labels, ss.cluster(spellings, weights=counts).labels[inverse]) == 1


def test_a_whole_max_distance_counts_edits():
    found = ss.cluster(["cat", "cut", "dog", "dogs", "horse"], max_distance=1)
    assert (found.labels.tolist(), found.metric) == ([0, 0, 1, 1, 2], ss.Levenshtein())


@pytest.mark.kernels
def test_likely_pairs_find_the_slips_in_a_long_list():
    words = made_up_words(10_000, 12)
    slips = [word[:5] + word[6:] for word in words]
    firsts, seconds = ends_of(likely_pairs(ss.TfIdf().bags(pack(words + slips))))
    assert (seconds - firsts == len(words)).sum() > 0.995 * len(words)
    assert len(firsts) < 10 * 2 * len(words)


@pytest.mark.kernels
def test_linkage_is_scipys_where_the_draws_are_all_the_pairs():
    generator = np.random.default_rng(0)
    centres = np.array(list(product(range(0, 50, 10), repeat=2))).repeat(3, axis=0)
    points, levels = centres + generator.normal(size=centres.shape), np.linspace(0, 2.5, 200)
    pairs = pair_keys(*np.array(list(combinations(range(len(points)), 2))).T)

    def measure(firsts, seconds):
        return np.linalg.norm(points[firsts] - points[seconds], axis=1)

    tree = linkage(points, "average")
    partitions = list(link(measure, np.ones(len(points)), pairs, levels, 1))
    for level, roots in zip(levels[::20], partitions[::20], strict=True):
        assert adjusted_rand_score(fcluster(tree, level, "distance"), roots) == 1


@pytest.mark.parametrize(
    "options", [{"max_distance": -1}, {"max_distance": "1"}, {"length": 5}, {"weights": [1]}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(ss.StringSOMError):
        ss.cluster(["Oulu", "Turku"], **options)


def test_the_command_adds_two_columns_and_says_what_it_chose(tmp_path, capsys):
    path = tmp_path / "orders.csv"
    path.write_text("town,n\nOulu,1\nHelsnki,1\n,1\nHelsinki,5\n")
    assert main(["cluster", str(path), "--strings", "town", "--weights", "n"]) == 0
    out, err = capsys.readouterr()
    assert out.splitlines() == [
        "town\tn\tcluster\trepresentative",
        "Oulu\t1\t1\tOulu",
        "Helsnki\t1\t0\tHelsinki",
        "\t1\t2\t",
        "Helsinki\t5\t0\tHelsinki",
    ]
    assert "Put 4 strings in 3 clusters" in err
    assert "Chose --max-distance 0." in err


def test_a_further_column_tells_namesakes_apart_and_keeps_to_the_chosen_row(tmp_path, capsys):
    path = tmp_path / "inns.csv"
    rows = "Red Lion,Oxford", "Red Lion,Leeds", "RED LIONN,oxford", "Red Lion,Oxford"
    path.write_text("\n".join(["inn,town", *rows]))
    assert main(["cluster", str(path), "--strings", "inn", "--strings", "town"]) == 0
    assert [line.split("\t")[2:] for line in capsys.readouterr().out.splitlines()] == [
        ["cluster", "representative", "representative_town"],
        ["0", "Red Lion", "Oxford"],
        ["1", "Red Lion", "Leeds"],
        ["0", "Red Lion", "Oxford"],
        ["0", "Red Lion", "Oxford"],
    ]


def test_reads_are_taken_as_reads_and_grades_are_not():
    strand = "ACGGTCATTGACCTAGGATCCATGCAAGTC"
    reverse = strand[::-1].translate(str.maketrans("ACGT", "TGCA"))
    reads = [strand[1:], reverse, strand[:9] + strand[10:], strand + "A", "TTAGC" * 6]
    found = ss.cluster(reads, length=30)
    assert (found.kind, found.labels.tolist()) == ("reads", [0, 0, 0, 0, 1])
    assert found.representatives[0] == strand
    assert ss.cluster(list("ATAC")).labels.tolist() == [0, 1, 0, 2]
