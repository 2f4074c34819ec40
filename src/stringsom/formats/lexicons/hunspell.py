"""The stems in Hunspell's .dic files. Their affixes, which an .aff file lists, are not applied."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from stringsom.formats.tables.rows import Record, compose
from stringsom.formats.tables.splitting import sample_cells
from stringsom.formats.text import InputFile

_SIZE = re.compile(r"\s*\d+\s*(?:#.*)?")
_END_OF_STEM = re.compile(r"(?<=[^\\])/|\t| \w\w:")


def is_hunspell(file: InputFile) -> bool:
    """Whether a file has two of: the suffix, the number of stems first, and flags after slashes."""
    lines = sample_cells(file.first_block.split("\n"))
    has_size = len(lines) > 1 and bool(_SIZE.fullmatch(lines[0]))
    has_flags = 3 * sum(bool(re.match(r"\S*[^\W\d]/\S", line)) for line in lines) > len(lines)
    return has_size + has_flags + (file.suffix == ".dic") >= 2


def read_stems(file: InputFile) -> Iterator[Record]:
    """Yield each stem with its line. Lines that start with a space, a tab or '#' are comments."""
    for number, line in enumerate(dropwhile(lambda line: not line, file), 1):
        if line[:1] not in " \t#" and not (number == 1 and _SIZE.fullmatch(line)):
            stem = _END_OF_STEM.split(line, maxsplit=1)[0]
            yield number, [compose(stem.replace("\\/", "/").strip())]
