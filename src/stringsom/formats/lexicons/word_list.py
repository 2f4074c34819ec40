"""The entries of an index: a list of words, words with their counts, a table, or a lexicon."""

import re
from dataclasses import replace
from itertools import compress

import webencodings

from stringsom.errors import FormatError
from stringsom.formats.lexicons.pronunciations import Lexicon, parse_lexicon
from stringsom.formats.tables.dataset import Dataset, dataset_reader
from stringsom.formats.tables.layout import Layout, find_column, missing_column
from stringsom.formats.tables.opening import read_table
from stringsom.formats.tables.rows import HEADER_SEARCH_ROWS, Table, compose, gather_rows, name_key
from stringsom.formats.text import InputFile

_WORD_COLUMNS = ("word", "term", "entry", "name", "string")
_LEXICON_NAME = re.compile(r"(\.dict|lexiconp?\.txt)(\.\w+)?$", re.IGNORECASE)
_COUNTED_WORD = re.compile(r"\s*(\S+)[ \t]+\d+\s*")


def read_word_list(file: InputFile, layout: Layout) -> Dataset:
    """Read the entries, without empty ones. A lexicon's entries are labelled with their words.

    In a table they are in the column that `layout` names, or else in the likeliest one.
    """
    names = layout.columns.values()
    if not names and _starts_with_counted_words(file.head):
        records = ((line, compose(text).rsplit(maxsplit=1)) for line, text in enumerate(file, 1))
        filled = ((line, [cell.strip() for cell in cells]) for line, cells in records if cells)
        table = Table(file.name, ["word", "count"], gather_rows(filled, 2, file.name))
        layout = replace(layout, weights="count")
    elif not names and _LEXICON_NAME.search(file.name):
        return _lexicon_entries(parse_lexicon(file))
    else:
        table = read_table(file, names, has_header=bool(names))
    column = layout.strings or table.strings or _likeliest_column(table)
    if find_column(table, column) is None:
        raise missing_column(table, "words", column)
    data = dataset_reader(table, replace(layout, strings=column)).read()
    if not any(data.strings):
        raise FormatError("there are no strings in it", file.name)
    weights = data.weights and list(compress(data.weights, data.strings))
    return replace(data, strings=list(filter(None, data.strings)), weights=weights)


def _lexicon_entries(lexicon: Lexicon) -> Dataset:
    strings = [phones for variants in lexicon.values() for phones, _ in variants]
    words = [word for word, variants in lexicon.items() for _ in variants]
    is_only_words = strings == list(map(tuple, words))
    return Dataset(words) if is_only_words else Dataset(strings, words)


def _starts_with_counted_words(head: bytes) -> bool:
    """Whether each line has a word of its own and a count, as in SymSpell's dictionaries."""
    lines = webencodings.decode(head, "utf-8")[0].splitlines()[:HEADER_SEARCH_ROWS]
    matches = [_COUNTED_WORD.fullmatch(line) for line in lines if line.strip()]
    return 0 < len(matches) == len({match[1] for match in matches if match})


def _likeliest_column(table: Table) -> str:
    return next((name for name in table.header if name_key(name) in _WORD_COLUMNS), table.header[0])
