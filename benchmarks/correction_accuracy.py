"""The corrector's word error rates on real transcripts, as docs/correction-results.md has them.

    python benchmarks/correction_accuracy.py [untrained unfitted trained curve ablation]

It is fitted on each `tune` half and measured on the `test` half, in lower case and with punctuation
as space. Polish needs Debian's package wpolish.
"""

import sys

import numpy as np
from correction_data import (
    WORD,
    crowd_truth,
    default_model,
    equipped,
    sentences,
    symspell,
    task,
    treebank,
)
from rapidfuzz.distance import Levenshtein
from sklearn.base import clone
from symspellpy import Verbosity

import stringsom as ss
from stringsom.correction import Correction, CorrectionReport
from stringsom.lm import LanguageModel

POLISH = "mms-1b-all", "whisper-small", "whisper-medium", "whisper-large-v2"
LANGUAGES = dict.fromkeys([*POLISH, "together"], "polish")
LANGUAGES |= dict.fromkeys(["ocr", "n-best", "crowd"], "english")
THRESHOLDS = 0, 0.5, 0.7, 0.9


def wer(texts, meant):
    words = ([WORD.findall(text.lower()) for text in side] for side in (texts, meant))
    pairs = list(zip(*words, strict=True))
    errors = sum(Levenshtein.distance(*pair) for pair in pairs)
    return f"{100 * errors / sum(len(said) for _, said in pairs):.2f}"


def show(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def outcome(corrections, meant):
    report = CorrectionReport.of(corrections, meant)
    return wer([correction.text for correction in corrections], meant), report.fixed, report.broken


def by_symspell(speller, text):
    def nearest(match):
        found = speller.lookup(match[0].lower(), Verbosity.TOP) if match[0].isalpha() else []
        return found[0].term if found else match[0]

    return WORD.sub(nearest, text)


def confidence(name, corrections, meant):
    """For each band of confidence, its mean and the share of changes that are right."""
    cells = []
    for threshold in THRESHOLDS:
        kept = [
            Correction.of(one.original, [c for c in one.changes if c.confidence >= threshold])
            for one in corrections
        ]
        cells.append("{}: {} and {}".format(*outcome(kept, meant)))
    show(f"{name}, from a confidence of {THRESHOLDS}", *cells)
    confidences, is_right = [], []
    for correction, text in zip(corrections, meant, strict=True):
        for change in correction.changes:
            if change.written:
                confidences.append(change.confidence)
                is_right.append(spaced(change.written) in spaced(text))
    table, bands = np.c_[confidences, is_right], np.digitize(confidences, THRESHOLDS)
    cells = ("{:.2f}, {:.2f}".format(*table[bands == band].mean(0)) for band in np.unique(bands))
    show(f"{name}, confidence and share right", *cells)


def spaced(text):
    return f" {' '.join(WORD.findall(text.lower()))} "


def untrained():
    show("With only a language", "As written", "SymSpell", "Corrector", "Fixed", "Broken")
    for code, names in ("pl", POLISH), ("en", ["ocr"]):
        corrector, speller = ss.Corrector(code, n_jobs=1), symspell(code)
        tasks = {name: task(name, "test") for name in names}
        meant = tasks[names[0]][1]
        for name, (heard, _) in (*tasks.items(), ("right text", (meant, meant))):
            peer = [by_symspell(speller, text) for text in heard]
            corrections = corrector.review(heard)
            show(name, wer(heard, meant), wer(peer, meant), *outcome(corrections, meant))
            if name == "whisper-small":
                confidence(name, corrections, meant)


def unfitted():
    show("With a model and a list", "Not fitted")
    for name, language in LANGUAGES.items():
        heard, meant = task(name, "test")
        show(name, wer(equipped(language).correct(heard), meant))


def trained():
    show("Fitted", "Base", "Corrector", "Fixed", "Broken")
    for name, language in LANGUAGES.items():
        heard, meant = task(name, "test")
        corrections = clone(equipped(language)).fit(*task(name, "tune")).review(heard)
        before = wer([correction.original for correction in corrections], meant)
        show(name, before, *outcome(corrections, meant))
        if name == "whisper-small":
            confidence(name, corrections, meant)
    for peer in "rover", "t5":
        show(f"crowd, {peer}", wer([row[peer] for row in crowd_truth("test")], meant))


def fitted_wer(corrector, name, count=None):
    (heard, meant), (tested, said) = task(name, "tune"), task(name, "test")
    return wer(clone(corrector).fit(heard[:count], meant[:count]).correct(tested), said)


def curve():
    show("Corrected sentences", *POLISH[:2])
    for count in 50, 200, 800:
        show(count, *(fitted_wer(equipped("polish"), name, count) for name in POLISH[:2]))


def ablation():
    show("Language model", *POLISH[:2])
    ngram, tagged = default_model("polish").ngram_, treebank("polish")
    designs = [(name, reading) for name in ("triples", "cky") for reading in (None, "counts")]
    for architecture, reading in ("ngram", None), *designs, ("default", "counts"):
        text = sentences("polish") if architecture == "default" else tagged
        model = LanguageModel(architecture, reading, n_jobs=1).fit(text, ngram=ngram)
        corrector = clone(equipped("polish")).set_params(language_model=model)
        rates = (fitted_wer(corrector, name) for name in POLISH[:2])
        show(f"{architecture}, {reading or 'as usual'}", *rates)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (untrained, unfitted, trained, curve, ablation)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
