"""Tell text formats apart by how they start, to choose a reader or to name a wrong file."""

import re

import webencodings

from stringsom.errors import FormatError
from stringsom.formats.text import InputFile

ARPA = "an ARPA language model"
CONLLU = "a CoNLL-U treebank"
FASTA = "FASTA"
FASTQ = "FASTQ"
JSON = "a JSON document"
JSON_LINES = "JSON Lines"
KALDI_LATTICE = "a Kaldi lattice"
MARKUP = "XML or HTML"
SLF = "an HTK lattice"

_SAMPLE_BYTES = 1 << 16
# Each is matched after any leading blank lines and comment lines.
_STARTS = {
    JSON_LINES: r'\{ *"',
    JSON: r'\[\s*\{\s*"|[\[{]\n\s*"',
    FASTA: r">.*\n(?:[\s;].*\n|\n)*+[A-Za-z*.-]",
    FASTQ: r"@.*\n[A-Za-z*.\s-]*+\+",
    CONLLU: r"1(?:-\d+)?(?:\t[^\t\n]*+){9}\n",
    ARPA: r"\\data\\",
    SLF: r"(?:VERSION|V|UTTERANCE)=\S+\s+[\w#]|(?:N|NODES)=\d+\s+(?:L|LINKS)=\d",
    KALDI_LATTICE: r"\S+ *\n\d+\s\d+(?:\s\S+){1,2}\s[-+.e\d]+,[-+.e\d]+",
    MARKUP: r"(?i:<\?xml|<!doctype|<html)",
}


def text_kind(head: bytes) -> str | None:
    """Name the text format that starts with these bytes, if it has a telling start."""
    text = "\n".join(webencodings.decode(head[:_SAMPLE_BYTES], "utf-8")[0].splitlines()) + "\n"
    start = re.sub(r"\A(?:\s|#.*)*+", "", text)
    return next((kind for kind, pattern in _STARTS.items() if re.match(pattern, start)), None)


def wrong_kind(file: InputFile, expected: str) -> FormatError:
    """The error for a file that is not what was `expected`, with what it is if that shows."""
    kind = file.binary_kind or text_kind(file.head)
    found = f"looks like {kind}, not" if kind else "does not look like"
    return FormatError(f"this {found} {expected}", file.name)
