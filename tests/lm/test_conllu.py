import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stringsom import FormatError, StringSOMError
from stringsom.formats.corpora.conllu import read_conllu
from stringsom.formats.corpora.sentences import read_sentences
from stringsom.lm import LanguageModel

TREEBANK = """# sent_id = 1
1-2 Miałem _ _ _ _ _ _ _ _
1 Miał mieć VERB praet:sg:m1 Gender=Masc 0 root _ _
2 em być AUX aglt:sg:pri Person=1 1 aux _ _
3 biało biały ADJ adja _ 6 amod _ SpaceAfter=No
4 - - PUNCT interp _ 5 punct _ SpaceAfter=No
5 rudego rudy ADJ adj:sg:acc Case=Acc 3 conj _ _
5.1 mam mieć VERB _ _ _ _ 1:conj _
6 kota kot NOUN subst:sg:acc Case=Acc 1 obj _ SpaceAfter=No
7 . . PUNCT interp _ 1 punct _ _

1 We we PRON PRP _ _ _ _ _
2 ca can AUX MD _ _ _ _ SpaceAfter=No
3 n't not PART RB _ _ _ _ _

1 猫 猫 NOUN _ _ 2 nsubj _ SpaceAfter=No
2 睡 睡 VERB _ _ 0 root _ SpaceAfter=No
""".replace(" ", "\t").replace("#\tsent_id\t=\t", "# sent_id = ")


def read(tmp_path, text):
    (tmp_path / "t.conllu").write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(read_conllu(tmp_path / "t.conllu"))


def test_words_are_as_a_recognizer_writes_them(tmp_path):
    polish, english, chinese = read(tmp_path, TREEBANK)
    assert [(word.form, word.upos, word.feats, word.head) for word in polish] == [
        ("Miałem", "VERB", "Gender=Masc|Person=1", -1),
        ("biało-rudego", "ADJ", "Case=Acc", 2),
        ("kota", "NOUN", "Case=Acc", 0),
    ]
    assert [(word.form, word.head) for word in english] == [("We", None), ("can't", None)]
    assert [word.form for word in chinese] == ["猫", "睡"]


def test_a_polish_clitic_joins_its_verb_without_a_multiword_line(tmp_path):
    without = "".join(line for line in TREEBANK.splitlines(True) if not line.startswith("1-2"))
    assert read(tmp_path, without) == read(tmp_path, TREEBANK)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: "\n\n" + text.replace("\n\n", "\n \n\n").rstrip(),
    ],
)
def test_other_ways_of_saving_give_the_same_sentences(save, tmp_path):
    assert read(tmp_path, save(TREEBANK)) == read(tmp_path, TREEBANK)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TREEBANK.replace("\t", " "), "ten columns with tabs"),
        (TREEBANK.replace("\tobj\t_", "\tobj"), "line 9: expected ten columns, found 9"),
        (TREEBANK.replace("\n\n", "\n"), "blank line"),
        (TREEBANK.replace("\t6\tamod", "\t60\tamod"), "line 5: the head 60"),
        (TREEBANK.replace("\t6\tamod", "\tx\tamod"), "line 5: a head is"),
        ('{"id": "u1"}', "looks like JSON Lines"),
    ],
)
def test_a_faulty_treebank_is_explained(text, message, tmp_path):
    with pytest.raises(FormatError, match=message):
        read(tmp_path, text)


def test_a_treebank_that_lost_its_tabs_is_not_taken_for_plain_text(tmp_path):
    (tmp_path / "t.txt").write_text(TREEBANK.replace("\t", " "), encoding="utf-8")
    with pytest.raises(FormatError):
        list(read_sentences(tmp_path / "t.txt"))


@given(st.integers(0, len(TREEBANK)), st.integers(0, 5), st.text("0139-._\t\n", max_size=3))
def test_a_damaged_treebank_trains_or_gives_our_error(tmp_path, start, length, text):
    try:
        sentences = read(tmp_path, TREEBANK[:start] + text + TREEBANK[start + length :])
    except StringSOMError:
        return
    model = LanguageModel("cky", reading="counts").fit(sentences)
    assert model.parse("miałem kota").heads.count(-1) == 1


def test_an_elided_word_joins_a_multiword_token_as_it_does_in_text(tmp_path):
    rows = """1 qu' que SCONJ _ _ 4 mark _ SpaceAfter=No
2-3 au _ _ _ _ _ _ _ _
2 à à ADP _ _ 4 case _ _
3 le le DET _ _ 4 det _ _
4 lit lit NOUN _ _ 0 root _ _
"""
    (tmp_path / "fr.conllu").write_text(rows.replace(" ", "\t"), encoding="utf-8")
    (sentence,) = read_conllu(tmp_path / "fr.conllu")
    assert [(word.form, word.head) for word in sentence] == [("qu'au", 1), ("lit", -1)]
