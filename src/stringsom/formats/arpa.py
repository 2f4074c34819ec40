"""Read and write back-off n-gram models in the ARPA format."""

import math
import re
from array import array
from collections.abc import Iterator
from itertools import islice

import numpy as np

from stringsom.errors import FormatError, check_limit
from stringsom.formats.kinds import wrong_kind
from stringsom.formats.text import InputFile, Source, open_input
from stringsom.lm.ngram import MAX_ORDER, PADDING, SPECIAL_WORDS, NGram, join_orders
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.storage.atomic import PathLike, atomic_write

_LOG_OF_TEN = math.log(10)
_IMPOSSIBLE = -100  # What KenLM gives an unknown word where a file has no <unk>.
_COUNT = re.compile(r"ngram\s+\d+\s*=\s*(\d{1,15})")
_LINES_A_WRITE = 1 << 16


def read_arpa(source: Source, encoding: str | None = None) -> NGram:
    """Read an ARPA file, compressed or not. It takes 4 × order + 40 bytes an n-gram."""
    with open_input(source, encoding) as file:
        if file.head.startswith((b"mmap lm ", b"Trie Language Model")):
            raise FormatError(
                "this is a binary model; give the ARPA text that it was built from", file.name
            )
        lines = ((number, line.strip(" \t")) for number, line in enumerate(file, 1))
        lines = (numbered for numbered in lines if numbered[1])
        numbers = {word: number for number, word in enumerate(SPECIAL_WORDS)} | {"<UNK>": 2}
        words = list(SPECIAL_WORDS)
        tables = []
        counts = _read_counts(lines, file)
        for order, count in enumerate(counts, 1):
            tables.append(_read_section(islice(lines, count), order, words, numbers, file.name))
            number, line = next(lines, (None, "the end of the file"))
            if line != (expected := f"\\{order + 1}-grams:" if order < len(counts) else "\\end\\"):
                message = f"expected {expected} after {count:,} {order}-grams, found {line[:60]}"
                raise FormatError(message, file.name, number)
    single_words = np.tile([_IMPOSSIBLE * _LOG_OF_TEN, 0], (len(words), 1))
    single_words[tables[0][0][:, 0]] = tables[0][1]
    tables[0] = np.arange(len(words), dtype=np.int32)[:, None], single_words
    return NGram(words, *join_orders(tables))


def write_arpa(model: NGram, path: PathLike) -> None:
    """Write a model as KenLM and SRILM read it."""
    lengths = (model.grams != PADDING).sum(1)
    orders = range(1, model.order + 1)
    words = np.array(model.words, object)
    with atomic_write(path) as stream:
        counts = "".join(f"ngram {order}={np.sum(lengths == order)}\n" for order in orders)
        stream.write(f"\\data\\\n{counts}".encode())
        for order in orders:
            stream.write(f"\n\\{order}-grams:\n".encode())
            line = "{1:.7g}\t{0}\t{2:.7g}\n" if order < model.order else "{1:.7g}\t{0}\n"
            rows = np.flatnonzero(lengths == order)
            for part in slices(len(rows), _LINES_A_WRITE):
                texts = map(" ".join, words[model.grams[rows[part], -order:]].tolist())
                values = (model.values[rows[part]].T / _LOG_OF_TEN).tolist()
                stream.write("".join(map(line.format, texts, *values)).encode())
        stream.write(b"\n\\end\\\n")


def _read_counts(lines: Iterator[tuple[int, str]], file: InputFile) -> list[int]:
    """The number of n-grams of each order. This reads up to the first 1-gram."""
    if not any(line == "\\data\\" for _, line in islice(lines, 1000)):
        raise wrong_kind(file, "an ARPA language model")
    counts: list[int] = []
    for number, line in lines:
        if line == "\\1-grams:" and counts:
            return counts
        if not (count := _COUNT.fullmatch(line)):
            raise FormatError(f"expected 'ngram N=COUNT', found {line[:60]!r}", file.name, number)
        counts.append(int(count[1]))
        check_limit(len(counts), MAX_ORDER, f"the order of {file.name}")
    raise FormatError("the file ends before its first n-gram", file.name)


def _read_section(
    lines: Iterator[tuple[int, str]],
    order: int,
    words: list[str],
    numbers: dict[str, int],
    name: str,
) -> tuple[Array, Array]:
    """The n-grams of one order and their values. 1-grams are added to `words` and `numbers`."""
    grams, values = array("i"), array("d")
    for number, line in lines:
        fields = line.replace("\t", " ").split(" ")
        if "" in fields:
            fields = [field for field in fields if field]
        try:
            probability, backoff = fields[0], *(fields[order + 1 :] or ["0"])
            values.extend((float(probability), float(backoff)))
            if fields[order] not in numbers and order == 1:
                numbers[fields[1]] = len(words)
                words.append(fields[1])
            grams.extend(map(numbers.__getitem__, fields[1 : order + 1]))
        except KeyError as error:
            raise FormatError(f"the word {error} is not among the 1-grams", name, number) from None
        except (ValueError, IndexError):
            raise FormatError(
                f"expected a {order}-gram, found {line[:60]!r}", name, number
            ) from None
    logarithms = np.maximum(values, _IMPOSSIBLE).reshape(-1, 2)
    if not (logarithms < -_IMPOSSIBLE).all() or (logarithms[:, 0] > 0).any():
        raise FormatError(f"a {order}-gram has a value that is not a log probability", name)
    return np.array(grams, np.int32).reshape(-1, order), logarithms * _LOG_OF_TEN
