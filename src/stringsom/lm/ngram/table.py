"""The n-grams of one order, in a hash table of packed bits.

An n-gram is its first word and the row of its suffix, the rest of it, in the table one order below.
That pair is scrambled into a key, in a way that can be undone. The key's first bits choose a
bucket. A row keeps the next eight as its tag, so that one vector searches the bucket, and the
remainder in its record. No two n-grams share a key.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self

import numpy as np

from stringsom.errors import check_limit
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import prefetch, trailing_zeros
from stringsom.runtime.jit import inline, leaf
from stringsom.runtime.lanes import bits, load_n
from stringsom.storage.model_file import Saveable, State, checked_array

MAX_NGRAMS = 2**31 - 1
ABSENT = -1
PROBABILITY, BACKOFF = 0, 1  # The columns of values.

# The bits of a value. Compact ones run from -32 to 0, and exact ones from -256 to 256.
COMPACT, EXACT = 20, 32
_ZERO_AND_STEP = {COMPACT: (2**20 - 1, 2.0**-15), EXACT: (2**31, 2.0**-23)}
_BLANK = 0  # The code of no value.

_GOLDEN_RATIO = 0x9E3779B97F4A7C15
_TAG_BITS, _TAGS_A_LOAD = 8, 32
_LOOK_UPS_AHEAD = 16  # So many cover the wait for main memory.


class KeySpace(NamedTuple):
    """The uint64 keys of n-grams that join one of so many `words` to one of so many `suffixes`."""

    words: int
    suffixes: int

    @property
    def bits(self) -> int:
        """How many of a key's leading bits are used."""
        return max(self.words * self.suffixes, 2).bit_length()

    @property
    def multiplier(self) -> int:
        """An odd number of `bits`, at the top of 64."""
        return (_GOLDEN_RATIO >> (64 - self.bits) | 1) << (64 - self.bits)

    def keys(self, words: Array, suffixes: Array) -> Array:
        """The key of each n-gram."""
        pairs = suffixes.astype(np.int64) * self.words + words
        return np.asarray(pairs.view(np.uint64) * np.uint64(self.multiplier))

    def ngrams(self, keys: Array) -> tuple[Array, Array]:
        """The int32 first words and suffixes that have these keys."""
        unused = 64 - self.bits
        inverse = np.uint64(pow(self.multiplier >> unused, -1, 1 << 64))
        pairs = (keys * inverse >> np.uint64(unused)).view(np.int64)
        suffixes = pairs // self.words
        return (pairs - suffixes * self.words).astype(np.int32), suffixes.astype(np.int32)


class _Field(NamedTuple):
    """Bits that recur every `stride` bits."""

    start: np.uint64
    stride: np.uint64
    mask: np.uint64


class _Index(NamedTuple):
    """What a kernel needs to go from an n-gram to its row."""

    words: np.uint64
    multiplier: np.uint64
    tag_shift: np.uint64
    remainder_shift: np.uint64
    remainder: _Field


class _Hopes(NamedTuple):
    """Look-ups whose tag may be there: the key, its place among all, and the rows left to try."""

    keys: Array
    places: Array
    rows: Array
    stops: Array


@dataclass(frozen=True)
class Layout:
    """The sizes of a table. A record is a remainder, then `columns` values of `value_bits` each."""

    space: KeySpace
    rows: int
    columns: int
    value_bits: int

    @property
    def bucket_bits(self) -> int:
        """Enough for 4 to 8 rows a bucket."""
        return max(self.rows.bit_length() - 3, 1)

    @property
    def record_words(self) -> int:
        """The 64-bit words of all the records, with one to spare."""
        return self.rows * int(self.fields[0].stride) // 64 + 2

    @cached_property
    def fields(self) -> list[_Field]:
        """The remainder, and then the columns."""
        remainder = max(self.space.bits - self.bucket_bits - _TAG_BITS, 0)
        widths = [remainder, *[self.value_bits] * self.columns]
        starts = [0, *accumulate(widths)]
        return [
            _Field(np.uint64(start), np.uint64(starts[-1]), np.uint64(2**width - 1))
            for start, width in zip(starts, widths, strict=False)
        ]

    @cached_property
    def index(self) -> _Index:
        """The same facts, for kernels."""
        space = self.space
        shifts = 64 - self.bucket_bits - _TAG_BITS, 64 - space.bits
        words, multiplier, *shift = map(np.uint64, (space.words, space.multiplier, *shifts))
        return _Index(words, multiplier, shift[0], shift[1], self.fields[0])


@dataclass(frozen=True, eq=False)
class Table(Saveable):
    """Rows in the order of their keys. `starts` has each bucket's first row, and then their number.

    A row whose values were never written is blank: it is there only as the suffix of others.
    """

    layout: Layout
    starts: Array
    tags: Array
    records: Array

    @classmethod
    def of(cls, layout: Layout, keys: Iterable[Array]) -> Self:
        """Blank rows for distinct keys, which come in order, in blocks."""
        check_limit(layout.rows, MAX_NGRAMS, "the number of n-grams of one order")
        starts = np.zeros(2**layout.bucket_bits + 1, np.uint32)
        tags = np.zeros(layout.rows + _TAGS_A_LOAD, np.uint8)
        records = np.zeros(layout.record_words, np.uint64)
        index = layout.index
        row = 0
        for block in filter(len, keys):
            leading = (block >> index.tag_shift).view(np.int64)
            buckets = leading >> _TAG_BITS
            tags[row : row + len(block)] = leading
            sizes = np.bincount(buckets - buckets[0]).astype(np.uint32)
            starts[buckets[0] + 1 : buckets[-1] + 2] += sizes
            _write(records, index.remainder, row, block >> index.remainder_shift)
            row += len(block)
        return cls(layout, np.add.accumulate(starts, out=starts), tags, records)

    def __len__(self) -> int:
        return self.layout.rows

    def write(self, column: int, first_row: int, values: Array) -> None:
        """Give consecutive rows their values, once."""
        zero, step = _ZERO_AND_STEP[self.layout.value_bits]
        field = self.layout.fields[1 + column]
        codes = np.rint(np.divide(values, step, dtype=np.float64)) + zero
        codes = np.where(np.isnan(codes), _BLANK, codes.clip(_BLANK + 1, field.mask))
        _write(self.records, field, first_row, codes.astype(np.int64).view(np.uint64))

    def find(self, words: Array, suffixes: Array, column: int = PROBABILITY) -> tuple[Array, Array]:
        """The row of each n-gram or ABSENT, and its value or NaN. A suffix may be ABSENT too."""
        count, index = len(words), self.layout.index
        rows, values = np.full(count, ABSENT, np.int32), np.full(count, np.nan, np.float32)
        hopes = _Hopes(np.empty(count, np.uint64), *np.empty((3, count), np.uint32))
        count = _search_tags(index, self.starts, self.tags, words, suffixes, hopes)
        coding = self.layout.fields[1 + column], *_ZERO_AND_STEP[self.layout.value_bits]
        _confirm(index, self.tags, self.records, coding, hopes, count, (rows, values))
        return rows, values

    def ngrams(self, rows: Array) -> tuple[Array, Array]:
        """The first word and the suffix of some rows."""
        index = self.layout.index
        space = self.layout.space
        rows = rows.astype(np.uint32)
        buckets = (self.starts.searchsorted(rows, "right") - 1).astype(np.uint64)
        remainders = np.empty(len(rows), np.uint64)
        _read_all(self.records, index.remainder, rows, remainders)
        leading = buckets << np.uint64(_TAG_BITS) | self.tags[rows]
        keys = leading << index.tag_shift | remainders << index.remainder_shift
        words, suffixes = space.ngrams(keys)
        return words, suffixes.clip(0, space.suffixes - 1)  # A file could hold any key.

    def _state(self) -> State:
        layout = self.layout
        sizes = [*layout.space, layout.rows, layout.columns, layout.value_bits]
        return {"sizes": sizes, "starts": self.starts, "tags": self.tags, "records": self.records}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        checked_array(np.array(state["sizes"]), np.int64, [5], 0, MAX_NGRAMS)
        words, suffixes, *sizes = state["sizes"]
        layout = Layout(KeySpace(words, suffixes), *sizes)
        is_known = layout.columns in (1, 2) and layout.value_bits in _ZERO_AND_STEP
        if not (is_known and layout.rows <= words * suffixes):
            raise ValueError("a table of n-grams has impossible sizes")
        starts = checked_array(state["starts"], np.uint32, [2**layout.bucket_bits + 1])
        if starts[0] or starts[-1] != layout.rows or (starts[1:] < starts[:-1]).any():
            raise ValueError("the buckets do not fit their n-grams")
        tags = checked_array(state["tags"], np.uint8, [layout.rows + _TAGS_A_LOAD])
        records = checked_array(state["records"], np.uint64, [layout.record_words])
        return cls(layout, starts, tags, records)


@inline
def _place(field: _Field, row: Any) -> tuple[np.uint64, np.uint64]:
    """The word in which a row's field starts, and the bit in that word."""
    bit = field.start + field.stride * np.uint64(row)
    return bit >> np.uint64(6), bit & np.uint64(63)


@inline
def _read(records: Array, field: _Field, row: Any) -> Any:
    word, bit = _place(field, row)
    carried = records[word + np.uint64(1)] << np.uint64(1) << (np.uint64(63) - bit)
    return (records[word] >> bit | carried) & field.mask


@leaf
def _read_all(records: Array, field: _Field, rows: Array, codes: Array) -> None:
    for place in range(len(rows)):
        codes[place] = _read(records, field, rows[place])


@leaf
def _write(records: Array, field: _Field, first_row: int, codes: Array) -> None:
    for place in range(len(codes)):
        word, bit = _place(field, first_row + place)
        code = codes[place] & field.mask
        records[word] |= code << bit
        records[word + np.uint64(1)] |= code >> np.uint64(1) >> (np.uint64(63) - bit)


@leaf
def _search_tags(
    index: _Index, starts: Array, tags: Array, words: Array, suffixes: Array, hopes: _Hopes
) -> int:
    """Fill `hopes`, and return how many there are. No pass has a branch to mispredict."""
    count = 0
    for place in range(len(words)):
        pair = np.uint64(suffixes[place]) * index.words + np.uint64(words[place])
        hopes.keys[np.uint64(count)] = pair * index.multiplier
        hopes.places[np.uint64(count)] = place
        count += suffixes[place] >= 0
    for hope in range(count):
        bucket = hopes.keys[hope] >> index.tag_shift >> np.uint64(_TAG_BITS)
        hopes.rows[hope], hopes.stops[hope] = starts[bucket], starts[bucket + np.uint64(1)]
    kept = 0
    for hope in range(count):
        prefetch(tags, hopes.rows[np.uint64(min(hope + _LOOK_UPS_AHEAD, count - 1))])
        key, row, stop = hopes.keys[hope], hopes.rows[hope], hopes.stops[hope]
        tag = np.uint8(key >> index.tag_shift)
        first = np.uint64(row + trailing_zeros(~bits(load_n(tags, row, _TAGS_A_LOAD) < tag)))
        hopes.keys[np.uint64(kept)], hopes.places[np.uint64(kept)] = key, hopes.places[hope]
        hopes.rows[np.uint64(kept)], hopes.stops[np.uint64(kept)] = first, stop
        kept += (first < stop) & (tags[min(first, np.uint64(stop))] <= tag)
    return kept


@leaf
def _confirm(
    index: _Index,
    tags: Array,
    records: Array,
    coding: tuple[_Field, int, float],
    hopes: _Hopes,
    count: int,
    found: tuple[Array, Array],
) -> None:
    (value, zero, step), (rows, values), remainder = coding, found, index.remainder
    for hope in range(count):
        coming = hopes.rows[np.uint64(min(hope + _LOOK_UPS_AHEAD, count - 1))]
        prefetch(records, _place(remainder, coming)[0])
        key, place = hopes.keys[hope], hopes.places[hope]
        tag = np.uint8(key >> index.tag_shift)
        wanted = key >> index.remainder_shift & remainder.mask
        for row in range(hopes.rows[hope], hopes.stops[hope]):
            if tags[row] == tag and _read(records, remainder, row) == wanted:
                code = np.int64(_read(records, value, row))
                rows[place], values[place] = row, np.nan if code == _BLANK else (code - zero) * step
                break
