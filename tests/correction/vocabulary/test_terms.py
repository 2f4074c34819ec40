"""A vocabulary, as users give it to the Corrector."""

import pickle
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stringsom as ss
from stringsom.correction.candidates.lexicon import Lexicon
from stringsom.correction.text.words import Words
from stringsom.correction.vocabulary import speech
from stringsom.correction.vocabulary.source import TermSource
from stringsom.correction.vocabulary.terms import MAX_TERM_LENGTH, Terms
from stringsom.errors import InputTypeError, LimitError

pytest.importorskip("pocketsphinx")

PROSE = (
    "We walked down to the harbour in the morning, and the boats were already out. A cold wind "
    "came from the north. My brother said that the market would open late, so we had some coffee."
)


def correct(text, terms):
    return ss.Corrector(n_jobs=1).correct([text], terms)[0]


def made_up_names(count):
    draw = random.Random(0)
    syllables = [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "ar", "en")]
    return ["".join(draw.choices(syllables, k=draw.randint(3, 4))) for _ in range(count)]


@pytest.mark.parametrize(
    ("heard", "terms", "written"),
    [
        ("We run it on Cubernetties now.", ["Kubernetes"], "We run it on Kubernetes now."),
        ("Thank you, Shivon, for that.", ["Siobhan"], "Thank you, Siobhan, for that."),
        ("She has moved to post grass.", ["Postgres"], "She has moved to Postgres."),
        ("I met anna kovalska today", ["Anna Kowalska"], "I met Anna Kowalska today"),
        ("Ask Mrs. Kovalska about it.", ["Anna Kowalska"], "Ask Mrs. Kowalska about it."),
        ("That is Kovalska's office.", ["Kowalska"], "That is Kowalska's office."),
        (
            "It is made by a s m l in the south.",
            ["ASML", "Zeiss"],
            "It is made by ASML in the south.",
        ),
        (
            "We saw two Graphanas in Kubernetis's logs.",
            ["Grafana", "Kubernetes"],
            "We saw two Grafanas in Kubernetes's logs.",
        ),
        (
            "AT and T has c plus plus and GPT four.",
            ["AT&T", "C++", "GPT-4", "Zeiss"],
            "AT&T has C++ and GPT-4.",
        ),
        ("We run cooper netties here.", ["Kubernetes"], "We run Kubernetes here."),
        ("Then we ran Kubectle on it.", ["kubectl"], "Then we ran kubectl on it."),
        ("Kubectle is what we ran.", ["kubectl"], "Kubectl is what we ran."),
        ("We bought it from Wahoozle today.", ["Wahoozel!"], "We bought it from Wahoozel! today."),
        ("We bought it from Wahoozle! Yes.", ["Wahoozel!"], "We bought it from Wahoozel! Yes."),
        (
            "She is at the royal institute of tropical meddison now.",
            ["Royal Institute of Tropical Medicine"],
            "She is at the Royal Institute of Tropical Medicine now.",
        ),
        (
            "Wczoraj był tu pan Brzenczyszczykiewicz.",
            ["Brzęczyszczykiewicz"],
            "Wczoraj był tu pan Brzęczyszczykiewicz.",
        ),
        (
            "Вчера звонил господин Крестовозвиженский.",
            ["Крестовоздвиженский"],
            "Вчера звонил господин Крестовоздвиженский.",
        ),
    ],
)
def test_a_misheard_term_is_written_as_the_user_spells_it(heard, terms, written):
    assert correct(heard, terms) == written


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("We asked Tom Mcalister and Kovalska.", "We asked Tom McAllister and Kowalska."),
        ("we asked tom mcalister and kovalska", "we asked tom mcallister and kowalska"),
        ("WE ASKED TOM MCALISTER AND KOVALSKA", "WE ASKED TOM MCALLISTER AND KOWALSKA"),
        ("It is made by A S M L in the south.", "It is made by ASML in the south."),
        ("We asked Kowalska about the market.", "We asked Kowalska about the market."),
    ],
)
def test_a_list_all_in_capitals_does_not_shout(heard, written):
    assert correct(heard, ["TOM MCALLISTER", "KOWALSKA", "ASML", "MARKET"]) == written


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("Send it by Fedex, or by fedex's rival.", "Send it by FedEx, or by FedEx's rival."),
        ("We asked anna kowalska.", "We asked Anna Kowalska."),
        ("She did it with grace, and told us.", None),
        ("It was Anna. Kowalska came later.", None),
        ("Vitamin c is not C++.", None),
        ("SEND IT BY FEDEX", None),
    ],
)
def test_a_term_that_was_heard_right_gets_its_capitals_unless_it_is_an_ordinary_word(
    heard, written
):
    assert correct(heard, ["FedEx", "Anna Kowalska", "Grace", "US", "C++"]) == (written or heard)


def test_a_term_that_is_right_is_never_replaced():
    terms = ["Julian", "Julien", "Julianne", "nightingle", "Nightingle"]
    text = "Julien told Julian's sister, Julianne, of the nightingle and the Nightingle."
    corrector = ss.Corrector(words=[*PROSE.lower().split(), "nightingale"])
    assert "nightingale" in corrector.correct([text])[0]
    assert corrector.correct([text], terms)[0].endswith(
        "Julianne, of the nightingle and the Nightingle."
    )
    assert correct(text, terms) == text


@pytest.mark.parametrize(
    "heard",
    ["We keep it in the post. Grass is green.", "We use post <i>grass</i> now.", "Call 4 2 now."],
)
def test_marks_markup_and_numbers_are_not_swallowed(heard):
    assert correct(heard, ["Postgres", "Fortu"]) == heard


@pytest.mark.parametrize(
    ("heard", "term"),
    [
        ("Rozmawiałem wczoraj z Anną Kowalską.", "Anna Kowalska"),
        ("Nie ma dziś pana Brzęczyszczykiewicza.", "Brzęczyszczykiewicz"),
        ("Я говорил с Достоевским.", "Достоевский"),
    ],
)
def test_an_inflected_term_is_left_alone(heard, term):
    assert correct(heard, [term]) == heard


def test_an_irrelevant_list_does_no_harm_and_a_term_is_found_in_a_long_one():
    terms = [*made_up_names(20_000), "Kubernetes"]
    assert correct(f"{PROSE} It runs on Kubernetis.", terms) == f"{PROSE} It runs on Kubernetes."


def test_subtitles_with_one_list_share_their_evidence():
    def confidence(texts):
        return ss.Corrector().review(texts, ["Kowalska", "Zeiss"])[-1].changes[-1].confidence

    cues = [PROSE, "So we asked Kovaleska about it."] * 4
    assert confidence(cues) == pytest.approx(confidence([" ".join(cues)]), abs=1e-3)
    assert confidence(cues) != pytest.approx(confidence(cues[-2:]), abs=1e-3)


def test_each_text_has_only_its_own_list():
    texts = ["We asked Kovalska about it."] * 3 + [""]
    lists = [["Kowalska"], [], ["Kowalsca", "Zeiss"], ["Zeiss"]]
    names = [text[9:17] for text in ss.Corrector().correct(texts, lists)]
    assert names == ["Kowalska", "Kovalska", "Kowalsca", ""]


def test_confidence_falls_with_the_likeness_and_with_the_length_of_the_list():
    def confidence(name, terms):
        (correction,) = ss.Corrector().review([f"We asked {name} about it."], terms)
        assert {change.source for change in correction.changes} <= {"vocabulary"}
        return sum(change.confidence for change in correction.changes)

    sure = confidence("Kovalska", ["Kowalska"])
    assert 0.8 < sure < 1
    assert confidence("Kovaleska", ["Kowalska", *made_up_names(5000)]) < sure
    assert confidence("Cavalka", ["Kowalska"]) < sure


def test_letters_serve_without_pocketsphinx(monkeypatch):
    monkeypatch.setattr(speech, "find_spec", lambda name: None)
    assert (
        correct("Ask Kovalska and Shivon.", ["Kowalska", "Siobhan"]) == "Ask Kowalska and Shivon."
    )


def test_fit_learns_how_far_to_trust_the_lists_and_is_saved(tmp_path):
    names = made_up_names(400)
    heard, lists = [f"we saw {name}t there" for name in names], [[name] for name in names]
    assert ss.Corrector().correct(heard[-1:], lists[-1:]) != heard[-1:]
    ss.Corrector().fit(heard[:-1], heard[:-1], lists[:-1]).save(tmp_path / "wary.model")
    assert ss.load(tmp_path / "wary.model").correct(heard[-1:], lists[-1:]) == heard[-1:]


def test_what_an_earlier_fit_learned_of_its_terms_still_holds():
    wary = ss.load(Path(__file__).parents[2] / "fixtures" / "term-source.som")
    words, lists = Words.of(["we saw bodakenart there"]), [["bodakenar"]]
    assert TermSource(None).propose(words, lists, Lexicon()).odds.max() > 0
    assert wary.propose(words, lists, Lexicon()).odds.max(initial=-9) < 0


@pytest.mark.parametrize("collect", [tuple, set, iter, np.array, pd.Series])
def test_any_collection_with_blanks_and_repeats_is_a_list(collect):
    terms = collect(["", " Kowalska\r", "Kowalska", "?", "東京"])
    assert correct("We asked Kovalska about it.", terms) == "We asked Kowalska about it."


def test_terms_travel_without_their_index():
    terms, words = Terms([*made_up_names(500), "Kowalska"]), Words.of(["We asked Kovalska."])
    size = len(pickle.dumps(terms))
    assert "Kowalska" in TermSource(None).propose(words, terms, Lexicon()).texts
    assert len(pickled := pickle.dumps(terms)) == size
    assert "Kowalska" in TermSource(None).propose(words, pickle.loads(pickled), Lexicon()).texts


@pytest.mark.parametrize("terms", [[""], ["..."], [[]], ["x"], ["42"]])
def test_a_list_with_nothing_to_find_changes_nothing(terms):
    assert correct(PROSE, terms) == PROSE
    assert ss.Corrector().fit([PROSE], [PROSE], terms).correct([PROSE], terms) == [PROSE]


@pytest.mark.parametrize(
    "text", ["", "12 30", "<i></i>", "\u0301 \u0301\u0302 ż", "ab" * 60_000], ids=len
)
def test_odd_texts_pass_through(text):
    lists = [["Kowalska", "\u0301\u0301 Zeiss"], []]
    assert ss.Corrector().correct([text, text], lists) == [text, text]


def test_long_lists_of_their_own_stay_with_their_texts():
    texts = [f"{PROSE} It runs on Kubernetis."] * 2
    lists = [made_up_names(12_000), [*made_up_names(12_000), "Kubernetes"]]
    assert ss.Corrector().correct(texts, lists) == [texts[0], f"{PROSE} It runs on Kubernetes."]


@pytest.mark.parametrize(
    ("terms", "error"),
    [
        (["Zeiss", None], InputTypeError),
        ([["Zeiss", float("nan")]], InputTypeError),
        (["a" * (MAX_TERM_LENGTH + 1)], LimitError),
    ],
)
def test_bad_terms_are_refused(terms, error):
    with pytest.raises(error, match="term"):
        correct(PROSE, terms)
