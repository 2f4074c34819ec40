"""Lists of entries: a word a line, words with counts, a table, Hunspell's stems or a lexicon."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress

from stringsom.errors import FormatError
from stringsom.formats.kinds import text_kind
from stringsom.formats.lexicons.pronunciations import is_lexicon, parse_lexicon
from stringsom.formats.tables.dataset import Dataset, DatasetReader
from stringsom.formats.tables.header import NUMBER, UNNAMED, are_column_names
from stringsom.formats.tables.layout import Layout, find_column, missing_column
from stringsom.formats.tables.opening import read_table
from stringsom.formats.tables.rows import Record, Rows, Table, compose, gather_rows, name_key
from stringsom.formats.tables.splitting import Splitter, detect_symbols, sample_cells
from stringsom.formats.tables.weights import parse_weights
from stringsom.formats.text import InputFile, Source, open_input

_ENTRY_COLUMNS = ("word", "term", "entry", "name", "string")
_COUNT_COLUMN = re.compile(r"counts?|freq|frequency|weight")
_KEY_COLUMN = re.compile(r"(?:.*[ _.-])?(?:id|uuid|key|code|sku|no|nr|number|index|rank|#|)")
_WORD, _COUNT = r"(?P<word>\S+)", rf"(?P<count>{NUMBER.pattern})"
_COUNTED_LINES = [
    re.compile(rf"(?:\d+\.?\s+)?{_WORD}\s+{_COUNT}(?:\s.*)?"),  # Maybe after a rank, before a tag.
    re.compile(rf"(?P<word>.*\S)\s+{_COUNT}"),
    re.compile(rf"{_COUNT}\s+{_WORD}"),  # As uniq -c writes them.
]
_SAMPLE_LINES = 1000
_LONGEST_COUNTED_LINE = 200
_MORE_THAN_A_POSTCODE = 100_000


def read_word_list(
    source: Source, layout: Layout | None = None, encoding: str | None = None, option: str = "words"
) -> Dataset:
    r"""Read the entries of a dictionary, with their counts for weights if it has them.

    Empty entries are left out. A lexicon's entries are pronunciations, labelled with their words.

    Parameters
    ----------
    source : path, or "-" for standard input
    layout : Layout, optional
        Its `strings` names the column of the entries, where that does not show.
    encoding : str, optional
    option : str
        The command's option for that column, to be named in messages.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "counts.txt"
    >>> _ = path.write_text("the 700\ncolt 5\n")
    >>> words = read_word_list(path)
    >>> words.strings, words.weights
    (['the', 'colt'], [700.0, 5.0])
    """
    with open_input(source, encoding) as file:
        return parse_word_list(file, layout or Layout(), option)


def parse_word_list(
    file: InputFile, layout: Layout, option: str = "words", queries: Sequence[str] = ()
) -> Dataset:
    """Read an open word list. Some of the `queries` that it is for help to tell what it is."""
    table = None
    required = layout.required
    if all(map(UNNAMED.fullmatch, required)) and not (file.binary_kind or text_kind(file.head)):
        lines = list(filter(None, map(str.strip, file.first_block.split("\n")[:_SAMPLE_LINES])))
        if _is_hunspell(lines, file.suffix):
            format = "a Hunspell dictionary's stems, without their affixes"
            table = Table(
                file.name, ["word"], gather_rows(_stems(file), 1, file.name), format=format
            )
        elif is_lexicon(file):
            return _lexicon_entries(file, only_words="column_1" in required)
        else:
            table = _counted_words(file, lines, bool(required), queries, option)
    if table:
        layout = Layout(symbols=layout.symbols)
    return _entries(table or read_table(file, layout, option), layout, option)


def _is_hunspell(lines: list[str], suffix: str) -> bool:
    """It starts with the number of its stems, which mostly have flags after a slash."""
    if len(lines) < 2 or not lines[0].split()[0].isdigit():
        return False
    flagged = sum(bool(re.search(r"[^\W\d]/\S", line)) for line in lines)
    return suffix == ".dic" or (lines[0].isdigit() and 3 * flagged > len(lines))


def _stems(file: InputFile) -> Iterator[Record]:
    lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
    next(lines)
    for number, line in lines:
        if not line.startswith(("\t", " ", "#")):  # These are comments.
            stem = re.split(r"(?<=[^\\])/|\t| \w\w:", line, maxsplit=1)[0]
            yield number, [compose(stem.replace("\\/", "/").strip())]


def _lexicon_entries(file: InputFile, only_words: bool) -> Dataset:
    lexicon = parse_lexicon(file)
    strings = [phones for variants in lexicon.values() for phones, _ in variants]
    words = [word for word, variants in lexicon.items() for _ in variants]
    if only_words or strings == list(map(tuple, words)):
        return Dataset(list(lexicon), description=f"{file.name}: the words of a dictionary")
    return Dataset(strings, words, description=f"{file.name}: a pronunciation dictionary")


def _counted_words(
    file: InputFile, lines: list[str], is_certain: bool, queries: Sequence[str], option: str
) -> Table | None:
    """The table of a list in which a space parts each word from its count, or else None."""
    lines = [line for line in lines if not line.startswith("# ")]
    has_header = len(lines) > 1 and all(are_column_names([name]) for name in lines[0].split())
    has_header = has_header and len(lines[0].split()) > 1
    rows = [line[:_LONGEST_COUNTED_LINE] for line in lines[has_header:]]
    pattern = max(_COUNTED_LINES, key=lambda pattern: sum(map(bool, map(pattern.fullmatch, rows))))
    found = list(filter(None, map(pattern.fullmatch, rows)))
    if len(found) <= 0.9 * len(rows) or all(
        re.search(r"\t|[,;|]\s*[^\d\s]|[^\d\s][,;|]", row) for row in rows
    ):
        return None
    if not (is_certain or has_header):
        if 4 * sum(map(bool, map(pattern.fullmatch, queries))) > len(queries):
            return None
        if (are_counts := _are_counts(found)) is None:
            raise FormatError(
                f"is the number in {found[0][0]!r} a count, or part of the entry? For counts, "
                f"give --{option} column_1; to keep the numbers, --{option} whole_line",
                file.name,
            )
        if not are_counts:
            return None

    def records() -> Iterator[Record]:
        for number, line in enumerate(map(str.strip, map(compose, file)), 1):
            if match := pattern.fullmatch(line):
                yield number, [*match.group("word", "count")]
            elif line and not line.startswith("# ") and not (has_header and line == lines[0]):
                yield number, [line, ""]

    chunks = gather_rows(records(), 2, file.name)
    return Table(file.name, ["word", "count"], chunks, "word", format="words with their counts")


def _are_counts(lines: list[re.Match[str]]) -> bool | None:
    """Tell "the 700" from "iPhone 15", or return None where the list does not show which it has."""
    words, numbers = [line["word"] for line in lines], [line["count"] for line in lines]
    if 4 * len(set(words)) < 3 * len(words) or any(re.match(r"0\d", number) for number in numbers):
        return False
    with suppress(ValueError):
        values = list(map(float, numbers))
        is_ranked = len(set(values)) > 3 and values == sorted(values, reverse=True)
        if is_ranked or not 1 <= max(values) < _MORE_THAN_A_POSTCODE:
            return True
    # Counted words are mostly single and in lower case, and names are mostly neither.
    are_lower = 2 * sum(word == word.lower() for word in words) > len(words)
    are_single = 2 * sum(" " not in word for word in words) > len(words)
    has_tails = any(line.end("count") < line.end() > line.end("word") for line in lines)
    return are_lower if are_lower == (are_single and not has_tails) else None


def _entries(table: Table, layout: Layout, option: str) -> Dataset:
    place = find_column(table, layout.strings) if layout.strings else None
    if place is None and layout.strings and "strings" not in layout.optional:
        raise missing_column(table, option, layout.strings)
    place = _entry_column(table, option) if place is None else place
    places = replace(layout, strings=table.header[place]).locate(table)
    if "weights" not in places and (counts := _count_column(table, place)) is not None:
        places["weights"] = counts
        table = replace(table, chunks=(_with_zeros(rows, counts) for rows in table.chunks))
    symbols = layout.symbols or table.symbols or detect_symbols(table.sample[place])
    data = DatasetReader(table, places, Splitter(symbols)).read()
    if not any(data.strings):
        raise FormatError("there are no strings in it", table.name)
    if all(data.strings):
        return data
    weights = data.weights and list(compress(data.weights, data.strings))
    return replace(data, strings=list(filter(None, data.strings)), weights=weights)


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
        if not _KEY_COLUMN.fullmatch(names[place]) and not all(map(NUMBER.fullmatch, cells))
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


def _with_zeros(rows: Rows, place: int) -> Rows:
    rows.columns[place] = [cell or "0" for cell in rows.columns[place]]
    return rows
