"""The commands that apply a language model."""

import json
from dataclasses import asdict
from itertools import chain, islice
from typing import Annotated, Literal

from cyclopts import Parameter

from stringsom.cli.commands.lm.files import (
    Reading,
    Text,
    load_model,
    read_texts,
    read_utterances,
    warnings_as_notes,
    write_text,
)
from stringsom.cli.options import (
    Encoding,
    Jobs,
    Json,
    Model,
    Output,
    Scheduler,
    Strings,
    TableOutput,
)
from stringsom.cli.scheduler import dask_cluster
from stringsom.cli.terminal import print_table
from stringsom.errors import InputError

Mbr = Annotated[
    bool, Parameter(help="Choose the median of each list, which has the fewest expected errors.")
]

_LINES_A_CHUNK = 1 << 15


@warnings_as_notes()
def rescore(
    model: Model,
    /,
    *files: str,
    output: Output | None = None,
    format: Literal["text", "confidence", "nbest", "slf"] = "text",
    mbr: Mbr = False,
    beam: float = 15.0,
    nbest: int = 50,
    reading: Reading = None,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
) -> None:
    """Choose the best sentence of each n-best list or lattice.

    Parameters
    ----------
    files
        N-best lists (JSON Lines, Kaldi) or lattices (SLF, Kaldi text); - is standard input.
    format
        Write "id text" lines, a table with confidences, rescored lists, or rescored lattices.
    beam
        How far behind the best a path in a lattice may fall; inf is exact.
    nbest
        How many distinct sentences of a lattice to rescore in full.
    """
    from stringsom.formats.hypotheses.results import (
        CONFIDENCE_HEADER,
        confidence_row,
        format_results,
    )
    from stringsom.formats.hypotheses.slf import format_slf
    from stringsom.formats.tables.writing import write_table
    from stringsom.formats.text import plain_suffix

    if mbr and format != "text":
        raise InputError("--mbr chooses a sentence, so it goes only with --format text")
    loaded = load_model(model, jobs)
    utterances = read_utterances(files, reading, output)
    with dask_cluster(scheduler):
        if format == "slf":
            lattices = loaded.rescore_lattices(utterances, beam)
            write_text(chain.from_iterable(map(format_slf, lattices)), output)
            return
        results = loaded.rescore_stream(utterances, beam, nbest)
        if format == "confidence":
            write_table(CONFIDENCE_HEADER, map(confidence_row, results), output, ["confidence"])
        elif format == "text" and plain_suffix(output or "") == ".xlsx":
            rows = ([[found.id], [found.median() if mbr else found.text]] for found in results)
            write_table(("id", "text"), rows, output)
        else:
            write_text(format_results(results, "median" if mbr else format), output)


@warnings_as_notes()
def evaluate(
    model: Model,
    /,
    *files: str,
    as_json: Json = False,
    mbr: Mbr = False,
    reading: Reading = None,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
) -> None:
    """Measure the word error rate before rescoring, after it and at best.

    Parameters
    ----------
    files
        N-best lists or lattices, with references.
    """
    with dask_cluster(scheduler):
        result = load_model(model, jobs).evaluate(read_utterances(files, reading), mbr)
    if as_json:
        print(json.dumps(asdict(result)))
        return
    rows = [
        ("The recognizer's choice", result.first_wer, None),
        ("Rescored", result.wer, result.wer_interval),
        ("Gain", result.gain, result.gain_interval),
        ("Best in the list", result.oracle_wer, None),
    ]
    print_table(
        f"{result.utterances:,} utterances, {result.words:,} words",
        ["", "Word errors", "95% interval"],
        [
            (name, f"{rate:.2%}", "{:.2%} to {:.2%}".format(*ends) if ends else "")
            for name, rate, ends in rows
        ],
    )


def score(
    model: Model,
    text: Text,
    /,
    *,
    output: TableOutput = None,
    strings: Strings = None,
    jobs: Jobs = -1,
    encoding: Encoding = None,
) -> None:
    """Print the score of each sentence, and the parts that it is the weighted sum of."""
    from stringsom.formats.tables.writing import open_table_output

    loaded = load_model(model, jobs)
    lines = read_texts(text, strings, encoding)
    numbers = ["score", *loaded.measure([])]
    with open_table_output(output, ["text", *numbers], numbers) as write:
        while texts := list(islice(lines, _LINES_A_CHUNK)):
            parts = loaded.measure(texts)
            scores = loaded.combine(parts), *parts.values()
            write([texts, *(list(map("{:.6g}".format, column.tolist())) for column in scores)])
