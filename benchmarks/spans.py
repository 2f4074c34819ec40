"""`find` beside edlib's infix mode and RapidFuzz's `partial_ratio_alignment`."""

import random
from functools import partial

import edlib
from rapidfuzz import fuzz

import stringsom as ss

LETTERS = "abcdefghijklmnopqrstuvwxyz "


def planted(rng, symbols, length, size, copies=1):
    """A random pattern, and a random text that holds copies of it with 10% errors."""
    pattern = "".join(rng.choices(symbols, k=length))
    noisy = ss.garble(pattern, copies, 0.1, rng.randrange(2**31), alphabet=symbols)
    gaps = ["".join(rng.choices(symbols, k=size // (copies + 1))) for _ in range(copies + 1)]
    return pattern, "".join(gap + copy for gap, copy in zip(gaps, [*noisy, ""], strict=True))


def run(report):
    rng = random.Random(report.seed)
    for symbols, length, size, copies in [
        (LETTERS, 12, 100, 1),
        (LETTERS, 12, 1_000, 1),
        (LETTERS, 12, 1_000_000, 1),
        (LETTERS, 12, 1_000_000, 10_000),
        (LETTERS, 100, 1_000_000, 1),
        ("ACGT", 24, 5_000_000, 1),
        ("ACGT", 150, 1_000_000, 1),
        ("ACGT", 1_000, 1_000_000, 1),
    ]:
        pattern, text = planted(rng, symbols, length, size, copies)
        kind = "bases" if symbols == "ACGT" else "letters"
        work = f"find, {length:,} in {size:,} simulated {kind}, planted {copies:,}×"
        ours, infix = (
            partial(ss.find, pattern, text),
            partial(edlib.align, pattern, text, "HW", "locations"),
        )
        assert ours()[0].distance == infix()["editDistance"]
        report.compare(work, ours, "edlib", infix, target=2)
        if copies == 1:  # It gives one span, of the pattern's length, and counts no substitutions.
            report.compare(
                work, ours, "RapidFuzz", partial(fuzz.partial_ratio_alignment, pattern, text)
            )
    pattern, text = planted(rng, LETTERS, 12, 1_000_000)
    metrics = {
        "weighted": ss.WeightedLevenshtein(substitutions={("rn", "m"): 0.2, ("c", "e"): 0.5}),
        "learned": ss.EditModel.from_pairs(ss.garble(LETTERS, 200, 0.1), [LETTERS] * 200),
    }
    for name, metric in metrics.items():
        report.compare(
            f"find, 12 in 1,000,000 simulated letters, {name} costs",
            partial(ss.find, pattern, text, metric),
            "edlib, at unit costs",
            partial(edlib.align, pattern, text, "HW", "locations"),
        )
