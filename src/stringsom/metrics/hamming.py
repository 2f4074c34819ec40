"""The Hamming distance."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from stringsom.metrics.alignment import Alignment, Path
from stringsom.metrics.base import Metric, Scanner
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import aligned_zeros
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import Lanes
from stringsom.storage.model_file import State
from stringsom.symbols.packed import Packed, offsets_of, string_at

_LANES = 64
_LONGEST_STRETCH = 255  # Matches are counted in lanes that may have only 8 bits.


@dataclass(frozen=True)
class Hamming(Metric):
    """The number of positions at which two strings differ: ``metric="hamming"``.

    Nothing is shifted, as befits codes and sequences of states in time. Of unequally long strings,
    each symbol past the end of the shorter counts as a difference.

    >>> from stringsom import distance
    >>> distance("karolin", "kathrin", "hamming"), distance("oulu", "koulu", "hamming")
    (3, 5)
    """

    dtype = np.int32
    is_symmetric = True
    nanoseconds_a_cell = 0.002

    def scanner(self, references: Packed) -> Scanner:
        # The greatest value pads the references, and the one below it stands for unseen symbols.
        like = np.empty(0, np.min_scalar_type(len(references.alphabet) + 1))
        columns = _Columns.of(references, like)

        def scan(queries: Packed, out: Array, first_column: int) -> None:
            codes = np.minimum(queries.codes, len(references.alphabet)).astype(like.dtype)
            _scan(columns, codes, queries.offsets, out, first_column)

        return scan

    def paired(
        self, sources: Packed, targets: Packed, rows: Array, columns: Array, limit: float = np.inf
    ) -> Array:
        sides = (sources.codes, sources.offsets), (targets.codes, targets.offsets)
        return _paired(*sides, rows, columns)

    def can_write(self, dtype: np.dtype[np.generic], longest: int) -> bool:
        return dtype.kind in "iu" and dtype.isnative and longest <= np.iinfo(dtype.str).max

    def align(self, pair: Packed) -> Alignment:
        source, target = pair.row(0), pair.row(1)
        cells = np.arange(pair.longest + 1)
        shared = pair.lengths.min()
        costs = np.ones(pair.longest)
        costs[:shared] = source[:shared] != target[:shared]
        path = Path(np.minimum(cells, len(source)), np.minimum(cells, len(target)), costs)
        return Alignment.along(path, *pair.unpack())

    def span_costs(self, pattern: Packed, windows: Array, backwards: bool) -> Array:
        """Only spans as long as the pattern count."""
        length = len(pattern.codes)
        costs = np.full((len(windows), windows.shape[1] + 1), np.inf, np.float32)
        stop = length + 1 if backwards else costs.shape[1]
        codes = pattern.codes[::-1].copy() if backwards else pattern.codes
        _slide(codes, windows, min(stop, costs.shape[1]), costs)
        return costs

    def longest_span(self, length: int) -> float:
        return length

    def _state(self) -> State:
        return {}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls()


class _Columns(NamedTuple):
    """References in blocks of `_LANES`, each as high as its longest."""

    codes: Array  # (rows, _LANES)
    first_rows: Array  # (blocks + 1,)
    lengths: Array  # Of each lane of each block.
    count: int  # type: ignore[assignment]

    @classmethod
    def of(cls, references: Packed, like: Array) -> Self:
        lengths = np.zeros(len(references) + -len(references) % _LANES, np.int32)
        lengths[: len(references)] = references.lengths
        first_rows = offsets_of(lengths.reshape(-1, _LANES).max(axis=1))
        codes = aligned_zeros((first_rows[-1], _LANES), like.dtype)
        codes.fill(np.iinfo(like.dtype).max)
        _transpose(references.codes, references.offsets, first_rows, codes)
        return cls(codes, first_rows, lengths, len(references))


@leaf
def _transpose(codes: Array, offsets: Array, first_rows: Array, out: Array) -> None:
    for index in range(len(offsets) - 1):
        first = first_rows[index // _LANES]
        lane = np.uint64(index % _LANES)
        for position, symbol in enumerate(codes[offsets[index] : offsets[index + 1]]):
            out[np.uint64(first + position), lane] = symbol


@kernel
def _scan(columns: _Columns, codes: Array, offsets: Array, out: Array, first_column: int) -> None:
    last_block = np.empty(_LANES, out.dtype)
    whole = columns.count // _LANES
    for query in range(len(offsets) - 1):
        start = offsets[query]
        length = offsets[query + 1] - offsets[query]
        for block in range(len(columns.first_rows) - 1):
            distances = _distances(columns, block, codes, start, length)
            if block < whole:
                lanes.store(out, query * out.shape[1] + first_column + block * _LANES, distances)
                continue
            lanes.store(last_block, 0, distances)
            for lane in range(columns.count % _LANES):
                out[query, np.uint64(first_column + block * _LANES + lane)] = last_block[lane]


@inline
def _distances(columns: _Columns, block: int, codes: Array, start: int, length: int) -> Lanes:
    first = columns.first_rows[block]
    shared = min(length, columns.first_rows[block + 1] - first)
    distances = lanes.maximum(lanes.load_n(columns.lengths, block * _LANES, _LANES), length)
    for stretch in range(0, shared, _LONGEST_STRETCH):
        matches = lanes.splat(0, lanes.load_n(columns.codes, first * _LANES, _LANES))
        for position in range(stretch, min(stretch + _LONGEST_STRETCH, shared)):
            row = lanes.load_n(columns.codes, (first + position) * _LANES, _LANES)
            matches = lanes.where(row == codes[np.uint64(start + position)], matches + 1, matches)
        distances -= lanes.convert(matches, np.int32)
    return distances


@inline
def count_matches(first: Array, second: Array) -> int:
    """The number of positions at which two arrays of codes agree."""
    matches = 0
    for position in range(min(len(first), len(second))):
        matches += first[position] == second[position]
    return matches


@kernel
def _paired(
    sources: tuple[Array, Array], targets: tuple[Array, Array], rows: Array, columns: Array
) -> Array:
    distances = np.empty(len(rows), np.int32)
    for pair in range(len(rows)):
        source, target = string_at(sources, rows[pair]), string_at(targets, columns[pair])
        distances[pair] = max(len(source), len(target)) - count_matches(source, target)
    return distances


@kernel
def _slide(pattern: Array, windows: Array, stop: int, costs: Array) -> None:
    """Write the distances of the spans of each window that end before `stop`."""
    differences = np.empty(max(stop - len(pattern), 0), np.int32)
    for row in range(len(windows)):
        differences.fill(0)
        for position, symbol in enumerate(pattern):
            shifted = windows[row, position:]
            for start in range(len(differences)):
                differences[start] += np.int32(shifted[start]) != symbol
        for start in range(len(differences)):
            costs[row, len(pattern) + start] = differences[start]
