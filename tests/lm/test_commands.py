import io
import json
import sys
from inspect import signature
from types import SimpleNamespace
from typing import get_args, get_type_hints

import pytest
from python_calamine import CalamineWorkbook

import stringsom as ss
from stringsom.cli import main
from stringsom.cli.commands import lm
from stringsom.cli.commands.lm.training import Design
from stringsom.cli.options import parse_shape
from stringsom.formats.hypotheses.nbest import format_list
from stringsom.lm.architectures import ARCHITECTURES
from stringsom.lm.grammar.class_maps import READINGS

SLF = """N=4 L=4
J=0 S=0 E=1 W=Stary a=-1
J=1 S=0 E=1 W=Staroju a=-0.9
J=2 S=1 E=2 W=kot
J=3 S=2 E=3 W=stoi
"""
GOOD = "Stary kot stoi"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, treebank_file, model, lists):
    monkeypatch.chdir(tmp_path)
    model.save("m.som")
    (tmp_path / "toy.conllu").write_bytes(treebank_file.read_bytes())
    (tmp_path / "lists.jsonl").write_text("".join(map(format_list, lists)), encoding="utf-8")
    (tmp_path / "text.txt").write_text("Stary kot śpi.\n\nStaroju kot śpi.\n", encoding="utf-8")
    (tmp_path / "u1.slf").write_text(SLF)

    def run(line, status=0):
        assert main(["lm", *line.split()]) == status
        out, err = capsys.readouterr()
        return SimpleNamespace(out=out, err=err, rows=[row.split("\t") for row in out.splitlines()])

    return run


def test_train_tune_and_rescore_remove_the_errors(run, lists):
    run("train toy.conllu --text text.txt -o new.som --shape 5x5")
    assert "after" in run("tune new.som lists.jsonl -o new.som").err
    assert run("rescore new.som lists.jsonl").rows == [[f"{i.id} {i.reference}"] for i in lists]
    result = json.loads(run("evaluate new.som lists.jsonl --json").out)
    assert result["wer"] == 0 < result["gain_interval"][0] < result["first_wer"]
    assert "Best in the list" in run("evaluate new.som lists.jsonl --mbr").out


def test_a_model_can_take_the_arpa_file_of_another(run):
    run("arpa m.som -o lm.arpa")
    run("train text.txt --arpa lm.arpa --architecture cky --no-trees --shape 2x2 -o new.som")
    ours, theirs = (ss.load(name).measure(["stary kot"])["words"] for name in ("m.som", "new.som"))
    assert theirs == pytest.approx(ours, abs=1e-4)


def test_each_form_of_output(run, tmp_path):
    assert run("rescore m.som u1.slf --beam inf").out == f"u1 {GOOD}\n"
    assert run("rescore m.som u1.slf --mbr").out == f"u1 {GOOD}\n"
    header, row = run("rescore m.som u1.slf --format confidence").rows
    assert float(dict(zip(header, row, strict=True))["confidence"]) > 0.5
    hypotheses = json.loads(run("rescore m.som u1.slf --format nbest").out)["hypotheses"]
    assert [item["text"] for item in hypotheses] == [GOOD, "Staroju kot stoi"]
    assert sum(item["posterior"] for item in hypotheses) == pytest.approx(1)
    run("rescore m.som u1.slf --format slf -o out.slf")
    assert next(ss.formats.read_hypotheses(tmp_path / "out.slf")).nbest(1).texts == [GOOD]


def test_score_gives_a_row_for_each_line_of_standard_input(run, tmp_path, monkeypatch):
    stream = io.BufferedReader(io.BytesIO((tmp_path / "text.txt").read_bytes()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    header, good, empty, bad = run("score m.som -").rows
    assert (header[:3], good[0], empty[0]) == (["text", "score", "words"], "Stary kot śpi.", "")
    assert float(good[1]) > float(bad[1])


def test_simulated_lists_can_be_tuned_on(run):
    run("simulate toy.conllu --error-rate 0.1 -o simulated.jsonl")
    run("tune m.som simulated.jsonl -o tuned.som")
    assert json.loads(run("evaluate tuned.som simulated.jsonl --json").out)["gain"] > 0


def test_each_command_says_what_it_took_a_file_for(run, tmp_path):
    (tmp_path / "t.csv").write_text('id,text\n1,"Kot, stary kot."\n')
    said = run("train toy.conllu text.txt t.csv --strings text --architecture ngram -o new.som").err
    for phrase in "toy.conllu: a CoNLL-U", "text.txt: text with one", "the column 'text'":
        assert phrase in said
    assert [row[0] for row in run("score m.som t.csv").rows] == ["text", "Kot, stary kot."]
    said = run("evaluate m.som lists.jsonl").err + run("rescore m.som u1.slf").err
    assert "lists.jsonl: n-best lists in JSON Lines, whose scores are natural logarithms" in said
    assert "u1.slf: lattices in HTK's SLF" in said


def test_kaldis_table_of_words_is_not_overwritten(run, tmp_path):
    (tmp_path / "words.txt").write_text("kot 1\n")
    (tmp_path / "lat.txt").write_text("u1\n0 1 1 1,2,\n1\n")
    assert "input files" in run("rescore m.som lat.txt -o words.txt", status=2).err
    assert run("rescore m.som lat.txt").out == "u1 kot\n"


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("rescore m.som u1.slf", ["u1", GOOD]),
        ("rescore m.som u1.slf --format confidence", ["u1", GOOD]),
        ("score m.som text.txt", ["Stary kot śpi."]),
        ("rules m.som", ["pairs"]),
    ],
)
def test_tables_can_be_spreadsheets(run, line, row):
    run(f"{line} -o out.xlsx")
    sheet = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python()[1][: len(row)] == row


def test_a_further_key_is_tuned_used_and_written_back(run, tmp_path):
    lines = [
        {
            "id": str(n),
            "reference": "x",
            "hypotheses": [
                {"text": "y", "score": -1, "neural": -9 - n, "note": "text", "final": True},
                {"text": "x", "score": -1 + (n % 2 - 0.5), "neural": -5 - n},
            ],
        }
        for n in range(30)
    ]
    (tmp_path / "neural.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert "'neural' has the weight" in run("tune m.som neural.jsonl -o tuned.som").err
    assert json.loads(run("evaluate tuned.som neural.jsonl --json").out)["wer"] == 0
    written = run("rescore tuned.som neural.jsonl --format nbest").out.splitlines()
    assert [item["neural"] for item in json.loads(written[0])["hypotheses"]] == [-5, -9]
    assert run("score tuned.som text.txt").rows[0] == run("score m.som text.txt").rows[0]
    for other in "lists.jsonl", "u1.slf":
        assert "tuned with the score 'neural'" in run(f"rescore tuned.som {other}", status=2).err


def test_a_lexicons_counts_are_not_words(run, tmp_path):
    (tmp_path / "counts.txt").write_text("kot 20\nstary 7\nstoi 3\nza 2\n")
    lists = map(json.loads, run("simulate text.txt --lexicon counts.txt").out.splitlines())
    heard = {word for item in lists for h in item["hypotheses"] for word in h["text"].split()}
    assert {"kot", "stary"} <= heard <= {"kot", "stary", "stoi", "za"}


def test_rules_and_trees_are_listed(run):
    assert "adjective and noun, same case, number and gender" in run("rules m.som --top 3").out
    assert run("parse m.som text.txt").out.startswith("śpi  VERB")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train lists.jsonl -o new.som", "which column"),
        ("train toy.conllu -o toy.conllu", "one of the input files"),
        ("train -o new.som", "at least one input"),
        ("tune m.som lists.jsonl -o lists.jsonl", "one of the input files"),
        ("tune m.som u1.slf -o new.som", "no reference"),
        ("rescore m.som toy.conllu", "looks like a CoNLL-U treebank"),
        ("rescore m.som missing.jsonl", "cannot read"),
        ("rescore m.som lists.jsonl --format slf", "only a lattice"),
        ("rescore m.som u1.slf --beam 0", "beam"),
        ("rescore lists.jsonl m.som", "model"),
        ("score m.som lists.jsonl", "which column"),
        ("score m.som u1.slf", "looks like an HTK lattice"),
        ("rescore m.som u1.slf --format nbest -o lists.xlsx", "not a table"),
        ("arpa m.som -o m.som", "one of the input files"),
    ],
)
def test_a_mistake_gets_one_message(run, line, message):
    result = run(line, status=2)
    assert message in result.err
    assert result.out == ""


def test_a_scheduler_does_the_rescoring(run):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    line = "rescore m.som lists.jsonl u1.slf --format nbest"
    with distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp", **options) as local:
        assert run(f"{line} --scheduler {local.scheduler_address}").out == run(line).out
        assert local.workers[0].state.executed_count > 0


def test_the_commands_offer_the_librarys_choices_and_defaults():
    # The commands repeat them, so that --help need not load the library.
    choices = get_type_hints(Design)
    assert get_args(choices["architecture"]) == tuple(ARCHITECTURES)
    assert get_args(get_args(choices["reading"])[0]) == READINGS
    ours, theirs = (signature(f).parameters for f in (lm.rescore, ss.lm.LanguageModel.rescore))
    assert all(ours[name].default == theirs[name].default for name in ("beam", "nbest"))
    assert parse_shape(Design.shape) == ss.lm.LanguageModel.shape
