import unicodedata
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stringsom as ss
from stringsom.symbols.columns import check_labels, check_weights
from stringsom.symbols.distinct import distinct
from stringsom.symbols.packing import MAX_STRING_LENGTH, pack, pack_beside

tokens = st.sampled_from(["AA", "", "ż", 7, (1, "a"), b"x"])
collections = (
    st.lists(st.text("ab\0ż😀\ud800"))
    | st.lists(st.binary())
    | st.lists(st.lists(tokens))
    | st.lists(st.lists(st.text("ab", max_size=2) | st.integers()))
    | st.lists(st.lists(tokens).map(tuple))
)


@given(collections)
def test_strings_come_back_in_the_form_that_was_given(strings):
    packed = pack(strings)
    assert packed.unpack() == strings
    assert packed[::-1].unpack() == strings[::-1]
    assert packed[1:3].unpack() == strings[1:3]


@pytest.mark.kernels
def test_tokens_that_differ_only_in_length_or_their_last_letter_stay_apart():
    alike = [stem * count + end for stem in "\0ÿ" for count in range(10) for end in ("", "a", "ż")]
    many = [str(number) for number in range(40_000)]
    strings = [alike, many, [0, "0"], alike[::-1], many[::-1]]
    assert pack(strings).unpack() == strings


@given(st.lists(st.text("ab", max_size=3)), st.randoms())
def test_equal_strings_merge_in_an_order_of_their_own(strings, random):
    merged = distinct(pack(strings))
    assert dict(zip(merged.strings.unpack(), merged.weights, strict=True)) == Counter(strings)
    assert merged.strings[merged.inverse].unpack() == strings
    random.shuffle(strings)
    assert distinct(pack(strings)).strings.unpack() == merged.strings.unpack()


def test_text_packed_in_runs_is_normalised():
    for point in range(0, 2**16, 5):
        letter = chr(point)
        for text in {letter, unicodedata.normalize("NFD", letter)}:
            if not unicodedata.is_normalized("NFC", text):
                ((packed, _),) = pack_beside([text], [""], 100)
                assert packed.unpack() == [unicodedata.normalize("NFC", text)]


def test_unseen_symbols_get_the_codes_after_the_known_ones():
    known = pack(["db"]).alphabet
    assert pack(["abcd"], known).codes.tolist() == [2, 0, 3, 1]


@pytest.mark.parametrize("column", [np.array, pd.Series, pa.array, tuple, iter])
def test_any_column_is_a_collection(column):
    assert pack(column(["ab", "", "ż"])).unpack() == ["ab", "", "ż"]


@pytest.mark.parametrize("column", [np.array, pd.Series, pa.array])
def test_columns_hold_tokens_too(column):
    assert pack(column([["a", "b"], ["c", "a"]])).unpack() == [["a", "b"], ["c", "a"]]


@pytest.mark.parametrize(
    ("strings", "builtin", "message"),
    [
        ("abc", TypeError, "single str"),
        (["a", None], ValueError, "row 1 is missing"),
        (pd.Series(["a", "b", None], dtype="string"), ValueError, "row 2 is missing"),
        ([float("nan"), "a"], ValueError, "row 0 is missing"),
        ([["a"], ["b", None]], ValueError, "token in row 1 is missing"),
        (["a", ["b"]], TypeError, "row 1 is a string of tokens"),
        ([["a"], "b"], TypeError, "row 1 is a string of characters"),
        ([3], TypeError, "row 0 holds a value of type int"),
        ([{"a"}], TypeError, "no order"),
        ([[["a"]]], TypeError, "hashable"),
        (pd.DataFrame({"a": ["b"]}), TypeError, "select the column"),
        (np.array([["ab"], ["cd"]]), TypeError, "select the column"),
        (["", "a" * (MAX_STRING_LENGTH + 1)], ValueError, "row 1 is 100,001, past the limit"),
    ],
)
def test_bad_strings_are_reported_with_their_row(strings, builtin, message):
    with pytest.raises(builtin, match=message) as caught:
        pack(strings)
    assert isinstance(caught.value, ss.StringSOMError)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([0, 0], "all zero"),
        ([1, -1], "row 1"),
        ([np.nan, 1], "row 0"),
        ([1], "2 strings"),
        ([1, 1e308], "limit"),
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(ss.InputError, match=message):
        check_weights(weights, 2)


def test_labels_are_numbered_in_sorted_order_and_may_not_be_missing():
    classes, indices = check_labels(["b", "a\0", "b"], 3)
    assert (classes.tolist(), indices.tolist()) == (["a\0", "b"], [1, 0, 1])
    with pytest.raises(ss.InputError, match="row 1"):
        check_labels(np.array([1.0, np.nan]), 2)


def test_garble_makes_the_three_errors_equally_often():
    copies = ss.garble("A", 6000, error_rate=0.6)
    kinds = Counter("kept" if copy == "A" else len(copy) for copy in copies)
    assert kinds["kept"] / 6000 == pytest.approx(0.4, abs=0.03)
    assert [kinds[length] / 6000 for length in range(3)] == pytest.approx([0.2] * 3, abs=0.03)
    assert copies == ss.garble("A", 6000, 0.6) != ss.garble("A", 6000, 0.6, random_state=1)


def test_garble_keeps_the_form_and_the_alphabet():
    copies = ss.garble(("AA", "B"), 50, alphabet=["K"])
    assert {type(copy) for copy in copies} == {tuple}
    assert set().union(*copies) == {"AA", "B", "K"}
    assert ss.garble("", 2) == ["", ""]
    with pytest.raises(ss.LimitError):
        ss.garble("ab", 10**9)


def test_a_polars_column_of_lists_holds_tokens():
    column = pytest.importorskip("polars").Series(["a b", "", "a b c"]).str.split(" ")
    assert pack(column).unpack() == [["a", "b"], [""], ["a", "b", "c"]]
