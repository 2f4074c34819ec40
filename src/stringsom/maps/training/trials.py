"""The candidates for a unit's prototype, and their distances from the strings within reach."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.lists import Lists, Objective, best_edits
from stringsom.maps.grid import NO_UNIT, Grid
from stringsom.maps.settings import MOST_IN_REACH
from stringsom.maps.training.rivalry import CANDIDATES, FAR, Prices, Reach, Rivals, pulls
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.search.scan import Scan
from stringsom.symbols.packed import Packed, offsets_of

_EDITS_A_START, _EDITS_TO_SIFT = CANDIDATES // 2 - 1, 128


class Trial(NamedTuple):
    """Candidates for one unit, and their distances from the strings that they may matter to."""

    unit: int
    candidates: Packed
    rows: Array
    distances: Array  # (rows, CANDIDATES), float32


class Proposer(NamedTuple):
    """A unit's candidates are its two starts, and the edits of each that its strings pull for."""

    strings: Packed  # The sample, and then the prototypes, each of which draws its neighbours.
    starts: Packed  # Each unit's prototype, and then each unit's other start.
    rivals: Rivals
    prices: Prices
    objective: Objective
    edit_size: float
    keeps_spells: bool  # Or a sequence of states would flicker, to suit a string or two.
    grid: Grid

    def trials(self, units: Array) -> list[Trial]:
        """The trial of each of some units."""
        starts = self.starts[np.column_stack([units, len(self.grid) + units]).ravel()]
        rows, columns, distances = self._near(starts)
        entries, offsets = _grouped(rows, columns, len(starts))
        reach = Reach(rows[entries], distances[entries], offsets)
        places = self.grid.positions[units.repeat(2)]
        lists = pulls(self.rivals, self.prices, places, reach, self.edit_size)
        offers = self._offers(starts, lists)

        members, sides = np.nonzero(self.grid.neighbours[units] != NO_UNIT)
        rows = np.r_[rows, self._sample_size + self.grid.neighbours[units[members], sides]]
        entries, offsets = _grouped(rows, np.r_[columns >> 1, members], len(units))
        return [
            self._trial(unit, offers[member * CANDIDATES : (member + 1) * CANDIDATES], near)
            for member, (unit, near) in enumerate(
                zip(units.tolist(), np.split(rows[entries], offsets[1:-1]), strict=True)
            )
        ]

    @property
    def _sample_size(self) -> int:
        return len(self.strings) - len(self.grid)

    def _near(self, starts: Packed) -> tuple[Array, Array, Array]:
        """The strings that an edit of a start could come first or second for, in their order.

        Each is given by its row, the start's column, and the distance between them.
        """
        metric, found = self.objective.metric, []
        horizons = self.rivals.seconds[: self._sample_size] + self.edit_size
        horizons = horizons.clip(max=2**30).astype(metric.dtype)
        for run, _, tile in Scan(starts, metric).tiles(self.strings[: self._sample_size]):
            cells = np.flatnonzero(tile <= horizons[run, None])
            most = MOST_IN_REACH * tile.size // len(self.grid)
            if len(cells) > most:  # As where most strings share nothing with most prototypes.
                excess = tile.take(cells) - horizons[run][cells // len(starts)]
                cells = np.sort(cells[excess.argsort(kind="stable")[:most]])
            rows = cells // len(starts)
            found.append((run.start + rows, cells - rows * len(starts), tile.take(cells)))
        rows, columns, distances = map(np.concatenate, zip(*found, strict=True))
        return rows, columns, distances.astype(np.float32)

    def _offers(self, starts: Packed, lists: Lists) -> Packed:
        """Each start, followed by its most promising edits."""
        count = _EDITS_TO_SIFT if self.keeps_spells else _EDITS_A_START
        edits = best_edits(starts, self.strings, lists, self.objective, count)
        own = np.arange(len(starts))[:, None]
        picks = len(starts) + np.arange(len(edits)).reshape(len(starts), count)
        if self.keeps_spells:
            is_rougher = roughness(edits).reshape(picks.shape) > roughness(starts)[:, None]
            best = is_rougher.argsort(kind="stable")[:, :_EDITS_A_START]
            picks = np.take_along_axis(np.where(is_rougher, own, picks), best, 1)
        return Packed.concatenate([starts, edits])[np.hstack([own, picks]).ravel()]

    def _trial(self, unit: int, candidates: Packed, rows: Array) -> Trial:
        distances = self.objective.metric.table(self.strings[rows], candidates)
        return Trial(unit, candidates, rows, np.minimum(distances, FAR, dtype=np.float32))


def roughness(strings: Packed) -> Array:
    """The number of spells, or runs of one symbol, in each string. One of one step counts twice."""
    is_first = np.r_[True, strings.codes[1:] != strings.codes[:-1], True]
    is_first[strings.offsets] = True
    counts = is_first[: len(strings.codes)] * (1 + is_first[1 : len(strings.codes) + 1])
    return np.diff(offsets_of(counts)[strings.offsets])


@kernel
def _grouped(rows: Array, groups: Array, count: int) -> tuple[Array, Array]:
    """The entries group by group, less any with the row of the one before; and the offsets."""
    last_rows = np.full(count, -1)
    offsets = np.zeros(count + 2, np.int64)
    is_new = np.empty(len(rows), np.bool_)
    for entry, group in enumerate(groups):
        is_new[entry], last_rows[group] = last_rows[group] != rows[entry], rows[entry]
        offsets[group + 2] += is_new[entry]
    for group in range(count):
        offsets[group + 2] += offsets[group + 1]
    entries = np.empty(offsets[-1], np.int64)
    for entry, group in enumerate(groups):
        if is_new[entry]:
            entries[offsets[group + 1]] = entry
            offsets[group + 1] += 1
    return entries, offsets[:-1]
