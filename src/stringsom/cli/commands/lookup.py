"""stringsom lookup"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from stringsom.cli import options
from stringsom.cli.scheduler import dask_cluster
from stringsom.cli.terminal import say
from stringsom.errors import InputError, check_count

if TYPE_CHECKING:
    from stringsom.formats.tables.layout import Layout
    from stringsom.search.index import Index


def lookup(
    words: str,
    /,
    *data: options.DataOrAudio,
    top: Annotated[int | None, Parameter(name=["--top", "-k"])] = None,
    max_distance: float | None = None,
    every: Annotated[bool, Parameter(name="--all")] = False,
    strings: options.Strings = None,
    column: Annotated[str | None, Parameter(name="--words", metavar="COLUMN")] = None,
    weights: options.Column = None,
    symbols: options.Symbols = None,
    metric: options.Metric = None,
    save: Path | None = None,
    jobs: options.Jobs = -1,
    encoding: options.Encoding = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Print the input's columns with the nearest entries of a dictionary and their distances.

    Parameters
    ----------
    words
        The dictionary: a list of words, with or without counts; a table; a pronunciation
        dictionary (.dict); or a saved index.
    top
        How many entries to give for each string; 1 by default.
    max_distance
        Leave out entries that are further than this.
    every
        Give all the entries within --max-distance, each on a row of its own.
    column
        The column of WORDS that holds the entries.
    weights
        The column of WORDS, such as frequencies, whose greater value breaks a tie.
    save
        Save the index of WORDS in this file, which then opens at once. DATA may be left out.
    """
    from stringsom.cli import inputs
    from stringsom.formats.tables.layout import Layout
    from stringsom.pipelines.inference import NearestEntries, write_predictions
    from stringsom.storage.atomic import check_writable

    if every and (max_distance is None or top is not None):
        raise InputError("--all needs --max-distance, and takes the place of -k")
    if words == "-" and "-" in data:
        raise InputError("WORDS and DATA cannot both come from standard input")
    k = None if every else check_count(1 if top is None else top, "-k")
    if save:
        check_writable(save, [words, *data])
    index = _open_index(words, Layout(column, weights=weights, symbols=symbols), metric, encoding)
    if save:
        index.save(save)
        say(f"Saved an index of {len(index):,} entries as {save}.")
    if data or not save:
        predictor = NearestEntries(index, k, max_distance, index.metadata.get("words"), jobs)
        layout = Layout(strings, symbols=symbols)
        with (
            dask_cluster(scheduler),
            inputs.open_data(data, layout, index, encoding, jobs) as reader,
        ):
            write_predictions(reader, predictor, sys.stdout)


def _open_index(words: str, layout: "Layout", metric: str | None, encoding: str | None) -> "Index":
    from stringsom.cli import inputs
    from stringsom.formats.lexicons.word_list import read_word_list
    from stringsom.formats.text import MODEL, open_input
    from stringsom.search.index import Index

    with open_input(words, encoding) as file:
        if file.binary_kind == MODEL:
            if metric or layout.columns:
                raise InputError("a saved index keeps its metric, words and weights")
            saved: Index = inputs.load_model(words, inputs.INDEX)
            return saved
        distance = inputs.load_metric(metric)
        entries = read_word_list(
            file, layout.override(inputs.symbols_for(distance, layout.symbols))
        )
    weighted = ", with their weights" if entries.weights else ""
    say(f"Indexing {len(entries.strings):,} entries of {file.name}{weighted}.")
    index = Index(entries.strings, distance, entries.weights)
    if entries.labels:
        index.metadata["words"] = entries.labels
    return index
