"""Saved indexes open with the same answers, and damaged ones never reach a kernel."""

import copy
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import stringsom as ss
from stringsom.storage.container import read_container, write_container

FIXTURES = Path(__file__).parents[1] / "fixtures"
WORDS = ["left", "lift", "right", "bright", "", "stop", "step", "żółty", "aaaa"]
QUERIES = ["1eft", "rite", "stap", "zolty", "", "aaa"]
METRICS = ["levenshtein", "osa", "feature", "weighted", "learned"]


@cache
def build(name):
    if name == "learned":
        heard = {"1eft": "left", "1ift": "lift", "rigt": "right", "stop": "stop", "step": "step"}
        metric = ss.EditModel.from_pairs(list(heard), list(heard.values()))
    else:
        metric = ss.WeightedLevenshtein(2, 1, 1.5) if name == "weighted" else name
    return ss.Index(WORDS, metric, weights=range(len(WORDS)))


@pytest.mark.parametrize("name", METRICS)
def test_a_saved_index_gives_the_same_matches(name, tmp_path):
    build(name).save(tmp_path / "words.index")
    loaded, expected = ss.load(tmp_path / "words.index"), build(name).query(QUERIES, 3)
    assert list(loaded) == WORDS
    np.testing.assert_array_equal(loaded.query(QUERIES, 3).indices, expected.indices)
    np.testing.assert_array_equal(loaded.query(QUERIES, 3).distances, expected.distances)


@pytest.mark.parametrize(
    ("name", "nearest"),
    [
        ("levenshtein", ["left", "step", "step", "żółty", "", "aaaa"]),
        ("feature", ["left", "step", "step", "żółty", "", "aaaa"]),
        ("learned", ["left", "right", "stop", "żółty", "", "aaaa"]),
    ],
)
def test_indexes_of_the_first_release_still_open(name, nearest):
    index = ss.load(FIXTURES / f"index-{name}.som")
    assert index.query(QUERIES).strings == [[word] for word in nearest]
    assert index.query(WORDS[:4]).strings == [[word] for word in WORDS[:4]]


def test_a_saved_index_is_mapped_rather_than_read(tmp_path):
    ss.Index([f"word {n}" for n in range(30_000)]).save(tmp_path / "words.index")
    base = ss.load(tmp_path / "words.index")._search.bitmaps.words
    while isinstance(base, np.ndarray):
        base = base.base
    assert type(base.obj).__name__ == "mmap"


@pytest.mark.kernels
@pytest.mark.parametrize("name", ["levenshtein", "feature", "learned"])
def test_arrays_altered_under_a_valid_checksum_are_refused_or_harmless(name, tmp_path):
    build(name).save(tmp_path / "whole.index")
    (document, arrays), refusals = read_container(tmp_path / "whole.index"), 0
    for key, array in arrays.items():
        if array.dtype.kind == "f" or not array.size:
            continue
        fills = [np.full_like(array, value) for value in (0, 1, 2**31 - 1)]
        for altered in [array[:-1], array[::-1], ~array, *fills]:
            write_container(tmp_path / "altered.index", document, {**arrays, key: altered})
            try:
                index = ss.load(tmp_path / "altered.index")
            except ss.ModelFileError:
                refusals += 1
            else:
                assert index.query(QUERIES, 2).indices.max() < len(WORDS)
    assert refusals


def test_an_index_with_a_python_metric_is_copied_but_not_saved(tmp_path):
    index = ss.Index(WORDS, lambda a, b: abs(len(a) - len(b)))
    assert copy.deepcopy(index).lookup("123456") == [("bright", 0, 3)]
    with pytest.raises(ss.InputTypeError, match="pickle"):
        index.save(tmp_path / "words.index")
