"""Matches as data frames, and joins of data frames."""

import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import stringsom as ss
from stringsom.errors import InputError, InputTypeError, LimitError, MissingExtraError

LIBRARIES = [dict, pd.DataFrame, pl.DataFrame, pa.table]
ORDERS = {"id": ["a", "b", "c", "d"], "town": ["Tampre", None, "Oslo", ""]}
TOWNS = {
    "town": ["", "Turku", "Tampere", None, "Tampere"],
    "id": [0, 2**60 + 1, 2**60 + 3, 3, 4],
    "size": [9, 1, 2, 9, 3],
}


def as_dict(table):
    return pa.table(table).to_pydict()


@pytest.mark.parametrize("method", ["to_dict", "to_pandas", "to_polars", "to_arrow"])
def test_matches_become_a_table_with_a_row_for_every_query(method):
    index = ss.Index(["left", "lift", "right"], weights=[1, 2, 3])
    matches = index.query(["loft", "up", "rigt"], k=2, max_distance=1)
    assert as_dict(getattr(matches, method)()) == {
        "query_index": [0, 0, 1, 2],
        "query": ["loft", "loft", "up", "rigt"],
        "rank": [1, 2, None, 1],
        "match_index": [1, 0, None, 2],
        "match": ["lift", "left", None, "right"],
        "distance": [1, 1, None, 1],
    }
    for queries in ([], ["up"]):
        table = getattr(index.query(queries, max_distance=0), method)()
        assert as_dict(table)["match"] == [None] * len(queries)


@pytest.mark.parametrize("library", LIBRARIES[1:])
def test_libraries_take_matches_as_they_are(library):
    matches = ss.Index(["left", "lift"]).query(["loft", "up"], k=2, max_distance=1)
    assert as_dict(library(matches)) == matches.to_dict()


def test_other_libraries_read_matches_of_tokens_through_arrow():
    _, second = ss.Index([("AH", "P"), ("G", "OW")]).within([("N",), ("N", "OW")], 1)
    assert pl.DataFrame(second).rows() == [(1, ["N", "OW"], 1, 1, ["G", "OW"], 1)]
    assert second.to_pandas()["match"].tolist() == [("G", "OW")]


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(MissingExtraError, match="pip install polars"):
        ss.Index(["a"]).query(["a"]).to_polars()


@pytest.mark.parametrize("left", LIBRARIES)
@pytest.mark.parametrize("right", LIBRARIES)
def test_a_join_keeps_every_row_and_every_digit(left, right):
    joined = ss.join(left(ORDERS), right(TOWNS), on="town", max_distance=2)
    assert type(joined) is type(left(ORDERS))
    assert as_dict(joined) == {
        **ORDERS,
        "match": ["Tampere", None, None, None],
        "distance": [1, None, None, None],
        "match_id": [2**60 + 3, None, None, None],
        "size": [2, None, None, None],
    }


def test_a_join_goes_by_position_whatever_the_pandas_index():
    towns = pd.DataFrame(TOWNS, index=[7, 7, 1, 0, 2]).astype({"size": "category"})
    joined = ss.join(pd.DataFrame(ORDERS, index=[3, 2, 1, 0]), towns, "town", how="inner")
    assert joined["match"].tolist() == ["Tampere", "Turku"]
    assert joined["size"].dtype == "category"


def test_repeated_keys_go_by_weight_or_all_get_a_row():
    assert ss.join(ORDERS, TOWNS, "town", weights="size")["match_id"][0] == 4
    every = ss.join(ORDERS, TOWNS, "town", k=None, max_distance=1, how="inner", keep=["size"])
    assert (every["id"], every["size"]) == (["a", "a"], [2, 3])
    assert ss.join(ORDERS, TOWNS, "town", max_distance=1, how="anti")["id"] == ["b", "c", "d"]


def test_names_that_the_join_adds_are_its_own():
    left, right = {"match": ["a"], "input_match": [0]}, {"key": ["b"], "distance": [9]}
    assert ss.join(left, right, "match", "key") == {
        "input_input_match": ["a"],
        "input_match": [0],
        "match": ["b"],
        "distance": [1],
        "match_distance": [9],
    }


@pytest.mark.parametrize(
    ("left", "options", "error", "message"),
    [
        (["Turku"], {}, InputTypeError, "DataFrame"),
        (pl.LazyFrame(ORDERS), {}, InputTypeError, "not LazyFrame"),
        ({"name": ["Turku"]}, {}, InputError, "left has no column 'town', only 'name'"),
        ({"town": ["Turku"], "id": []}, {}, InputError, "differ in length"),
        ({"town": [None, "Turku", 7]}, {}, InputTypeError, "row 2"),
        (pd.DataFrame([["a", "b"]], columns=["town"] * 2), {}, InputError, "two columns"),
        (ORDERS, {"keep": ["area"]}, InputError, "right has no column 'area'"),
        (ORDERS, {"how": "outer"}, InputError, "'inner'"),
    ],
)
def test_a_wrong_join_is_named(left, options, error, message):
    with pytest.raises(error, match=message):
        ss.join(left, TOWNS, "town", **options)


@pytest.mark.parametrize("weights", [None, [1, 2, 3, 4]])
def test_each_reference_is_looked_up_among_the_others(weights):
    found = ss.Index(["aa", "aa", "aa", "ab"], weights=weights).graph(k=1)
    assert found.distances.tolist() == [0, 0, 0, 1]
    assert (found.indices != np.arange(4)).all()


@pytest.mark.parametrize("size", [20, 3000])
def test_more_matches_than_there_is_room_for_are_refused(size):
    index = ss.Index(["a"] * size)
    assert len(index.graph(["a", "b"], None, 1, max_matches=2 * size).indices) == 2 * size
    with pytest.raises(LimitError, match="matches"):
        index.graph(["a", "b"], None, 1, max_matches=2 * size - 1)
