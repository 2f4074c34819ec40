import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import edit_distance, single_edits

import stringsom as ss
from stringsom.metrics import edit_paths

pytestmark = pytest.mark.kernels

OPTICAL = ss.WeightedLevenshtein(substitutions={("rn", "m"): 0.25, ("d", "cl"): 0.25})

texts, pieces = st.text("abc", max_size=8), st.text("abc", min_size=1, max_size=3)
costs = st.sampled_from([0, 0.25, 0.5, 3])
metrics = st.builds(
    ss.WeightedLevenshtein,
    insertions=st.dictionaries(pieces, costs, max_size=2),
    deletions=st.dictionaries(pieces, costs, max_size=2),
    substitutions=st.dictionaries(
        st.tuples(pieces, pieces).filter(lambda pair: pair[0] != pair[1]), costs, max_size=5
    ),
)


@settings(max_examples=150)
@given(metrics, st.lists(texts, min_size=1, max_size=4), texts)
def test_every_kernel_gives_the_naive_distance(metric, references, query):
    expected = [edit_distance(query, reference, metric) for reference in references]
    assert ss.cdist([query], references, metric)[0].tolist() == expected
    assert ss.paired_distances([query] * len(references), references, metric).tolist() == expected
    alignment = ss.align(query, references[0], metric)
    assert alignment.cost == expected[0]
    assert "".join(step.source for step in alignment.steps) == query
    assert "".join(step.target for step in alignment.steps) == references[0]


@settings(max_examples=25)
@given(metrics, st.lists(texts, min_size=1, max_size=4))
def test_no_edit_improves_the_median(metric, strings):
    found = ss.median(strings, metric=metric)
    rivals = [found, *strings, *single_edits(found, set("".join(strings)))]
    assert ss.cdist(strings, rivals, metric).sum(axis=0).argmin() == 0


def test_the_index_looks_as_far_as_cheap_pieces_reach():
    words = [f"{number:04d}{'rn' * 3}{number % 7}" for number in range(3000)] + ["0000mmm1"]
    assert ss.Index(words, OPTICAL).lookup("0000rnrnrn1", 1, 0.75) == [("0000mmm1", 0.75, 3000)]


def test_a_piece_is_one_edit_in_one_direction():
    assert [edit[:5] for edit in ss.align("burn", "bum", OPTICAL)] == [
        ("substitute", 2, 2, "rn", "m")
    ]
    assert ss.distance("bum", "burn", OPTICAL) == 2


@pytest.mark.parametrize(
    ("pair", "a", "b"),
    [
        ((b"rn", b"m"), b"burn", b"bum"),
        ((("ice", "cream"), "icecream"), ["an", "ice", "cream"], ["an", "icecream"]),
        (("rn", "m"), ["bu", "rn"], ["bu", "m"]),
        (("a\u0308", "ae"), "B\u00e4r", "Baer"),
        (("h", ""), "ahn", "an"),
    ],
)
def test_pieces_of_every_form_count_and_are_saved(pair, a, b, tmp_path):
    ss.WeightedLevenshtein(substitutions={pair: 0.25}).save(tmp_path / "costs")
    assert ss.distance(a, b, ss.load(tmp_path / "costs")) == 0.25


@settings(max_examples=25)
@given(metrics, st.sampled_from([0.02, 0.2, 1]), st.integers(0, 60), st.integers(0, 99))
def test_a_band_and_saved_rows_give_the_whole_tables_path(metric, error_rate, gap, seed):
    a = ss.garble("abcacb" * 50, 1, 0.5, seed)[0]
    b = ss.garble(a[:40] + a[40 + gap :], 1, error_rate, seed, alphabet="abc")[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(edit_paths, "_ALWAYS_WHOLE", 10**9)
        expected = ss.align(a, b, metric)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(edit_paths, "CELLS_AT_ONCE", 500)
        assert ss.align(a, b, metric) == expected
    assert ss.distance(a, b, metric) == expected.cost == ss.cdist([a], [b], metric).item()


def test_long_strings_are_aligned_at_any_costs():
    meant = "a modern barn " * 3000
    assert ss.align(meant.replace("mod", "rnod", 20), meant, OPTICAL).cost == 5
