import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stringsom.hmm import forward
from stringsom.hmm.viterbi import viterbi
from stringsom.symbols.packing import pack

pytestmark = pytest.mark.kernels


def naive_log_total(logs, string, add=np.logaddexp):
    """`logs` is one profile in logarithms, of shape (2R + 1, columns)."""
    kinds, width = len(logs) // 2, logs.shape[1]
    row = np.concatenate([[0], np.cumsum(logs[-1, :-1])])
    for symbol in string:
        above, row = row, row + logs[kinds + symbol]
        row[1:] = add(row[1:], above[:-1] + logs[symbol, :-1])
        for column in range(1, width):
            row[column] = add(row[column], row[column - 1] + logs[-1, column - 1])
    return row[-1] + logs[-1, -1]


def random_profiles(references, scale, dtype, seed):
    layout = forward.ProfileLayout.of(pack(references))
    logs = np.random.default_rng(seed).normal(scale, 1, (7, len(layout.slots)))
    logs[:3, layout.symbols < 0] = -np.inf
    return layout, logs, layout.profiles(np.exp(logs).astype(dtype))


texts = st.text("abc", max_size=9)
# Weights around e to these powers stay in range, underflow or overflow.
scales = st.sampled_from([-1, -20, -70, 15])
dtypes = st.sampled_from([np.float32, np.float64])


@given(st.lists(texts, min_size=1, max_size=20), texts, scales, dtypes)
def test_totals_are_those_of_the_naive_sum_in_and_out_of_range(references, text, scale, dtype):
    layout, logs, profiles = random_profiles(references, scale, dtype, len(text))
    string = pack([text], pack(["abc"]).alphabet)
    totals = forward.log_total_table(profiles, string.codes, string.offsets).ravel()
    for index in range(len(references)):
        expected = naive_log_total(logs[:, layout.owners == index], string.codes)
        assert totals[index] == pytest.approx(expected, rel=1e-5, abs=1e-4)


@settings(max_examples=30)
@given(st.lists(st.text("abc", max_size=4), min_size=1, max_size=3), texts, scales, dtypes)
def test_expected_counts_are_the_gradient_of_the_totals(references, text, scale, dtype):
    layout, logs, profiles = random_profiles(references, scale, dtype, len(text))
    string, shares = pack([text], pack(["abc"]).alphabet), np.zeros((1, forward.LANES))
    shares[0, : len(references)] = [1, -2, 0.5][: len(references)]
    comparisons = forward.Comparisons(string.codes, string.offsets, *np.zeros((2, 1), np.int64))
    counts = forward.expected_counts(profiles, comparisons, shares)[:, layout.slots]
    for row, column in np.ndindex(logs.shape):
        nudged, owner = logs.copy(), layout.owners[column]
        nudged[row, column] += 1e-5
        before, after = (
            naive_log_total(table[:, layout.owners == owner], string.codes)
            for table in (logs, nudged)
        )
        expected = shares[0, owner] * (after - before) / 1e-5
        assert counts[row, column] == pytest.approx(expected, abs=5e-3)


@settings(max_examples=40)
@given(st.lists(texts, min_size=1, max_size=20), texts, scales, dtypes)
def test_end_totals_sum_over_all_starts(references, text, scale, dtype):
    layout, logs, profiles = random_profiles(references, scale, dtype, len(text))
    string = pack([text], pack(["abc"]).alphabet).codes
    totals = forward.log_end_totals(profiles, string)
    assert totals.shape == (len(text) + 1, len(references))
    for end, index in np.ndindex(totals.shape):
        own = logs[:, layout.owners == index]
        by_start = [naive_log_total(own, string[start:end]) for start in range(end + 1)]
        assert totals[end, index] == pytest.approx(np.logaddexp.reduce(by_start), 1e-5, 1e-4)


@given(st.text("abc", min_size=1, max_size=9), texts, st.sampled_from([-1, 1]), st.booleans())
def test_viterbi_finds_the_likeliest_path(reference, text, scale, free_start):
    _, logs, _ = random_profiles([reference], scale, np.float64, len(text))
    string = pack([text], pack(["abc"]).alphabet).codes
    starts = range(len(text) + 1 if free_start else 1)
    by_start = [naive_log_total(logs, string[start:], np.maximum) for start in starts]
    path = viterbi(np.exp(logs), string, free_start)
    assert -path.costs.sum() == pytest.approx(max(by_start))
    assert path.source_positions[0] == np.argmax(by_start)
