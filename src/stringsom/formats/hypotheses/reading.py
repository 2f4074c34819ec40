"""Read whatever a recognizer wrote: n-best lists or lattices, told apart by how they start."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import webencodings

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
_SAMPLE_BYTES = 1 << 16
_SPHINX = re.compile(r"Frames \d+\s")


def read_hypotheses(
    *sources: Source, options: ReadOptions | None = None
) -> Iterator[NBest | Lattice]:
    """Yield the utterances of JSON Lines, Kaldi n-best lists, SLF and Kaldi text lattices.

    Files may be compressed, and only one utterance is held at a time.
    """
    options = options or ReadOptions()
    references = read_references(options.references, options.encoding) if options.references else {}

    @cache
    def table(path: Path) -> dict[str, str]:
        return read_symbols(path, options.encoding) if options.words or path.is_file() else {}

    for source in sources:
        symbols = partial(table, options.words or Path(source).parent / "words.txt")
        with open_input(source, options.encoding) as file:
            for utterance in _utterances(file, options, symbols):
                reference = references.get(utterance_key(utterance.id))
                yield utterance if reference is None else replace(utterance, reference=reference)


def utterance_key(id: str) -> str:
    """An utterance's name as the first field of an ``id text`` line."""
    return "_".join(id.split()) or "_"


def _utterances(
    file: InputFile, options: ReadOptions, symbols: Symbols
) -> Iterator[NBest | Lattice]:
    if _KALDI_BINARY.match(file.head):
        command = f"lattice-copy ark:{file.name} ark,t:lattices.txt"
        raise FormatError(f"this is a binary Kaldi archive; convert it with: {command}", file.name)
    head = "\n".join(webencodings.decode(file.head[:_SAMPLE_BYTES], "utf-8")[0].splitlines())
    start = _BLANKS_AND_COMMENTS.sub("", head + "\n", count=1)
    scales = Scales(options.acoustic_scale, options.lm_scale)
    if not file.head.strip():
        warnings.warn(f"{file.name} is empty", stacklevel=3)
    if start.startswith("{") or not start:
        return json_lists(file, options.scores)
    if _SLF.match(start):
        return slf_lattices(file, scales)
    if _SPHINX.match(start):
        message = "this is a lattice in Sphinx's own format; write SLF with -outlatfmt htk"
        raise FormatError(message, file.name)
    if text_kind(file.head) in (None, KALDI_LATTICE) and not file.binary_kind:
        if _KALDI_LATTICE.match(start):
            return kaldi_lattices(file, symbols, scales)
        if _KALDI_LIST.match(start):
            return kaldi_lists(file, _costs(file, options, scales), symbols, options.encoding)
    raise wrong_kind(file, "n-best lists (JSON Lines, Kaldi) or lattices (SLF, Kaldi text)")


def _costs(file: InputFile, options: ReadOptions, scales: Scales) -> list[tuple[Source, float]]:
    if not options.lm_costs and not options.acoustic_costs:
        message = "Kaldi's n-best lists need their costs: give --lm-costs and --acoustic-costs"
        raise FormatError(message, file.name)
    paths = options.acoustic_costs, options.lm_costs
    return [(p, scale) for p, scale in zip(paths, scales.or_else(*KALDI_SCALES), strict=True) if p]
