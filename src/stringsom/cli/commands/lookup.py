"""stringsom lookup"""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from stringsom.cli import options
from stringsom.cli.scheduler import dask_cluster
from stringsom.cli.terminal import say
from stringsom.errors import InputError, check_count

if TYPE_CHECKING:
    from stringsom.formats.lexicons.word_list import Keep
    from stringsom.formats.tables.dataset import Dataset
    from stringsom.formats.tables.layout import Layout
    from stringsom.search.index import Index


def lookup(
    words: str,
    /,
    *data: options.DataOrAudio,
    output: options.TableOutput = None,
    top: Annotated[int | None, Parameter(name=["--top", "-k"])] = None,
    max_distance: float | None = None,
    every: Annotated[bool, Parameter(name="--all")] = False,
    keep: Annotated[tuple[str, ...], Parameter(metavar="COLUMN", show_default=False)] = (),
    keep_all: bool = False,
    how: Literal["left", "inner", "anti"] = "left",
    strings: options.Strings = None,
    column: Annotated[str | None, Parameter(name="--words", metavar="COLUMN")] = None,
    weights: options.Column = None,
    symbols: options.Symbols = None,
    metric: options.Metric = None,
    save: Annotated[Path | None, options.WRITTEN] = None,
    jobs: options.Jobs = -1,
    encoding: options.Encoding = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Print the input's columns with the nearest entries of a dictionary and their distances.

    Parameters
    ----------
    words
        The dictionary: a list of words, with or without counts; a table; a pronunciation
        dictionary; Hunspell's stems; or a saved index.
    top
        How many entries to give for each string; 1 by default.
    max_distance
        Leave out entries that are further than this.
    every
        Give all the entries within --max-distance, each on a row of its own.
    keep
        Other columns of WORDS to give with each match, such as id,price.
    keep_all
        Give all the other columns of WORDS.
    how
        Which rows to give: all (left), those with a match (inner), or those with none (anti).
    column
        The column of WORDS that holds the entries: its name, column_1 and so on, or whole_line.
    weights
        The column of WORDS, such as frequencies, whose greater value breaks a tie.
    save
        Save the index of WORDS in this file, which then opens at once. DATA may be left out.
    """
    from stringsom.cli import inputs
    from stringsom.formats.tables.dataset import Dataset
    from stringsom.formats.tables.layout import Layout
    from stringsom.formats.tables.opening import open_table
    from stringsom.pipelines.dictionaries import query_sample
    from stringsom.pipelines.lookup import write_matches

    if every and (max_distance is None or top is not None):
        raise InputError("--all needs --max-distance, and takes the place of -k")
    if words == "-" and "-" in data:
        raise InputError("WORDS and DATA cannot both come from standard input")
    k = None if every else check_count(1 if top is None else top, "-k")
    entries = Layout(column, weights=weights, symbols=symbols)
    layout = Layout(strings, symbols=symbols)
    columns = keep_all or keep
    with open_table(data, layout, encoding) if data or not save else nullcontext() as table:
        queries = query_sample(table, layout) if table else Dataset([])
        index = _open_index(words, entries, metric, queries, columns, encoding)
        if save:
            index.save(save)
            say(f"Saved an index of {len(index):,} entries as {save}.")
        if table:
            reader = inputs.reader_for(table, layout, index, jobs)
            with dask_cluster(scheduler):
                write_matches(reader, index, output, k, max_distance, how, columns or True, jobs)


def _open_index(
    words: str,
    layout: "Layout",
    metric: str | None,
    queries: "Dataset",
    keep: "Keep",
    encoding: str | None,
) -> "Index":
    from stringsom.cli import inputs
    from stringsom.formats.text import MODEL, open_input
    from stringsom.pipelines.dictionaries import index_entries, read_entries, suit_index

    with open_input(words, encoding) as file:
        if file.binary_kind == MODEL:
            if metric or layout.columns:
                raise InputError("a saved index keeps its metric, words and weights")
            return suit_index(inputs.load_model(words, inputs.INDEX), queries)
        distance = inputs.load_metric(metric)
        layout = layout.override(inputs.symbols_for(distance, layout.symbols))
        entries = read_entries(file, layout, queries, keep)
    say(f"Indexing {len(entries.strings):,} entries of {entries.description}.")
    if entries.others and (repeats := len(entries.strings) - len(set(entries.strings))):
        say(f"{repeats:,} of them repeat an earlier one. For all of the equals, give -k or --all.")
    return index_entries(entries, distance, queries)
