"""Read and write back-off n-gram models in the ARPA format."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import islice
from operator import itemgetter, methodcaller

import numpy as np

from stringsom.errors import FormatError, check_limit
from stringsom.formats.kinds import wrong_kind
from stringsom.formats.text import InputFile, Source, open_input, open_output
from stringsom.lm.ngram.model import MAX_ORDER, PADDING, SPECIAL_WORDS, NGram, join_orders
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.storage.atomic import PathLike
from stringsom.symbols.tokens import split_tokens

_LOG_OF_TEN = math.log(10)
_IMPOSSIBLE = -100  # What KenLM gives an unknown word where a file has no <unk>.
_CANONICAL = {word.upper(): word for word in SPECIAL_WORDS}
_COUNT = re.compile(r"ngram\s+\d+\s*=\s*(\d{1,15})")
_ROUNDING = 0.01  # Toolkits write a certainty as a log probability just above 0.
_OTHER_FORMS = {
    rb"mmap lm |Trie Language Model": "this is a binary model; give its ARPA text",
    rb"(?:\xef\xbb\xbf)?\s*(?:(?:i|q|iq)ARPA|Q?blmt)\s": (
        "this is one of IRSTLM's own forms; make it ARPA with compile-lm --text=yes"
    ),
}
_LINES_A_BLOCK = 1 << 14


def read_arpa(source: Source, encoding: str | None = None) -> NGram:
    """Read an ARPA file, compressed or not. It takes 4 × order + 40 bytes an n-gram."""
    with open_input(source, encoding) as file:
        for start, advice in _OTHER_FORMS.items():
            if re.match(start, file.head):
                raise FormatError(advice, file.name)
        lines = filter(itemgetter(1), enumerate(map(methodcaller("strip", " \t"), file), 1))
        numbers = {word: number for number, word in enumerate(SPECIAL_WORDS)}
        tables = []
        counts = _read_counts(lines, file)
        number, line = None, "\\1-grams:"
        for order, count in enumerate([*counts, None], 1):
            # An order with no n-grams may have no heading either.
            heading = "\\end\\" if count is None else f"\\{order}-grams:"
            if line != heading and count != 0:
                after = f"after {counts[order - 2]:,} {order - 1}-grams"
                raise FormatError(
                    f"expected {heading} {after}, found {line[:60]}", file.name, number
                )
            if count is not None:
                tables.append(_read_section(islice(lines, count), order, numbers, file.name))
                if line == heading:
                    number, line = next(lines, (None, "the end of the file"))
    while len(tables) > 1 and not len(tables[-1][0]):
        tables.pop()
    words = list(numbers)
    single_words = np.tile([_IMPOSSIBLE * _LOG_OF_TEN, 0], (len(words), 1))
    single_words[tables[0][0][:, 0]] = tables[0][1]
    tables[0] = np.arange(len(words), dtype=np.int32)[:, None], single_words
    return NGram(words, *join_orders(tables))


def write_arpa(model: NGram, path: PathLike) -> None:
    """Write a model as KenLM and SRILM read it, compressed if its name says so."""
    lengths = (model.grams != PADDING).sum(1)
    orders = range(1, model.order + 1)
    words = np.array(model.words, object)
    with open_output(path) as stream:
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
    is_valid = (values[:, 0] <= _ROUNDING) & (values[:, 1] < -_IMPOSSIBLE)
    check(is_valid, "has no valid log probability, which is a number of 0 or less")
    values[:, 0] = np.minimum(values[:, 0], 0)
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
