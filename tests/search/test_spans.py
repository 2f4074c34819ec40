import random
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stringsom as ss

pytestmark = pytest.mark.kernels

METRICS = [
    "levenshtein",
    "osa",
    ss.WeightedLevenshtein(0.5, 1.25, 1, {"a": 2}, {"b": 0}, {("a", "c"): 0.125}),
    ss.WeightedLevenshtein(
        deletions={"cb": 0.25}, substitutions={("ab", "c"): 0.25, ("c", "bba"): 0.5}
    ),
    ss.EditModel.from_pairs(["abc", "bbca", "ac", "cab"] * 9, ["abc", "abca", "abc", "ca"] * 9),
]


def all_distances(pattern, text, metric):
    spans = [(0, 0)] + [(start, end) for end in range(len(text) + 1) for start in range(end)]
    table = ss.cdist([text[start:end] for start, end in spans], [pattern], metric)
    return dict(zip(spans, table[:, 0].tolist(), strict=True))


@pytest.mark.parametrize("metric", METRICS)
@settings(max_examples=60)
@given(st.text("abc", max_size=6), st.text("abcd", max_size=40), st.sampled_from([None, 0, 1.5, 7]))
def test_spans_are_the_nearest_and_leave_no_room_for_another(metric, pattern, text, limit):
    distances, spans = all_distances(pattern, text, metric), ss.find(pattern, text, metric, limit)
    least = min(distances.values())
    if limit is not None and least > limit:
        assert spans == []
        return
    assert spans[0].distance == pytest.approx(least, abs=1e-3)
    assert [span.distance for span in spans] == sorted(span.distance for span in spans)
    covered = [place for span in spans for place in range(span.start, span.end)]
    assert len(set(covered)) == len(covered)
    limit = least if limit is None else limit
    for start, end, distance, string in spans:
        assert (distance, string) == (
            pytest.approx(distances[start, end], abs=1e-3),
            text[start:end],
        )
        assert distance <= limit + 1e-3
    for (start, end), distance in distances.items():
        if distance <= limit and distance < distances[0, 0] - 1e-3:
            assert set(covered) & set(range(start, end))


@pytest.mark.parametrize("metric", ["levenshtein", "osa"])
@pytest.mark.parametrize("length", [63, 64, 65, 128, 130])
def test_patterns_of_several_words(metric, length):
    rng = random.Random(length)
    pattern = "".join(rng.choices("abc", k=length))
    copy = ss.garble(pattern[1::-1] + pattern[2:], 1, 0.15, length, alphabet="abc")[0]
    text = "".join(rng.choices("abc", k=20)) + copy + "".join(rng.choices("abc", k=20))
    assert ss.find(pattern, text, metric)[0].distance == min(
        all_distances(pattern, text, metric).values()
    )


@pytest.mark.parametrize("metric", METRICS)
def test_no_span_is_lost_between_the_windows_of_a_long_text(metric):
    text = "".join("x" * gap + "abcacab" for gap in range(100, 520))
    spans = ss.find("abcacab", text, metric)
    assert len(text) > 100_000
    assert [span.string for span in spans] == ["abcacab"] * 420


def test_tokens_and_bytes():
    assert ss.find(["b", "c"], ("a", "b", "x", "b", "c")) == [(3, 5, 0, ("b", "c"))]
    assert ss.find(b"helo", b"say hello")[0].distance == 1


def test_positions_are_those_of_the_text_as_it_was_given():
    text = normalize("NFD", "Väinö, 한국어 ja Hämeenlinnassa")
    for word in ("Hämeenlinna", "국어", "Väinö"):
        ((_, _, distance, string),) = ss.find(word, text)
        assert (distance, string) == (0, normalize("NFD", word))


def test_a_sum_of_fractions_is_within_its_own_limit():
    for edits in range(1, 40):
        metric, limit = ss.WeightedLevenshtein(substitution=0.1), round(0.1 * edits, 1)
        index = ss.Index(["a" * edits], metric)
        assert ss.find("a" * edits, "b" * edits, metric, limit)[0].end == edits
        assert [match.index for match in index.lookup("b" * edits, None, limit)] == [0]
        assert index.lookup("b" * edits, 1, limit - 0.001) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ab", "abc", "feature"), "not made of edits"),
        (("ab", ["a", "b"]), "made of characters"),
        (("ab", None), "missing"),
        (("ab", "abc", "osa", -1), "0 or more"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ss.StringSOMError, match=message):
        ss.find(*arguments)


@pytest.mark.parametrize("metric", ["levenshtein", "osa"])
@pytest.mark.parametrize("length", [5, 20, 64, 150])
def test_a_short_str_gives_the_spans_that_its_bytes_do(metric, length):
    draw = random.Random(length)
    for seed in range(20):
        pattern = "".join(draw.choices("abcdef", k=length))
        copies = ss.garble(pattern, 3, 0.1, seed, alphabet="abcdef")
        text = "".join(copy + "xy" * draw.randrange(3) for copy in copies)
        for limit in (None, length // 6):
            expected = ss.find(pattern.encode(), text.encode(), metric, limit)
            assert [span[:3] for span in ss.find(pattern, text, metric, limit)] == [
                span[:3] for span in expected
            ]
