from contextlib import suppress
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import stringsom as ss
from stringsom.formats import format_lexicon, read_lexicon, write_lexicon
from stringsom.formats.lexicons.pronunciations import adapt_lexicon, read_weighted_lexicon

PHONES = st.lists(st.sampled_from(["AH", "2", "9", "aː", '"a', "@"]), min_size=1).map(tuple)
VARIANTS = st.dictionaries(PHONES, st.floats(0.01, 1), min_size=1, max_size=3)
LEXICONS = st.dictionaries(st.text("abä'<&7", min_size=1), VARIANTS, min_size=1, max_size=5)
PLS = "{http://www.w3.org/2005/01/pronunciation-lexicon}"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "words.dict").write_text(content, encoding="utf-8")
        return read_weighted_lexicon(tmp_path / "words.dict")

    return read


def pairs(lexicon):
    return {word: list(variants.items()) for word, variants in lexicon.items()}


@pytest.mark.parametrize("format", ["cmudict", "kaldi", "lexiconp", "mfa"])
@given(lexicon=LEXICONS)
def test_a_written_lexicon_is_read_back(read, format, lexicon):
    found = read(format_lexicon(pairs(lexicon), format))
    assert list(found) == list(lexicon)
    for word, variants in lexicon.items():
        best, has_numbers = max(variants.values()), format in ("lexiconp", "mfa")
        expected = {key: value / best if has_numbers else 1 for key, value in variants.items()}
        assert dict(found[word]) == pytest.approx(expected, abs=1e-4)
        assert variants[found[word][0][0]] == best


@given(lexicon=LEXICONS)
def test_pls_holds_words_and_phones_as_text(lexicon):
    root = ElementTree.fromstring(format_lexicon(pairs(lexicon), "pls", "fi"))
    found = {
        lexeme.findtext(f"{PLS}grapheme"): {
            tuple(phoneme.text.split()) for phoneme in lexeme.iter(f"{PLS}phoneme")
        }
        for lexeme in root
    }
    assert found == {word: set(variants) for word, variants in lexicon.items()}
    assert root.get("{http://www.w3.org/XML/1998/namespace}lang") == "fi"


@given(content=st.text("ab 1.5-e\t\n#;(2)"))
def test_a_damaged_lexicon_gives_only_our_own_errors(read, content):
    with suppress(ss.StringSOMError):
        for variants in read(content).values():
            assert all(phones and 0 < probability <= 1 for phones, probability in variants)


def test_cmudict_has_comments_variants_and_words_of_punctuation(read):
    found = read(";;; note\n## note\n;SEMI  S EH\n#HASH  HH AE\n\nA  AH0 # weak\nA(2)  EY1\n")
    assert {word: [" ".join(phones) for phones, _ in found[word]] for word in found} == {
        ";SEMI": ["S EH"],
        "#HASH": ["HH AE"],
        "A": ["AH0", "EY1"],
    }


def test_phones_that_are_digits_are_not_probabilities(read):
    assert read("eux\t2\noeuf\t9 f\nы\t1 t\ndeux\t0.99\t0.04\t2.19\t1.1\td 2\n") == {
        "eux": [(("2",), 1)],
        "oeuf": [(("9", "f"), 1)],
        "ы": [(("1", "t"), 1)],
        "deux": [(("d", "2"), 0.99)],
    }


def test_a_probability_may_be_a_bare_one_or_have_an_exponent(read):
    assert read("a 1 AH\na 1e-05 EY\n") == {"a": [(("AH",), 1), (("EY",), 1e-5)]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1.0 AH\nb 0.0 B\n", r"line 2: the probability 0.0 is not in \(0, 1\]"),
        ("a 1.5 AH\n", "line 1: the probability"),
        ("a AH\nb\n", "line 2: the word 'b' has no pronunciation"),
        ("the 500\nof 3\n", "words with counts"),
        ('{"word": "a"}\n', "looks like JSON Lines"),
    ],
)
def test_a_fault_is_reported_with_its_line(read, content, message):
    with pytest.raises(ss.FormatError, match=message):
        read(content)


def test_kaldi_gets_no_duplicates_empty_pronunciations_or_zeros(tmp_path):
    variants = [("ab", 0.2), ("", 0.3), ("ab", 0.3), ("a b", 1e-9)]
    write_lexicon({"go on": variants, "up": [("", 1)]}, tmp_path / "lexiconp.txt", "kaldi")
    assert (tmp_path / "lexiconp.txt").read_text() == "go_on 1.0000 a b\ngo_on 0.0001 a _ b\n"


@pytest.mark.parametrize(
    ("words", "format"), [(["go on", "go_on"], "kaldi"), (["a(2)"], "cmudict"), (["a\0"], "pls")]
)
def test_what_a_format_cannot_hold_is_refused(words, format):
    with pytest.raises(ss.InputError):
        format_lexicon({word: [("a", 1)] for word in words}, format)


@pytest.mark.parametrize("content", ["up\ngo\n", "2\nup/A\ngo/BC\n"])
def test_bare_words_are_their_own_spelling_for_strings_of_characters(save, content):
    lexicon = read_lexicon(save("words.txt", content))
    assert adapt_lexicon(lexicon, ["Up"], ["op", "gu"]) == {"Up": ["up"], "go": ["go"]}


def test_a_dictionary_of_other_symbols_than_the_data_is_refused():
    with pytest.raises(ss.InputError, match="do not occur"):
        adapt_lexicon({"up": [("AH", "P")]}, ["up"], ["op"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lexiconp.txt", "go 1.0\tG OW\nup 0.5\tAH P\n"),
        ("lexiconp.txt", "go\t1.0\tG OW\nup 1.0\tAH P\n"),
        ("lexiconp.txt", "go 1\tG OW\nup 0.5\tAH P\n"),
        ("a.dict", "go\t1\tG OW\nup\tAH P\n"),
        ("a.dict", "go 1 G OW\nup AH P\n"),
        ("a.dict", "##note\ngo G OW\nup AH P\n"),
        ("lexicon.txt", "#\n# Two words\ngo G OW  # common\nup AH P\n"),
        ("a.csv", "go,G OW\nup,AH P\n"),
        ("a.txt", "go;G OW\nup;AH P\n"),
        ("a.csv", "go,G,OW\nup,AH,P\n"),
        ("a.csv", 'id,Word,Pronunciation\n1,go,"G OW"\n2,up,AH P\n'),
        ("a.tsv", "word\tphones\ngo\tG OW\nup\tAH P\n"),
        ("a.txt", "word phones\ngo G OW\nup AH P\n"),
    ],
)
def test_a_lexicon_as_tools_and_spreadsheets_save_it(save, name, content):
    assert read_lexicon(save(name, content)) == {"go": [("G", "OW")], "up": [("AH", "P")]}


@pytest.mark.parametrize("format", ["kaldi", "lexiconp", "mfa"])
def test_a_lexicon_that_was_read_is_written_again(save, format):
    path = save(
        "lexicon.txt",
        "##ing IH NG\n# HH AE SH\n# A remark\n10\xa0000 d i m i l\n1st 1 s t\nup AH P\nup P\n",
    )
    lexicon = read_lexicon(path)
    assert [*lexicon] == ["##ing", "#", "10\xa0000", "1st", "up"]
    assert lexicon["1st"] == [("1", "s", "t")]
    write_lexicon(lexicon, path, format)
    assert read_lexicon(path) == lexicon
