"""The corrector against symspellpy's `lookup_compound`, on real transcripts and the same words."""

import tempfile
import time
from collections import deque
from functools import partial
from pathlib import Path

from correction_data import equipped, symspell, task
from harness import best_time, duration, peak_megabytes
from sklearn.base import clone

import stringsom as ss

SETS = {
    "pl": ("polish", ["mms-1b-all", "whisper-small"], "Poszedł do skepikarza po chleb."),
    "en": ("english", ["ocr"], "Each contaner gets a name."),
}


def run(report):
    ss.Corrector(words=["compile", "kernels"]).correct(["kernals"])
    for code in SETS:
        compare(report, code)
    corrector, pages = ss.Corrector("en", n_jobs=1), task("ocr", "test")[0]
    corrector.correct(pages)
    for copies in 2, 20:
        stream = corrector.review_stream(page for _ in range(copies) for page in pages)
        peak = peak_megabytes(partial(deque, stream, 0))
        report.note(f"A stream of {copies * len(pages):,} pages peaks at {peak:.0f} MB")


def compare(report, code):
    (language, names, sentence), started = SETS[code], time.perf_counter()
    untrained = ss.Corrector(code, n_jobs=1)
    untrained.correct([sentence])
    built = time.perf_counter()
    speller = symspell(code)
    report.record(f"Start, {code}", built - started, "symspellpy", time.perf_counter() - built)

    def by_peer(lines):
        return [speller.lookup_compound(line, 2) for line in lines]

    for name in names:
        heard, trained = task(name, "test")[0], clone(equipped(language)).fit(*task(name, "tune"))
        # symspellpy's time grows with the square of a text's length, so it gets sentences.
        peer = best_time(partial(by_peer, [line for text in heard for line in text.split(". ")]))
        measure(report, f"{name}, untrained", untrained, heard, peer, 5)
        measure(report, f"{name}, trained", trained, heard, peer, 1)
    ours, peer = partial(untrained.correct, [sentence]), partial(by_peer, [sentence])
    report.compare(f"One sentence, {code}, untrained", ours, "lookup_compound", peer)
    reopen(report, trained)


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
