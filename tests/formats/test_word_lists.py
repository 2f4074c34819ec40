import pytest

import stringsom as ss
from stringsom.formats import Layout, read_word_list

TOWNS = ["Oulu", "Pori", "Vaasa"]
PEOPLE = ["Aalto, Alvar", "Lee, Bo", "Roe, Ann"]
MANY_TOWNS = [*TOWNS, "Kemi", "Salo", "Lahti", "Kotka", "Rauma"]
WORDS, COUNTS = ["of", "the", "mare"], [40, 700, 3]


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def counted(pattern):
    return lines(*map(pattern.format, WORDS, COUNTS))


@pytest.mark.parametrize(
    "entries",
    [
        ["word", "name", "up"],
        PEOPLE,
        ["Room 1", "Room 2"],
        ["Xperia 1", "Xperia 5", "Moto 4"],
        ["Via Roma, 12", "Calle Mayor, 3"],
        ["Vitamin B 12", "Audi A 4"],
        ["Long Street 12", "Old Market Square 3"],
        ["12 Long Street", "3 Old Market Square"],
        ["Oulu 090100", "Helsinki 00100"],
        ["Tolkien J R R", "Martin G R R"],
        ["turn it on", "call me up", "let it be"],
        ["1,2-dichloroethane", "1,3-butadiene"],
        ["2024", "and/or", "up", "go", "on", "off"],
        ["monday.mp3", "intro.wav"],
        ["route 66", "up", "go"],
        ["Hello, name", "Good day, sir"],
    ],
)
def test_a_plain_list_keeps_every_entry_whole(save, entries):
    words = read_word_list(save("list.txt", lines(*entries)), Layout(symbols="chars"))
    assert (words.strings, words.weights) == (entries, None)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", counted("{} {}")),
        ("a.txt", counted("{}\t{}")),
        ("a.txt", counted("{},{}")),
        ("a.txt", "of 40\nthe\t700\n\nmare  3 \n"),
        ("a.txt", counted("   {1} {0}")),
        ("a.txt", "1 of 40\n2 the 700\n3 mare 3\n"),
        ("a.txt", "word count\n" + counted("{} {}")),
        ("a.txt", "# From a novel\n" + counted("{} {}")),
        ("a.txt", "word,count\n" + counted("{},{}")),
        ("a.dict", counted("{} {}")),
        ("a.csv", counted("{};{}")),
        ("a.csv", counted("{}, {}")),
        ("a.txt", counted("{}, {}")),
        ("a.csv", "Frequency,Lemma\n" + counted("{1},{0}")),
        ("a.csv", "word,count\n" + counted("{},{}") + "Total,743\n"),
        ("a.tsv", counted("7\t{}\t{}")),
    ],
)
def test_counts_become_weights(save, name, content):
    words = read_word_list(save(name, content))
    assert (words.strings, words.weights) == (WORDS, COUNTS)


@pytest.mark.parametrize(
    ("content", "entries", "weights"),
    [
        ("up 5\ngo 50\non 7\nup 3\n", ["up", "go", "on", "up"], [5, 50, 7, 3]),
        ("up 0.01\ngo 2e-1\n", ["up", "go"], [0.01, 0.2]),
        ("up 900000 adv\ngo 7 verb\n", ["up", "go"], [900000, 7]),
        ("up -3.5\ngo -1.25\n", ["up", "go"], None),
        ("San Diego\t900\nReno\t5\nWaco\n", ["San Diego", "Reno", "Waco"], [900, 5, 0]),
        ("able to 5632100\nabout it 90012\n", ["able to", "about it"], [5632100, 90012]),
        ("A 90\nZ 70\nT 8\nM 4\nE 3\nU 2\n", [*"AZTMEU"], [90, 70, 8, 4, 3, 2]),
        ("up 5\ngo 7\nall 7\non 1\n", ["up", "go", "all", "on"], [5, 7, 7, 1]),
    ],
)
def test_counts_may_repeat_be_fractions_or_follow_phrases(save, content, entries, weights):
    words = read_word_list(save("a.txt", content), Layout(symbols="chars"))
    assert (words.strings, words.weights) == (entries, weights)


@pytest.mark.parametrize(
    ("name", "content", "entries"),
    [
        ("a.csv", lines("Town", *TOWNS), TOWNS),
        ("a.csv", lines("Town,,", *(f"{town},," for town in TOWNS)), TOWNS),
        ("a.csv", lines("kaupunki", *MANY_TOWNS), MANY_TOWNS),
        ("a.csv", lines("Full name", *PEOPLE), PEOPLE),
        ("a.csv", lines('"customerName"', *(f'"{name}"' for name in PEOPLE)), PEOPLE),
        ("a.tsv", lines("name", *PEOPLE), PEOPLE),
        ("a.csv", "id,kaupunki\n1,Oulu\n2,Pori\n3,Vaasa\n", TOWNS),
        ("a.csv", ",kaupunki\n0,Oulu\n1,Pori\n2,Vaasa\n", TOWNS),
        ("a.csv", "Towns\nid,town\n1,Oulu\n2,Pori\n3,Vaasa\n", TOWNS),
        ("a.csv", "town_id,town\nA1,Oulu\nA2,Pori\nA3,Vaasa\n", TOWNS),
        ("a.csv", "town,country\nOulu,FI\nPori,FI\nVaasa,FI\n", TOWNS),
        ("a.csv", lines("A report", "", "town", *TOWNS), TOWNS),
        ("a.csv", lines("sep=,", "town", *TOWNS), TOWNS),
        ("a.csv", "# Source: survey\nOulu,1\nPori,2\nVaasa,3\n", TOWNS),
        ("a.csv", "Places,,Values\nid,town,count\n1,Oulu,n/a\n2,Pori,5\n3,Vaasa,3\n", TOWNS),
        ("a.csv", "1,Oulu\n2,Pori\n3,Vaasa\n", TOWNS),
        ("a.txt", "id;town\n1;Oulu\n2;Pori\n3;Vaasa\n", TOWNS),
        ("a.jsonl", lines(*(f'{{"id": 1, "town": "{town}"}}' for town in TOWNS)), TOWNS),
        ("a.dic", "4\n\tA comment\nOulu/AB\nPori\nAC\\/DC/M po:noun\nDe Pijp\tst:x\n", None),
        ("a.txt", "4\nOulu/AB\nPori/1,22\nAC\\/DC/M\nDe Pijp/S\n", None),
        ("a.dic", lines(*TOWNS), TOWNS),
        ("a.csv", lines("Item", *["Moto 4"] * 20), ["Moto 4"] * 20),
        ("a.dic", "Oulu/S\nPori/M\nVaasa\n", TOWNS),
        ("a.csv", "item,price\n" + "Moto 4,199\n" * 20, ["Moto 4"] * 20),
        ("lexicon.txt", lines(*TOWNS), TOWNS),
    ],
)
def test_the_entries_are_found_in_tables_and_hunspell_files(save, name, content, entries):
    expected = entries or ["Oulu", "Pori", "AC/DC", "De Pijp"]
    assert read_word_list(save(name, content)).strings == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.dict", "go G OW\nstop S T AA P\n"),
        ("a.dic", "go G OW\nstop S T AA P\n"),
        ("cmudict-0.7b", ";;; # A notice\n;;;\ngo  G OW\nstop  S T AA P\n"),
        ("a.txt", "go 1.0\tG OW\nstop 1.0\tS T AA P\n"),
        ("a.tsv", "go\tG OW\nstop\tS T AA P\n"),
    ],
)
def test_a_lexicon_is_known_by_its_name_or_its_lines(save, name, content):
    words = read_word_list(save(name, content))
    assert (words.strings, words.labels) == ([("G", "OW"), ("S", "T", "AA", "P")], ["go", "stop"])
    assert read_word_list(save(name, content), Layout("column_1")).strings == ["go", "stop"]
    assert read_word_list(save(name, content), Layout(symbols="chars")).strings == ["go", "stop"]


def test_terms_have_no_counts(save):
    path = save("terms.txt", "route 66\ncatch 22\n")
    assert read_word_list(path, counts=False).strings == ["route 66", "catch 22"]


@pytest.mark.parametrize(
    ("name", "content", "cause", "column", "entries"),
    [
        ("a.txt", "Xperia 5\nMoto 40\n", "a count", "whole_line", ["Xperia 5", "Moto 40"]),
        ("a.txt", "Xperia 5\nMoto 40\n", "a count", "column_1", ["Xperia", "Moto"]),
        ("a.csv", lines(*TOWNS), "a header", "column_1", TOWNS),
        ("a.csv", lines("Kaupunki", *TOWNS), "a header", "Kaupunki", TOWNS),
        ("a.csv", lines(*PEOPLE), "a header", "whole_line", PEOPLE),
        ("a.csv", "Oulu,N/A\nPori,2\nVaasa,3\n", "a header", "column_1", TOWNS),
        ("a.tsv", "FI\tOulu\nSE\tLund\n", "a header", "column_2", ["Oulu", "Lund"]),
        ("a.csv", "country,town\nFI,Oulu\nSE,Lund\n", "which column", "town", ["Oulu", "Lund"]),
    ],
)
def test_a_doubt_is_refused_with_what_settles_it(save, name, content, cause, column, entries):
    with pytest.raises(ss.FormatError, match=f"{cause}.*--words.*{column}"):
        read_word_list(save(name, content))
    assert read_word_list(save(name, content), Layout(column, symbols="chars")).strings == entries
