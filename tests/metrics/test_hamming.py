import random
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stringsom as ss

pytestmark = pytest.mark.kernels

texts = st.text("abc", max_size=8)


def hamming(a, b):
    return sum(x != y for x, y in zip_longest(a, b))


@pytest.mark.parametrize(("symbols", "longest"), [(2, 600), (254, 40), (255, 40), (70_000, 3)])
def test_tables_are_those_of_comparing_each_position(symbols, longest):
    draw = random.Random(symbols)
    known, strangers = range(symbols), range(symbols - 2, symbols + 300)
    references = [draw.choices(known, k=draw.randint(0, longest)) for _ in range(130)]
    references += [[symbol] for symbol in known]
    queries = [*references[:5], *(draw.choices(strangers, k=longest) for _ in range(20))]
    table = ss.cdist(queries, references, "hamming")
    assert table[:, :140].tolist() == [[hamming(q, r) for r in references[:140]] for q in queries]
    assert table[:, -1].tolist() == [hamming(query, references[-1]) for query in queries]
    assert (ss.cdist(queries, references, "hamming", np.uint16) == table).all()


@given(texts, texts)
def test_an_alignment_pairs_equal_positions(a, b):
    alignment = ss.align(a, b, "hamming")
    assert len(alignment) == alignment.cost == ss.distance(a, b, "hamming") == hamming(a, b)
    pairs = [(step.source, step.target) for step in alignment.steps]
    assert pairs == list(zip_longest(a, b, fillvalue=""))


@given(st.text("abc", min_size=1, max_size=6), st.text("abc", max_size=400))
def test_spans_are_as_long_as_the_pattern(pattern, text):
    size, spans = len(pattern), ss.find(pattern, text, "hamming")
    windows = [text[start : start + size] for start in range(len(text) - size + 1)]
    least = min((hamming(window, pattern) for window in windows), default=size)
    assert {span.distance for span in spans} == {least}
    assert {len(span.string) for span in spans} == {size if least < size else 0}
    assert all(hamming(span.string, pattern) == least for span in spans)


def test_an_index_and_a_map_are_saved_with_it(tmp_path):
    codes = ["AAAA", "AACC", "CCCC", "ACCCC", "CAAA"]
    ss.Index(codes, "hamming").save(tmp_path / "index.som")
    assert ss.load(tmp_path / "index.som").lookup("ACCC", 2) == [("AACC", 1, 1), ("CCCC", 1, 2)]
    som = ss.StringSOM((2, 2), metric="hamming", random_state=0).fit(codes)
    som.save(tmp_path / "map.som")
    expected = ss.cdist(codes, som.prototypes_, "hamming")
    assert (ss.load(tmp_path / "map.som").transform(codes) == expected).all()


def test_a_released_index_opens():
    index = ss.load(Path(__file__).parents[1] / "fixtures" / "index-hamming.som")
    assert index.lookup("oulu", 3) == [("oula", 1, 1), ("ouluun", 2, 2), ("koulu", 5, 0)]
