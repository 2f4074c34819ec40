"""What the commands take their files for, and what they may write."""

import shutil
from pathlib import Path

import openpyxl
import pytest

import stringsom as ss

GIVEN, FAMILY = ["Aino", "Eero", "Ilona", "Otto", "Sanna"], ["Koski", "Laine", "Niemi", "Salo"]
STRESSED = "record R AH0 K AO1 R D\ncord K AO1 R D\nwrecked R EH1 K T\n"


def write(files):
    for name, content in files.items():
        Path(name).write_text(content, encoding="utf-8")


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_names_that_recur_are_still_characters(run, case):
    staff = "".join(f"{given} {family}\n" for given in GIVEN for family in FAMILY)
    write({"staff.txt": case(staff), "typed.txt": case("Ilona Nieim\nOto Salo\n")})
    result = run("lookup staff.txt typed.txt")
    assert result.column("match") == [case("Ilona Niemi"), case("Otto Salo")]


@pytest.mark.parametrize("products", ["Xperia 5\nMoto 40\n", "xperia 5\nmoto 40\n"])
def test_queries_with_numbers_show_that_the_entries_numbers_are_no_counts(run, products):
    write({"products.txt": products})
    assert run("lookup products.txt products.txt").column("distance") == ["0", "0"]


def test_a_dictionary_with_the_queries_column_name_uses_that_column(run):
    write({"known.csv": "name,maa\nAnn,Suomi\nBo,Norja\n", "new.csv": "id,maa\n1,Suomii\n"})
    result = run("lookup known.csv new.csv --strings maa")
    assert result.column("match") == ["Suomi"]
    assert "known.csv: CSV with a header on line 1; the column 'maa', as characters" in result.err


def test_a_word_that_is_the_queries_column_name_is_no_header(run):
    write({"known.txt": "up\t9\nword\t5\ngo\t1\n", "new.csv": "word\nup\nword\n"})
    assert run("lookup known.txt new.csv").column("match") == ["up", "word"]


@pytest.mark.parametrize("words", ["words.dict", "words.index"])
def test_stress_digits_that_the_queries_lack_do_not_count(run, words):
    write({"words.dict": STRESSED, "plain.txt": "R AH K AO R D\n", "stressed.txt": "K AO1 R D\n"})
    run("lookup words.dict --save words.index")
    for queries, word in (("plain.txt", "record"), ("stressed.txt", "cord")):
        (row,) = run(f"lookup {words} {queries}").rows
        assert (row["word"], row["distance"]) == (word, "0")


def test_a_recognizer_from_a_dictionary_sets_aside_stress_too(run):
    write(
        {"words.dict": STRESSED + "curd K ER1 D\ncode K OW1 D\n", "heard.txt": "K ER D\nK OW D\n"}
    )
    run("train --dictionary words.dict -o words.som")
    assert run("predict words.som heard.txt").column("prediction") == ["curd", "code"]


def test_stress_digits_that_the_dictionary_lacks_do_not_count(run):
    write({"words.dict": "cord K AO R D\ncard K AA R D\n", "heard.txt": "K AA1 R D\n"})
    assert run("lookup words.dict heard.txt").out.endswith("K AA1 R D\tK AA R D\t0\tcard\n")


@pytest.mark.parametrize("reads", ["reads.fasta", "reads.txt"])
def test_nucleotides_have_no_letter_case(run, reads):
    write(
        {
            "known.fa": ">a\nACGTAC\n>b\nGGttCA\n",
            "reads.fasta": ">r\nggTTca\n",
            "reads.txt": "ggttca\n",
        }
    )
    assert run(f"lookup known.fa {reads}").column("distance") == ["0"]


def test_masked_reads_in_a_table_are_the_same_reads(run):
    write({"reads.csv": "id,read\n1,acgtACGT\n2,acgtacgt\n3,ACGTacgt\n"})
    assert run("average reads.csv --strings read").column("average") == ["ACGTACGT"]
    assert run("lookup reads.csv reads.csv --strings read").column("match") == ["ACGTACGT"] * 3


def test_a_total_does_not_vote(run):
    write({"a.csv": "typed,n\nvaasa,9\nvasa,2\nvaassa,1\nTotal,12\n"})
    result = run("average a.csv --weights n")
    assert result.column("average") == ["vaasa"]
    assert "without the total on line 5" in result.err


def test_names_of_audio_files_are_strings_unless_the_files_are_there(run):
    write({"songs.txt": "monday.mp3\nmonday.mp3\nmunday.mp3\n", "typed.txt": "mondy.mp3\n"})
    assert run("average songs.txt").column("average") == ["monday.mp3"]
    write({"monday.mp3": "", "mondy.mp3": ""})
    assert "--symbols chars" in run("average songs.txt").err
    assert run("lookup songs.txt typed.txt").column("match") == ["monday.mp3"]


@pytest.mark.parametrize("data", ["take.wav", "takes.csv", "."])
@pytest.mark.parametrize("spelling", ["up", ("u", "p")])
def test_a_model_of_letters_names_the_mismatch_with_recordings(run, data_of_a_take, data, spelling):
    ss.StringLVQ.from_dictionary({"up": [spelling]}).save("letters.som")
    result = run(f"predict letters.som {data}")
    assert (result.status, result.out) == (2, "")
    assert "recordings" in result.err
    assert "letters" in result.err


@pytest.mark.parametrize("data", ["take.wav", "takes.csv"])
def test_recordings_meet_a_lexicon_without_its_stress(run, data_of_a_take, data):
    write({"words.dict": STRESSED})
    assert run(f"lookup words.dict {data}").column("match") == ["K AO R D"]
    run("train --dictionary words.dict -o words.som")
    assert run(f"predict words.som {data} --explain").column("prototype") == ["K AO R D"]


@pytest.fixture
def data_of_a_take(run):
    pytest.importorskip("pocketsphinx")
    pytest.importorskip("soundfile").write("take.wav", [0.0] * 1600, 16_000)
    write({"takes.csv": "path,note\ntake.wav,first\n"})


def test_quotes_in_cells_come_out_as_csv_readers_expect(run):
    write({"words.txt": "oulu\n", "typed.csv": 'id,text\n1,"""oulu"\n2,pori\n3,"kemi"""\n'})
    assert run("lookup words.txt typed.csv").column("text") == ['"oulu', "pori", 'kemi"']


@pytest.mark.parametrize(
    "line", ["predict @lvq @test", "predict @som @test", "lookup @dict @test -k 2"]
)
def test_a_spreadsheet_holds_what_is_printed(run, line):
    printed = run(line).rows
    assert run(f"{line} -o out.xlsx").out == ""
    header, *rows = openpyxl.load_workbook("out.xlsx").active.values
    assert [*header] == [*printed[0]]
    for row, expected in zip(rows, printed, strict=True):
        for cell, text in zip(row, expected.values(), strict=True):
            assert cell == (text or None) or cell == float(text)


def test_evaluate_writes_its_confusions(run):
    run("evaluate @lvq @test -o out.csv")
    counts = ss.formats.read_dataset("out.csv", ss.formats.Layout("label", weights="count")).weights
    rows = run("predict @lvq @test").rows
    assert sum(counts) == sum(row["word"] != row["prediction"] for row in rows)


@pytest.mark.parametrize(
    "line",
    [
        "lookup @dict --metric lvq --save lvq",
        "lookup @dict @test --metric lvq -o ./lvq",
        "map @train --metric lvq -o link",
        "map @train --from som --checkpoint som -o new",
        "train @train --from som --method paper -o som",
        "predict lvq @test -o lvq",
        "predict lvq . -o take.wav",
        "export lvq -o lvq",
        "lookup @dict @test --save new -o new",
        "lm train @train --arpa lvq -o lvq",
    ],
)
def test_no_command_overwrites_an_input_with_another_kind_of_file(run, finnish, line):
    for name in ("lvq", "som"):
        shutil.copy(finnish[name], name)
    Path("link").symlink_to("lvq")
    Path("take.wav").write_bytes(b"RIFF")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(line)
    assert result.status == 2
    assert "cannot write" in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_map_is_updated_in_place_and_a_column_is_no_file(run, finnish):
    shutil.copy(finnish["som"], "phones")
    assert run("map @test --strings phones --from phones -o phones").status == 0
    assert ss.load("phones").hits_.sum() == 1760
