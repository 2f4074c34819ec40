"""The real transcripts, language models and word lists of the corrector's benchmarks.

The language models take a minute to train. They are kept in the folder that STRINGSOM_MODELS names,
if it names one.
"""

import csv
import gzip
import lzma
import os
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from harness import DATA
from symspellpy import SymSpell
from wordfreq import get_frequency_dict

import stringsom as ss
from stringsom.formats import read_conllu, read_hypotheses
from stringsom.lm import LanguageModel

TOGETHER = "whisper-large-v2", "mms-1b-all", "whisper-medium"
WORD = re.compile(r"\w+")
WORD_LISTS = {"polish": Path("/usr/share/dict/polish"), "english": DATA / "spelling" / "words.txt"}


def rows_of(name):
    csv.field_size_limit(1 << 24)
    with gzip.open(DATA / "transcripts" / f"{name}.tsv.gz", "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def task(name, half):
    """What was heard and what was meant in the "tune" or the "test" half of a set."""
    if name == "n-best":
        lists = list(read_hypotheses(DATA / "nbest" / f"librispeech-{half}.jsonl.gz"))
        return lists, [item.reference for item in lists]
    if name == "crowd":
        copies, rows = defaultdict(list), crowd_truth(half)
        for row in rows_of("crowd"):
            copies[row["task"]].append(row["text"])
        return [copies[row["task"]] for row in rows], [row["reference"] for row in rows]
    rows = rows_of(f"ocr-{half}" if name == "ocr" else f"polish-{half}")
    heard = [[row[one] for one in TOGETHER] if name == "together" else row[name] for row in rows]
    return heard, [row["reference"] for row in rows]


def crowd_truth(half):
    return rows_of("crowd-truth")[half == "test" :: 2]


def treebank(language):
    return [s for path in sorted((DATA / language).glob("*.conllu.gz")) for s in read_conllu(path)]


def sentences(language):
    """The treebank, and all the plain text."""
    found = treebank(language)
    for path in [*(DATA / language).glob("*.txt.gz"), *sorted(DATA.glob(f"text/{language}-*"))]:
        with (gzip if path.suffix == ".gz" else lzma).open(path, "rt", encoding="utf-8") as file:
            found += file.read().splitlines()
    return found


@cache
def default_model(language):
    folder = os.environ.get("STRINGSOM_MODELS")
    path = Path(folder or "", f"{language}-default.model")
    if folder and path.exists():
        return ss.load(path)
    model = LanguageModel().fit(sentences(language))
    if folder:
        model.save(path)
    return model


@cache
def equipped(language):
    """An untrained corrector with the default model and the word list. Its clones share both."""
    words = WORD_LISTS[language].read_text(encoding="utf-8").split()
    return ss.Corrector(None, default_model(language), words, n_jobs=1)


def symspell(code):
    """SymSpell within two edits, on all of wordfreq's words."""
    speller = SymSpell(max_dictionary_edit_distance=2)
    for word, share in get_frequency_dict(code).items():
        speller.create_dictionary_entry(word, round(share * 1e9))
    return speller
