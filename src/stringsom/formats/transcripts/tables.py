"""Tables and n-best lists, which come out as a table with the column ``corrected``."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from stringsom.formats.hypotheses.nbest import json_lists
from stringsom.formats.tables.layout import Layout, find_column, missing_column
from stringsom.formats.tables.opening import read_table
from stringsom.formats.tables.rows import TokenCell, join_headers
from stringsom.formats.text import InputFile
from stringsom.formats.transcripts.passages import CorrectedLine, Line, Passage, Transcript
from stringsom.formats.transcripts.rows import open_row_output
from stringsom.storage.atomic import PathLike

ADDED_COLUMN = "corrected"


class TableTranscript(Transcript):
    """A text a row, or with several `strings` columns one utterance from several recognizers."""

    def __init__(
        self,
        file: InputFile,
        strings: Sequence[str],
        references: str | None,
        terms: str | None,
        optional: frozenset[str],
    ) -> None:
        super().__init__(file)
        layout = Layout(next(iter(strings), None), references=references, optional=optional)
        self._table = table = read_table(file, layout, exact=True)
        if "strings" in optional and any(find_column(table, name) is None for name in strings):
            strings, layout = (), replace(layout, strings=None)
        places = layout.locate(table)
        if "strings" not in places:
            raise missing_column(table, "strings", None)
        self._texts = [places["strings"], *(self._place(name, "strings") for name in strings[1:])]
        self._references = places.get("references")
        self._terms = None
        if terms and not ("terms" in optional and find_column(table, terms) is None):
            self._terms = self._place(terms, "terms")
        self.columns = [table.header[place] for place in self._texts]
        self.has_references, self.has_terms = self._references is not None, self._terms is not None
        self.description = f"{table.format}; the text of {' and '.join(map(repr, self.columns))}"

    def passages(self) -> Iterator[Passage]:
        for columns, numbers in self._table.chunks:
            for cells, number in zip(zip(*columns, strict=True), numbers, strict=True):
                texts = [cells[place] for place in self._texts]
                reference = None if self._references is None else cells[self._references]
                line = Line(texts[0], number, cells=cells, reference=reference)
                terms = None if self._terms is None else _split_terms(cells[self._terms])
                yield Passage(texts if len(texts) > 1 else texts[0], [line], terms)

    def write(self, lines: Iterable[CorrectedLine], path: PathLike) -> None:
        with open_row_output(path, join_headers(self._table.header, [ADDED_COLUMN])) as write:
            for item in lines:
                write([*item.line.cells, item.text])

    def _place(self, name: str, option: str) -> int:
        if (place := find_column(self._table, name)) is None:
            raise missing_column(self._table, option, name)
        return place


class NBestTranscript(Transcript):
    """N-best lists in JSON Lines. They have references if the first has one."""

    description = "n-best lists"
    unit = "list"

    def __init__(self, file: InputFile) -> None:
        super().__init__(file)
        lists = json_lists(file)
        first = list(islice(lists, 1))
        self._lists = chain(first, lists)
        self.has_references = any(nbest.reference is not None for nbest in first)

    def passages(self) -> Iterator[Passage]:
        for number, nbest in enumerate(self._lists, 1):
            best = nbest.texts[nbest.scores.argmax()]
            yield Passage(nbest, [Line(best, number, cells=[nbest.id], reference=nbest.reference)])

    def write(self, lines: Iterable[CorrectedLine], path: PathLike) -> None:
        with open_row_output(path, ["id", "heard", ADDED_COLUMN]) as write:
            for item in lines:
                write([*item.line.cells, item.line.text, item.text])


def _split_terms(cell: str) -> list[str]:
    terms = cell.tokens if isinstance(cell, TokenCell) else re.split(r"[;\n]", cell)
    return list(filter(None, map(str.strip, terms)))
