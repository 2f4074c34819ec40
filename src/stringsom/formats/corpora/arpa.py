"""Read and write back-off n-gram models in the ARPA format."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import islice
from operator import itemgetter, methodcaller

import numpy as np

from stringsom.errors import FormatError, check_limit
from stringsom.formats.kinds import wrong_kind
from stringsom.formats.text import InputFile, Source, open_input
from stringsom.lm.ngram.model import MAX_ORDER, PADDING, SPECIAL_WORDS, NGram, join_orders
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.storage.atomic import PathLike, atomic_write
from stringsom.symbols.tokens import split_tokens

_LOG_OF_TEN = math.log(10)
_IMPOSSIBLE = -100  # What KenLM gives an unknown word where a file has no <unk>.
_CANONICAL = {word.upper(): word for word in SPECIAL_WORDS}
_COUNT = re.compile(r"ngram\s+\d+\s*=\s*(\d{1,15})")
_LINES_A_BLOCK = 1 << 14


def read_arpa(source: Source, encoding: str | None = None) -> NGram:
    """Read an ARPA file, compressed or not. It takes 4 × order + 40 bytes an n-gram."""
    with open_input(source, encoding) as file:
        if file.head.startswith((b"mmap lm ", b"Trie Language Model")):
            raise FormatError(
                "this is a binary model; give the ARPA text that it was built from", file.name
            )
        lines = filter(itemgetter(1), enumerate(map(methodcaller("strip", " \t"), file), 1))
        numbers = {word: number for number, word in enumerate(SPECIAL_WORDS)}
        tables = []
        counts = _read_counts(lines, file)
        for order, count in enumerate(counts, 1):
            tables.append(_read_section(islice(lines, count), order, numbers, file.name))
            number, line = next(lines, (None, "the end of the file"))
            if line != (expected := f"\\{order + 1}-grams:" if order < len(counts) else "\\end\\"):
                message = f"expected {expected} after {count:,} {order}-grams, found {line[:60]}"
                raise FormatError(message, file.name, number)
    words = list(numbers)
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
            for part in slices(len(rows), _LINES_A_BLOCK):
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
    lines: Iterator[tuple[int, str]], order: int, numbers: dict[str, int], name: str
) -> tuple[Array, Array]:
    """The n-grams of one order and their values. 1-grams are added to `numbers`."""
    blocks = [(np.zeros((0, order), np.int32), np.zeros((0, 2)))]
    while block := list(islice(lines, _LINES_A_BLOCK)):
        blocks.append(_read_block(block, order, numbers, name))
    grams, values = zip(*blocks, strict=True)
    return np.vstack(grams), np.vstack(values) * _LOG_OF_TEN


def _read_block(
    block: list[tuple[int, str]], order: int, numbers: dict[str, int], name: str
) -> tuple[Array, Array]:
    """Each distinct word and number is converted only once."""

    def check(is_right: Array | np.bool_, problem: str) -> None:
        if not is_right.all():
            number, line = block[is_right.argmin()]
            raise FormatError(f"{line[:60]!r} {problem}", name, number)

    codes, offsets, distinct = split_tokens([line for _, line in block], 1)
    tokens = ["0", *distinct.split("\n")]
    starts, extra = offsets[:-1], np.diff(offsets) - order
    check((extra == 1) | (extra == 2), f"is not a {order}-gram with one or two numbers")
    backoffs = np.where(extra == 2, codes[offsets[1:] - 1], 0)
    values = _converted(np.column_stack([codes[starts], backoffs]), tokens, _logarithm)
    check((values[:, 0] <= 0) & (values[:, 1] < -_IMPOSSIBLE), "has no valid log probability")
    words = codes[starts[:, None] + np.arange(1, order + 1)]
    if order == 1:
        for code in words[:, 0].tolist():
            numbers.setdefault(_CANONICAL.get(tokens[code], tokens[code]), len(numbers))
    grams = _converted(words, tokens, lambda word: numbers.get(_CANONICAL.get(word, word), -1))
    check((grams >= 0).all(1), "has a word that is not among the 1-grams")
    return grams.astype(np.int32), np.maximum(values, _IMPOSSIBLE)


def _converted(codes: Array, tokens: list[str], convert: Callable[[str], float]) -> Array:
    results = np.zeros(len(tokens))
    results[codes] = 1
    used = np.flatnonzero(results)
    results[used] = [convert(tokens[code]) for code in used.tolist()]
    return np.asarray(results[codes])


def _logarithm(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
