"""Word lists, indexes and dictionaries, suited to the table of queries that they are for."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from stringsom.errors import FormatError
from stringsom.formats.lexicons.word_list import Keep, parse_word_list
from stringsom.formats.tables.dataset import Dataset
from stringsom.formats.tables.header import UNNAMED
from stringsom.formats.tables.layout import Layout
from stringsom.formats.tables.recordings import column_of_recordings
from stringsom.formats.tables.rows import PLAIN, Table
from stringsom.formats.tables.splitting import (
    HEARD_VOWELS,
    detect_symbols,
    has_extra_stress,
    sample_cells,
    without_stress,
)
from stringsom.formats.text import InputFile
from stringsom.metrics.choice import MetricLike
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.search.index import Index

if TYPE_CHECKING:
    from stringsom.recognition.recognizer import Recognizer


def query_sample(table: Table, layout: Layout) -> Dataset:
    """Some cells of a table's strings, and the name of their column if the file gives it."""
    places = layout.locate(table)
    place = places.get("strings")
    name = None if place is None or table.format == PLAIN else table.header[place]
    if column_of_recordings(table, places, replace(layout, symbols="tokens"), None) is not None:
        return Dataset([HEARD_VOWELS], layout=Layout(name))
    return Dataset([] if place is None else sample_cells(table.sample[place]), layout=Layout(name))


def read_entries(file: InputFile, layout: Layout, queries: Dataset, keep: Keep = ()) -> Dataset:
    """Read a word list. Of a table, the column that has the queries' name holds the entries."""
    if layout.strings is None and (name := queries.layout.strings) and not UNNAMED.fullmatch(name):
        layout = replace(layout, strings=name, optional=layout.optional | {"strings"})
    entries = parse_word_list(file, layout, "words", queries.strings, keep=keep)
    if entries.labels and queries.strings and not layout.symbols:
        phones = without_stress([list(set().union(*entries.strings))])[0]
        if _pieces(queries).isdisjoint(phones) and detect_symbols(queries.strings) == "chars":
            raise FormatError(
                f"this is a pronunciation dictionary, but queries such as {queries.strings[0]!r} "
                "are not made of its phones. To look up its words, give --words column_1",
                file.name,
            )
    return entries


def index_entries(
    entries: Dataset, metric: MetricLike = "levenshtein", queries: Dataset | None = None
) -> Index:
    """Index a word list, without stress digits that the queries lack.

    A lexicon's words and a table's other columns go into the index's `metadata`.
    """
    strings = entries.strings
    are_tokens = not isinstance(strings[0], str)
    if are_tokens and queries and has_extra_stress(set().union(*strings), _pieces(queries)):
        strings = without_stress(strings)
    index = Index(strings, metric, entries.weights)
    if entries.labels:
        index.metadata["words"] = entries.labels
    if entries.others:
        index.metadata["columns"] = entries.others
    return index


def suit_index(index: Index, queries: Dataset) -> Index:
    """A saved index, or a new one if it is a lexicon with stress digits that the queries lack."""
    words = index.metadata.get("words")
    if not words or not has_extra_stress(index.alphabet.codes, _pieces(queries)):
        return index
    strings = index.take(np.arange(len(index)))
    entries = Dataset(strings, words, others=index.metadata.get("columns", {}))
    return index_entries(entries, index.metric, queries)


def suit_recognizer(model: "Recognizer", table: Table, layout: Layout) -> None:
    """Drop from a recognizer at unit costs the stress digits that a table's strings lack."""
    if model.alphabet_.kind != "tokens" or not isinstance(model.metric_, Levenshtein):
        return
    if has_extra_stress(model.alphabet_.codes, _pieces(query_sample(table, layout))):
        model.transliterate(without_stress)


def _pieces(queries: Dataset) -> set[str]:
    return set(" ".join(queries.strings).split())
