"""The corrector against symspellpy's `lookup_compound`, on real transcripts and the same words."""

import tempfile
import time
from pathlib import Path

from correction_data import equipped, symspell, task
from harness import best_time, duration, peak_megabytes
from sklearn.base import clone

import stringsom as ss

SETS = {"pl": ("polish", ["mms-1b-all", "whisper-small"]), "en": ("english", ["ocr"])}


def run(report):
    for code, (language, names) in SETS.items():
        ss.Corrector(words=["compile", "kernels"]).correct(["kernals"])
        started = time.perf_counter()
        untrained = ss.Corrector(code, n_jobs=1)
        untrained.correct(["start"])
        built = time.perf_counter()
        speller = symspell(code)
        peer_start = time.perf_counter() - built
        report.record(f"Start, {code}", built - started, "symspellpy", peer_start)
        for name in names:
            heard = task(name, "test")[0]
            # symspellpy's time grows with the square of a text's length, so it gets sentences.
            lines = [line for text in heard for line in text.split(". ")]
            peer = best_time(lambda: [speller.lookup_compound(line, 2) for line in lines])  # noqa: B023
            trained = clone(equipped(language)).fit(*task(name, "tune"))
            for label, corrector, target in ("untrained", untrained, 5), ("trained", trained, 1):
                measure(report, f"{name}, {label}", corrector, heard, peer, target)
        one = "Poszedł do skepikarza po chleb." if code == "pl" else "Each contaner gets a name."
        report.compare(
            f"One sentence, {code}, untrained",
            lambda: untrained.correct([one]),  # noqa: B023
            "lookup_compound",
            lambda: speller.lookup_compound(one, 2),  # noqa: B023
        )
        reopen(report, trained)
    for copies in 2, 20:
        stream = (text for _ in range(copies) for text in heard)
        peak = peak_megabytes(lambda: sum(1 for _ in untrained.review_stream(stream)))  # noqa: B023
        report.note(f"A stream of {copies * len(heard):,} pages peaks at {peak:.0f} MB")


def measure(report, work, corrector, heard, peer_seconds, target):
    corrector.correct(heard[:10])
    seconds = best_time(lambda: corrector.correct(heard))
    report.record(work, seconds, "lookup_compound", peer_seconds, target)
    report.note(f"{duration(seconds / sum(len(text.split()) for text in heard))} a word")


def reopen(report, corrector):
    with tempfile.TemporaryDirectory() as folder:
        corrector.save(path := Path(folder, "corrector.model"))
        seconds = best_time(lambda: ss.load(path).correct(["start"]))
        size = path.stat().st_size / 1e6
    report.note(f"The trained corrector is {size:.0f} MB, and starts in {duration(seconds)}")
