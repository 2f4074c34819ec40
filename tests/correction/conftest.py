import random

import pytest

from stringsom.lm import LanguageModel

SUBJECTS = ["the gardener", "the merchant", "my neighbour", "a stranger", "the captain"]
VERBS = ["carried", "painted", "ordered", "measured", "returned", "borrowed"]
OBJECTS = ["the hammer", "a lantern", "the mirror", "some timber", "the harness", "a blanket"]
TIMES = ["this morning", "last summer", "before dinner", "on monday", "in the meantime"]


@pytest.fixture(scope="session")
def sentences():
    choose = random.Random(0).choice
    return [" ".join(map(choose, (SUBJECTS, VERBS, OBJECTS, TIMES))) for _ in range(300)]


@pytest.fixture(scope="session")
def forms(sentences):
    return sorted({word for sentence in sentences for word in sentence.split()})


@pytest.fixture(scope="session")
def scanned(sentences):
    """Simulated: a scanner that often reads m as rn and h as li, and sometimes drops a space."""
    chance = random.Random(1).random
    errors = {"m": ("rn", 0.3), "h": ("li", 0.2), " ": ("", 0.03)}

    def read(letter):
        wrong, rate = errors.get(letter, ("", 0))
        return wrong if chance() < rate else letter

    return ["".join(map(read, sentence)) for sentence in sentences]


@pytest.fixture(scope="session")
def model(sentences):
    extra = ["we saw the sea", "they want to see it", "come and see", "by the sea"] * 20
    return LanguageModel("ngram").fit([*sentences, *extra])
