"""Generalized averages of many weighted lists of strings at once, as maps and LVQ need them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from stringsom.averages.batches import COMPILED, FREE, Batch, descend_all, edit_all
from stringsom.averages.descent import Effort
from stringsom.averages.lengths import MAX_AVERAGED_LENGTH
from stringsom.averages.scorers.choice import Job, costs_for, in_logs
from stringsom.averages.scorers.columns import EditWeights
from stringsom.averages.scorers.members import Loss
from stringsom.averages.scorers.trial import TrialCosts
from stringsom.errors import check_limit
from stringsom.hmm.edit_model import EditModel
from stringsom.metrics.base import Metric
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import Shared, map_chunks, slices_by_cost
from stringsom.symbols.packed import Packed

MAX_MUTATIONS = 100_000_000
TO_THE_OPTIMUM = 2**30

_CELLS_A_CHUNK = 3e5
_MOST_CELLS_COMPILED = 3e7  # A longer descent comes back to Python after each sweep, for Ctrl-C.


class Lists(NamedTuple):
    """List `i` is ``members[offsets[i]:offsets[i + 1]]``, int64 indices with float64 weights."""

    members: Array
    weights: Array
    offsets: Array

    def part(self, which: slice) -> "Lists":
        """A run of the lists."""
        offsets = self.offsets[which.start : which.stop + 1]
        entries = slice(offsets[0], offsets[-1])
        return Lists(self.members[entries], self.weights[entries], offsets - offsets[0])


class Objective(NamedTuple):
    """What an average minimises: the sum of distances (power 1) or of their squares (power 2).

    With a `length`, which `average_length` gives, it does so among the strings of that length.
    """

    metric: Metric
    power: int = 1
    length: int | None = None


def improve(
    starts: Packed,
    strings: Packed | Shared[Packed],
    lists: Lists,
    objective: Objective,
    max_sweeps: int = TO_THE_OPTIMUM,
    n_jobs: int | None = -1,
) -> Packed:
    """Descend from each of `starts` to a local optimum over its own list of `strings`.

    Weights may be negative; a result is never more than twice as long as the longest of its list
    and its start. An empty list leaves its start as it is. Both share one alphabet.
    """
    sizes = (np.diff(lists.offsets) + 16) * (starts.lengths + 1) ** 2
    chunks = [(starts[run], lists.part(run)) for run in slices_by_cost(sizes, _CELLS_A_CHUNK)]
    shared = strings, objective, Effort(max_sweeps, 0)
    parts = map_chunks(
        _improve_chunk, chunks, *shared, n_jobs=n_jobs, distribute=isinstance(strings, Shared)
    )
    return Packed.concatenate(parts) if parts else starts


def _improve_chunk(
    strings: Packed, objective: Objective, effort: Effort, chunk: tuple[Packed, Lists]
) -> Packed:
    return descend_lists(strings, objective, effort, *chunk)[0]


def descend_lists(
    strings: Packed, objective: Objective, effort: Effort, starts: Packed, lists: Lists
) -> tuple[Packed, Array]:
    """`improve` on the calling thread, with each result's cost and `sharpness`: (lists, 2)."""
    is_rough = effort.max_sweeps < TO_THE_OPTIMUM
    if isinstance(objective.metric, EditModel) and not is_rough:  # Rough sweeps are far quicker.
        starts = _run(descend_all, effort, starts, strings, lists, objective, is_rough=True)[0]
    return _run(descend_all, effort, starts, strings, lists, objective, is_rough)


def best_edits(
    starts: Packed, strings: Packed, lists: Lists, objective: Objective, count: int
) -> Packed:
    """For each start in turn, `count` of its single edits: about the best over its list, in order.

    They need not beat the start, which fills the places for which there is no edit.
    """
    return _run(edit_all, count, starts, strings, lists, objective, is_rough=True)[0]


def check_size(strings: Packed, length: int | None = None) -> None:
    """Refuse strings, or a `length` of their average, whose tables would not fit in memory."""
    check_limit(strings.longest, MAX_AVERAGED_LENGTH, "the length of a string to average")
    check_limit(
        2 * max(strings.longest, length or 0) * len(strings.alphabet),
        MAX_MUTATIONS,
        "the number of possible edits (2 × the longest string × the symbols)",
    )


def _run(
    loop: Callable[..., tuple[Array, Array, Array]],
    setting: Any,
    starts: Packed,
    strings: Packed,
    lists: Lists,
    objective: Objective,
    is_rough: bool,
) -> tuple[Packed, Array]:
    alphabet = starts.alphabet if len(starts.alphabet) > len(strings.alphabet) else strings.alphabet
    check_size(strings, objective.length)
    check_limit(starts.longest, 2 * MAX_AVERAGED_LENGTH, "the length of a prototype to improve")
    costs, is_relative = costs_for(objective.metric, Job(alphabet, is_rough, loop is edit_all))
    batch = Batch(
        (strings.codes, strings.offsets),
        (starts.codes, starts.offsets),
        lists,
        len(alphabet),
        Loss(objective.power, is_relative),
        FREE if objective.length is None else objective.length,
        MAX_AVERAGED_LENGTH,
    )
    cells = len(lists.members) * max(starts.longest, objective.length or 0) ** 2
    if not isinstance(costs, TrialCosts) and cells <= _MOST_CELLS_COMPILED:
        loop = COMPILED[loop]
    codes, offsets, scores = loop(costs, batch, setting)
    if isinstance(costs, EditWeights) and np.isnan(scores).any():
        codes, offsets, scores = loop(in_logs(costs), batch, setting)
    return Packed(codes, offsets, alphabet), scores
