"""Read whatever a recognizer wrote: n-best lists or lattices, told apart by how they start."""

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from stringsom.decoding.lattice import Lattice
from stringsom.decoding.nbest import NBest
from stringsom.errors import FormatError
from stringsom.formats.hypotheses.kaldi_lattice import KALDI_SCALES, kaldi_lattices
from stringsom.formats.hypotheses.kaldi_text import (
    Symbols,
    kaldi_lists,
    read_references,
    read_symbols,
)
from stringsom.formats.hypotheses.lattice_builder import Scales
from stringsom.formats.hypotheses.nbest import json_lists
from stringsom.formats.hypotheses.read_options import ReadOptions
from stringsom.formats.hypotheses.slf import slf_lattices
from stringsom.formats.kinds import KALDI_LATTICE, text_kind, wrong_kind
from stringsom.formats.text import InputFile, Source, open_input

_KALDI_BINARY = re.compile(rb"\S+ (\0B|\xd6\xfd\xb2\x7e)")
_BLANKS_AND_COMMENTS = re.compile(r"(?:\s|#.*)*+")
_SLF = re.compile(r"\w+=")
_KALDI_LATTICE = re.compile(r"(?:\S+[ \t]*\n\s*\n)*+(?:.+\n[ \t]*\d+\s|\s*\Z)")
_KALDI_LIST = re.compile(r"\S+-\d+\s")
_SPHINX = re.compile(r"Frames \d+\s")


def read_hypotheses(
    *sources: Source, options: ReadOptions | None = None, report: Callable[[str], object] = str
) -> Iterator[NBest | Lattice]:
    """Yield the utterances of JSON Lines, Kaldi n-best lists, SLF and Kaldi text lattices.

    Files may be compressed, and only one utterance is held at a time. `report` is told what each
    file was taken for.
    """
    options = options or ReadOptions()
    references = read_references(options.references, options.encoding) if options.references else {}

    @cache
    def table(path: Path) -> dict[str, str]:
        return read_symbols(path, options.encoding) if options.words or path.is_file() else {}

    for source in sources:
        symbols = partial(table, options.words or symbols_beside(source))
        with open_input(source, options.encoding) as file:
            for utterance in _utterances(file, options, symbols, report):
                reference = references.get(utterance_key(utterance.id))
                yield utterance if reference is None else replace(utterance, reference=reference)


def symbols_beside(source: Source) -> Path:
    """Where the words of a Kaldi file are looked for, unless the options say."""
    return Path(source).parent / "words.txt"


def utterance_key(id: str) -> str:
    """An utterance's name as the first field of an ``id text`` line."""
    return "_".join(id.split()) or "_"


def _utterances(
    file: InputFile, options: ReadOptions, symbols: Symbols, report: Callable[[str], object]
) -> Iterator[NBest | Lattice]:
    def taken_for(kind: str) -> None:
        report(f"{file.name}: {kind}")

    if _KALDI_BINARY.match(file.head):
        command = f"lattice-copy ark:{file.name} ark,t:lattices.txt"
        raise FormatError(f"this is a binary Kaldi archive; convert it with: {command}", file.name)
    start = _BLANKS_AND_COMMENTS.sub("", "" if file.binary_kind else file.first_block, count=1)
    scales = Scales(options.acoustic_scale, options.lm_scale)
    if not file.head.strip():
        warnings.warn(f"{file.name} is empty", stacklevel=3)
    if start.startswith("{") or not (start or file.binary_kind):
        return json_lists(file, options.scores, taken_for)
    if _SLF.match(start):
        taken_for("lattices in HTK's SLF")
        return slf_lattices(file, scales)
    if _SPHINX.match(start):
        message = "this is a lattice in Sphinx's own format; write SLF with -outlatfmt htk"
        raise FormatError(message, file.name)
    if text_kind(file.head) in (None, KALDI_LATTICE) and not file.binary_kind:
        if _KALDI_LATTICE.match(start):
            taken_for("Kaldi's lattices")
            return kaldi_lattices(file, symbols, scales)
        if _KALDI_LIST.match(start):
            costs = _costs(file, options, scales)
            taken_for("Kaldi's n-best lists")
            return kaldi_lists(file, costs, symbols, options.encoding)
    raise wrong_kind(file, "n-best lists (JSON Lines, Kaldi) or lattices (SLF, Kaldi text)")


def _costs(file: InputFile, options: ReadOptions, scales: Scales) -> list[tuple[Source, float]]:
    if not options.lm_costs and not options.acoustic_costs:
        message = "Kaldi's n-best lists need their costs: give --lm-costs and --acoustic-costs"
        raise FormatError(message, file.name)
    paths = options.acoustic_costs, options.lm_costs
    return [(p, scale) for p, scale in zip(paths, scales.or_else(*KALDI_SCALES), strict=True) if p]
