"""Read sentences from wherever they are: a treebank, plain text or a column of a table."""

from collections.abc import Callable, Iterator

from stringsom.formats.corpora.conllu import is_treebank, treebank_sentences
from stringsom.formats.kinds import CONLLU, text_kind, wrong_kind
from stringsom.formats.tables.dataset import dataset_reader
from stringsom.formats.tables.layout import Layout
from stringsom.formats.tables.opening import is_table, read_table
from stringsom.formats.text import Source, open_input
from stringsom.lm.morphology.sentences import Sentence

_PLAIN = "text with one sentence a line"


def read_sentences(
    source: Source,
    column: str | None = None,
    encoding: str | None = None,
    report: Callable[[str], object] = str,
) -> Iterator[Sentence | str]:
    """Yield tagged sentences, lines or cells. `report` is told what the file was taken for."""
    with open_input(source, encoding) as file:
        if is_treebank(file):
            report(f"{file.name}: {CONLLU}")
            yield from treebank_sentences(file)
        elif is_table(file) or (column and file.suffix != ".txt"):
            layout = Layout(column, symbols="chars")
            reader = dataset_reader(read_table(file, layout), layout)
            report(reader.describe())
            for rows in reader.chunks():
                yield from rows.columns[reader.places["strings"]]
        elif text_kind(file.head):
            raise wrong_kind(file, _PLAIN)
        else:
            report(f"{file.name}: {_PLAIN}")
            yield from file
