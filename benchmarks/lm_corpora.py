"""Language models of large corpora: the memory and time of training, the file, and opening it.

    python benchmarks/lm_corpora.py [polish english lmplz simulated]

`lmplz` needs that program of KenLM's on the PATH. `simulated` trains on 100 million made-up words,
and needs 4 GB of temporary files. Models are kept in any folder that STRINGSOM_MODELS names.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from harness import DATA

import stringsom as ss
from stringsom.decoding.words import tokenize
from stringsom.formats import read_arpa
from stringsom.formats.corpora.sentences import read_sentences

COMMAND = sys.executable, "-m", "stringsom", "lm"
# A process inherits its parent's peak, so a small one starts each command.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)
"""
SYLLABLES = [first + second for first in "bcdfghjklmnprstwz" for second in "aeiouy"]


def show(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def measured(*command):
    """The seconds by the clock, those of the processor, and the peak megabytes."""
    started = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", MEASURE, *map(str, command)])
    return time.perf_counter() - started, *map(float, output.split())


def cost(*command):
    return "{:.1f} s ({:.1f} s of processor time), {:,.0f} MB".format(*measured(*command))


def texts_of(language):
    return [*(DATA / language).glob("*.txt.gz"), *sorted(DATA.glob(f"text/{language}-*"))]


def train_and_open(name, files, folder):
    model = Path(os.environ.get("STRINGSOM_MODELS", folder), f"{name}-default.model")
    measured(*COMMAND, "train", files[0], "-o", model)  # This compiles the kernels.
    show(f"{name}: lm train", cost(*COMMAND, "train", *files, "-o", model))
    ngram = ss.load(model).ngram_
    sizes = ", ".join(f"{len(rows):,}" for rows in (ngram.values, *ngram.tables))
    show(f"{name}: the file", f"{model.stat().st_size / 1e6:,.0f} MB; word n-grams: {sizes}")
    (folder / "one.txt").write_text("ala ma kota\n")
    commands = {
        "import numba, sklearn.base": (sys.executable, "-c", "import numba, sklearn.base"),
        "lm score of one sentence": (*COMMAND, "score", model, folder / "one.txt"),
        "the same in Python": (
            *(sys.executable, "-c"),
            f"import stringsom; stringsom.load({str(model)!r}).score(['ala ma kota'])",
        ),
    }
    runs = np.min([[measured(*command) for command in commands.values()] for _ in range(3)], 0)
    for work, (seconds, busy, megabytes) in zip(commands, runs, strict=True):
        ratios = f"{seconds / runs[0, 0]:.2f} of the import ({busy / runs[0, 1]:.2f} by processor)"
        show(f"{name}: {work}", f"{seconds:.2f} s, {ratios}, {megabytes:,.0f} MB")


def real(language, folder):
    treebanks = sorted((DATA / language).glob("*.conllu.gz"))
    train_and_open(language, [*treebanks, *texts_of(language)], folder)


def lmplz(folder):
    """Both estimate a 3-gram of the same normalised Polish words."""
    if not shutil.which("lmplz"):
        show("lmplz", "skipped: it is not on the PATH")
        return
    text, arpa, model = folder / "words.txt", folder / "words.arpa", folder / "words.model"
    sentences = tokenize(line for path in texts_of("polish") for line in read_sentences(path))
    with text.open("w", encoding="utf-8") as file:
        file.writelines(" ".join(words) + "\n" for words in sentences.unpack() if words)
    options = "-o", 3, "-S", "700M", "-T", folder, "--text", text, "--arpa", arpa
    show("lmplz -S 700M, to ARPA", cost("lmplz", *options))
    train = *COMMAND, "train", text, "--architecture", "ngram", "-o", model
    show("lm train --architecture ngram", cost(*train))
    ours, theirs = ss.load(model).ngram_, read_arpa(arpa)
    numbers = {word: number for number, word in enumerate(ours.words)}
    numbers = np.array([numbers[word] for word in theirs.words], np.int32)
    for order in 1, 2, 3:
        expected = in_order(theirs, order, numbers)
        found = in_order(ours, order, np.arange(len(numbers)))
        assert np.array_equal(found[0], expected[0]), "the n-grams differ"
        probability, backoff = abs(found[1] - expected[1]).max(0) / np.log(10)
        largest = f"{probability:.1e} in log10 probability, {backoff:.1e} in back-off"
        show(f"the same {len(found[0]):,} {order}-grams", f"they differ by at most {largest}")


def in_order(ngram, order, numbers):
    words, values = map(np.concatenate, zip(*ngram.listed(order), strict=True))
    keys = np.ravel_multi_index(numbers[words].T, [len(numbers)] * order)
    rows = keys.argsort()
    return keys[rows], values[rows]


def spelling(rank):
    """A made-up word, the longer the rarer."""
    rest, first = divmod(rank, len(SYLLABLES))
    return SYLLABLES[first] + (spelling(rest) if rest else "")


def simulated(folder):
    """Words drawn by Zipf's law, whose tail never ends: new words and n-grams keep coming."""
    rng, text = np.random.default_rng(0), folder / "simulated.txt"
    with text.open("w") as file:
        for _ in range(100):
            usual, rare = 60_000 ** rng.random(10**6), 60_000 / (1 - rng.random(10**6))
            ranks = np.where(rng.random(10**6) < 0.08, rare, usual).astype(np.int64)
            distinct, places = np.unique(ranks, return_inverse=True)
            words = np.array(list(map(spelling, distinct.tolist())), object)[places]
            file.writelines(" ".join(line) + "\n" for line in words.reshape(-1, 10).tolist())
    train_and_open("simulated", [DATA / "polish" / "train.conllu.gz", text], folder)


if __name__ == "__main__":
    parts = {language: partial(real, language) for language in ("polish", "english")}
    parts |= {"lmplz": lmplz, "simulated": simulated}
    for chosen in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            parts[chosen](Path(temporary))
