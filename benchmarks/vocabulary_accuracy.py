"""Errors on a vocabulary's words and on all others, beside fuzzy matching with RapidFuzz."""

import csv
import gzip
import json
import random
import re
from dataclasses import dataclass, replace

import numpy as np
from harness import DATA, Report
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein
from wordfreq import top_n_list, zipf_frequency

import stringsom as ss

WORD = re.compile(r"\w+(?:'\w+)*")
CUTOFFS = (75, 80, 85, 90, 95, 100)


@dataclass(frozen=True)
class Task:
    """`vocabulary` is as `correct` takes it; `listed` has the words that count as listed."""

    heard: list
    meant: list
    vocabulary: list
    listed: list

    def errors(self, written):
        """In %: on listed words, on others, and on all. An insertion counts for its own word."""
        errors, counts = np.zeros((2, 2))
        for text, reference, listed in zip(written, self.meant, self.listed, strict=True):
            said, words = words_of(reference), words_of(text)
            counts += np.bincount([word not in listed for word in said], minlength=2)
            for tag, place, own in Levenshtein.editops(said, words):
                errors[int((words[own] if tag == "insert" else said[place]) not in listed)] += 1
        return 100 * np.r_[errors / counts.clip(1), errors.sum() / counts.sum()]

    def summary(self, written):
        return "{:.2f} / {:.2f} / {:.2f}".format(*self.errors(written))


def words_of(text):
    return WORD.findall(text.lower())


def read_rows(name):
    csv.field_size_limit(2**30)
    with gzip.open(DATA / name, "rt", encoding="utf-8", newline="") as file:
        return list(
            map(json.loads, file) if ".jsonl" in name else csv.DictReader(file, dialect="excel-tab")
        )


def books(part, size=100):
    """LibriSpeech. Longer lists are filled up with other texts' words."""
    rows, draw = read_rows(f"vocabulary/librispeech-{part}.jsonl.gz"), random.Random(0)
    pool = sorted({word for row in rows for word in row["vocabulary"]})
    lists = [row["vocabulary"] + draw.sample(pool, size - 100) for row in rows]
    heard, meant = ([row[key] for row in rows] for key in ("heard", "reference"))
    return Task(heard, meant, lists, list(map(set, lists)))


def with_one_list(task, size=100_000):
    """The same texts with the listed words that were said, among others, in one list."""
    said = {
        w
        for text, own in zip(task.meant, task.listed, strict=True)
        for w in text.split()
        if w in own
    }
    others = sorted(set().union(*task.listed) - said)
    terms = sorted([*said, *random.Random(0).sample(others, size - len(said))])
    return replace(task, vocabulary=terms, listed=[set(terms)] * len(task.heard))


def calls(is_wanted):
    """The earnings calls at some positions. Their listed words are the terms' rare ones."""
    rows = [
        row for place, row in enumerate(read_rows("vocabulary/earnings.tsv.gz")) if is_wanted(place)
    ]
    terms = (DATA / "vocabulary" / "earnings-terms.txt").read_text("utf-8").splitlines()
    listed = {word for term in terms for word in words_of(term) if zipf_frequency(word, "en") < 3}
    return Task(
        [row["heard"] for row in rows],
        [row["reference"] for row in rows],
        terms,
        [listed] * len(rows),
    )


def polish(part, column="whisper-large-v2"):
    """Real output under a simulated list: the rare words that were said, and as many others."""
    rows = read_rows(f"transcripts/polish-{part}.tsv.gz")
    said = {w for row in rows for w in words_of(row["reference"]) if zipf_frequency(w, "pl") < 2.5}
    terms = sorted(
        {*said, *random.Random(0).sample(top_n_list("pl", 300_000)[100_000:], len(said))}
    )
    return Task(
        [row[column] for row in rows],
        [row["reference"] for row in rows],
        terms,
        [set(terms)] * len(rows),
    )


def fuzzy_matches(task, cutoff):
    """For each text, its words and (score, start, stop, term) for spans of one to three words."""
    is_shared = isinstance(task.vocabulary[0], str)
    shared = is_shared and [" ".join(words_of(term)) for term in task.vocabulary]
    for row, text in enumerate(task.heard):
        words, terms, found = words_of(text), shared or task.vocabulary[row], []
        spans = [(i, i + size) for size in (1, 2, 3) for i in range(len(words) - size + 1)]
        if spans:
            phrases = [" ".join(words[start:stop]) for start, stop in spans]
            table = process.cdist(
                phrases, terms, scorer=fuzz.ratio, score_cutoff=cutoff, dtype=np.uint8
            )
            scores = table.max(1)
            found = [
                (int(scores[i]), *spans[i], terms[table[i].argmax()]) for i in scores.nonzero()[0]
            ]
        yield words, sorted(found, reverse=True)


def replaced(matches, cutoff):
    """The texts with the best matches that do not overlap."""
    texts = []
    for words, found in matches:
        words, taken = list(words), set()
        for score, start, stop, term in found:
            if score >= cutoff and taken.isdisjoint(range(start, stop)):
                taken.update(range(start, stop))
                words[start:stop] = [term] + [""] * (stop - start - 1)
        texts.append(" ".join(words))
    return texts


def compare(report, name, task, correctors, control=True):
    report.note(f"{name}: errors in % on listed words / on others / on all")
    report.note(f"  as written: {task.summary(task.heard)}")
    if control:  # At the threshold that is best for the test itself, which flatters it.
        matches = list(fuzzy_matches(task, min(CUTOFFS)))
        best = min(CUTOFFS, key=lambda cutoff: task.errors(replaced(matches, cutoff))[2])
        report.note(f"  RapidFuzz at {best}: {task.summary(replaced(matches, best))}")
    for method, corrector in correctors.items():
        report.note(f"  {method}: {task.summary(corrector.correct(task.heard, task.vocabulary))}")


def harm(report, name, texts, vocabulary, corrector):
    """Words of right text that a vocabulary changes."""
    changed = sum(
        len(words_of(change.heard))
        for correction in corrector.review(texts, vocabulary)
        for change in correction.changes
        if change.source == "vocabulary" and words_of(change.heard) != words_of(change.written)
    )
    report.note(f"  {name}: {changed} of {sum(len(words_of(text)) for text in texts):,}")


def calibration(report, name, task, corrector):
    """A change counts as right if undoing it alone adds errors."""
    rows = []
    for correction, reference in zip(
        corrector.review(task.heard, task.vocabulary), task.meant, strict=True
    ):
        said = words_of(reference)
        errors = Levenshtein.distance(said, words_of(correction.text), score_hint=100)
        for change in correction.changes:
            if change.source == "vocabulary" and words_of(change.heard) != words_of(change.written):
                undone = correction.of(correction.original, set(correction.changes) - {change})
                is_right = (
                    Levenshtein.distance(said, words_of(undone.text), score_hint=errors) > errors
                )
                rows.append((change.confidence, is_right))
    confidences, is_right = np.array(rows).T
    bands = np.digitize(confidences, [0.5, 0.7, 0.9])
    for band in np.unique(bands):
        own = bands == band
        means = f"{confidences[own].mean():.2f} → {is_right[own].mean():.2f}"
        report.note(f"  {name}: {means} ({own.sum()})")


def run(report):
    english, bare = ss.Corrector("en"), ss.Corrector()
    untrained = {"no language": bare, "--language en": english}
    for size in (100, 1000):
        tune = books("tune", size)
        fitted = ss.Corrector("en").fit(tune.heard, tune.meant, tune.vocabulary)
        compare(
            report,
            f"LibriSpeech, {size} words a text",
            books("test", size),
            untrained | {"fit": fitted},
        )
    test, held_out = books("test"), calls(lambda place: place % 3)
    large = with_one_list(test)
    compare(report, "LibriSpeech, one list of 100,000", large, untrained, control=False)
    compare(report, "The 14 earnings calls that were held out", held_out, untrained)
    compare(report, "All 22 earnings calls", calls(lambda place: True), untrained)
    compare(
        report, "Polish", polish("test"), {"no language": bare, "--language pl": ss.Corrector("pl")}
    )

    report.note("Words of right text that are changed")
    unsaid = [
        sorted(own - set(text.split())) for text, own in zip(test.meant, test.listed, strict=True)
    ]
    harm(report, "LibriSpeech, its own lists", test.meant, test.vocabulary, english)
    harm(report, "LibriSpeech, 100 irrelevant words a text", test.meant, unsaid, english)
    harm(report, "LibriSpeech, the earnings calls' terms", test.meant, held_out.vocabulary, english)
    harm(report, "Earnings calls, their own terms", held_out.meant, held_out.vocabulary, english)
    harm(report, "Earnings calls, LibriSpeech's 100,000", held_out.meant, large.vocabulary, english)

    report.note("Mean confidence → share of right changes (changes)")
    calibration(report, "LibriSpeech", test, english)
    calibration(report, "Earnings calls", held_out, english)


if __name__ == "__main__":
    run(Report(0))
