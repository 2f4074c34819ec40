"""Read Kaldi's lattices in text form, compact or not."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TypeAlias

import numpy as np

from stringsom.decoding.lattice import Lattice
from stringsom.errors import FormatError
from stringsom.formats.hypotheses.kaldi_text import Symbols, spelled
from stringsom.formats.hypotheses.lattice_builder import (
    LatticeBuilder,
    Scales,
    parse_number,
    scaled,
)
from stringsom.formats.text import InputFile

KALDI_SCALES = 0.1, 1.0  # The usual factors on acoustic and graph costs in Kaldi's recipes.

_Arc: TypeAlias = tuple[str, str, str, float, float]

_END = "end"
_ARCS_A_BLOCK = 1 << 12
_SPELLED_ARC = re.compile(
    r"^[ \t]*\d+[ \t]+\d+[ \t]+(?:\d+[ \t]+)?(?!\d+\s)[^\s,]+\s", re.MULTILINE
)


def kaldi_lattices(file: InputFile, symbols: Symbols, scales: Scales) -> Iterator[Lattice]:
    """Yield the lattices of a text archive. `symbols` spells them if all words are numbers."""
    table = None if _SPELLED_ARC.search(file.first_block) else symbols
    key = None
    builder = LatticeBuilder(file.name)
    arcs = list[_Arc]()
    for number, line in enumerate(chain(file, [""]), 1):
        fields = line.split()
        if key is not None and fields and fields[0].isdecimal():
            arcs.append(_arc(fields, file.name, number))
            if len(arcs) == _ARCS_A_BLOCK:
                _move(arcs, builder)
            continue
        if key is not None:
            if len(fields) > 1:
                raise FormatError(
                    f"expected a state's number, found {fields[0]!r}", file.name, number
                )
            _move(arcs, builder)
            yield _finish(key, builder, table, scales)
        key = line.strip() or None
        builder = LatticeBuilder(file.name)


def _move(arcs: list[_Arc], builder: LatticeBuilder) -> None:
    if arcs:
        builder.extend(*zip(*arcs, strict=True))
        arcs.clear()


def _arc(fields: list[str], path: str, number: int) -> _Arc:
    """Read ``source target [input] word [weight]``, or ``state [weight]`` for a final state."""
    has_weight = len(fields) in (2, 5) or (len(fields) == 4 and "," in fields[3][1:])
    costs = fields.pop().split(",") if has_weight else ["0", "0"]
    if len(fields) not in (1, 3, 4) or len(costs) not in (2, 3):
        example = "an arc like '0 1 word 2.5,48.9,1_1', or a final state"
        raise FormatError(f"expected {example}", path, number)
    graph, acoustic = (parse_number(cost, path, number) for cost in costs[:2])
    target, label = (_END, "") if len(fields) == 1 else (fields[1], fields[-1])
    return fields[0], target, label, -acoustic, -graph


def _finish(key: str, builder: LatticeBuilder, symbols: Symbols | None, scales: Scales) -> Lattice:
    links, end = builder.links(), builder.nodes[_END]
    for state in np.setdiff1d(links.targets, np.append(links.sources, end))[:1]:
        raise FormatError(
            f"the lattice {key} has a dangling link: state {list(builder.nodes)[state]} has no "
            "arcs and is not final; is the file cut short?",
            builder.path,
        )
    acoustic, language = scales.or_else(*KALDI_SCALES)
    links = links._replace(
        acoustic=scaled(links.acoustic, acoustic), language=scaled(links.language, language)
    )
    labels = list(builder.labels)
    if symbols:
        labels[1:] = spelled(labels[1:], symbols, builder.path)
    return builder.finish(key, links, labels, np.full(len(builder.nodes), np.nan), (0, end))
