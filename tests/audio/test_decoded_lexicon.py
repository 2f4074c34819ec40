import csv

import numpy as np
import pytest
from voices import RATE, takes

import stringsom as ss
from stringsom.audio import lexicon, word_decoder


def strings_of(model):
    return {w: [" ".join(p) for p, _ in each] for w, each in model.pronunciations().items()}


def test_the_decoder_knows_exactly_these_phones():
    from pocketsphinx import get_model_path

    entries = ss.formats.read_lexicon(get_model_path("en-us/cmudict-en-us.dict"))
    assert {phone for each in entries.values() for p in each for phone in p} == word_decoder.PHONES


def test_a_variant_is_chosen_only_if_it_gains_more_than_it_loses():
    # Two takes of each of two words. The columns: their entries, then three variants of the first.
    low = lexicon.LOWEST_SCORE
    scores = np.array(
        [
            [-0.1, -0.05, 0.0, 0.0, -0.01],
            [-0.1, -0.05, 0.0, 0.0, -0.01],
            [low, -0.1, 0.0, low, low],
            [low, -0.1, 0.0, low, low],
        ]
    )
    is_own = np.array([0, 0, 1, 1])[:, None] == [0, 1, 0, 0, 0]
    chosen = lexicon._choose(scores, is_own, np.ones(4), np.full(3, lexicon.LEAST_GAIN))
    assert chosen.tolist() == [False, True, False]


def test_wrong_entries_are_kept_and_get_variants_that_the_decoder_prefers():
    entries = {"aiu": "UW AA IY", "ieo": "AA IY UW", "uai": "IY EH OW", "other": "Q X"}
    dictionary = {word: [phones.split()] for word, phones in entries.items()}
    model = ss.VoiceRecognizer(dictionary=dictionary, rate=RATE, n_jobs=1).fit(
        *takes(range(lexicon.FEWEST_TAKES))
    )
    exported = strings_of(model)
    assert all(phones in exported[word] for word, phones in entries.items())
    assert exported["other"] == ["Q X"]
    assert sum(map(len, exported.values())) > len(entries)


def test_a_few_takes_do_not_amend_a_dictionary():
    dictionary = {"aiu": [("UW", "AA", "IY")], "ieo": [("AA", "IY", "UW")], "uai": [("IY", "OW")]}
    model = ss.VoiceRecognizer(dictionary=dictionary, rate=RATE, n_jobs=1).fit(*takes(range(3)))
    assert model.pronunciations() == {word: [(each[0], 1.0)] for word, each in dictionary.items()}


@pytest.mark.parametrize("dictionary", [None, {"aiu": [["a", "i", "u"]], "ieo": [["i", "e"]]}])
def test_too_few_decodable_words_leave_the_entries_alone(dictionary):
    samples, words = takes(range(2))
    count = 4 if dictionary else 2
    model = ss.VoiceRecognizer(dictionary=dictionary, rate=RATE).fit(samples[:count], words[:count])
    assert [len(each) for each in strings_of(model).values()] == [1] * (count // 2)


def test_real_digits_gain_variants_beside_cmudicts_entries(data_dir):
    with (data_dir / "recordings" / "digits.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if int(row["take"]) < 3]
    entries = {"six": "S IH K S", "eight": "EY T", "two": "T UW"}
    rows = [row for row in rows if row["word"] in entries]
    model = ss.VoiceRecognizer(dictionary={w: [p.split()] for w, p in entries.items()}, n_jobs=1)
    model.fit([data_dir / "recordings" / row["path"] for row in rows], [r["word"] for r in rows])
    assert "S IH K S" in strings_of(model)["six"]
    assert len(strings_of(model)["six"]) > 1  # At 8 kHz, little is left of an S.
