"""The voice recognizer's time beside `transcribe`'s on the same recordings, and beside DTW's."""

import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import soundfile
from voice_accuracy import DTW, SETS, splits

import stringsom as ss


def run(report):
    for name in SETS:
        compare(report, name)


def compare(report, name):
    training, tests = next(splits(name, "unseen"))
    takes, words = [take.recording for take in training], [take.word for take in training]
    new = [take.recording for take in tests]
    model, dtw = ss.VoiceRecognizer(n_jobs=1), DTW(training)
    work = f"Train on {len(takes)} takes, {name}"
    report.compare(
        work, lambda: model.fit(takes, words), "transcribe", lambda: ss.transcribe(takes, 1), 1 / 3
    )
    work = f"Recognize {len(new)} takes, {name}"
    report.compare(
        work, lambda: model.top(new), "transcribe", lambda: ss.transcribe(new, 1), 1 / 1.5
    )
    report.compare(
        work, lambda: model.top(new), "librosa's DTW", lambda: [*map(dtw.recognize, new)], 2
    )

    joined = np.concatenate([samples for samples, _ in new]), new[0][1]
    seconds = len(joined[0]) / joined[1]
    work = f"Spot in {seconds:.0f} s, {name}"
    report.compare(
        work,
        lambda: model.spot(joined),
        "librosa's DTW, one find a take",
        lambda: dtw.spot(joined),
        2,
    )
    if name == SETS[-1]:
        spot_in_an_hour(report, model, joined)


def spot_in_an_hour(report, model, recording):
    samples, rate = recording
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "hour.wav")
        with soundfile.SoundFile(path, "w", rate, 1) as file:
            while file.frames < 3600 * rate:
                file.write(samples)
        process, started = psutil.Process(), time.perf_counter()
        before, finds = process.memory_info().rss, model.spot(path)
        seconds, grown = time.perf_counter() - started, process.memory_info().rss - before
    report.note(
        f"An hour: {len(finds):,} finds in {seconds:.0f} s; memory grew {grown / 1e6:.0f} MB"
    )
