import csv
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stringsom as ss
from stringsom.formats import Layout, read_dataset, write_table
from stringsom.formats.tables import writing

CELLS = st.text("a \"\t\n\r,#'\\ä", max_size=4)
TABLES = st.integers(1, 3).flatmap(
    lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n), min_size=1)
)
TEXTS = ["=1+1", "+1", "@a", "007", "1e5", "{=A1}", "http://a.example", "<r><t>b</t></r>", "a\nb"]


@pytest.mark.parametrize(("name", "delimiter"), [("a.tsv", "\t"), ("a.csv", ",")])
@given(rows=TABLES)
def test_text_reads_back_exactly_in_csv_pandas_and_polars(tmp_path, name, delimiter, rows):
    header, path = [*"xyz"[: len(rows[0])]], tmp_path / name
    write_table(header, [list(zip(*rows, strict=True))], path)
    with path.open(newline="", encoding="utf-8") as stream:
        assert list(csv.reader(stream, delimiter=delimiter)) == [header, *rows]
    assert pd.read_csv(path, sep=delimiter, dtype=str, na_filter=False).to_numpy().tolist() == rows
    frame = pl.read_csv(path, separator=delimiter, infer_schema=False).fill_null("")
    assert list(map(list, frame.rows())) == rows


def test_a_spreadsheet_keeps_text_as_text_and_results_as_numbers(tmp_path):
    path, distances = tmp_path / "a.xlsx", ["0.5"] * (len(TEXTS) - 1) + [""]
    write_table(["=text", "distance"], [[TEXTS, distances]] * 2, path, ["distance"])
    texts, numbers = openpyxl.load_workbook(path).active.columns
    assert [(cell.value, cell.data_type) for cell in texts] == [
        (text, "s") for text in ["=text", *TEXTS * 2]
    ]
    assert [cell.value for cell in numbers[-2:]] == [0.5, None]
    assert b"<f>" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv", "a.tsv.gz", "a.csv.xz"])
def test_what_is_written_is_read_as_data(tmp_path, name):
    texts = [*TEXTS, "a\x01b", "_x0041_", '"']
    write_table(["text", "n"], [[texts, ["1"] * len(texts)]], tmp_path / name)
    assert read_dataset(tmp_path / name, Layout("text", symbols="chars")).strings == texts


@pytest.mark.parametrize(("cells", "cause"), [(["a"] * 4, "4 rows"), (["a" * 32_768], "32,767")])
def test_what_a_spreadsheet_cannot_hold_is_refused(save, monkeypatch, cells, cause):
    monkeypatch.setattr(writing, "MAX_SHEET_ROWS", 4)
    path = save("a.xlsx", "earlier")
    with pytest.raises(ss.LimitError, match=f"{cause}.*TSV"):
        write_table(["text"], [[cells]], path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]


def test_a_table_is_not_written_under_the_name_of_another_format(tmp_path):
    with pytest.raises(ss.InputError, match="xlsx"):
        write_table(["text"], [], tmp_path / "a.xls")
