"""The command line and the file readers, beside start-up, the csv module and the library itself."""

import contextlib
import csv
import os
import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd
from harness import DATA, best_time

import stringsom as ss
from stringsom.cli import main
from stringsom.formats import (
    Layout,
    finnish_commands,
    format_lexicon,
    read_dataset,
    read_lexicon,
    read_word_list,
    transcribe,
)

COLUMNS = ["--strings", "heard", "--labels", "word"]
LAYOUT = Layout(strings="heard", labels="word")
# In a process of its own, whose heap is not full of the benchmark's rows.
TIME_AFTER_START_UP = """
import sys, time
from stringsom.cli import main
assert main(["predict", sys.argv[1], "few.tsv", "--jobs", "1"]) == 0
started = time.perf_counter()
assert main(["predict", sys.argv[1], "big.tsv", "--jobs", "1"]) == 0
print(time.perf_counter() - started, file=sys.stderr)
"""


def run(report):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for symbols in ("chars", "tokens"):
            write_table("train.tsv", make_rows(2000, symbols, report.seed))
            for method in ("paper", "learned"):
                command("train", "train.tsv", *COLUMNS, "--method", method, "-o", f"{method}.som")
            for size in (100_000, 1_000_000):
                streaming(report, size, symbols)
        start_up(report)
        for size in (20, 2000, 20_000):
            other_commands(report, make_rows(size, "tokens", report.seed))
        for size in (20, 10_000, 100_000):
            readers(report, make_rows(size, "chars", report.seed))
    recordings(report)


def make_rows(count, symbols, seed):
    """Garbled Finnish commands, so that the strings are not a few repeated ones."""
    rows = []
    for word, (phones,) in finnish_commands().dictionary.items():
        original = word if symbols == "chars" else phones
        for string in ss.garble(original, -(-count // 22), 0.4, random_state=seed):
            rows.append([word, string if symbols == "chars" else " ".join(string)])
    random.Random(seed).shuffle(rows)
    return [[str(number), *row] for number, row in enumerate(rows[:count])]


def write_table(path, rows, delimiter="\t"):
    with Path(path).open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([["id", "word", "heard"], *rows])


def command(*arguments):
    """Run a command in this process, on one thread, with its output thrown away."""
    with (
        Path(os.devnull).open("w", encoding="utf-8") as sink,
        contextlib.redirect_stdout(sink),
        contextlib.redirect_stderr(sink),
    ):
        status = main([*arguments, *([] if arguments[0] == "export" else ["--jobs", "1"])])
    assert status == 0, arguments


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def copy_by_csv(path):
    with (
        Path(path).open(newline="", encoding="utf-8") as source,
        Path(os.devnull).open("w") as sink,
    ):
        csv.writer(sink, delimiter="\t").writerows(csv.reader(source, delimiter="\t"))


def read_by_csv(path, delimiter="\t"):
    with Path(path).open(newline="", encoding="utf-8") as source:
        return list(csv.reader(source, delimiter=delimiter))


def start_up(report):
    imports = min(best_time(lambda: python("-c", "import numba, sklearn.base")) for _ in range(3))
    write_table("few.tsv", make_rows(5, "tokens", report.seed))
    for arguments, most in ((["--help"], 0.4), (["predict", "learned.som", "few.tsv"], 0.7)):
        seconds = min(
            best_time(lambda a=arguments: python("-m", "stringsom", *a)) for _ in range(3)
        )
        work = f"stringsom {arguments[0]}, as a process"
        report.record(work, seconds, "import numba, sklearn.base", imports, target=1 / most)


def streaming(report, size, symbols):
    """The target is twice `predict` in memory plus one pass of the csv module."""
    rows = make_rows(size, symbols, report.seed)
    write_table("big.tsv", rows)
    strings = [row[2] if symbols == "chars" else row[2].split() for row in rows]
    csv_seconds = best_time(partial(copy_by_csv, "big.tsv"))
    write_table("few.tsv", rows[:5])
    for method in ("learned", "paper"):
        model = ss.load(f"{method}.som").set_params(n_jobs=1)
        model.predict(strings[:10])
        allowed = 2 * best_time(partial(model.predict, strings)) + csv_seconds
        seconds = float(python("-c", TIME_AFTER_START_UP, f"{method}.som").stderr.split()[-1])
        work = f"stringsom predict after start-up, {method}, {size:,} rows of {symbols}"
        report.record(work, seconds, "2 × predict in memory + a csv pass", allowed, target=1)


def other_commands(report, rows):
    write_table("data.tsv", rows)
    labels, strings = [row[1] for row in rows], [row[2].split() for row in rows]
    clusters = {label: [] for label in labels}
    for label, string in zip(labels, strings, strict=True):
        clusters[label].append(string)
    model = ss.load("learned.som").set_params(n_jobs=1)
    calls = {
        "map data.tsv -o map.som": lambda: ss.StringSOM(n_jobs=1).fit(strings, labels),
        "train data.tsv -o words.som": lambda: ss.StringLVQ(n_jobs=1).fit(strings, labels),
        "evaluate learned.som data.tsv --json": lambda: ss.evaluate(model, strings, labels),
        "costs data.tsv": lambda: ss.learn_costs(strings, labels, n_jobs=1),
    }
    calls = {f"{line} {' '.join(COLUMNS)}": call for line, call in calls.items()}
    calls["average data.tsv --strings heard --groups word"] = lambda: ss.consensus(
        list(clusters.values()), n_jobs=1
    )
    calls["lookup train.tsv data.tsv --words heard --strings heard"] = lambda: ss.Index(
        read_dataset("train.tsv", LAYOUT).strings
    ).query(strings, n_jobs=1)
    for line, call in calls.items():
        work = f"stringsom {line.split()[0]}, {len(rows):,} rows"
        ours = partial(command, *line.split())
        report.compare(work, ours, "the library call alone", call, memory=False)


def readers(report, rows):
    size = f"{len(rows):,} rows"
    for path, delimiter in (("data.tsv", "\t"), ("data.csv", ";")):
        write_table(path, rows, delimiter)
        report.compare(
            f"read_dataset, {path[5:].upper()}, {size}",
            lambda path=path: read_dataset(path, LAYOUT),
            "csv.reader",
            lambda path=path, delimiter=delimiter: read_by_csv(path, delimiter),
        )
    frame = pd.DataFrame(rows, columns=["id", "word", "heard"])
    frame.to_json("data.jsonl", orient="records", lines=True)
    report.compare(
        f"read_dataset, JSON Lines, {size}",
        lambda: read_dataset("data.jsonl", LAYOUT),
        "pandas.read_json",
        lambda: pd.read_json("data.jsonl", lines=True, dtype=False),
    )
    if len(rows) <= 10_000:
        frame.to_excel("data.xlsx", index=False)
        report.compare(
            f"read_dataset, xlsx, {size}",
            lambda: read_dataset("data.xlsx", LAYOUT),
            "openpyxl",
            lambda: list(openpyxl.load_workbook("data.xlsx", read_only=True).active.values),
        )
    columns = [list(column) for column in zip(*rows, strict=True)]
    writers = {"tsv": partial(frame.to_csv, sep="\t"), "xlsx": frame.to_excel}
    for suffix, peer in list(writers.items())[: 1 + (len(rows) <= 10_000)]:
        report.compare(
            f"write_table, {suffix}, {size}",
            partial(ss.formats.write_table, list(frame), [columns], f"out.{suffix}"),
            "pandas",
            partial(peer, f"out.{suffix}", index=False),
        )
    Path("counts.txt").write_text("".join(f"{row[1]}{row[0]} 7\n" for row in rows), "utf-8")
    pronunciations = {f"{word}{number}": [(heard or word, 1.0)] for number, word, heard in rows}
    Path("words.dict").write_text(format_lexicon(pronunciations, "cmudict"), encoding="utf-8")
    Path("reads.fasta").write_text("".join(f">{row[0]}\nACGT{row[2]}\n" for row in rows), "utf-8")
    for work, path, ours in (
        ("read_dataset, FASTA", "reads.fasta", lambda: read_dataset("reads.fasta")),
        ("read_word_list", "counts.txt", lambda: read_word_list("counts.txt")),
        ("read_lexicon", "words.dict", lambda: read_lexicon("words.dict")),
        ("format_lexicon", "words.dict", lambda: format_lexicon(pronunciations, "cmudict")),
    ):
        report.compare(f"{work}, {size}", ours, "csv.reader", lambda p=path: read_by_csv(p, " "))


def recordings(report):
    paths = sorted((DATA / "speech" / "audio").glob("*.wav"))
    if paths:
        seconds = best_time(lambda: transcribe(paths, n_jobs=1))
        report.record(f"transcribe, {len(paths)} recordings", seconds, "real time", len(paths))
