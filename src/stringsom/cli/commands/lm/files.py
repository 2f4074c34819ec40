"""What the ``lm`` commands read and write."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from stringsom.cli.terminal import say
from stringsom.errors import InputError
from stringsom.formats.hypotheses.read_options import ReadOptions

if TYPE_CHECKING:
    from stringsom.decoding.utterances import Utterance
    from stringsom.lm.morphology.sentences import Sentence
    from stringsom.lm.rescorer import Rescorer

Reading = Annotated[ReadOptions | None, Parameter(name="*", group="Reading")]
Text = Annotated[
    str, Parameter(help="One sentence a line, a table or a treebank; - is standard input.")
]


def load_model(path: Path, jobs: int = -1) -> "Rescorer":
    """Open a language model to apply it."""
    from stringsom.cli import inputs

    model: Rescorer = inputs.load_model(path, inputs.LANGUAGE_MODEL, for_use=True)
    model.n_jobs = jobs
    return model


def read_utterances(
    files: tuple[str, ...], reading: ReadOptions | None, output: Path | None = None
) -> Iterator["Utterance"]:
    """Read lists and lattices, whose words must not be lost to `output`."""
    from stringsom.formats.hypotheses.reading import read_hypotheses, symbols_beside
    from stringsom.storage.atomic import check_writable

    if output and output.is_file():
        check_writable(output, map(symbols_beside, files))
    return read_hypotheses(*_given(files), options=reading, report=_announce)


def read_sentences(
    files: tuple[str, ...], column: str | None, encoding: str | None
) -> Iterator["Sentence | str"]:
    """Read treebanks, plain text and tables."""
    from stringsom.formats.corpora import sentences

    for file in _given(files):
        yield from sentences.read_sentences(file, column, encoding, _announce)


def read_texts(file: str, column: str | None, encoding: str | None) -> Iterator[str]:
    """Read sentences without their tags."""
    from stringsom.lm.morphology.sentences import text_of

    return map(text_of, read_sentences((file,), column, encoding))


def write_text(blocks: Iterable[str], output: Path | None) -> None:
    """Write to a file, compressed if its name says so, or to standard output."""
    from stringsom.formats.text import open_output, plain_suffix

    if output is None:
        sys.stdout.writelines(blocks)
    elif plain_suffix(output) == ".xlsx":
        raise InputError(f"cannot write {output}: this output is not a table")
    else:
        with open_output(output) as stream:
            stream.writelines(map(str.encode, blocks))


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Print the library's warnings as plain messages."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"note: {message}")
        yield


def _announce(description: str) -> None:
    say(f"Reading {description}.")


def _given(files: tuple[str, ...]) -> tuple[str, ...]:
    if not files:
        raise InputError("name at least one input file, or - for standard input")
    return files
