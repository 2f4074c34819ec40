"""Open what a command's arguments name, and say what was taken."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from stringsom.cli.terminal import say
from stringsom.errors import InputError, ModelFileError
from stringsom.formats.tables.dataset import Dataset, DatasetReader, open_dataset
from stringsom.formats.tables.layout import Layout, alphabet_of, symbols_of
from stringsom.formats.tables.rows import Symbols
from stringsom.metrics.base import Metric
from stringsom.metrics.choice import resolve_metric
from stringsom.storage.atomic import PathLike
from stringsom.storage.model_file import load

MAP, RECOGNIZER, INDEX, COSTS = "a map", "a recognizer", "an index", "a set of edit costs"

# By name, so that telling them apart imports none of them.
_KINDS = {
    "StringSOM": MAP,
    "StringLVQ": RECOGNIZER,
    "Index": INDEX,
    "EditModel": COSTS,
    "LanguageModel": "a language model (see stringsom lm)",
}


def kind_of(model: object) -> str:
    """What a model is, in words."""
    names = (base.__name__ for base in type(model).__mro__)
    return next((_KINDS[name] for name in names if name in _KINDS), f"a {type(model).__name__}")


def load_model(path: PathLike, *kinds: str) -> Any:
    """Open a saved model of one of these kinds."""
    model = load(path)
    if kind_of(model) not in kinds:
        raise ModelFileError(f"this is {kind_of(model)}, not {' or '.join(kinds)}", path)
    return model


def load_metric(name: str | None) -> Metric:
    """The metric of that name, or that of the model in that file."""
    try:
        return resolve_metric(name or "levenshtein")
    except InputError as error:
        if not name or not Path(name).exists():
            raise InputError(f"{error}, and there is no such file of learned costs") from None
    model = load_model(name, COSTS, RECOGNIZER, MAP)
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
    if not sources:
        raise InputError("name the DATA to read, or - for standard input")
    alphabet = None if layout.symbols else alphabet_of(model)
    layout = replace(layout, symbols=symbols_for(model, layout.symbols))
    with open_dataset(sources, layout, encoding, alphabet=alphabet, n_jobs=jobs) as reader:
        say(reader.describe())
        yield reader


def read_data(
    sources: Sequence[str], layout: Layout, model: object, encoding: str | None, jobs: int
) -> Dataset:
    """Read all of what `open_data` opens."""
    with open_data(sources, layout, model, encoding, jobs) as reader:
        return reader.read()


def remembered(model: Any, *roles: str) -> Layout:
    """The columns of these roles that a model, if there is one, was trained with."""
    return Layout() if model is None else replace(Layout.of(model, roles), symbols=None)
