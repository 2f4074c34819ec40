import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stringsom.formats.fields import Fields

pytestmark = pytest.mark.kernels


def as_number(text):
    try:
        return float(text)
    except ValueError:
        return math.nan


@given(st.lists(st.text("0189.-e \tż😀", max_size=70), min_size=1, max_size=5))
def test_fields_are_what_split_and_float_give(lines):
    fields, expected = Fields.of("\n".join([*lines, ""])), " ".join(lines).split()
    places = np.arange(len(fields.starts))
    assert fields.texts(places) == expected
    assert np.diff(fields.offsets).tolist() == [len(line.split()) for line in lines]
    assert len(set(fields.hashes(places))) == len(set(expected))
    np.testing.assert_array_equal(fields.numbers(places), list(map(as_number, expected)))


@given(st.floats(-1e9, 1e9), st.integers(0, 20))
def test_decimals_are_rounded_as_float_rounds_them(value, digits):
    text = f"{value:.{digits}f}"
    assert Fields.of(text + "\n").numbers(np.arange(1))[0] == float(text)
