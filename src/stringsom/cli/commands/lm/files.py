"""What the ``lm`` commands read and write."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from stringsom.cli.terminal import say
from stringsom.errors import InputError
from stringsom.formats.hypotheses.read_options import ReadOptions
from stringsom.storage.atomic import atomic_write

if TYPE_CHECKING:
    from stringsom.decoding.lattice import Lattice
    from stringsom.decoding.nbest import NBest
    from stringsom.lm.model import LanguageModel

Reading = Annotated[ReadOptions | None, Parameter(name="*", group="Reading")]
Text = Annotated[str, Parameter(help="Text with one sentence a line; - is standard input.")]


def load_model(path: Path, jobs: int = -1) -> "LanguageModel":
    from stringsom.cli.inputs import kind_of
    from stringsom.lm.model import LanguageModel
    from stringsom.storage.model_file import load

    model = load(path)
    if not isinstance(model, LanguageModel):
        raise InputError(f"{path} is {kind_of(model)}, not a language model")
    model.n_jobs = jobs
    return model


def given(files: tuple[str, ...]) -> tuple[str, ...]:
    if not files:
        raise InputError("name at least one input file, or - for standard input")
    return files


def input_paths(files: tuple[str, ...], reading: ReadOptions | None) -> list[str | Path]:
    return [
        *files,
        *(path for path in asdict(reading or ReadOptions()).values() if isinstance(path, Path)),
    ]


def read_utterances(
    files: tuple[str, ...], reading: ReadOptions | None
) -> Iterator["NBest | Lattice"]:
    from stringsom.formats.hypotheses.reading import read_hypotheses

    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"note: {message}")
        yield from read_hypotheses(*given(files), options=reading)


def read_lines(source: str, encoding: str | None) -> Iterator[str]:
    from stringsom.formats.kinds import text_kind, wrong_kind
    from stringsom.formats.text import open_input

    with open_input(source, encoding) as file:
        if text_kind(file.head):
            raise wrong_kind(file, "text with one sentence a line")
        yield from file


def write_text(blocks: Iterable[str], output: Path | None) -> None:
    if output is None:
        sys.stdout.writelines(blocks)
    else:
        with atomic_write(output) as stream:
            stream.writelines(map(str.encode, blocks))
