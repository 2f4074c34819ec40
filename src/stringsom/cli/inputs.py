"""Open what a command's arguments name, and say what was taken."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from stringsom.cli.terminal import say
from stringsom.errors import InputError, ModelFileError
from stringsom.formats.costs import read_costs
from stringsom.formats.lexicons.pronunciations import Phones, read_lexicon
from stringsom.formats.lexicons.word_list import read_word_list
from stringsom.formats.tables.dataset import Dataset, DatasetReader, dataset_reader
from stringsom.formats.tables.layout import Layout, alphabet_of, symbols_of
from stringsom.formats.tables.opening import open_table
from stringsom.formats.tables.rows import Symbols, Table
from stringsom.formats.text import MODEL, open_input
from stringsom.metrics.base import Metric
from stringsom.metrics.choice import resolve_metric
from stringsom.pipelines.dictionaries import suit_recognizer
from stringsom.storage.atomic import PathLike
from stringsom.storage.model_file import load, load_for_use

MAP, RECOGNIZER, INDEX, COSTS = "a map", "a recognizer", "an index", "a set of edit costs"
CORRECTOR, LANGUAGE_MODEL = "a corrector", "a language model (see stringsom lm)"

# By name, so that telling them apart imports none of them.
_KINDS = {
    "StringMap": MAP,
    "Recognizer": RECOGNIZER,
    "Listener": RECOGNIZER,
    "Index": INDEX,
    "Metric": COSTS,
    "Proofreader": CORRECTOR,
    "Rescorer": LANGUAGE_MODEL,
}


def kind_of(model: object) -> str:
    """What a model is, in words."""
    names = (base.__name__ for base in type(model).__mro__)
    return next((_KINDS[name] for name in names if name in _KINDS), f"a {type(model).__name__}")


def load_model(path: PathLike, *kinds: str, for_use: bool = False) -> Any:
    """Open a saved model of one of these kinds. One only `for_use` opens sooner."""
    model = load_for_use(path) if for_use else load(path)
    if kind_of(model) not in kinds:
        raise ModelFileError(f"this is {kind_of(model)}, not {' or '.join(kinds)}", path)
    return model


def of_strings(model: Any) -> Any:
    """The model itself or, of one that listens to recordings, its recognizer of phones."""
    return getattr(model, "phones_", model)


def load_metric(name: str | None, advice: str = "") -> Metric:
    """The metric of that name, or that of the model or the matrix of costs in that file."""
    try:
        return resolve_metric(name or "levenshtein")
    except InputError as error:
        if not name or not Path(name).exists():
            raise InputError(f"{error}, and there is no such file of costs{advice}") from None
    with open_input(name) as file:
        if file.binary_kind != MODEL:
            return read_costs(name)
    model = of_strings(load_model(name, COSTS, RECOGNIZER, MAP, for_use=True))
    metric: Metric = getattr(model, "metric_", model)
    return metric


def symbols_for(model: object, asked: Symbols | None) -> Symbols | None:
    """How cells are to be split: as the model needs it, which must be what the user asked for."""
    alphabet, needed = alphabet_of(model), symbols_of(model)
    if alphabet and not all(isinstance(symbol, str) for symbol in alphabet.symbols):
        raise InputError("this model's symbols are not text, so it can be used only from Python")
    if asked and needed and asked != needed:
        raise InputError(f"the model's strings are made of {needed}, so --symbols {asked} is wrong")
    return needed or asked


@contextmanager
def open_data(
    sources: Sequence[str], layout: Layout, model: object, encoding: str | None, jobs: int
) -> Iterator[DatasetReader]:
    """Open DATA for a model or a metric, or None. `layout.symbols` is the user's own word."""
    with open_table(sources, layout, encoding) as table:
        yield reader_for(table, layout, model, jobs)


def reader_for(table: Table, layout: Layout, model: Any, jobs: int) -> DatasetReader:
    """What `open_data` gives, for a table that is open."""
    symbols = symbols_for(model, layout.symbols)
    if model is not of_strings(model):
        layout = replace(layout, recordings="require")
    elif kind_of(model) == RECOGNIZER:
        suit_recognizer(model, table, layout)
    alphabet = None if layout.symbols else alphabet_of(model)
    layout = replace(layout, symbols=symbols)
    reader = dataset_reader(table, layout, alphabet, jobs)
    say(f"Reading {reader.describe()}.")
    return reader


def read_data(
    sources: Sequence[str],
    layout: Layout,
    model: object,
    encoding: str | None,
    jobs: int,
    needs_labels: bool = False,
) -> Dataset:
    """Read all of what `open_data` opens."""
    with open_data(sources, layout, model, encoding, jobs) as reader:
        if needs_labels:
            reader.require("labels", layout.labels)
        dataset = reader.read()
    if remark := dataset.description.removeprefix(reader.describe()):
        say(f"Read {reader.table.name}{remark.lstrip(';')}.")
    return dataset


def read_words(
    path: PathLike, column: str | None, encoding: str | None, option: str, counts: bool = True
) -> Dataset:
    """Read a list of words or terms, whose column the command names with `option`."""
    words = read_word_list(path, Layout(column, symbols="chars"), encoding, option, counts)
    say(f"Read {len(words.strings):,} entries of {words.description}.")
    return words


def load_lexicon(path: PathLike, encoding: str | None) -> dict[str, list[Phones]]:
    """Read a pronunciation dictionary."""
    lexicon = read_lexicon(path, encoding)
    word, (phones, *_) = next(iter(lexicon.items()))
    example = f"{word!r} is {' '.join(phones)!r}"
    say(f"Read {path}: a pronunciation dictionary of {len(lexicon):,} words, in which {example}.")
    return lexicon


def remembered(model: Any, *roles: str) -> Layout:
    """The columns of these roles that a model, if there is one, was trained with."""
    return Layout() if model is None else replace(Layout.of(model, roles), symbols=None)
