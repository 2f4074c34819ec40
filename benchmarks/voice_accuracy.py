"""The voice recognizer's errors beside those of dynamic time warping (DTW), on real recordings.

python benchmarks/voice_accuracy.py [takes|changes|unknown|spotting|curve|encoder|strings]...
"""

import sys
from functools import cache, partial
from typing import NamedTuple

import librosa
import numpy as np
import soundfile
import soxr
from harness import DATA
from recognition_accuracy import read_corpus, read_rows
from sklearn.metrics import roc_auc_score

import stringsom as ss
from stringsom.audio.encoder import encode

SETS = ("digits", "arabic")
CONDITIONS = [(name, mode) for name in SETS for mode in ("same", "unseen")]
TEST_TAKES = range(3, 8)
ENCODER = "facebook/wav2vec2-base-960h"
RATE = 16_000


class Take(NamedTuple):
    recording: tuple
    word: str
    speaker: str
    number: int


@cache
def read(path):
    return soundfile.read(DATA / "recordings" / path, dtype="float32")


@cache
def read_takes(name):
    rows = read_rows(f"recordings/{name}.tsv")
    return [Take(read(r["path"]), r["word"], r["speaker"], int(r["take"])) for r in rows]


def splits(name, mode, count=None):
    """For each speaker, the takes to train on and that speaker's takes 3 to 7.

    "same" trains on the speaker's takes 0 to 2, "unseen" on take k of the (k + 1)th next speaker.
    """
    takes = read_takes(name)
    speakers = sorted({take.speaker for take in takes})
    for place, speaker in enumerate(speakers):
        others = speakers[place + 1 :] + speakers[:place]
        numbers = 1 + max(take.number for take in takes)
        chosen = {(speaker, k) for k in range(3)}
        if mode == "unseen":
            turns = (divmod(k, len(others)) for k in range(count or 5))
            chosen = {(others[other], (turn + other) % numbers) for turn, other in turns}
        training = [take for take in takes if (take.speaker, take.number) in chosen]
        yield training, [t for t in takes if t.speaker == speaker and t.number in TEST_TAKES]


def first_words(takes):
    """The three fifths of the words that count as known."""
    words = sorted({take.word for take in takes})
    return set(words[: len(words) * 3 // 5])


class Ours:
    def __init__(self, takes, encoder=None):
        self.model = ss.VoiceRecognizer(encoder, n_jobs=1)
        self.model.fit([take.recording for take in takes], [take.word for take in takes])

    def recognize(self, recording):
        best = self.model.top([recording])
        return best.labels[0, 0], best.probabilities[0, 0]

    def spot(self, recording):
        return self.model.spot(recording, 0)


def at_rate(recording, rate, is_trimmed):
    samples = soxr.resample(*recording, rate)
    sizes = {"frame_length": rate // 40, "hop_length": rate // 100}
    return librosa.effects.trim(samples, top_db=30, **sizes)[0] if is_trimmed else samples


def mfccs(recording, rate, is_trimmed, is_centred=True):
    """12 MFCCs and their deltas, a hundred a second."""
    sizes = {"n_mfcc": 13, "n_mels": 26, "n_fft": rate // 40, "hop_length": rate // 100}
    frames = librosa.feature.mfcc(y=at_rate(recording, rate, is_trimmed), sr=rate, **sizes)[1:]
    frames -= is_centred * frames.mean(axis=1, keepdims=True)
    return np.vstack([frames, librosa.feature.delta(frames, width=5, mode="nearest")]).T


def encoded(recording, rate, is_trimmed):
    return encode(ENCODER, np.pad(at_rate(recording, RATE, is_trimmed), RATE // 12))[3:-3]


class DTW:
    """The nearest take, under the cosine distance of frames."""

    def __init__(self, takes, features=mfccs):
        self.features, self.rate = features, takes[0].recording[1]
        self.templates = [(take.word, self.frames(take.recording)) for take in takes]

    def frames(self, recording, is_trimmed=True):
        frames = self.features(recording, self.rate, is_trimmed)
        return frames / (np.linalg.norm(frames, axis=1, keepdims=True) + 1e-9)

    def recognize(self, recording):
        frames, scored = self.frames(recording), []
        for word, template in self.templates:
            costs = librosa.sequence.dtw(C=1 - template @ frames.T, backtrack=False)
            scored.append((word, -costs[-1, -1] / sum(costs.shape)))
        return max(scored, key=lambda pair: pair[1])

    def spot(self, recording):
        """The best place of each take."""
        frames, finds = self.frames(recording, is_trimmed=False), []
        for word, template in self.templates:
            costs, path = librosa.sequence.dtw(C=1 - template @ frames.T, subseq=True)
            start, end = path[[-1, 0], 1] / 100
            finds.append((start, end, word, -costs[-1].min() / len(template)))
        return finds


MODELS = {
    "VoiceRecognizer": Ours,
    "DTW, centred": DTW,
    "DTW, not centred": partial(DTW, features=partial(mfccs, is_centred=False)),
}


@cache
def trained(make, name, mode, count=None, is_partial=False):
    """Each speaker's model, the words that it knows, and its test takes."""
    models = []
    for training, tests in splits(name, mode, count):
        known = first_words(tests) if is_partial else {take.word for take in tests}
        models.append((make([take for take in training if take.word in known]), known, tests))
    return models


def error(make, name, mode, change=lambda recording, random: recording, count=None):
    random = np.random.default_rng(0)
    return 100 * np.mean(
        [
            model.recognize(change(take.recording, random))[0] != take.word
            for model, _, tests in trained(make, name, mode, count)
            for take in tests
        ]
    )


def in_silence(level, recording, random):
    samples, rate = recording
    before, after = random.normal(0, level * np.abs(samples).max(), (2, rate)).astype(np.float32)
    return np.concatenate([before, samples, after]), rate


def noise_of(name, count, rate, random):
    noise, own_rate = read(f"{name}.flac")
    start = random.integers(len(noise) - 4 * own_rate)
    return soxr.resample(noise[start : start + 4 * own_rate], own_rate, rate)[:count]


def in_noise(name, recording, random):
    samples, rate = recording
    noise = noise_of(name, len(samples), rate, random)
    return samples + noise * samples.std() / noise.std() * 10 ** (-15 / 20), rate


def resampled(recording, random):
    other = 8000 if recording[1] > 8000 else 44_100
    return soxr.resample(*recording, other), other


CHANGES = {
    "A second of silence": partial(in_silence, 0),
    "A second of faint noise": partial(in_silence, 1e-3),
    "Boiler at 15 dB": partial(in_noise, "boiler"),
    "Washing machine at 15 dB": partial(in_noise, "washing_machine"),
    "A quarter of the volume": lambda recording, random: (recording[0] / 4, recording[1]),
    "Another sample rate": resampled,
}


def print_row(title, figures, digits=1):
    print(f"| {title} | {' | '.join(f'{figure:.{digits}f}' for figure in figures)} |", flush=True)


def takes():
    for title, make in MODELS.items():
        print_row(title, [error(make, *condition) for condition in CONDITIONS])


def changes():
    for title, change in CHANGES.items():
        for name, make in MODELS.items():
            print_row(f"{title}, {name}", [error(make, *each, change) for each in CONDITIONS])


def encoder():
    models = {"With the encoder": partial(Ours, encoder=ENCODER)}
    models["DTW on the encoder's frames"] = partial(DTW, features=encoded)
    for title, make in models.items():
        print_row(f"{title}, unseen", [error(make, name, "unseen") for name in SETS])


def curve():
    for count in (1, 2, 5, 15, 100):
        print_row(
            f"{count} takes, unseen", [error(Ours, name, "unseen", count=count) for name in SETS]
        )


def unknown():
    for title, make in MODELS.items():
        results = [known_and_confidence(make, *condition) for condition in CONDITIONS]
        print_row(f"AUC, {title}", [roc_auc_score(*result) for result in results], 3)
    results = [known_and_confidence(Ours, *condition) for condition in CONDITIONS]
    print_row("Known, accepted at 0.5", [100 * np.mean(c[k] >= 0.5) for k, c in results])
    print_row("Unknown, accepted at 0.5", [100 * np.mean(c[~k] >= 0.5) for k, c in results])
    print_row("Highest confidence in noise", [loudest_alarm(*each) for each in CONDITIONS], 2)


@cache
def known_and_confidence(make, name, mode):
    rows = [
        (take.word in known, model.recognize(take.recording)[1])
        for model, known, tests in trained(make, name, mode, is_partial=True)
        for take in tests
    ]
    return tuple(map(np.array, zip(*rows, strict=True)))


def loudest_alarm(name, mode):
    random = np.random.default_rng(0)
    return max(
        model.recognize((noise_of(noise, RATE, RATE, random), RATE))[1]
        for model, _, _ in trained(Ours, name, mode, is_partial=True)
        for noise in ("boiler", "washing_machine") * 10
    )


def is_right(finds, word, start, end):
    """Whether the most confident find is that word, with its middle in that place."""
    first, last, found, _ = max(finds, key=lambda find: find[3], default=(0, 0, None, 0))
    return found == word and start <= (first + last) / 2 <= end


def spliced_error(make, name, mode):
    random, results = np.random.default_rng(0), []
    for model, known, tests in trained(make, name, mode, is_partial=True):
        others = [take.recording[0] for take in tests if take.word not in known]
        for (samples, rate), word, *_ in (take for take in tests if take.word in known):
            before, after = (others[place] for place in random.integers(len(others), size=2))
            finds = model.spot((np.concatenate([before, samples, after]), rate))
            place = len(before) / rate, (len(before) + len(samples)) / rate
            results.append(is_right(finds, word, *place))
    return 100 - 100 * np.mean(results)


@cache
def finds_in_streams(name, mode, are_known):
    """The confidences of the finds in each speaker's known or unknown words, and the hours."""
    confidences, hours = [], 0
    for model, known, tests in trained(Ours, name, mode, is_partial=True):
        chosen = [take for take in tests if (take.word in known) == are_known]
        rate = chosen[0].recording[1]
        finds = model.spot((np.concatenate([take.recording[0] for take in chosen]), rate))
        ends = np.cumsum([len(take.recording[0]) / rate for take in chosen])
        hours += ends[-1] / 3600
        if not are_known:
            confidences += [find.confidence for find in finds]
            continue
        for take, start, end in zip(chosen, [0, *ends[:-1]], ends, strict=True):
            own = [find.confidence for find in finds if is_right([find], take.word, start, end)]
            confidences.append(max(own, default=0))
    return np.array(confidences), hours


def spotting():
    for title, make in MODELS.items():
        print_row(f"Spliced, {title}", [spliced_error(make, *each) for each in CONDITIONS])
    for least in (0.5, 0.9, 0.99):
        found = [finds_in_streams(*each, True)[0] >= least for each in CONDITIONS]
        print_row(f"Found at {least}", [100 * each.mean() for each in found])
        alarms = [finds_in_streams(*each, False) for each in CONDITIONS]
        rates = [(confidences >= least).sum() / hours for confidences, hours in alarms]
        print_row(f"False alarms an hour of other words at {least}", rates, 0)


def strings():
    """The same splicing, of strings of unseen speakers."""
    for name in ("english-phones", "english-letters", "arabic-phones", "arabic-letters"):
        corpus, random = read_corpus(name), np.random.default_rng(0)
        words = np.unique(corpus.labels)
        is_known, is_test = np.isin(corpus.labels, words[: len(words) * 3 // 5]), corpus.folds == 0
        model = ss.StringLVQ(n_jobs=1).fit(*corpus.take(np.flatnonzero(is_known & ~is_test)))
        tests, labels = corpus.take(random.permutation(np.flatnonzero(is_known & is_test))[:400])
        others, results = corpus.take(np.flatnonzero(~is_known & is_test))[0], []
        for string, word in zip(tests, labels, strict=True):
            before, after = (others[place] for place in random.integers(len(others), size=2))
            finds = model.spot(before + string + after, 0)
            results.append(is_right(finds, word, len(before), len(before + string)))
        figures = 100 - 100 * np.array([model.score(tests, labels), np.mean(results)])
        print_row(f"{name}: alone, spliced", figures)


if __name__ == "__main__":
    parts = (takes, changes, unknown, spotting, curve, strings, encoder)
    print(f"| Error in % | {' | '.join(map(' '.join, CONDITIONS))} |\n" + "|---" * 5 + "|")
    for part in parts:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
