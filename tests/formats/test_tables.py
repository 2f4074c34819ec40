import csv
import gzip
import io
import json
import tracemalloc
import unicodedata
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stringsom as ss
from stringsom.formats import Layout, finnish_commands, open_dataset, read_dataset, text
from stringsom.formats.tables.splitting import detect_symbols
from stringsom.formats.tables.weights import parse_weights
from stringsom.formats.tables.writing import format_tsv

CLEAN = "id\tword\tphones\tweight\n1\tkäy\tK AW\t0.5\n2\tNA\t\t2\n3\t007\tS EY S\t1\n"
COMMAS = CLEAN.replace("\t", ",")
LAYOUT = Layout(strings="phones", labels="word", weights="weight")
EXPECTED = ([("K", "AW"), (), ("S", "EY", "S")], ["käy", "NA", "007"], [0.5, 2, 1])
SAVED_AS = {
    "clean.tsv": CLEAN,
    "commas.csv": COMMAS,
    "commas-under-another-name.txt": COMMAS,
    "decimal-commas.csv": CLEAN.replace("\t", ";").replace(".", ","),
    "separator-line.csv": "sep=;\n" + CLEAN.replace("\t", ";"),
    "quoted.csv": '"' + CLEAN.replace("\t", '","').replace("\n", '"\n"')[:-1],
    "quoted.tsv": '"' + CLEAN.replace("\t", '"\t"').replace("\n", '"\n"')[:-1],
    "windows.tsv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "decomposed.tsv": unicodedata.normalize("NFD", CLEAN),
    "titled.csv": "Commands, as heard, 2024, draft\n\n" + COMMAS,
    "empty-rows.csv": "\n" + COMMAS.replace("\n2", "\n\n,,,\n2") + "\n\n",
    "spaced.csv": CLEAN.replace("\t", " , "),
    "capitals.tsv": CLEAN.replace("word\tphones", "Word\tPHONES"),
    "unended.tsv": CLEAN.rstrip(),
    "trailing-delimiters.csv": COMMAS.replace("\n", ",,\n"),
    "two-files-joined.tsv": CLEAN.replace("\n2", "\nid\tword\tphones\tweight\n2"),
}
CELLS = st.text('ab ä"\t\n,;\0😀', max_size=6).map(str.strip)
ROWS = st.lists(st.tuples(CELLS, CELLS), max_size=12)


def columns_of(path, strings="left"):
    with open_dataset(path, Layout(strings=strings)) as reader:
        return [row for rows in reader.chunks() for row in zip(*rows.columns, strict=True)]


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("name", SAVED_AS)
def test_an_ordinary_file_gives_what_a_clean_one_does(save, name):
    data = read_dataset(save(name, SAVED_AS[name]), LAYOUT)
    assert (data.strings, data.labels, data.weights) == EXPECTED


def test_a_spreadsheet_gives_what_text_does(save):
    rows = [[1, "käy", "K AW", 0.5], [], [2, "NA", None, 2], [3, "007", "S EY S", 1]]
    content = workbook([["Notes"]], [["A title"], [], ["id", "Word", "phones", "weight"], *rows])
    data = read_dataset(save("commands.xlsx", content), LAYOUT)
    assert (data.strings, data.labels, data.weights) == EXPECTED
    assert read_dataset(save("whole.xlsx", workbook([["n"], [7], [1e5]]))).strings == [
        "7",
        "100000",
    ]


def test_an_error_in_a_spreadsheet_is_not_an_empty_string(save):
    assert read_dataset(save("a.xlsx", workbook([["word"], ["#N/A"]]))).strings == ["#N/A"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "left" + ",x" * 20_000 + "\n1\n"),
        ("a.jsonl", json.dumps(dict.fromkeys(range(20_000), 1))),
    ],
    ids=["csv", "jsonl"],
)
def test_a_table_of_too_many_columns_is_refused(save, name, content):
    with pytest.raises(ss.LimitError):
        columns_of(save(name, content))


def test_a_spreadsheet_of_too_many_cells_is_refused(save):
    content = workbook([["word"], *[[]] * 20_000, {"XFD": "far"}])
    with pytest.raises(ss.FormatError, match="limit"):
        read_dataset(save("sparse.xlsx", content))


@given(rows=ROWS, delimiter=st.sampled_from(",;\t"), block=st.sampled_from([24, 1000]))
def test_what_the_csv_module_writes_is_read_back(save, monkeypatch, rows, delimiter, block):
    monkeypatch.setattr(text, "_BLOCK_BYTES", block)
    rows = [(left, right, str(number)) for number, (left, right) in enumerate(rows)]
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows([("left", "right", "n"), *rows])
    assert columns_of(save("table.csv", content.getvalue())) == rows


@given(rows=ROWS)
def test_what_we_write_is_read_back(save, rows):
    rows = [(left, right, str(number)) for number, (left, right) in enumerate(rows)]
    content = format_tsv(list(zip(("left", "right", "n"), *rows, strict=True)))
    assert columns_of(save("table.tsv", content)) == rows


@given(rows=st.lists(st.tuples(CELLS, CELLS), min_size=1))
def test_json_lines_are_read_back(save, rows):
    content = "".join(json.dumps({"left": left, "right": right}) + "\n" for left, right in rows)
    assert columns_of(save("rows.jsonl", content)) == rows


@given(reads=st.lists(st.text("ACGT", max_size=9), min_size=1), width=st.integers(1, 9))
def test_fasta_and_fastq_are_read_back_however_they_are_wrapped(save, reads, width):
    def wrap(line):
        return "".join(line[start : start + width] + "\n" for start in range(0, len(line), width))

    fasta = "".join(f">r{n} a note\n{wrap(read)}" for n, read in enumerate(reads))
    fastq = "".join(
        f"@r{n} a note\n{wrap(read)}+\n{wrap('@' * len(read))}" for n, read in enumerate(reads)
    )
    expected = [(f"r{n}", "a note", read) for n, read in enumerate(reads)]
    assert columns_of(save("reads.fa", fasta), None) == expected
    assert columns_of(save("reads.fq.gz", gzip.compress(fastq.encode())), None) == expected


SAMPLES = {
    "a.tsv": CLEAN.encode(),
    "a.csv": SAVED_AS["quoted.csv"].encode(),
    "a.tsv.gz": gzip.compress(CLEAN.encode(), mtime=0),
    "a.jsonl": b'{"phones": ["K", "AW"], "word": "k\\u00e4y", "weight": 1}\n' * 2,
    "a.fasta": b">r1 x\nACGT\nAC\n>r2\nGG\n",
    "a.fastq": b"@r1\nACGT\n+\nIIII\n@r2\nGG\n+\nII\n",
    "a.xlsx": workbook([["phones", "word"], ["K AW", "käy"]]),
}


@pytest.mark.parametrize("name", SAMPLES)
@given(place=st.floats(0, 1), length=st.integers(0, 40), patch=st.binary(max_size=4))
def test_a_damaged_file_gives_only_our_own_errors(save, name, place, length, patch):
    start = int(place * len(SAMPLES[name]))
    path = save(name, SAMPLES[name][:start] + patch + SAMPLES[name][start + length :])
    with suppress(ss.StringSOMError):
        data = read_dataset(path, Layout("phones", "word", optional={"strings", "labels"}))
        assert data.labels is None or len(data.labels) == len(data.strings)


def test_cells_that_look_like_something_else_stay_text(save):
    cells = ["NA", "null", "007", "1e5", '"', '"a:', "nan", '"', "a\0b"]
    for row in ("{}\tx\n", "x\t{}\n"):
        content = row.format("left") + "".join(map(row.format, cells))
        assert read_dataset(save("a.tsv", content), Layout("left")).strings == cells


def test_json_keeps_numbers_as_text_and_lists_as_tokens(save):
    content = '{"path": ["New York", "Oslo"], "label": 1.0}\n{"path": [], "label": 1e5}\n'
    data = read_dataset(save("a.jsonl", content), Layout("path", "label"))
    assert (data.strings, data.labels) == ([("New York", "Oslo"), ()], ["1.0", "1e5"])


@pytest.mark.parametrize(
    ("content", "strings"),
    [
        ("up\n\ngo\n", ["up", "", "go"]),
        ("up\ngo\n\n \n", ["up", "go"]),
        ("up\n\ngo\n\n", ["up", "", "go", ""]),
        ('Smith, Ann\n"Lee", Bo\n', ["Smith, Ann", '"Lee", Bo']),
    ],
)
def test_plain_text_has_one_string_a_line(save, content, strings):
    assert read_dataset(save("a.txt", content), Layout(symbols="chars")).strings == strings


def test_a_table_of_one_column_keeps_its_commas_and_empty_strings(save):
    path = save("a.csv", 'name\nSmith, Ann\n"Lee, Bo"\n""\n')
    assert read_dataset(path, Layout("name")).strings == ["Smith, Ann", "Lee, Bo", ""]


def test_a_remembered_name_among_plain_lines_is_not_a_header(save):
    layout = Layout("word", optional=frozenset({"strings"}))
    assert read_dataset(save("a.txt", "sword\nword\n"), layout).strings == ["sword", "word"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", CLEAN.replace("phones", "heard"), "no column 'phones'.*'word', 'heard'"),
        ("a.tsv", CLEAN.replace("id", "word"), "2 columns are named 'word'"),
        ("a.tsv", CLEAN.replace("NA", ""), "line 3: the label .* is missing"),
        ("a.tsv", CLEAN + "4\ton\tAO N\t1\tmore\n", "line 5: this row has 5 cells"),
        ("a.csv", COMMAS.replace("NA", '"NA'), "line 3: a quote is not closed"),
        ("a.tsv", CLEAN.replace("0.5", "-1"), "line 2: the weight '-1'"),
        ("a.tsv", CLEAN.replace("0.5", "1,234"), "line 2: the weight '1,234' is ambiguous"),
        ("a.tsv", CLEAN.replace("0.5", "1.200"), "line 2: the weight '1.200' is ambiguous"),
        ("a.tsv", CLEAN.split("\n")[0], "no strings"),
        ("a.jsonl", '{"phones": null, "word": "on", "weight": 1}', "line 1: the string is missing"),
        ("a.jsonl", '{"phones": "A"}\n{"phones"', "line 2: this is not valid JSON"),
        ("a.jsonl", '{"phones": "\\ud800"}', "line 1: this is not valid JSON"),
        ("a.json", '[\n  {"phones": "A"}\n]', "looks like a JSON document"),
        ("a.tsv", "# text = On\n1\tOn\ton\tX\t_\t_\t0\troot\t_\t_\n", "looks like a CoNLL-U"),
        ("a.txt", "VERSION=1.0\nN=2 L=1\n", "looks like an HTK lattice"),
    ],
)
def test_a_fault_is_reported_with_its_place_and_cause(save, name, content, message):
    with pytest.raises(ss.FormatError, match=f"{name}.*{message}"):
        read_dataset(save(name, content), LAYOUT)


def test_a_fastq_record_that_is_cut_short_is_reported(save):
    with pytest.raises(ss.FormatError, match=r"line 5: .* differ in length"):
        read_dataset(save("a.fastq", "@a\nAC\n+\nII\n@b\nACGT\n+\nII"))


def test_a_string_past_the_limit_is_refused_with_its_line(save):
    with pytest.raises(ss.LimitError, match="line 2"):
        read_dataset(save("a.txt", "a\n" + "b" * 100_001))


@pytest.mark.parametrize(
    ("cells", "weights"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234,5", "1 000", ",5"], [1234.5, 1000, 0.5]),
        (["1.234", "1e-3", "1,000,000"], [1.234, 0.001, 1e6]),
    ],
)
def test_a_column_decides_what_its_commas_mean(cells, weights):
    assert parse_weights(cells, range(len(cells)), "a.csv") == weights


def test_phones_and_tags_are_tokens_and_names_are_characters():
    assert detect_symbols([" ".join(s) for s in finnish_commands().train.strings]) == "tokens"
    assert detect_symbols(["DET NOUN VERB", "DET ADJ NOUN", "NOUN VERB ADJ"]) == "tokens"
    assert detect_symbols(ss.garble("Jean Sibelius", 500, 0.15)) == "chars"
    assert detect_symbols(["up", "go", "go on"]) == "chars"


def test_memory_stays_flat_as_a_table_grows(save):
    def peak(rows):
        path = save("big.tsv", "id\tleft\n" + f"{'7' * 200}\tK AW\n" * rows)
        tracemalloc.start()
        with open_dataset(path, Layout("left")) as reader:
            assert sum(len(chunk.lines) for chunk in reader.chunks()) == rows
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(100_000) < 1.5 * peak(10_000)


def test_the_finnish_commands_have_two_takes_of_each_word_by_each_voice():
    train, test, dictionary = finnish_commands()
    for part in (train, test):
        assert len(part.strings) == 2 * len(set(zip(part.groups, part.labels, strict=True))) == 880
        assert set(part.labels) == set(dictionary)
    assert train.strings != test.strings


@pytest.mark.parametrize(
    ("cells", "symbols"),
    [
        (["Li Na", "Wu Yi", "Li Yi", "Wu Na"], "chars"),
        (["AB 123", "C 456", "EF 789"], "chars"),
        (["12 45 45", "3 12 7"], "tokens"),
        (["Jean Sibelius"] * 20, "chars"),
        (["12 Oak Road", "3 Elm Road", "12 Elm Lane", "3 Oak Lane"], "chars"),
        (["red wool hat", "blue wool coat", "red silk coat", "blue silk hat"], "chars"),
        (["login search buy", "search login", "buy search search"], "tokens"),
        (["Login Search Search Cart Buy", "Login Search Cart Cart Buy"], "tokens"),
        (["h e l o", "w o r l d"], "tokens"),
    ],
)
def test_pieces_that_keep_their_places_are_parts_of_names(cells, symbols):
    assert detect_symbols(cells) == symbols


@pytest.mark.parametrize(
    ("content", "strings"),
    [
        ("up,3\ngo,4\nTotal,7\n", ["up", "go"]),
        ("Grand Total,7\nup,3\ngo,4\n", ["up", "go"]),
        ("up,3\ngo,4\nA Total,7\non,2\nB Total,2\nGrand Total,9\n", ["up", "go", "on"]),
        ("up,0.33\ngo,0.33\non,0.33\nYhteensä:,1.0\n", ["up", "go", "on"]),
        ("up,3\ngo,4\non,1\n,8\n", ["up", "go", "on"]),
        ("up,1\nall,1\nwe all go,2\nin,1\n", ["up", "all", "we all go", "in"]),
        ("up,3\ngo,4\ntotal,6\n", ["up", "go", "total"]),
        ("up,1\ngo,1\non,1\nin,3\n", ["up", "go", "on", "in"]),
    ],
)
def test_a_row_that_adds_up_the_others_is_left_out(save, content, strings):
    assert read_dataset(save("a.csv", "text,n\n" + content), Layout(weights="n")).strings == strings


def test_a_total_is_left_out_without_weights_and_refused_without_a_known_caption(save):
    path = save("a.csv", "id,text,n\n1,up,30\n2,go,4\n3,on,3\nTotal,,37\n")
    assert read_dataset(path).strings == ["up", "go", "on"]
    with pytest.raises(ss.FormatError, match=r"line 5: .* sum of the others"):
        read_dataset(save("a.csv", "text,n\nup,30\ngo,4\non,3\nKaikki,37\n"), Layout(weights="n"))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_first_row_that_may_be_data_is_never_dropped(save, name):
    path = save(name, workbook([["up"], ["go"]]) if name == "a.xlsx" else "up\ngo\n")
    with pytest.raises(ss.FormatError, match=r"a header, or data: 'up'.*--strings column_1"):
        read_dataset(path)
    assert read_dataset(path, Layout("column_1")).strings == ["up", "go"]
    assert read_dataset(path, Layout("up")).strings == ["go"]


def test_a_cell_of_many_lines_stays_one_cell(save):
    page = "line\n" * 300 + "end"
    for name, content in (("a.tsv", f'text\tn\n"{page}"\t1\n'), ("a.csv", f'text\n"{page}"\n')):
        assert read_dataset(save(name, content), Layout(symbols="chars")).strings == [page]


def test_each_group_keeps_its_sources(save):
    path = save("a.csv", "task,worker,text\n1,a,up\n2,a,go\n1,b,op\n")
    data = read_dataset(path, Layout(groups="task", sources="worker"))
    assert [group.sources for group in data.by_group().values()] == [["a", "b"], ["a"]]
