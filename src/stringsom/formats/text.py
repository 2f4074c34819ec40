"""Open any input as text, and any output: a file or a standard stream, compressed or not."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import webencodings

from stringsom.errors import FileError, FormatError, InputError, LimitError
from stringsom.storage.atomic import atomic_write

Source: TypeAlias = str | os.PathLike[str]
"""A path, or ``"-"`` for standard input."""

MAX_LINE_CHARS = 1 << 26
# A compressed input may always grow to the first size, and past it by at most the factor.
MAX_DECOMPRESSED_BYTES = 1 << 29
MAX_EXPANSION = 100

WORKBOOK = "a spreadsheet or a zip archive"
MODEL = "a saved model"

_BLOCK_BYTES = 1 << 18
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16le",
    codecs.BOM_UTF16_BE: "utf-16be",
}
_DECOMPRESSORS: dict[bytes, Callable[[io.BufferedReader], io.BufferedIOBase]] = {
    rb"\x1f\x8b": lambda stream: gzip.GzipFile(fileobj=stream),
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.BZ2File,
    rb"\xfd7zXZ\0": lzma.LZMAFile,
}
_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BINARY_KINDS = {
    rb"PK\x03\x04": WORKBOOK,
    rb"RIFF....WAVE|fLaC[\0\x80]|OggS\0|ID3[\x02-\x04]\0": "a recording",
    rb'.{4}\0{4}\{"': MODEL,
    rb"\xd0\xcf\x11\xe0": "an old Office file (save it as xlsx or CSV)",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"\S+ (?:\0B|\xd6\xfd\xb2~)": "a binary Kaldi archive",
    rb"%PDF-": "a PDF document",
    rb"PAR1\x15": "a Parquet file",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"SQLite format 3\0": "an SQLite database",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard (pipe it through zstdcat)",
    rb".{257}ustar[\0 ]": "a tar archive",
}


class InputFile:
    """An open input, to be read once, from start to end.

    Iterating gives its lines, without their line ends.

    Attributes
    ----------
    name : str
        What to call the input in a message.
    head : bytes
        Its first bytes, after decompression.
    """

    def __init__(self, name: str, chunks: Iterator[bytes], encoding: str | None) -> None:
        self.name = name
        self.head = next(chunks, b"")
        self._chunks = chain([self.head], chunks)
        self._encoding = _find_encoding(encoding or "utf-8")
        self._blocks = self._decode()

    @property
    def binary_kind(self) -> str | None:
        """What the input is, such as ``"a PDF document"``, if it is of a known binary kind."""
        kinds = _BINARY_KINDS.items()
        return next((kind for magic, kind in kinds if re.match(magic, self.head, re.DOTALL)), None)

    @property
    def suffix(self) -> str:
        """The suffix of its name, as `plain_suffix` gives it."""
        return plain_suffix(self.name)

    @property
    def byte_order_mark(self) -> bytes:
        """The mark that it starts with, if any."""
        return next(filter(self.head.startswith, _BYTE_ORDER_MARKS), b"")

    @property
    def encoding(self) -> str:
        """The name of its encoding, which a byte-order mark overrules."""
        return _BYTE_ORDER_MARKS.get(self.byte_order_mark, self._encoding.name)

    @property
    def first_block(self) -> str:
        """The first of its `blocks`, to look at before it is read."""
        return _with_newlines(self._first_block)

    def read_bytes(self) -> bytes:
        """Return the whole input, decompressed but not decoded."""
        return b"".join(self._chunks)

    def blocks(self, exact: bool = False) -> Iterator[str]:
        r"""Yield the text in blocks of whole lines, each ending in ``"\n"`` unless `exact`."""
        blocks = filter(None, chain([self._first_block], self._blocks))
        return blocks if exact else map(_with_newlines, blocks)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block[:-1].split("\n") for block in self.blocks())

    @cached_property
    def _first_block(self) -> str:
        return next(self._blocks, "")

    def _decode(self) -> Iterator[str]:
        if kind := self.binary_kind:
            raise FormatError(f"this is {kind}, not text", self.name)
        # This keeps CRLF in one piece.
        newlines = io.IncrementalNewlineDecoder(None, translate=False)
        # Each block waits for the next, so that a last line without a line end can join it.
        lines_done, block, pending = 0, "", ""
        try:
            for text in map(
                newlines.decode, webencodings.iter_decode(self._chunks, self._encoding, "strict")[0]
            ):
                if end := max(text.rfind("\n"), text.rfind("\r")) + 1:
                    if block:
                        yield block
                    block, pending = pending + text[:end], ""
                    lines_done += block.count("\n") or block.count("\r")
                pending += text[end:]
                if len(pending) > MAX_LINE_CHARS:
                    raise LimitError(
                        f"{self.name}, line {lines_done + 1}: "
                        f"a line may have at most {MAX_LINE_CHARS:,} characters"
                    )
        except UnicodeError as error:
            raise self._undecodable(error, lines_done) from None
        yield block + pending + newlines.decode("", final=True)

    def _undecodable(self, error: UnicodeError, lines_done: int) -> FormatError:
        encoding = self._encoding.name
        if isinstance(error, UnicodeDecodeError):
            encoding = error.encoding
            lines_done += error.object.count(b"\n", 0, error.start)
        advice = "save the file as UTF-8, or name the encoding, as in --encoding cp1252"
        message = f"these bytes are not {encoding} text; {advice}"
        return FormatError(message, self.name, lines_done + 1)


@contextmanager
def open_input(source: Source, encoding: str | None = None) -> Iterator[InputFile]:
    """Open a file or standard input, plain or compressed with gzip, bzip2 or xz.

    Parameters
    ----------
    source : path or "-"
    encoding : str, optional
        The encoding of a file that has no byte-order mark; UTF-8 by default.

    Examples
    --------
    >>> with open_input(__file__) as file:
    ...     next(iter(file))[3:25]
    'Open any input as text'
    """
    with ExitStack() as stack:
        if os.fspath(source) == "-":
            name, stream, size = "standard input", sys.stdin.buffer, 0
        else:
            name = os.fspath(source)
            try:
                stream = stack.enter_context(Path(name).open("rb"))
                size = Path(name).stat().st_size
            except OSError as error:
                raise FileError(f"cannot read {name}: {error.strerror}") from None
        assert isinstance(stream, io.BufferedReader)
        yield InputFile(name, _read_chunks(stream, name, size), encoding)


@contextmanager
def open_output(path: Source) -> Iterator[BinaryIO]:
    """Open standard output for "-", or a file: written atomically, compressed as its name says."""
    if os.fspath(path) == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    compress = _COMPRESSORS.get(Path(path).suffix.lower())
    with (
        atomic_write(path) as file,
        compress(file, "wb") if compress else nullcontext(file) as stream,
    ):
        yield stream


def plain_suffix(path: Source) -> str:
    """The suffix of a file's name, in lower case and without that of its compression."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", os.fspath(path).lower())).suffix


def _with_newlines(block: str) -> str:
    if "\r" in block:
        block = block.replace("\r\n", "\n").replace("\r", "\n")
    return block + "\n" if block and block[-1] != "\n" else block


def _read_chunks(stream: io.BufferedReader, name: str, size: int) -> Iterator[bytes]:
    """Yield the bytes of a stream of ``size`` bytes (0 if unknown), decompressed."""
    reader: io.BufferedIOBase = stream
    limit = max(MAX_DECOMPRESSED_BYTES, MAX_EXPANSION * size)
    total = 0
    try:
        for magic, decompress in _DECOMPRESSORS.items():
            if re.match(magic, stream.peek()):
                reader = decompress(stream)
        while chunk := reader.read(_BLOCK_BYTES):
            total += len(chunk)
            if total > limit and reader is not stream:
                break
            yield chunk
        else:
            return
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise FormatError(f"the file is damaged or cut short ({error})", name) from None
    raise LimitError(
        f"{name} expands to more than the limit of {limit:,} bytes; "
        "if that is right, decompress it first"
    )


def _find_encoding(name: str) -> webencodings.Encoding:
    try:
        "".encode(name)  # Unlike a look-up, this refuses codecs that are not for text.
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {name!r}; try cp1252, iso-8859-2 or utf-16") from None
    return webencodings.Encoding(name, codecs.lookup(name))
