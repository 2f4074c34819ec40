import io

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import stringsom as ss
from stringsom.formats import Layout, read_dataset

MONTHS = ["Nov.93", "Dec.93", "Jan.94", "Feb.94"]
ROWS = [
    ["in school", "in school", "work", "work"],
    ["in school", "", "work", ""],
    ["", "work", "work", "army"],
    ["work", "work", "", ""],
]
EXPECTED = [
    ("in school", "in school", "work", "work"),
    ("in school", "*", "work"),
    ("*", "work", "work", "army"),
    ("work", "work"),
]
FRAME = pd.DataFrame(ROWS, columns=MONTHS).replace("", None)
WHOLE = FRAME.assign(sex=["f", "m", "m", "f"]).rename_axis("id")
CLEAN = WHOLE.to_csv()


def workbook(frame):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["Lives"], [], list(frame), *frame.replace(np.nan, None).to_numpy().tolist()]:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def renamed(names):
    return FRAME.set_axis(names, axis=1)


SAVED_AS = {
    "clean.csv": CLEAN,
    "from-r.tsv": WHOLE.to_csv(sep="\t", na_rep="NA"),
    "row-names.tsv": WHOLE.to_csv(sep="\t", index_label=False),
    "without-ids.csv": FRAME.to_csv(index=False),
    "without-a-header.csv": FRAME.to_csv(header=False),
    "states-alone.csv": FRAME.to_csv(header=False, index=False),
    "short-rows.csv": FRAME.to_csv().replace(",,\n", "\n").replace(",\n", "\n"),
    "years.csv": renamed([2001, 2002, 2003, 2004]).set_axis(["p1", "p2", "p3", "p4"]).to_csv(),
    "pivoted.csv": renamed(["t8", "t9", "t10", "t11"]).sort_index(axis=1).to_csv(),
    "clock.csv": renamed(["4:00", "4:30", "5:00", "5:30"]).to_csv(),
    "dates.xlsx": workbook(renamed(pd.date_range("1993-11", periods=4, freq="MS"))),
    "objects.jsonl": WHOLE.to_json(orient="records", lines=True),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_steps_are_found_unasked(save, name):
    assert read_dataset(save(name, SAVED_AS[name])).strings == EXPECTED


@pytest.mark.parametrize(
    "selection",
    ["Nov.93:Feb.94", "nov.93..feb.94", "2:5", "2-5", "Nov.93:", "*.9*", "Nov.93,Dec.93:Feb.94"],
)
def test_steps_are_named_in_many_ways(save, selection):
    data = read_dataset(save("lives.csv", CLEAN), Layout(selection, labels="sex"))
    assert (data.strings, data.labels) == (EXPECTED, ["f", "m", "m", "f"])
    assert "the 4 columns 'Nov.93' to 'Feb.94'" in data.description


@pytest.mark.parametrize(
    ("name", "selection"),
    [("clock.csv", "4:00:5:30"), ("years.csv", "2001:2004"), ("without-a-header.csv", "2:")],
)
def test_ranges_of_odd_names(save, name, selection):
    assert read_dataset(save(name, SAVED_AS[name]), Layout(selection)).strings == EXPECTED


def test_numbered_states_under_numbered_steps(save):
    path = save("codes.csv", "id,1,2,3,4\n1,1,1,2.0,\n2,2,1,,3.0\n3,1,2,2.0,2.0\n")
    assert read_dataset(path).strings == [tuple("112"), tuple("21*3"), tuple("1222")]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (renamed(["tammi", "helmi", "maalis", "huhti"]).to_csv(), "--strings tammi:huhti$"),
        (
            renamed(["Mai 93", "Jun 93", "Jul 93", "Aug 93"]).to_csv(),
            "or --strings 'Mai 93:Aug 93'$",
        ),
        ("a1,a2,a3,b1,b2,b3\nx,x,y,p,q,q\ny,y,x,q,q,p\n", "--strings a1:a3 or --strings b1:b3$"),
        ("firm,y1,y2,y3\nAcme,0,1,1\nBolt,1,1,0\nCog,0,0,1\n", "'firm'.*--strings y1:y3$"),
    ],
)
def test_a_doubt_is_met_with_what_to_type(save, content, advice):
    with pytest.raises(ss.StringSOMError, match=advice):
        read_dataset(save("doubtful.csv", content))


def test_recurring_names_and_spaces_between_years(save):
    path = save("years.csv", "id,Jan,Feb,,Jan,Feb\n1,a,a,,b,c\n2,a,b,,b,b\n")
    data = read_dataset(path, Layout("Jan:Feb"))
    assert data.strings == [tuple("aabc"), tuple("abbb")]
    assert read_dataset(path, data.layout).strings == data.strings


def test_numbered_states_are_no_header(save):
    rows = ["s1,s2,s3,s3,s3,s3,s3", "s1,s1,s1,s2,s2,s3,s3"]
    data = read_dataset(save("bare.csv", "\n".join(rows)))
    assert data.strings == [tuple(row.split(",")) for row in rows]


def test_a_model_remembers_its_steps_by_name(save, tmp_path):
    data = read_dataset(save("lives.csv", CLEAN), Layout("2:5"))
    som = ss.StringSOM((2, 1)).fit(data.strings)
    data.layout.remember(som)
    som.save(tmp_path / "lives.som")
    layout = Layout.of(ss.load(tmp_path / "lives.som"))
    shuffled = WHOLE[["Jan.94", "sex", "Feb.94", "Nov.93", "Dec.93"]].to_csv()
    assert read_dataset(save("new.csv", shuffled), layout).strings == EXPECTED
    assert read_dataset(save("new.txt", "work army\n"), layout).strings == [("work", "army")]
    with pytest.raises(ss.StringSOMError, match=r"no column 'Feb.94'.*--strings Nov.93:Jan.94"):
        read_dataset(save("short.csv", WHOLE.drop(columns="Feb.94").to_csv()), layout)


@pytest.mark.parametrize(
    "table",
    [
        FRAME,
        FRAME.astype("category"),
        FRAME.sort_index(axis=1),
        FRAME.to_numpy(),
        renamed(["tammi", "helmi", "maalis", "huhti"]),
        pl.from_pandas(FRAME),
        pa.table(FRAME),
        np.array(ROWS),
    ],
)
def test_a_frame_or_an_array_is_a_collection_of_sequences(table):
    assert not ss.cdist(table, EXPECTED).diagonal().any()
    assert ss.median(table, [9, 1, 1, 1]) == list(EXPECTED[0])
    som = ss.StringSOM((2, 1)).fit(table)
    assert som.predict(table).tolist() == som.predict(EXPECTED).tolist()


def test_a_frame_with_more_than_steps_is_refused():
    with pytest.raises(TypeError, match=r"select the columns 'Nov.93' to 'Feb.94'"):
        ss.median(WHOLE.reset_index())
    with pytest.raises(TypeError, match="select the column of the strings"):
        ss.median(pd.DataFrame({"word": ["up", "go"], "heard": ["up", "go"]}))
