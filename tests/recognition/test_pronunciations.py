from pathlib import Path

import pytest

import stringsom as ss

FIXTURES = Path(__file__).parents[1] / "fixtures"


def strings_of(model):
    return {word: [string for string, _ in each] for word, each in model.pronunciations().items()}


@pytest.mark.parametrize("method", ["learned", "paper", "dictionary"])
def test_all_of_the_users_dictionary_is_kept(method, garbled, tmp_path):
    dictionary = {"seis": ["seis", "stop", "zzzz"], "eteen": ["seis", "eten"], "aja": ["aja"]}
    model = ss.StringLVQ(method, dictionary=dictionary, max_prototypes=1).fit(*garbled(40))
    model.save(tmp_path / "words.som")
    for exported in (strings_of(model), strings_of(ss.load(tmp_path / "words.som"))):
        assert all(set(dictionary[word]) <= set(exported[word]) for word in dictionary)


def test_a_variant_needs_support_and_must_not_attract_other_words():
    heard = {
        "tomato": ["tomato"] * 15 + ["tomeyto"] * 40 + ["dumaduh"] * 5,
        "left": ["left"] * 20 + ["lif"] * 40,
        "leaf": ["leaf"] * 20 + ["lif"] * 20 + ["live"] * 20,
        "read": ["read"] * 20 + ["red"] * 40,
    }
    dictionary = {word: [word] for word in [*heard, "red"]}
    strings = [string for each in heard.values() for string in each]
    labels = [word for word, each in heard.items() for _ in each]
    model = ss.StringLVQ("paper", dictionary=dictionary, rounds=0).fit(strings, labels)
    assert {"tomeyto", "dumaduh", "lif", "red"} <= set(model.prototypes_)
    exported = strings_of(model)
    assert exported["tomato"] == ["tomeyto", "tomato"]
    assert exported["read"] == ["read"]
    assert "lif" not in exported["leaf"]


def test_a_word_with_only_blanks_has_no_pronunciation():
    assert strings_of(ss.StringLVQ().fit(["up", "", ""], ["up", "hush", "hush"])) == {"up": ["up"]}
    assert strings_of(ss.StringLVQ().fit([""], ["hush"])) == {}


@pytest.mark.parametrize("method", ["learned", "paper"])
def test_a_model_of_the_first_release_exports_its_prototypes(method):
    model = ss.load(FIXTURES / f"recognizer-{method}.som")
    exported = {(word, string) for word, each in strings_of(model).items() for string in each}
    pairs = zip(model.prototype_labels_.tolist(), model.prototypes_, strict=True)
    assert exported == {pair for pair in pairs if pair[1]}
