"""Medians beside the `Levenshtein` package, and set medians beside RapidFuzz."""

import itertools
import random
from functools import partial

import Levenshtein
import numpy as np
from harness import geometric_mean
from rapidfuzz import process
from samples import LETTERS, random_strings

import stringsom as ss

SIZES = [*itertools.product((10, 60, 400), (10, 35)), (10, 120), (60, 120), (400, 120)]


def improved_median(strings):
    median = Levenshtein.median(strings)
    while (better := Levenshtein.median_improve(median, strings)) != median:
        median = better
    return median


def run(report):
    draw = random.Random(report.seed)
    rows, differences = [], []
    for (count, length), symbols in itertools.product(SIZES, ("ACGT", LETTERS)):
        strings, found = _copies(draw, count, length, symbols), {}
        rows.append(
            report.compare(
                f"`median`, {count} strings of {length}, {len(symbols)} letters",
                lambda s=strings, f=found: f.update(ours=ss.median(s)),
                "`median` and `median_improve`",
                lambda s=strings, f=found: f.update(peer=improved_median(s)),
            )
        )
        ours, peers = ss.cdist([found["ours"], found["peer"]], strings).sum(1)
        differences.append(ours - peers)
    signs = np.sign(differences).tolist()
    report.note(
        f"geometric mean {geometric_mean(rows):.0f}× (target 50×); our sum of distances is "
        f"smaller in {signs.count(-1)}, equal in {signs.count(0)}, larger in {signs.count(1)}"
    )

    strings = _copies(draw, 60, 35, LETTERS)
    for name, average in [
        ("`mean`", ss.mean),
        ("`median`, osa", partial(ss.median, metric="osa")),
        ("`median`, weighted", partial(ss.median, metric=ss.WeightedLevenshtein(0.5))),
        ("`median`, feature", partial(ss.median, metric="feature")),
    ]:
        peer = partial(improved_median, strings)
        report.compare(f"{name}, 60 strings of 35", partial(average, strings), "the same", peer, 2)
    for count in (20, 400, 4000):
        strings = _copies(draw, count, 12, LETTERS)
        report.compare(
            f"`set_median`, {count:,} strings of 12",
            partial(ss.set_median, strings, n_jobs=1),
            "RapidFuzz",
            lambda s=strings: s[process.cdist(s, s, scorer=Levenshtein.distance).sum(1).argmin()],
            2,
        )


def _copies(draw, count, length, symbols):
    (original,) = random_strings(draw, 1, length, length, symbols)
    return ss.garble(original, count, 0.3, draw.randrange(2**32), symbols)
