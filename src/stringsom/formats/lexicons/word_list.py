"""Lists of entries: a word a line, words with counts, a table, Hunspell's stems or a lexicon."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import TypeAlias

from stringsom.errors import FormatError
from stringsom.formats.kinds import text_kind
from stringsom.formats.lexicons.counts import read_counts
from stringsom.formats.lexicons.hunspell import is_hunspell, read_stems
from stringsom.formats.lexicons.pronunciations import is_lexicon, parse_lexicon
from stringsom.formats.tables.dataset import Dataset, DatasetReader
from stringsom.formats.tables.header import NUMBER, UNNAMED
from stringsom.formats.tables.layout import Layout, find_column, missing_column
from stringsom.formats.tables.opening import read_table
from stringsom.formats.tables.rows import Rows, Table, gather_rows, name_key
from stringsom.formats.tables.splitting import Splitter, detect_symbols, sample_cells, unmasking
from stringsom.formats.tables.weights import parse_weights
from stringsom.formats.text import InputFile, Source, open_input

Keep: TypeAlias = Sequence[str] | bool
"""The names of some columns, or True for all."""

_ENTRY_COLUMNS = ("word", "term", "entry", "name", "string")
_COUNT_COLUMN = re.compile(r"counts?|freq|frequency|weight")
_KEY_COLUMN = re.compile(r"(?:.*[ _.-])?(?:id|uuid|key|code|sku|no|nr|number|index|rank|#|)")


def read_word_list(
    source: Source,
    layout: Layout | None = None,
    encoding: str | None = None,
    option: str = "words",
    counts: bool = True,
    keep: Keep = (),
) -> Dataset:
    r"""Read the entries of a dictionary, with their counts for weights if it has them.

    Empty entries are left out. A lexicon's entries are pronunciations, labelled with their words,
    or its words if the layout asks for characters.

    Parameters
    ----------
    source : path, or "-" for standard input
    layout : Layout, optional
        Its `strings` names the column of the entries, where that does not show.
    encoding : str, optional
    option : str
        The command's option for that column, to be named in messages.
    counts : bool
        False for a list of terms, in which a number after a space is always part of the term.
    keep : list of names, or True for all
        Further columns of a table, to be given as `others`.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "counts.txt"
    >>> _ = path.write_text("the 700\ncolt 5\n")
    >>> words = read_word_list(path)
    >>> words.strings, words.weights
    (['the', 'colt'], [700.0, 5.0])
    """
    with open_input(source, encoding) as file:
        return parse_word_list(file, layout or Layout(), option, counts=counts, keep=keep)


def parse_word_list(
    file: InputFile,
    layout: Layout,
    option: str = "words",
    queries: Sequence[str] = (),
    counts: bool = True,
    keep: Keep = (),
) -> Dataset:
    """Read an open word list. Some of the `queries` that it is for help to tell what it is."""
    table = None
    if all(map(UNNAMED.fullmatch, layout.required)) and not (
        file.binary_kind or text_kind(file.head)
    ):
        if is_hunspell(file):
            stems = gather_rows(read_stems(file), 1, file.name)
            table = Table(file.name, ["stem"], stems, format="Hunspell stems, without affixes")
        elif is_lexicon(file):
            if keep and keep is not True:
                raise FormatError("a pronunciation dictionary has no columns to keep", file.name)
            return _lexicon_entries(
                file, only_words=layout.symbols == "chars" or "column_1" in layout.required
            )
        elif counts:
            table = read_counts(file, bool(layout.required), queries, option)
    if table:
        return _entries(table, Layout(symbols=layout.symbols), option, keep)
    return _entries(read_table(file, layout, option), layout, option, keep)


def kept_columns(header: list[str], keep: Keep, source: str) -> dict[str, int]:
    """The names and positions of the columns to keep. Commas may part several names.

    >>> kept_columns(["id", "Price", "x, y"], ["x, y", "price,id"], "shop.csv")
    {'x, y': 2, 'Price': 1, 'id': 0}
    """
    if isinstance(keep, bool):
        return {
            name if header.index(name) == place else f"{name} (column {place + 1})": place
            for place, name in enumerate(header if keep else [])
        }
    table, places = Table(source, header, iter(())), {}
    for names in [keep] if isinstance(keep, str) else keep:
        for name in names.split(",") if find_column(table, names) is None else [names]:
            if (place := find_column(table, name)) is None:
                raise missing_column(table, "keep", name)
            places[header[place]] = place
    return places


def _lexicon_entries(file: InputFile, only_words: bool) -> Dataset:
    lexicon = parse_lexicon(file).by_word()
    strings = [phones for variants in lexicon.values() for phones in variants]
    words = [word for word, variants in lexicon.items() for _ in variants]
    if only_words or strings == list(map(tuple, words)):
        return Dataset(list(lexicon), description=f"{file.name}: the words of a dictionary")
    return Dataset(strings, words, description=f"{file.name}: a pronunciation dictionary")


def _entries(table: Table, layout: Layout, option: str, keep: Keep) -> Dataset:
    place = find_column(table, layout.strings) if layout.strings else None
    if place is None and layout.strings and "strings" not in layout.optional:
        raise missing_column(table, option, layout.strings)
    place = _entry_column(table, option) if place is None else place
    places = replace(layout, strings=table.header[place]).locate(table)
    others = kept_columns(table.header, keep, table.name)
    if "weights" not in places and (counts := _count_column(table, place)) is not None:
        places["weights"] = len(table.header)
        table = _with_weights(table, counts)
    symbols = layout.symbols or table.symbols or detect_symbols(table.sample[place])
    if symbols == "tokens" and (words := find_column(table, "word")) is not None and words != place:
        places["labels"] = words  # The table is a lexicon.
    if keep is True:  # These come with every match.
        others = {
            name: at for name, at in others.items() if at not in (place, places.get("labels"))
        }
    reader = DatasetReader(table, places, Splitter(symbols, unmasking(table.sample[place])))
    data = reader.read(others)
    if not any(data.strings):
        raise FormatError("there are no strings in it", table.name)
    if all(data.strings):
        return data
    return replace(
        data,
        strings=list(filter(None, data.strings)),
        labels=data.labels and list(compress(data.labels, data.strings)),
        weights=data.weights and list(compress(data.weights, data.strings)),
        others={name: list(compress(cells, data.strings)) for name, cells in data.others.items()},
    )


def _entry_column(table: Table, option: str) -> int:
    """The column with a telling name, or the first of text if no other could hold the entries."""
    names = list(map(name_key, table.header))
    if table.strings or len(names) == 1:
        return table.header.index(table.strings or table.header[0])
    for place, name in enumerate(names):
        if name in _ENTRY_COLUMNS:
            return place
    variety = {
        place: len(set(cells))
        for place, cells in enumerate(map(sample_cells, table.sample))
        if not _KEY_COLUMN.fullmatch(names[place])
        and 2 * len([*filter(NUMBER.fullmatch, cells)]) < len(cells)
    }
    first = next(iter(variety), None)
    if first is None or any(variety[place] >= variety[first] for place in variety if place > first):
        raise missing_column(table, option, None)
    return first


def _count_column(table: Table, entries: int) -> int | None:
    """The column that is named for counts or, without a header, the numbers after the entries."""
    for place, name in enumerate(map(name_key, table.header)):
        is_next = UNNAMED.fullmatch(name) and place == entries + 1
        if place != entries and (is_next or _COUNT_COLUMN.fullmatch(name)):
            cells = list(filter(None, table.sample[place]))
            with suppress(FormatError):
                if any(parse_weights(cells, [0] * len(cells), table.name)):
                    return place
    return None


def _with_weights(table: Table, counts: int) -> Table:
    """The table with a last column that repeats its counts, with 0 for those that are missing."""
    chunks = (
        Rows([*columns, [cell or "0" for cell in columns[counts]]], lines)
        for columns, lines in table.chunks
    )
    return replace(table, header=[*table.header, table.header[counts]], chunks=chunks)
