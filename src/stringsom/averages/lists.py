"""Generalized averages of many weighted lists of strings at once, as maps and LVQ need them."""

import operator
from typing import Any, NamedTuple

import numpy as np

from stringsom.averages.descent import Effort, descend, sharpness
from stringsom.errors import check_limit
from stringsom.metrics.base import Metric
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.unit_mutations import (
    MAX_AVERAGED_LENGTH,
    lane_like,
    lay_out,
    score_mutations,
)
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import Shared, map_chunks, slices_by_cost
from stringsom.runtime.jit import kernel
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed

MAX_MUTATIONS = 100_000_000
TO_THE_OPTIMUM = 2**30

_CELLS_A_CHUNK = 3e5
_MOST_CELLS_COMPILED = 3e7  # A longer descent comes back to Python after each sweep, for Ctrl-C.
_LEVENSHTEIN = Levenshtein()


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
    """What an average minimises: the sum of distances (power 1) or of their squares (power 2)."""

    metric: Metric
    power: int = 1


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
    alphabet = starts.alphabet if len(starts.alphabet) > len(strings.alphabet) else strings.alphabet
    check_size(strings)
    check_limit(starts.longest, 2 * MAX_AVERAGED_LENGTH, "the length of a prototype to improve")
    sources = (strings.codes, strings.offsets), (starts.codes, starts.offsets), lists
    cells = len(lists.members) * starts.longest**2
    if objective.metric == _LEVENSHTEIN and cells <= _MOST_CELLS_COMPILED:
        like = lane_like(len(alphabet))
        codes, offsets, scores = _descend_all(
            *sources, len(alphabet), objective.power, effort, like
        )
        return Packed(codes, offsets, alphabet), scores
    rows, scores, unused = [], np.zeros((len(starts), 2)), np.full(len(alphabet), -1, np.int32)
    for index in range(len(starts)):
        local = _localize(*sources, index, unused)
        symbols = tuple(alphabet.symbols[code] for code in local.symbols.tolist())
        members = Packed(local.codes, local.offsets, Alphabet(alphabet.form, symbols))
        best = local.start
        if len(members):
            scorer = objective.metric.mutation_scorer(members, local.weights, objective.power)
            optimum = _descend_in_python(operator.call, scorer, best, local.longest, effort)
            best, scores[index] = optimum.codes, (optimum.cost, sharpness(optimum))
        rows.append(local.symbols[best])
    return Packed.from_rows(rows, alphabet), scores


def check_size(strings: Packed) -> None:
    """Refuse strings whose tables would not fit in memory."""
    check_limit(strings.longest, MAX_AVERAGED_LENGTH, "the length of a string to average")
    check_limit(
        2 * strings.longest * len(strings.alphabet),
        MAX_MUTATIONS,
        "the number of possible edits (2 × the longest string × the symbols)",
    )


_descend_in_python: Any = getattr(descend, "py_func", descend)


class _Local(NamedTuple):
    """One list and its start, numbered over only the symbols that they hold."""

    symbols: Array
    codes: Array
    offsets: Array
    weights: Array
    start: Array
    longest: int  # That a candidate may become.


@kernel
def _localize(
    strings: tuple[Array, Array],
    starts: tuple[Array, Array],
    lists: Lists,
    index: int,
    local: Array,
) -> _Local:
    """`local` is scratch space: -1 for each symbol, before and after."""
    entries = slice(lists.offsets[index], lists.offsets[index + 1])
    members, start = lists.members[entries], starts[0][starts[1][index] : starts[1][index + 1]]
    offsets, longest = np.zeros(len(members) + 1, np.int64), len(start)
    for place, member in enumerate(members):
        length = strings[1][member + 1] - strings[1][member]
        offsets[place + 1], longest = offsets[place] + length, max(longest, length)
    codes = np.empty(offsets[-1] + len(start), np.int32)
    for place, member in enumerate(members):
        source = strings[0][strings[1][member] : strings[1][member + 1]]
        for position, symbol in enumerate(source):
            codes[np.uint64(offsets[place] + position)] = symbol
    for position, symbol in enumerate(start):
        codes[offsets[-1] + position] = symbol
    symbols, count = np.empty(min(len(codes), len(local)), np.int32), 0
    for position in range(len(codes)):
        symbol = np.uint32(codes[position])
        if local[symbol] < 0:
            local[symbol], symbols[count] = count, symbol
            count += 1
        codes[position] = local[symbol]
    for symbol in symbols[:count]:
        local[symbol] = -1
    end, limit = offsets[-1], 2 * min(longest, MAX_AVERAGED_LENGTH)
    return _Local(symbols[:count], codes[:end], offsets, lists.weights[entries], codes[end:], limit)


@kernel
def _descend_all(
    strings: tuple[Array, Array],
    starts: tuple[Array, Array],
    lists: Lists,
    symbol_count: int,
    power: int,
    effort: Effort,
    like: Array,
) -> tuple[Array, Array, Array]:
    count, unused = len(starts[1]) - 1, np.empty(symbol_count, np.int32)
    unused.fill(-1)
    codes, offsets = np.empty(0, np.int32), np.zeros(count + 1, np.int64)
    scores = np.empty((count, 2), np.float64)
    for index in range(count):
        local = _localize(strings, starts, lists, index, unused)
        problem = lay_out(
            local.codes, local.offsets, local.weights, len(local.symbols), power, like
        )
        optimum = descend(score_mutations, problem, local.start, local.longest, effort)
        best, scores[index, 0], scores[index, 1] = optimum.codes, optimum.cost, sharpness(optimum)
        offsets[index + 1] = offsets[index] + len(best)
        if offsets[index + 1] > len(codes):
            codes, kept = np.empty(2 * offsets[index + 1], np.int32), codes
            for position in range(offsets[index]):
                codes[position] = kept[position]
        for position, symbol in enumerate(best):
            codes[offsets[index] + position] = local.symbols[symbol]
    return codes[: offsets[-1]], offsets, scores
