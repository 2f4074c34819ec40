"""The cheapest alignment at any costs, in memory linear in the strings' lengths.

A path is traced back through a byte for each cell of the band. If those are too many, the rows are
cut into parts. The table is filled once to save the rows above each part, and the parts are then
traced from the last to the first, each in the same way.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stringsom.metrics.alignment import Path
from stringsom.metrics.costs import SOURCE, TARGET, EditCosts
from stringsom.metrics.edit_table import (
    DELETION,
    FIRST_RULE,
    PAIRING,
    START,
    Band,
    deletion_cost,
    fill_rows,
    new_ring,
    pairing_cost,
    sufficient_band,
)
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import leaf

CELLS_AT_ONCE = 2**24

_PARTS = 16
_ALWAYS_WHOLE = 2**16  # In a table of no more cells, finding a band takes as long as it saves.


def cheapest_path(source: Array, target: Array, costs: EditCosts, free_start: bool = False) -> Path:
    """The cheapest way to turn `source` or, with `free_start`, any suffix of it into `target`."""
    i, j = len(target), len(source)
    is_whole = free_start or i * j <= _ALWAYS_WHOLE
    band = (i, j) if is_whole else sufficient_band(source, target, costs)
    path = Path(np.full(i + j + 1, j), np.full(i + j + 1, i), np.empty(i + j))
    tracer = _Tracer(source, target, costs, free_start, band, path, i + j)
    tracer.trace_to(0, new_ring(j, costs))
    return Path(*(part[tracer.step :] for part in path))


@dataclass
class _Tracer:
    source: Array
    target: Array
    costs: EditCosts
    free_start: bool
    band: Band
    path: Path
    step: int  # The path is known from this cell on.

    def trace_to(self, top: int, ring: Array) -> None:
        """Trace until the path starts or is above row `top`. `ring` has the rows above that."""
        j = int(self.path.source_positions[self.step])
        stop = self._row + 1
        width = min(sum(self.band), j) + 1
        kind = np.min_scalar_type(FIRST_RULE + len(self.costs.rules.costs))
        table = self.source[:j], self.target, self.costs, self.free_start, self.band
        parts = min(-(-(stop - top) * width // CELLS_AT_ONCE), _PARTS, stop - top)
        if parts <= 1:
            choices = np.empty((stop - top, width), kind)
            fill_rows(*table, top, stop, ring, choices)
            self.step = _walk_back(*table[:3], self.band[0], top, choices, self.path, self.step)
            return
        tops = [top + part * (stop - top) // parts for part in range(parts)]
        rings = [ring]
        for start, end in pairwise(tops):
            rings.append(rings[-1].copy())
            fill_rows(*table, start, end, rings[-1], np.empty((0, 0), kind))
        for start in reversed(tops):
            saved = rings.pop()
            if self._row >= start:  # A rule may have leapt over a whole part.
                self.trace_to(start, saved)

    @property
    def _row(self) -> int:
        return int(self.path.target_positions[self.step])


@leaf
def _walk_back(
    source: Array,
    target: Array,
    costs: EditCosts,
    before: int,
    top: int,
    choices: Array,
    path: Path,
    step: int,
) -> int:
    i = path.target_positions[step]
    j = path.source_positions[step]
    rules = costs.rules
    while i >= top:
        choice = choices[i - top, j - max(i - before, 0)]
        if choice == START:
            break
        if choice >= FIRST_RULE:
            rule = np.int64(choice) - FIRST_RULE
            cost = rules.costs[rule]
            i, j = i - rules.lengths[rule, TARGET], j - rules.lengths[rule, SOURCE]
        elif choice == PAIRING:
            cost = pairing_cost(costs, source[j - 1], target[i - 1])
            i -= 1
            j -= 1
        elif choice == DELETION:
            cost, j = deletion_cost(costs, source[j - 1], i), j - 1
        else:
            cost = costs.insertion[costs.classes[target[i - 1]]]
            i -= 1
        step -= 1
        path.source_positions[step], path.target_positions[step], path.costs[step] = j, i, cost
    return step
