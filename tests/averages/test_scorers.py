import random

import numpy as np
import pytest

import stringsom as ss
from stringsom.averages.scorers import sweep
from stringsom.averages.scorers.choice import Job, costs_for, in_logs
from stringsom.averages.scorers.generic import lay_out, score
from stringsom.averages.scorers.members import Loss, Members
from stringsom.averages.scorers.mutations import TRANSPOSE
from stringsom.averages.scorers.trial import TrialCosts
from stringsom.metrics.choice import resolve_metric
from stringsom.symbols.packing import pack

pytestmark = pytest.mark.kernels

MANY = "abcdefghijklmnopqrstuvwxyz0123456789"
WEIGHTED = ss.WeightedLevenshtein(
    0.5, 1.25, 1, {"a": 2}, {"b": 0.25}, dict.fromkeys(zip(MANY, MANY[2:], strict=False), 0.125)
)
# Symbols, length and error rate. The longest cross the segments of a sweep, and leave its band.
CASES = [("abc", 3, 0.9), (MANY, 12, 0.5), ("abc", 140, 0.1), (MANY[:10], 70, 0.7)]


def noisy_list(symbols, length, error_rate):
    draw = random.Random(length)
    original = "".join(draw.choices(symbols, k=length))
    copies = ss.garble(original, 17, error_rate, alphabet=symbols)
    swapped = "".join(b + a for a, b in zip(original[::2], original[1::2], strict=False))
    strings = pack([*copies, "", symbols + "a" * 40, swapped])
    return strings, np.array([draw.uniform(-1, 2) for _ in range(len(strings))])


def check_against_trial(
    metric, strings, weights, power, prepare=lambda costs: costs, candidates=(0, 17, 18)
):
    costs, is_relative = costs_for(metric, Job(strings.alphabet))
    assert not isinstance(costs, TrialCosts)
    symbols = np.arange(len(strings.alphabet), dtype=np.int32)
    members = Members(symbols, strings.codes, strings.offsets, weights, Loss(power, is_relative))
    ours, trial = (
        lay_out(some, members)
        for some in (prepare(costs), TrialCosts(metric.table, strings.alphabet))
    )
    for candidate in map(strings.row, candidates):
        (cost, totals), (true_cost, true_totals) = score(ours, candidate), score(trial, candidate)
        rounding = 1e-5 * power * abs(weights) @ metric.table(strings, strings[:1]).ravel() ** power
        assert cost == pytest.approx(true_cost, rel=1e-5, abs=rounding)
        np.testing.assert_allclose(totals[:, :-1], true_totals[:, :-1], 1e-5, rounding)
        for i in np.flatnonzero(np.isfinite(totals[:, TRANSPOSE])):
            swapped = candidate.copy()
            swapped[i : i + 2] = candidate[i + 1], candidate[i]
            distances = ss.cdist(strings, [strings.alphabet.spell(swapped.tolist())], metric)
            assert totals[i, TRANSPOSE] == pytest.approx(weights @ distances.ravel() ** power)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    "metric",
    [
        *("levenshtein", "osa", "hamming", "feature", "relative-levenshtein", "relative-feature"),
        *(ss.FeatureDistance(1), ss.FeatureDistance(4), WEIGHTED, ss.Relative(WEIGHTED)),
    ],
    ids=lambda metric: str(metric)[:22],
)
def test_totals_are_those_of_making_each_edit(metric, case):
    assert CASES[2][1] > sweep._SEGMENT + sweep.LAG
    for power in (1, 2):
        check_against_trial(resolve_metric(metric), *noisy_list(*case), power)


@pytest.mark.parametrize(
    "metric", ["osa", "om", WEIGHTED, "learned"], ids=lambda name: str(name)[:8]
)
@pytest.mark.parametrize("shift", [0, 90])
def test_the_band_of_long_strings_holds_every_path_that_counts(metric, shift):
    draw = random.Random(shift)
    original = "".join(draw.choices("abc", k=2 * sweep._LONGEST_WITHOUT_A_BAND))
    copies = ss.garble(original, 3, 0.05, alphabet="abc")
    strings = pack([*copies, original[shift:] + "c" * shift, "a" * shift + original[: -shift - 5]])
    is_learned = metric == "learned"
    metric = learned_model("abcd") if is_learned else resolve_metric(metric)
    prepare = in_logs if is_learned else lambda costs: costs
    check_against_trial(metric, strings, np.ones(5), 1, prepare, candidates=[0])


def learned_model(symbols):
    """With habits that depend on neighbours. The last symbol is one that it has never seen."""
    draw = random.Random(1)
    meant = ["".join(draw.choices(symbols[:-1], k=8)) for _ in range(600)]
    heard = [ss.garble(word, 1, 0.2, seed, symbols[:-1])[0] for seed, word in enumerate(meant)]
    heard = [word.replace("aa", "a").replace("bab", "bb").replace("ba", "bba") for word in heard]
    return ss.EditModel.from_pairs(heard, meant)


@pytest.mark.parametrize("case", [*CASES[:2], ("abcd", 135, 0.1), (MANY[:10], 30, 0.7)])
def test_totals_under_learned_costs_follow_every_context(case):
    model, (strings, weights) = learned_model(case[0]), noisy_list(*case)
    if strings.longest < 100:  # Past that, these strings are too far apart for plain probabilities.
        check_against_trial(model, strings, weights, 1)
    check_against_trial(model, strings, weights, 2, in_logs)
