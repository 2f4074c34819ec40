"""All but the changed words comes through byte for byte, and those keep their case."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import stringsom as ss
from stringsom.correction import Correction

WORDS = ["nightingale", "sings", "in", "spring", "żółtodziób", "well", "known", "gardener's"]
CORRECTOR = ss.Corrector(words=WORDS, n_jobs=1)


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("Nightingle!", "Nightingale!"),
        ("NIGHTINGLE SINGS", "NIGHTINGALE SINGS"),
        ("  (nightingle),\t“sings”\r\n", "  (nightingale),\t“sings”\r\n"),
        ("<i>nightingle</i> {\\an8}[nightingle]", "<i>nightingale</i> {\\an8}[nightingle]"),
        ("Inspring, 3.5% or $12", "In spring, 3.5% or $12"),
        ("Nightin gale sings", "Nightingale sings"),
        ("well-known gardner’s", "well-known gardener’s"),
        ("夜莺 nightingle соловей 🐦", "夜莺 nightingale соловей 🐦"),
        ("żółtodzób", "żółtodziób"),
    ],
)
def test_only_the_word_changes(heard, meant):
    assert CORRECTOR.correct([heard]) == [meant]
    heard, meant = (unicodedata.normalize("NFD", text) for text in (heard, meant))
    assert CORRECTOR.correct([heard]) == [meant]


@pytest.mark.parametrize(
    "text",
    [
        *("", " ", "\n\n", "...", "12 345", "\0", "\ud800", "x" * 5000),
        *("nightin\ngale", "nightin, gale", "nightin<b> gale", "sings2 nightingale_1"),
        *("https://nightingle.example/spring", "nightingle@example.org", "#nightingle"),
    ],
    ids=ascii,
)
def test_what_is_no_misheard_word_stays(text):
    assert CORRECTOR.review([text]) == [Correction(text, text, ())]


PIECES = ["Nightingle", "nightin", "gale", "SINGS", "inspring", "İ", "ß", "e\u0301", "𝒶", "5"]
MARKS = [" ", " ", " ", "\n", "-", "'", "}", ".", "<i>", "\u2028", "\x1c", "\u200b"]
TEXT = st.lists(st.sampled_from(PIECES + MARKS) | st.characters(), max_size=12).map("".join)


@given(st.lists(TEXT | st.lists(TEXT, min_size=2, max_size=4), max_size=4))
def test_changes_are_in_order_and_account_for_the_whole_difference(texts):
    for text, result in zip(texts, CORRECTOR.review(texts), strict=True):
        assert result.original in ([text] if isinstance(text, str) else text)
        assert result.text.count("\n") == result.original.count("\n")
        assert Correction.of(result.original, result.changes) == result
        done = 0
        for change in result.changes:
            assert done <= change.start < change.stop
            assert result.original[change.start : change.stop] == change.heard != change.written
            assert change.heard in dict(change.alternatives)
            assert change.confidence + sum(dict(change.alternatives).values()) <= 1 + 1e-9
            done = change.stop


@pytest.mark.parametrize(
    ("language", "heard", "meant"),
    [
        (
            "en",
            "The comittee met and aproved thebudget.",
            "The committee met and approved the budget.",
        ),
        ("tr", "Işıklarr söndü. İnsanlarr uyudu.", "Işıklar söndü. İnsanlar uyudu."),
        ("el", "Ο άνθρωππος ήρθε.", "Ο άνθρωπος ήρθε."),
        ("ca", "Parlem de l'univrsitat avui.", "Parlem de l'universitat avui."),
        ("da", "Softwarepakkeliste og køkkenbordslampe", "Softwarepakkeliste og køkkenbordslampe"),
        ("zh", "我们 今天去北京", "我们 今天去北京"),
    ],
)
def test_languages(language, heard, meant):
    pytest.importorskip("wordfreq")
    assert ss.Corrector(language).correct([heard]) == [meant]


def test_german_never_gets_ss_for_its_sharp_s():
    corrector = ss.Corrector(words=["Straßenbahn", "Fußgängerzone"])
    heard = ["Strasenbahn", "Fußgängrzone"]
    assert corrector.correct(heard) == ["Strasenbahn", "Fußgängerzone"]


def test_an_unknown_language_gets_the_known_ones():
    pytest.importorskip("wordfreq")
    with pytest.raises(ss.InputError, match=r"'polish'.* pl, pt"):
        ss.Corrector("Polish").correct(["tekst"])
