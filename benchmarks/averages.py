"""Medians beside the `Levenshtein` package; set medians, Hamming and indels beside RapidFuzz."""

import itertools
import random
from functools import partial

import Levenshtein
import numpy as np
from harness import geometric_mean
from rapidfuzz import process
from rapidfuzz.distance import Hamming, Indel
from samples import LETTERS, random_strings
from scipy.spatial import distance

import stringsom as ss

SIZES = [*itertools.product((10, 60, 400), (10, 35)), (10, 120), (60, 120)]
NAMES = ("hamming", "om")


def improved_median(strings):
    median = Levenshtein.median(strings)
    while (better := Levenshtein.median_improve(median, strings)) != median:
        median = better
    return median


def run(report):
    draw = random.Random(report.seed)
    for part in (medians, other_averages, long_reads, sequences_of_states):
        part(report, draw)


def medians(report, draw):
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


def other_averages(report, draw):
    strings = _copies(draw, 60, 35, LETTERS)
    learned = ss.EditModel.from_pairs(strings, [ss.median(strings)] * len(strings))
    for name, average in [
        ("`mean`", ss.mean),
        ("`median`, osa", partial(ss.median, metric="osa")),
        ("`median`, weighted", partial(ss.median, metric=ss.WeightedLevenshtein(0.5))),
        ("`median`, feature", partial(ss.median, metric="feature")),
        ("`median`, learned costs", partial(ss.median, metric=learned)),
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


def long_reads(report, draw):
    """`median_improve` would take hours, so the peer only drafts a median."""
    reads = _copies(draw, 10, 4500, "ACGT", 0.1)
    ours, peer = partial(ss.median, reads), partial(Levenshtein.median, reads)
    report.compare("`median`, 10 reads of 4,500", ours, "`median` alone", peer, 2)


def sequences_of_states(report, draw):
    for count, length in ((2000, 8), (1000, 72), (300, 1000)):
        strings = random_strings(draw, count, length, length, "ABCDEF")
        work, codes = f"{count:,} × {count:,} of {length:,}", np.array(strings).view(np.int32)
        rows = codes.reshape(count, length).astype(float)
        hamming, om = (partial(ss.cdist, strings, strings[::-1], name, n_jobs=1) for name in NAMES)
        peer = partial(process.cdist, strings, strings[::-1])
        report.compare(
            f"`cdist`, hamming, {work}",
            hamming,
            "RapidFuzz",
            partial(peer, scorer=Hamming.distance),
            2,
        )
        by_scipy = partial(distance.cdist, rows, rows, "hamming")
        report.compare(f"`cdist`, hamming, {work}", hamming, "SciPy", by_scipy, 2)
        report.compare(
            f"`cdist`, om, {work}",
            om,
            "RapidFuzz's `Indel`",
            partial(peer, scorer=Indel.distance),
            2,
        )


def _copies(draw, count, length, symbols, error_rate=0.3):
    (original,) = random_strings(draw, 1, length, length, symbols)
    return ss.garble(original, count, error_rate, draw.randrange(2**32), symbols)
