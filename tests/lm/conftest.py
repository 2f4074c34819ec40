"""A toy inflecting language: an adjective agrees with its noun, and a preposition governs case."""

import copy
import math
import random
from dataclasses import replace

import pytest

from stringsom.formats.corpora.conllu import read_conllu
from stringsom.lm import LanguageModel, NBest

NOUNS = {
    "Masc": ["kot", "plot", "mot", "lot", "hamak", "robak", "kran", "baran"],
    "Fem": ["ryb", "szaf", "map", "lamp", "kur", "traw", "krow", "sow"],
}
ADJECTIVES = ["mal", "star", "now", "dobr", "ladn", "bial"]
NOUN_ENDINGS = {"Masc": {"Nom": "", "Ins": "em"}, "Fem": {"Nom": "a", "Ins": "ą"}}
ADJECTIVE_ENDINGS = {"Masc": {"Nom": "y", "Ins": "ym"}, "Fem": {"Nom": "aja", "Ins": "oju"}}


def phrase(rng, case):
    gender = rng.choice(list(NOUNS))
    noun, adjective = rng.choice(NOUNS[gender]), rng.choice(ADJECTIVES)
    feats = f"Case={case}|Gender={gender}|Number=Sing"
    tail = f"sg:{case.lower()}:{gender[0].lower()}"
    return [
        (adjective + ADJECTIVE_ENDINGS[gender][case], adjective + "y", "ADJ", f"adj:{tail}", feats),
        (
            noun + NOUN_ENDINGS[gender][case],
            noun + NOUN_ENDINGS[gender]["Nom"],
            "NOUN",
            f"subst:{tail}",
            feats,
        ),
    ]


def rows(rng):
    verb = rng.choice(["stoi", "leży", "śpi"])
    words = [
        *phrase(rng, "Nom"),
        (verb, verb, "VERB", "fin:sg:ter", "Number=Sing|Person=3"),
        ("za", "za", "ADP", "prep:ins", "_"),
        *phrase(rng, "Ins"),
        (".", ".", "PUNCT", "interp", "_"),
    ]
    arcs = ["2 amod", "3 nsubj", "0 root", "6 case", "6 amod", "3 obl", "3 punct"]
    return [(*word, *arc.split()) for word, arc in zip(words, arcs, strict=True)]


@pytest.fixture(scope="session")
def treebank_file(tmp_path_factory):
    rng, lines = random.Random(0), []
    for number in range(60):
        lines.append(f"# sent_id = {number}")
        lines += ["\t".join([str(i), *row, "_", "_"]) for i, row in enumerate(rows(rng), 1)]
        lines.append("")
    path = tmp_path_factory.mktemp("lm") / "toy.conllu"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def treebank(treebank_file):
    return list(read_conllu(treebank_file))


@pytest.fixture(scope="session")
def model(treebank):
    return LanguageModel(shape=(5, 5)).fit(treebank)


@pytest.fixture(scope="session")
def tuned(model):
    """As tuning leaves a model: with weights that count in full, and a sharpness of its own."""
    model = copy.copy(model)
    model.decoder_ = replace(model.decoder_, sharpness=0.8, reach=math.inf)
    return model


@pytest.fixture(scope="session")
def lists():
    """Lists in which one word of a rival has another ending, and the scores are only noise."""
    rng, made = random.Random(1), []
    for number in range(60):
        said = [row[0] for row in rows(rng)[:-1]]
        texts = [" ".join(said)]
        for place, case in (0, "Ins"), (1, "Ins"), (4, "Nom"), (5, "Nom"):
            rival = phrase(rng, case)[place % 4][0]
            texts.append(" ".join([*said[:place], rival, *said[place + 1 :]]))
        made.append(NBest(f"u{number}", texts, [rng.gauss(-5, 0.1) for _ in texts], texts[0]))
    return made
