import io
import json
import sys
from pathlib import Path

import pytest

import stringsom as ss
from stringsom.pipelines import correct_file

WORDS = ["the", "nightingale", "sings", "in", "spring", "blackbird", "whistles", "at", "dawn"]
SRT = "1\r\n00:01:05,000 --> 00:01:07,000\r\n<i>The nightingle</i> sings!\r\n"


@pytest.fixture
def correct(run):
    """Run the command beside a list of words, subtitles and a table."""
    Path("words.txt").write_text("\n".join(WORDS))
    Path("talk.srt").write_bytes(SRT.encode())
    rows = ["id\tsaid\tone\ttwo\tthree"]
    for number in range(30):
        said = [WORDS[(number * 3 + step) % len(WORDS)] for step in range(5)]
        heard = [
            " ".join(
                word.replace("i", "l") if place == wrong else word
                for place, word in enumerate(said)
            )
            for wrong in range(3)
        ]
        rows.append("\t".join([str(number), " ".join(said), *heard]))
    Path("heard.tsv").write_text("\n".join(rows))
    return lambda line: run(f"correct {line} --jobs 1")


def test_subtitles_come_out_as_subtitles(correct):
    result = correct("talk.srt --words words.txt")
    assert result.out == SRT.replace("nightingle", "nightingale")
    assert "talk.srt: SRT subtitles" in result.err
    assert "1 change in 1 line." in result.err


def test_standard_input(correct, monkeypatch):
    stream = io.BufferedReader(io.BytesIO(b"The nightingle sings.\r\n\r\n42"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert correct("- --words words.txt").out == "The nightingale sings.\r\n\r\n42"


def test_a_language_is_enough(correct):
    pytest.importorskip("wordfreq")
    Path("talk.txt").write_text("The contaner spoke.\n")
    assert correct("talk.txt --language en").out == "The container spoke.\n"


def test_the_diff_the_list_and_the_page_come_from_one_run(correct):
    result = correct("talk.srt --words words.txt --diff -o new.srt --changes c.tsv --page p.html")
    assert result.out.startswith("0:01:05  <i>The [-nightingle-]{+nightingale+} (")
    assert "nightingale" in Path("new.srt").read_text()
    assert "3\t0:01:05.000\t7\t17\tnightingle\tnightingale\t" in Path("c.tsv").read_text()
    assert "<h1>talk.srt</h1>" in Path("p.html").read_text("utf-8")
    assert correct("talk.srt --words words.txt --changes -").out == Path("c.tsv").read_text()


def test_a_list_is_in_utf8_whatever_the_encoding_of_the_text(correct):
    Path("words.txt").write_text("the\nżółwiowaty\n", "utf-8")
    Path("old.txt").write_text("The żółwiowty.", "cp1250")
    assert correct("old.txt --words words.txt --encoding cp1250 -o new.txt").status == 0
    assert Path("new.txt").read_text("cp1250") == "The żółwiowaty."


def test_no_change_is_certain(correct):
    assert correct("talk.srt --words words.txt --min-confidence 1").out == SRT


def test_the_report_is_that_of_python(correct):
    line = "heard.tsv --strings one --words words.txt"
    table = correct(line)
    report = ss.Corrector(words=WORDS).evaluate(table.column("one"), table.column("said"))
    figures = json.loads(correct(f"{line} --references said --json").out)
    assert report.fixed > 0
    for name in ("wer", "heard_wer", "fixed", "broken", "changes", "words"):
        assert figures[name] == getattr(report, name)


def test_several_transcripts_outvote_each_others_errors(correct):
    result = correct("heard.tsv --strings one --strings two --strings three")
    assert result.column("corrected") == result.column("said")


def test_a_trained_corrector_is_saved_with_its_columns(correct):
    training = "--train heard.tsv --strings one --references said --words words.txt"
    assert "Learned from 30 texts" in correct(f"{training} --save birds.model").err
    result = correct("heard.tsv --model birds.model")
    assert result.column("corrected") == result.column("said") != result.column("one")
    correct_file(ss.load("birds.model"), "heard.tsv", "new.tsv")
    assert Path("new.tsv").read_text() == result.out
    assert "nightingale" in correct("talk.srt --model birds.model").out
    assert correct(f"talk.srt {training}").out == correct("talk.srt --model birds.model").out


def test_rows_without_a_reference_are_neither_learned_from_nor_counted(correct):
    with Path("heard.tsv").open("a") as table:
        table.write("\n30\t\tthe sprlng\t\t\n")
    result = correct(
        "heard.tsv --train heard.tsv --strings one --references said --words words.txt --json"
    )
    assert "Learned from 30 texts" in result.err
    assert (json.loads(result.out)["utterances"], json.loads(result.out)["lines"]) == (30, 31)


def test_nbest_lists_give_a_table(correct):
    hypotheses = [{"text": "the spring", "score": -2}, {"text": "the sprlng", "score": -1.9}]
    record = {"id": "u1", "reference": "the spring", "hypotheses": hypotheses}
    Path("lists.jsonl").write_text(json.dumps(record))
    result = correct("lists.jsonl --words words.txt")
    assert result.rows == [{"id": "u1", "heard": "the sprlng", "corrected": "the spring"}]
    assert "1 fixed and 0 broken" in result.err


def test_a_vocabulary_for_the_file_or_for_each_row(correct):
    Path("terms.txt").write_text("Kubernetes\nSmith, John\n")
    Path("talk.txt").write_text("We run kubernetis.\n")
    assert correct("talk.txt --vocabulary terms.txt").out == "We run Kubernetes.\n"
    Path("rows.tsv").write_text("text\tnames\nrun kubernetis\tOslo; Kubernetes\nrun kubernetis\t\n")
    assert correct("rows.tsv --terms names").column("corrected") == [
        "run Kubernetes",
        "run kubernetis",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("talk.srt", "say what to correct by"),
        ("--words words.txt", "name the DATA"),
        ("talk.srt --words words.txt --diff --json", "only one of"),
        ("- --words -", "only one file"),
        ("talk.srt --words words.txt -o talk.srt", "one of the input files"),
        ("talk.srt --words words.txt --page p.png", "should end in .html"),
        ("talk.srt --words words.txt --changes talk.srt", "one of the input files"),
        ("--words words.txt --save words.txt", "one of the input files"),
        ("talk.srt --words words.txt --min-confidence 80", "<= 1"),
        ("talk.srt --model @som", "this is a map, not a corrector"),
        ("talk.srt --model @som --language en", "keeps its language"),
        ("talk.srt --words heard.tsv", "with --words-column"),
        ("talk.srt --lm @som", "not a language model"),
        ("heard.tsv --words words.txt", "which column"),
        ("heard.tsv --strings one --strings four", "no column 'four'"),
        ("heard.tsv --strings one --words words.txt --references truth", "no column 'truth'"),
        ("heard.tsv --strings one --terms two --vocabulary words.txt", "not both"),
        ("--train heard.tsv --strings one --save a.model", "--references"),
    ],
)
def test_mistakes(correct, line, message):
    result = correct(line)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert Path("talk.srt").read_bytes() == SRT.encode()
