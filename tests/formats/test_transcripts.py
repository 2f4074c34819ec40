import codecs
import csv
import gzip
import json
from itertools import count

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from replacing import Replacing

from stringsom import FileError, FormatError, InputError
from stringsom.formats import open_transcript
from stringsom.formats.transcripts.json_edits import Node, Splice, spliced
from stringsom.pipelines import correct_file, correct_transcript

FIXES = {"tlie": "the", "foot ball": "football", "alot": "a lot", "zolw": "żółw"}

SRT = """1
00:00:01,000 --> 00:00:02,500 X1:40 X2:600
{\\an8}<i>Throw  <tlie></i>
 <foot ball>,\t

2
00:00:02,600 --> 00:00:04,000
café <alot>.


3
0:0:9.5-->0:0:11.0
1984
4
00:00:12,000 --> 00:00:13,000

<tlie> end"""

VTT = """WEBVTT tlie title
Kind: tlie

STYLE
::cue(.tlie) { color: red }

NOTE tlie note
goes on alot

tlie
00:01.000 --> 00:02.000 region:tlie align:start
<v Zoë>Throw <tlie>
<foot ball> &amp; run

NOTE alot

01:00:02.000 --> 01:00:03.000
\x20
<alot><01:00:02.500><c> <tlie></c>
\x20
alot
01:00:04.000 --> 01:00:05.000
Café.
"""

TEXT = "  Throw <tlie>\x0c <foot ball>\u2028now,\ncafé\t<alot> .\n\n\n1,5; <tlie>  "


def sides(template):
    """The file before and after correction. Words that are to change stand in <>."""
    before = after = template
    for heard, written in FIXES.items():
        before, after = before.replace(f"<{heard}>", heard), after.replace(f"<{heard}>", written)
    return before, after


@pytest.fixture
def correct(tmp_path):
    def correct(content, name="in", corrector=None, **options):
        source, output = tmp_path / name, tmp_path / "out"
        source.write_bytes(content if isinstance(content, bytes) else content.encode())
        correct_file(corrector or Replacing(FIXES), source, output, **options)
        return output.read_bytes() if isinstance(content, bytes) else output.read_bytes().decode()

    return correct


@pytest.mark.parametrize("template", [SRT, VTT, TEXT, ""], ids=["srt", "vtt", "text", "empty"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=repr)
@pytest.mark.parametrize(
    ("mark", "codec", "stated"),
    [
        (b"", "utf-8", None),
        (b"", "utf-8", "utf-8-sig"),
        (codecs.BOM_UTF8, "utf-8", "cp1252"),
        (codecs.BOM_UTF16_LE, "utf-16le", None),
        (codecs.BOM_UTF16_BE, "utf-16be", "utf-16"),
        (b"", "gb18030", "gb18030"),
    ],
)
def test_only_the_changed_words_differ(correct, template, line_end, mark, codec, stated):
    before, after = (mark + side.replace("\n", line_end).encode(codec) for side in sides(template))
    assert correct(before, encoding=stated) == after


@given(
    st.sampled_from(["text", "srt", "vtt"]),
    st.lists(st.sampled_from([*"ab. \n\r\t\x85é1", "\r\n", "\n00:01.000 --> 00:02.000\n"])),
)
def test_any_file_without_errors_comes_through_as_it_is(correct, format, pieces):
    assert correct("".join(pieces), format=format) == "".join(pieces)


def test_a_subtitle_library_reads_the_same_cues_afterwards(correct):
    before, _ = sides(SRT)
    old, new = (pysubs2.SSAFile.from_string(text, "srt") for text in (before, correct(before)))
    assert [(cue.start, cue.end) for cue in new] == [(cue.start, cue.end) for cue in old]
    assert (new[1].plaintext, new[3].plaintext) == ("café a lot.", "the end")


def test_a_word_that_the_encoding_lacks_is_not_written(correct):
    assert correct(b"tlie zolw \xe9", encoding="cp1252") == b"the zolw \xe9"
    assert correct(b"tlie zolw", encoding="cp1250") == "the żółw".encode("cp1250")


def test_a_new_word_is_not_markup_in_webvtt(correct):
    cue = "WEBVTT\n\n00:01.000 --> 00:02.000\n"
    assert correct(cue + "att", corrector=Replacing({"att": "AT&T"})) == cue + "AT&amp;T"


def cues(*texts, step=1):
    times = [f"00:{step * i // 60:02}:{step * i % 60:02}" for i in range(len(texts))]
    blocks = zip(count(1), times, texts, strict=False)
    return "".join(f"{number}\n{at},100 --> {at},900\n{text}\n\n" for number, at, text in blocks)


@pytest.mark.parametrize(
    ("content", "passages"),
    [
        (cues("It runs", "on\nand on.", "Yes...", "so."), ["It runs\non\nand on.", "Yes...\nso."]),
        (cues('<i>"Stop!"</i>', "Go"), ['<i>"Stop!"</i>', "Go"]),
        (cues("a long", "pause", step=5), ["a long", "pause"]),
        ("It runs\non. And\nends.\nTitle\n\nMore.", ["It runs\non. And\nends.", "Title", "More."]),
        ("turn left\nplay track 1.5\nstop", ["turn left", "play track 1.5", "stop"]),
    ],
)
def test_a_sentence_is_corrected_whole(correct, content, passages):
    corrector = Replacing(FIXES)
    correct(content, corrector=corrector)
    assert list(filter(None, corrector.given)) == passages


def test_no_cue_is_emptied(correct):
    assert correct(cues("um"), corrector=Replacing({"um": ""})) == cues("um")


def test_words_change_across_cues_but_never_move(correct):
    fixes = {"Jon\nSmyth": "John\nSmith", "foot\nball": "football\n", "tea\npot": "teapot"}
    after = correct(
        cues("Ask Jon", "Smyth: foot", "ball or tea", "pot"), corrector=Replacing(fixes)
    )
    assert after == cues("Ask John", "Smith: foot", "ball or tea", "pot")


@pytest.mark.parametrize("content", ["tlie end\n" * 40_000, cues("tlie end") * 20_000], ids=len)
def test_the_first_line_is_done_before_the_last_is_read(tmp_path, content):
    (tmp_path / "in").write_text(content)
    corrector, read_ahead = Replacing(FIXES), []

    def watch(line):
        read_ahead.append(sum(text.count("end") for text in corrector.given))
        raise KeyboardInterrupt

    with open_transcript(tmp_path / "in") as transcript, pytest.raises(KeyboardInterrupt):
        correct_transcript(corrector, transcript, tmp_path / "out", watchers=[watch])
    assert read_ahead[0] <= 200
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_changes_are_listed_with_their_places(correct, tmp_path):
    correct(cues("Ask", "  for tlie ball", step=61), changes=tmp_path / "changes.csv")
    assert list(csv.DictReader((tmp_path / "changes.csv").read_text().splitlines())) == [
        {
            "line": "7",
            "time": "0:01:01.100",
            "start": "6",
            "stop": "10",
            "heard": "tlie",
            "written": "the",
            "confidence": "0.9000",
            "alternatives": "tlie (0.10)",
            "source": "lexicon",
            "context": "for tlie ball",
        }
    ]


def test_compression_follows_the_names(tmp_path):
    (tmp_path / "a.srt.gz").write_bytes(gzip.compress(cues("tlie").encode()))
    correct_file(Replacing(FIXES), tmp_path / "a.srt.gz", tmp_path / "b.srt.gz")
    assert gzip.decompress((tmp_path / "b.srt.gz").read_bytes()).decode() == cues("the")


@pytest.mark.parametrize(
    ("output", "error", "message"),
    [("a.srt", FileError, "one of the input"), ("b.vtt", InputError, "should end in .srt")],
)
def test_a_wrong_output_is_refused(tmp_path, output, error, message):
    (tmp_path / "a.srt").write_text(cues("tlie"))
    with pytest.raises(error, match=message):
        correct_file(Replacing(FIXES), tmp_path / "a.srt", tmp_path / output)
    assert [path.read_text() for path in tmp_path.iterdir()] == [cues("tlie")]


@pytest.mark.parametrize(
    "line",
    [
        "Smith, John, said tlie word\nJones, Ann, did not\n",
        ">> tlie speaker\nGoes on\n",
        "[00:00.000 --> 00:02.000]  tlie log\n",
        "{\\an8}tlie top\n",
        "text\ntlie word\n",
    ],
)
def test_text_that_resembles_another_format_stays_text(correct, line):
    assert correct(line, "notes.txt") == line.replace("tlie", "the")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ass", "[Script Info]\nTitle: x\n", "SubStation"),
        ("a.ttml", '<?xml version="1.0"?>\n<tt/>', "XML or HTML; .* --format text"),
        ("a.json", '{\n "text": "a",\n "segments": [}', "line 3: this is not valid JSON"),
        ("a.json", '{"segments": [{"txt": "a"}]}', "not like Whisper's"),
        ("a.json", '{"text": "\\ud800"}', "not valid JSON"),
        ("a.json", '// saved\n{"text": "a"}', "line 1: this is not valid JSON"),
        ("a.pdf", "%PDF-1.7", "a PDF document"),
        ("a.tsv", "one\ttwo\na\tb\n", "--strings"),
    ],
)
def test_other_files_are_refused(correct, name, content, message):
    with pytest.raises(FormatError, match=message):
        correct(content, name)


def test_subtitles_have_no_columns(correct):
    with pytest.raises(FormatError, match="SRT subtitles, and has no column for --references"):
        correct(cues("tlie"), references="truth")


def test_a_table_gains_a_column_and_keeps_its_spacing(correct):
    table = 'id,corrected,text\n007,x," tlie  cafe\u0301\nalot "\n8,y,\n'
    assert list(csv.reader(correct(table, "a.csv").splitlines(True), delimiter="\t")) == [
        ["id", "input_corrected", "text", "corrected"],
        ["007", "x", " tlie  cafe\u0301\nalot ", " the  cafe\u0301\na lot "],
        ["8", "y", "", ""],
    ]


def timed(*words):
    return [{"word": word, "start": start, "end": end, "p": 0.5} for word, start, end in words]


def whisper(first, second):
    segments = [
        {"start": words[0]["start"], "end": words[-1]["end"], "words": words, "tokens": [50364]}
        | {"text": "".join(word["word"] for word in words)}
        for words in (first, second)
    ]
    return {"text": "".join(s["text"] for s in segments), "segments": segments, "language": "en"}


HEARD = whisper(
    timed((" 😀é", 0, 1), (" tlie", 1, 2), (" foot", 2, 3), (" ball,", 3, 4)),
    timed((' "alot"', 4, 10), (" tlie", 10, 11), ("-zolw.", 11, 12)),
)
MEANT = whisper(
    timed((" 😀é", 0, 1), (" the", 1, 2), (" football,", 2.0, 4.0)),
    timed((' "a', 4.0, 6.0), (' lot"', 6.0, 10.0), (" the", 10, 11), ("-żółw.", 11, 12)),
)


@pytest.mark.parametrize("style", [{}, {"indent": "\t"}, {"ensure_ascii": False, "indent": 2}])
def test_whispers_text_segments_and_words_stay_consistent(correct, style):
    after = correct(json.dumps(HEARD, **style))
    assert json.loads(after) == MEANT
    if style:
        assert after.replace(".0,", ",") == json.dumps(MEANT, **style).replace(".0,", ",")


@pytest.mark.parametrize("time", ["NaN", "Infinity", "null", '"1.5"'])
def test_a_time_that_is_no_number_is_left_blank(correct, tmp_path, time):
    document = f'{{"segments": [{{"start": {time}, "end": 2, "text": "tlie"}}]}}'
    assert correct(document, changes=tmp_path / "c.tsv") == document.replace("tlie", "the")
    assert "\n1\t\t0\t4\ttlie" in (tmp_path / "c.tsv").read_text()


def test_json_keeps_its_own_spelling(correct):
    before = '{ "text" :" a\\/b \\u00E9 tlie", "x": [1.50, 1e2, NaN],"segments":[] }\r\n'
    assert correct(before, "a.json") == before.replace("tlie", "the")


@pytest.mark.parametrize(
    "shape",
    [
        lambda a, b: {"text": f"{a} {b}"},
        lambda a, b: [{"text": a}, {"text": b}],
        lambda a, b: {
            "text": a + b,
            "chunks": [{"text": t, "timestamp": [0, None]} for t in (a, b)],
        },
        lambda a, b: {"transcription": [{"offsets": {"from": 0, "to": 9}, "text": a + b}]},
        lambda a, b: {
            "segments": [{"text": t, "words": [{"word": w} for w in t.split()]} for t in (a, b)],
            "word_segments": [{"word": word} for word in (a + b).split()],
        },
        lambda a, b: {
            "segments": [{"text": f"Um, {a}!"}, {"text": f"{b}?"}],
            "words": [{"word": word} for word in (a + b).split()],
        },
    ],
    ids=["api", "list", "hugging face", "whisper.cpp", "whisperx", "words without punctuation"],
)
def test_other_programs_json(correct, shape):
    after = correct(json.dumps(shape(" tlie foot ball", " is alot")), "a.json")
    assert json.loads(after) == shape(" the football", " is a lot")


@given(st.text(), st.text(min_size=1), st.text(), st.text(), st.booleans())
def test_a_json_string_is_edited_in_place(head, old, tail, new, is_ascii):
    document = json.dumps({"a": [1, {}], "b": head + old + tail}, ensure_ascii=is_ascii)
    splices = Node.at(document).members["b"].edit([Splice(len(head), len(head + old), new)])
    assert json.loads(spliced(document, splices)) == {"a": [1, {}], "b": head + new + tail}
