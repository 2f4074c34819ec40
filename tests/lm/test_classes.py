import sys

import numpy as np
import pytest

import stringsom as ss
from stringsom.decoding.words import BOUNDARIES
from stringsom.lm import SimpleSOM, Word
from stringsom.lm.morphology import morfeusz
from stringsom.lm.morphology.classes import classify
from stringsom.lm.morphology.corpus import ClassCorpus


def classes_of(lexicon, word):
    found = lexicon.analyse([*BOUNDARIES, word])
    pairs = zip(found.classes[2, : found.sizes[2]], found.shares[2].tolist(), strict=False)
    return {lexicon.classes.name(index): share for index, share in pairs}


def lexicon_of(sentences, ask_morfeusz=False):
    return ClassCorpus.from_treebank(sentences, "universal", ask_morfeusz).lexicon


@pytest.mark.kernels
def test_a_word_keeps_its_ambiguity():
    words = [Word("saw", upos="VERB")] * 300 + [Word("saw", upos="NOUN")] * 100
    shares = classes_of(lexicon_of([words]), "saw")
    assert shares == pytest.approx({"VERB": 0.75, "NOUN": 0.25}, abs=0.01)


@pytest.mark.kernels
def test_an_unknown_word_is_guessed_from_its_ending(treebank):
    lexicon = lexicon_of(treebank)
    assert next(iter(classes_of(lexicon, "żyrafą"))) == "NOUN Ins Sing Fem"
    assert next(iter(classes_of(lexicon, "zielonym"))) == "ADJ Ins Sing Masc"
    assert sum(classes_of(lexicon, "猫" * 50).values()) == pytest.approx(1)


def test_an_unseen_form_takes_its_gender_from_a_known_lemma():
    def noun(form, lemma, case, gender):
        return Word(form, lemma, "NOUN", feats=f"Case={case}|Gender={gender}")

    words = [noun(stem + "ami", stem + "a", "Ins", "Fem") for stem in ("ryb", "map", "kur")]
    words += [noun("oknami", "okno", "Ins", "Neut"), noun("sitno", "sitno", "Nom", "Neut")]
    lexicon = lexicon_of([words])
    assert next(iter(classes_of(lexicon, "sitnami"))) == "NOUN Ins Neut"
    assert next(iter(classes_of(lexicon, "lwami"))) == "NOUN Ins Fem"


def test_a_common_function_word_is_a_class_of_its_own(treebank):
    assert classes_of(lexicon_of(treebank), "za") == {"ADP “za”": 1}


@pytest.mark.parametrize(
    ("tags", "features"),
    [
        (["subst:sg:nom", "subst:pl:gen", "prep:gen", "prep:loc"], {"gen/loc/nom", "pl/sg"}),
        (["NFS1---", "NFP2---", "R--2---"], {"2F", "3P/3S", "42/41"}),
        (["NN", "NNS", "VBZ"], set()),
    ],
)
def test_positional_tags_are_split_into_attributes(tags, features):
    classes, codes = classify(
        [Word("w", xpos=tag) for tag in tags], ["w"] * len(tags), "positional"
    )
    assert set(classes.features) == features
    assert len(set(codes)) == len(tags)


def test_a_huge_tagset_is_cut_down():
    words = [Word("w", upos=f"P{n % 900}", feats=f"Case={n}") for n in range(5000)]
    classes, codes = classify(words, ["w"] * len(words), "universal")
    assert len(classes) <= 1500
    assert set(codes) == set(range(1, len(classes)))


def test_morfeusz_knows_what_the_ending_hides(treebank):
    pytest.importorskip("morfeusz2")
    assert next(iter(classes_of(lexicon_of(treebank), "mężczyzna"))) == "NOUN Nom Sing Fem"
    assert next(iter(classes_of(lexicon_of(treebank, True), "mężczyzna"))) == "NOUN Nom Sing Masc"


def test_a_model_says_when_its_morfeusz_is_not_there(treebank, tmp_path, monkeypatch):
    pytest.importorskip("morfeusz2")
    model = SimpleSOM(shape=(3, 3), morfeusz=True).fit(treebank)
    model.save(tmp_path / "m.som")
    texts = ["stary mężczyzna śpi"]
    assert np.array_equal(ss.load(tmp_path / "m.som").score(texts), model.score(texts))
    vars(model.decoder_.scorer.lexicon.morfeusz)["edition"] = "pl.sgjp-1999"
    model.save(tmp_path / "old.som")
    with pytest.raises(ss.MissingExtraError, match="sgjp-1999"):
        ss.load(tmp_path / "old.som")
    morfeusz._analyser.cache_clear()
    monkeypatch.setitem(sys.modules, "morfeusz2", None)
    with pytest.raises(ss.MissingExtraError, match="polish"):
        ss.load(tmp_path / "m.som")
