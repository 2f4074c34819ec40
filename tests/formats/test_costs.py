from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stringsom as ss
from stringsom.formats import read_costs

MATRIX = [[0, 1.5, 3], [1, 0, 2], [3, 2, 0]]


def read(tmp_path, text):
    (tmp_path / "costs.csv").write_text(text)
    return read_costs(tmp_path / "costs.csv")


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ('"","a->","b->","c->"\n"a->",0,1.5,3\n"b->",1,0,2\n"c->",3,2,0\n', "abc"),
        ("state;c;b;a\na;3;1,5;0\nb;2;0;1\nc;0;2;3\n", "abc"),
        (",0,1,2\n0,0,1.5,3\n1,1,0,2\n2,3,2,0\n", "012"),
        ("a\tb\tc\na\t0\t1.5\t3\nb\t1\t0\t2\nc\t3\t2\t0\n", "abc"),
    ],
)
def test_matrices_as_r_and_spreadsheets_write_them(tmp_path, text, states):
    assert read(tmp_path, text) == ss.WeightedLevenshtein.from_matrix(MATRIX, states, 1.5)


def test_indels_may_be_given_for_each_state(tmp_path):
    costs = read(tmp_path, ",a,b,Indel\na,0,9,0.5\nb,9,0,2\n")
    assert ss.cdist(["a", "b"], ["", "a"], costs).tolist() == [[0.5, 0], [2, 2.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b\na,0,1\nc,1,0\n", "'c' has no column"),
        (",a,b\na,0,1\n", "'b' has no row"),
        (",a,b\na,0,1\nb,NA,0\n", "the cost 'NA'"),
        (",a,b\na,1,1\nb,1,0\n", "must be 0"),
    ],
)
def test_what_is_no_matrix_is_refused(tmp_path, text, message):
    with pytest.raises(ss.FormatError, match=message):
        read(tmp_path, text)


def test_a_state_without_costs_is_an_error_even_after_saving(tmp_path):
    frame = pd.DataFrame(MATRIX, index=list("abc"), columns=list("abc"))[list("cab")]
    ss.WeightedLevenshtein.from_matrix(frame).save(tmp_path / "costs.som")
    costs = ss.load(tmp_path / "costs.som")
    assert ss.distance("aa", "ab", costs) == 1.5
    for measure in (ss.distance, ss.align, lambda a, b, costs: ss.median([a, b], metric=costs)):
        with pytest.raises(ss.InputError, match="no costs for 'x'"):
            measure("ab", "ax", costs)


def test_transition_rates_do_not_run_from_one_sequence_into_the_next():
    costs = ss.WeightedLevenshtein.from_transitions(["aab", "", "cca", "b"])
    expected = [[0, 1.5, 1.5], [1.5, 0, 2], [1.5, 2, 0]]
    assert costs == ss.WeightedLevenshtein.from_matrix(np.array(expected), "abc", 1)


def test_a_released_matrix_opens():
    saved = ss.load(Path(__file__).parents[1] / "fixtures" / "cost-matrix.som")
    assert saved == ss.WeightedLevenshtein.from_matrix(MATRIX, "abc")
