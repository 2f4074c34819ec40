"""Find the winning unit of each string.

Integer distances tie all the time, and neighbouring units often hold the same string. If the lowest
number won, maps would collapse toward one corner. So among the nearest units the winner is the one
whose neighbours are nearest on average; only then does the lowest number decide.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stringsom.maps.grid import NO_UNIT, Grid
from stringsom.maps.settings import EDGE_HANDICAP
from stringsom.metrics.base import Metric
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import Shared, active_client, map_chunks, slices
from stringsom.runtime.intrinsics import trailing_zeros
from stringsom.runtime.jit import inline, leaf
from stringsom.search.nearest import quicker_index
from stringsom.search.scan import Scan
from stringsom.symbols.distinct import hash_strings
from stringsom.symbols.packed import Packed

_INDEX_MARGIN = 4  # About half of all strings tie, and are scanned after all.
_LANES = 32
_CELLS_A_TILE = 2**16
_FEWEST_ROWS, _MOST_CELLS = 256, 2**22
_FEWEST_TO_REMATCH, _FEWEST_FOR_BYTES = 256, 512  # Units.


class BestMatches(NamedTuple):
    """For each string: its winner, how far that is, and its topographic error.

    That error is the share of the second nearest units that do not touch the winner.
    """

    winners: Array
    distances: Array
    disorder: Array


@dataclass(frozen=True)
class Matcher:
    """A map's prototypes on their grid."""

    prototypes: Packed
    metric: Metric
    grid: Grid

    def match(self, strings: Shared[Packed], rows: int | Array, n_jobs: int | None) -> BestMatches:
        """Match the first so many of `strings`, or those at some indices."""
        scan = Scan(self.prototypes, self.metric)
        wanted = strings.value[slice(rows) if isinstance(rows, int) else rows]
        chunks = scan.chunks(wanted, len(scan.panels) + 1)  # Picking takes about a panel's time.
        runs = chunks if isinstance(rows, int) else [rows[run] for run in chunks]
        shared = strings, scan, self.grid
        parts = map_chunks(
            _match_run, runs, *shared, n_jobs=n_jobs, description="Matching", distribute=True
        )
        return BestMatches(*map(np.concatenate, zip(*parts, strict=True)))

    def winners(self, strings: Shared[Packed], count: int, n_jobs: int | None) -> BestMatches:
        """Like `match` for the first `count` strings, through an index where that is quicker.

        Only ties then need the scan. `disorder` is not to be relied on.
        """
        queries, index = strings.value[:count], None
        if not active_client():
            index = quicker_index(queries, self.prototypes, self.metric, 2, _INDEX_MARGIN)
        if index is None:
            return self.match(strings, count, n_jobs)
        found = index.query(queries, 2, n_jobs=n_jobs)
        nearest = BestMatches(found.indices[:, 0], found.distances[:, 0], np.zeros(count))
        return self._corrected(nearest, strings, nearest.distances == found.distances[:, 1], n_jobs)

    def rematch(
        self, strings: Shared[Packed], before: Packed, old: BestMatches, n_jobs: int | None
    ) -> BestMatches:
        """Bring the winners and distances of `old`, which were for `before`, up to date.

        A string keeps its winner if that did not change, and no unit that changed or has a changed
        neighbour is as near. `disorder` may be out of date.
        """
        hashes = [hash_strings(each.codes, each.offsets) for each in (before, self.prototypes)]
        has_changed = np.append(hashes[0] != hashes[1], False)  # The last stands for NO_UNIT.
        affected = np.flatnonzero(has_changed[:-1] | has_changed[self.grid.neighbours].any(1))
        if not len(affected):
            return old
        if len(affected) > len(self.grid) / 3 or len(self.grid) < _FEWEST_TO_REMATCH:
            return self.winners(strings, len(old.winners), n_jobs)
        rivals = Matcher(self.prototypes[affected], self.metric, Grid(len(affected), 1))
        is_contested = rivals.match(strings, len(old.winners), n_jobs).distances <= old.distances
        return self._corrected(old, strings, is_contested | has_changed[old.winners], n_jobs)

    def _corrected(
        self, guesses: BestMatches, strings: Shared[Packed], is_doubtful: Array, n_jobs: int | None
    ) -> BestMatches:
        matches = BestMatches(*map(np.copy, guesses))
        rows = np.flatnonzero(is_doubtful)
        for field, values in zip(matches, self.match(strings, rows, n_jobs), strict=True):
            field[rows] = values
        return matches


def neighbour_distances(prototypes: Packed, metric: Metric, grid: Grid) -> Array:
    """The distance along each of the grid's edges, averaged over its two directions."""
    distances = np.zeros(len(grid.edges))
    for part in slices(len(distances), _LANES):
        first, second = (prototypes[units] for units in grid.edges[part].T)
        distances[part] = metric.table(first, second).diagonal()
        if not metric.is_symmetric:
            distances[part] = (distances[part] + metric.table(second, first).diagonal()) / 2
    return distances


def _match_run(strings: Packed, scan: Scan, grid: Grid, run: slice | Array) -> BestMatches:
    strings, dtype = strings[run], scan.metric.dtype
    count = len(strings)
    width = -(-len(grid) // _LANES) * _LANES
    matches = BestMatches(np.empty(count, np.int64), np.empty(count, dtype), np.empty(count))
    height = max(_CELLS_A_TILE // width, min(_FEWEST_ROWS, _MOST_CELLS // width), 1)
    tile = _far_tile((min(height, count), width), scan, strings.longest)
    for rows in slices(count, height):
        some = strings[rows]
        for columns, scanner in scan.panels:
            scanner(some, tile, columns.start)
        _pick(
            tile, grid.neighbours, grid.touching, BestMatches(*(field[rows] for field in matches))
        )
    return matches


def _far_tile(shape: tuple[int, int], scan: Scan, longest: int) -> Array:
    """A tile full of a value that no distance reaches; of bytes, if it is large and they do."""
    longest = max(longest, scan.references.longest)
    if shape[1] >= _FEWEST_FOR_BYTES and scan.metric.can_write(np.dtype(np.uint8), longest + 1):
        return np.full(shape, 255, np.uint8)
    dtype = scan.metric.dtype
    return np.full(shape, np.inf if dtype == np.float32 else np.iinfo(np.int32).max, dtype)


@leaf
def _pick(tile: Array, neighbours: Array, touching: Array, matches: BestMatches) -> None:
    """Fill `matches` from rows of distances that are padded with far values."""
    for sample in range(len(matches.winners)):
        row = tile[sample]
        least = _least(row)
        winner, best_surroundings = 0, np.inf
        for start in range(0, len(row), _LANES):
            tied = lanes.bits(lanes.load_n(row, start, _LANES) == least)
            while tied:
                unit = start + int(trailing_zeros(tied))
                tied &= tied - np.uint64(1)
                surroundings = (
                    _surroundings(row, neighbours, unit) if unit < len(neighbours) else np.inf
                )
                if surroundings < best_surroundings:
                    winner, best_surroundings = unit, surroundings
        matches.winners[sample], matches.distances[sample] = winner, least
        matches.disorder[sample] = _disorder(row, touching, winner) if len(touching) > 1 else 0.0


@inline
def _disorder(row: Array, touching: Array, winner: int) -> float:
    """The share of the runners-up that do not touch `winner`, whose distance is overwritten."""
    for side in range(touching.shape[1]):
        if touching[winner, side] != NO_UNIT:
            row[winner] = row[touching[winner, side]]
    second, beside, runners_up = _least(row), 0, 0
    for side in range(touching.shape[1]):
        beside += touching[winner, side] != NO_UNIT and row[touching[winner, side]] == second
    for unit in range(len(touching)):
        runners_up += row[unit] == second
    return float(1 - beside / (runners_up - (row[winner] == second)))


@inline
def _surroundings(row: Array, neighbours: Array, unit: int) -> float:
    total, count = 0.0, 0
    for side in range(neighbours.shape[1]):
        if neighbours[unit, side] != NO_UNIT:
            total += row[np.uint64(neighbours[unit, side])]
            count += 1
    return float(total / max(count, 1) + EDGE_HANDICAP * (neighbours.shape[1] - count))


@leaf
def _least(row: Array) -> float:
    least = lanes.load_n(row, 0, _LANES)
    for start in range(_LANES, len(row), _LANES):
        least = lanes.minimum(least, lanes.load_n(row, start, _LANES))
    value: float = lanes.smallest(least)
    return value
