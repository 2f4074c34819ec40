"""stringsom lookup as a join."""

import json
from pathlib import Path

import openpyxl
import pytest

from stringsom import formats, pipelines

SHOP = [
    ["id", "name", "unit", "weight", "distance"],
    ["007", "green tea", "kg", "", "=1+1"],
    ["008", "", "l", "5", "none"],
    ["009", "black tea", "1e3", "1", "far, far"],
    ["010", "black tea", "g", "2", ""],
]
JOIN = "orders.tsv --strings name --max-distance 2"


@pytest.fixture
def shop(run):
    formats.write_table(SHOP[0], [list(zip(*SHOP[1:], strict=True))], "shop.csv")
    formats.write_table(SHOP[0], [list(zip(*SHOP[1:], strict=True))], "shop.xlsx")
    rows = (json.dumps(dict(zip(SHOP[0], row, strict=True))) for row in SHOP[1:])
    Path("shop.jsonl").write_text("\n".join(rows))
    Path("orders.tsv").write_text("id\tname\n1\tgren tea\n2\tcoffee\n3\tblak tea\n4\t\n")
    return run


@pytest.mark.parametrize("name", ["shop.csv", "shop.xlsx", "shop.jsonl"])
def test_other_columns_come_as_they_were_typed(shop, name):
    result = shop(f"lookup {name} {JOIN} --keep-all")
    assert result.out.splitlines() == [
        "id\tname\tmatch\tdistance\tmatch_id\tunit\tweight\tmatch_distance",
        "1\tgren tea\tgreen tea\t1\t007\tkg\t\t=1+1",
        "2\tcoffee\t\t\t\t\t\t",
        "3\tblak tea\tblack tea\t1\t010\tg\t2\t",
        "4\t\t\t\t\t\t\t",
    ]
    assert "repeat" in result.err


def test_repeated_keys_stand_side_by_side_or_on_rows_of_their_own(shop):
    row = shop(f"lookup shop.csv {JOIN} --keep ID,unit -k 2").rows[2]
    assert list(row.values())[2:] == ["black tea", "1", "010", "g", "black tea", "1", "009", "1e3"]
    assert list(row)[-2:] == ["match_id_2", "unit_2"]
    every = shop(f"lookup shop.csv {JOIN} --keep id --all")
    assert every.column("match_id") == ["007", "", "010", "009", ""]


@pytest.mark.parametrize("many", ["-k 1", "-k 2", "--all"])
def test_unmatched_rows_are_left_out_or_given_alone(shop, many):
    line = f"lookup shop.csv {JOIN} --keep unit {many} --how"
    assert set(shop(f"{line} inner").column("id")) == {"1", "3"}
    assert shop(f"{line} anti").out == "id\tname\n2\tcoffee\n4\t\n"


def test_an_empty_key_joins_nothing_however_far_one_looks(shop):
    assert shop("lookup shop.csv orders.tsv --strings name --keep unit").rows[3]["match"] == ""


def test_a_spreadsheet_holds_kept_cells_as_text(shop):
    assert shop(f"lookup shop.csv {JOIN} --keep id --keep unit,distance -o out.xlsx").status == 0
    row = openpyxl.load_workbook("out.xlsx").active[2]
    assert [cell.value for cell in row[3:]] == [1, "007", "kg", "=1+1"]
    assert {cell.data_type for cell in row[4:]} == {"s"}


def test_a_saved_index_holds_only_the_columns_that_were_kept(shop):
    assert shop("lookup shop.csv --keep id,unit --save shop.index").status == 0
    assert (
        shop(f"lookup shop.index {JOIN}").out == shop(f"lookup shop.csv {JOIN} --keep id,unit").out
    )
    assert list(shop(f"lookup shop.index {JOIN} --keep unit").rows[0])[-2:] == ["distance", "unit"]
    for words in ("shop.index", "shop.csv"):
        refused = shop(f"lookup {words} {JOIN} --keep price")
        assert (refused.status, refused.out) == (2, "")
        assert "no column 'price'" in refused.err


def test_columns_that_cannot_be_kept_are_refused(shop):
    assert shop("lookup shop.csv --save bare.index").status == 0
    assert "no other columns" in shop(f"lookup bare.index {JOIN} --keep id").err
    assert "no columns to keep" in shop("lookup @dict @test --strings phones --keep id").err


def test_python_writes_what_the_command_does(shop):
    index = pipelines.index_entries(formats.read_word_list("shop.csv", keep=["id"]))
    with formats.open_dataset("orders.tsv", formats.Layout("name")) as reader:
        pipelines.write_matches(reader, index, "out.tsv", max_distance=2)
    assert Path("out.tsv").read_text() == shop(f"lookup shop.csv {JOIN} --keep id").out


def test_rows_that_multiply_are_written_a_few_at_a_time(run, monkeypatch):
    Path("words.txt").write_text("".join(f"w{number}x\n" for number in range(40)))
    Path("typed.txt").write_text("w1x\n" * 9 + "".join(f"far away {n}\nw{n}\n" for n in range(30)))
    line = "lookup words.txt typed.txt --words whole_line --symbols chars --all --max-distance 3"
    expected, sizes = run(line).out, []
    for module in ("inference", "lookup"):
        monkeypatch.setattr(f"stringsom.pipelines.{module}.PREDICTIONS_A_CHUNK", 100)
    format_tsv = formats.tables.writing.format_tsv
    monkeypatch.setattr(
        "stringsom.formats.tables.writing.format_tsv",
        lambda columns, *rest: sizes.append(len(columns[0])) or format_tsv(columns, *rest),
    )
    assert run(line).out == expected
    assert max(sizes) <= 100 < sum(sizes) / 10
