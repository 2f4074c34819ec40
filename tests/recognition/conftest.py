import csv

import numpy as np
import pytest

import stringsom as ss

WORDS = ["vasemmalle", "oikealle", "eteen", "taakse", "hitaasti", "hitaammin", "nopeasti", "seis"]


def garbled_words(count, error_rate=0.5, seed=0):
    copies = [ss.garble(word, count, error_rate, seed + 100 * n) for n, word in enumerate(WORDS)]
    return [copy for each in copies for copy in each], np.repeat(WORDS, count)


@pytest.fixture(scope="session")
def garbled():
    return garbled_words


@pytest.fixture(scope="session")
def trained():
    return ss.StringLVQ().fit(*garbled_words(60))


@pytest.fixture(scope="session")
def english_phones(data_dir):
    with (data_dir / "speech" / "english-phones.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    strings = [row["phones"].split() for row in rows]
    return strings, [row["word"] for row in rows], [row["speaker"] for row in rows]
