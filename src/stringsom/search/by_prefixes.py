"""Exact search under learned costs, down a trie of the references.

A learned model has some very cheap edits, so counting edits bounds its distance poorly. But what
follows a prefix has a probability of at most 1. So the chance that the prefix gives any beginning
of the query bounds all the references below it, and most branches end after a few symbols.
"""

from typing import NamedTuple

import numpy as np

from stringsom.metrics.edit_model import EditModel
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.search.filtered import Search, Wanted
from stringsom.search.found import GAVE_UP, Found, most_candidates
from stringsom.search.planes import spelling_keys
from stringsom.storage.model_file import State, checked_array
from stringsom.symbols.packed import Packed, offsets_of

# The fields of a node, which is a column of the references below it. Nodes lie level by level, so
# a node's children end where those of the next begin. At an end, the symbol is -1 - the reference.
_CONTEXT, _SYMBOL, _FIRST_CHILD = 0, 1, 2

# The work about doubles with each step from one distance to the next.
_FIRST_DISTANCE, _LEAST_STEP, _RELATIVE_STEP = 4.0, 1.5, 0.12
_FURTHEST = 600.0  # Its probability still fits in a float64.
_ROUNDING = 1e-3  # In distance; more than the scan's float32 results are off by.
_MOST_CELLS = 10_000_000


class _Model(NamedTuple):
    """An `EditModel` as the kernels read it."""

    weights: Array  # (contexts, events)
    classes: Array
    first_insertion: int
    deleted: int
    kept: int


class LearnedCostSearch(Search[EditModel]):
    """The search under an `EditModel`."""

    has_filter = True

    def __init__(self, references: Packed, metric: EditModel, saved: State | None = None) -> None:
        super().__init__(references, metric)
        if saved is None:
            symbols = np.insert(references.codes, references.offsets[1:], -1)
            contexts = metric.contexts.of(metric.events.classes(references.alphabet)[symbols])
            ranks = np.arange(len(references.alphabet), dtype=np.int32)
            order = spelling_keys(references, ranks, 0, 63).argsort()
            starts = offsets_of(references.lengths + 1)
            self.nodes = _build(contexts, symbols, starts, order, references.longest)
        else:
            self.nodes = nodes = checked_array(saved["nodes"], np.int32, [None, 3])
            checked_array(nodes[:, _CONTEXT], np.int32, [None], 0, len(metric.contexts) - 1)
            checked_array(nodes[:, _SYMBOL], np.int32, [None], low=-len(references))
            children = nodes[:, _FIRST_CHILD]
            if children[0] < 0 or children[-1] != len(nodes) - 1 or (np.diff(children) < 0).any():
                raise ValueError("the nodes do not form a trie")

    def state(self) -> State:
        return {"nodes": self.nodes}

    def filter(self, wanted: Wanted, queries: Packed) -> Found:
        events, depth = self.metric.events, self.references.longest + 1
        if depth * (queries.longest + 1) > _MOST_CELLS:
            return self.nothing(len(queries))
        weights = self.metric.weights.reshape(-1, events.count)
        classes = events.classes(queries.alphabet)
        model = _Model(weights, classes, events.inserted.start, events.deleted, events.kept)
        rows = np.empty((depth + 1, queries.longest + 1))
        strings, furthest = (queries.codes, queries.offsets), float(wanted.max_distance)
        counts, candidates = _search(
            self.nodes, model, strings, rows, len(self.references), wanted.k, furthest
        )
        return self.verify(wanted, queries, counts, candidates)


@kernel
def _build(contexts: Array, symbols: Array, starts: Array, order: Array, longest: int) -> Array:
    """Each reference shares the columns that it can with the one before it in `order`."""
    shared, cursors = np.zeros(len(order), np.int64), np.zeros(longest + 2, np.int64)
    for place, index in enumerate(order):
        own, other = starts[index], starts[order[place - 1]]
        while place and symbols[own] == symbols[other] >= 0 and contexts[own] == contexts[other]:
            own, other = own + 1, other + 1
        shared[place] = own - starts[index]
        for level in range(shared[place], starts[index + 1] - starts[index]):
            cursors[level + 1] += 1
    for level in range(1, len(cursors)):
        cursors[level] += cursors[level - 1]
    nodes = np.zeros((cursors[-1] + 1, 3), np.int32)
    nodes[-1, _FIRST_CHILD] = cursors[-1]
    for place, index in enumerate(order):
        for level in range(shared[place], starts[index + 1] - starts[index]):
            node, column = cursors[level], starts[index] + level
            nodes[node, _CONTEXT] = contexts[column]
            nodes[node, _SYMBOL] = symbols[column] if symbols[column] >= 0 else -1 - index
            nodes[node, _FIRST_CHILD] = cursors[level + 1]
            cursors[level] += 1
    return nodes


@kernel
def _search(
    nodes: Array,
    model: _Model,
    queries: tuple[Array, Array],
    rows: Array,
    references: int,
    k: int,
    furthest: float,
) -> tuple[Array, Array]:
    """For each query, candidates that include its `k` nearest: their numbers, and all in a row."""
    codes, bounds = queries
    room = most_candidates(references)
    counts, total = np.empty(len(bounds) - 1, np.int64), 0
    candidates, best = np.empty(len(counts) * room, np.int64), np.empty(min(k, room))
    stack, events = np.empty((len(rows), 2), np.int64), np.empty(rows.shape[1], np.int64)
    for row in range(len(counts)):
        query, counts[row] = codes[bounds[row] : bounds[row + 1]], GAVE_UP
        for position, symbol in enumerate(query):
            events[position] = model.classes[symbol]
        distance = min(_FIRST_DISTANCE, furthest) if k < references else furthest
        while distance <= _FURTHEST:
            best[:] = least = np.exp(-distance)
            out = candidates[total : total + room]
            count = _descend(nodes, model, query, events, rows, stack, best, out)
            if count == GAVE_UP:
                break
            if best[-1] > least or distance == furthest:
                counts[row], total = count, total + count
                break
            distance = min(distance + max(_LEAST_STEP, distance * _RELATIVE_STEP), furthest)
    return counts, candidates[:total]


@leaf
def _descend(
    nodes: Array,
    model: _Model,
    query: Array,
    events: Array,
    rows: Array,
    stack: Array,
    best: Array,
    candidates: Array,
) -> int:
    """Write the references about as likely as the last of `best`, which rises as they are found."""
    rows[0, :] = 0
    rows[0, 0] = 1
    stack[0, 0], stack[0, 1] = 0, nodes[0, _FIRST_CHILD]
    level, count, steps_left = 0, 0, len(nodes) // 2 + len(candidates)
    while level >= 0:
        node = stack[level, 0]
        if node == stack[level, 1]:
            level -= 1
            continue
        stack[level, 0] += 1
        steps_left -= 1
        if not steps_left or count == len(candidates):
            return GAVE_UP
        symbol, weights = nodes[node, _SYMBOL], model.weights[nodes[node, _CONTEXT]]
        chance = _advance(weights, model, symbol, query, events, rows[level], rows[level + 1])
        if chance < best[-1] * (1 - _ROUNDING):
            continue
        if symbol < 0:
            candidates[count] = -1 - symbol
            count += 1
            _insert(best, chance)
        elif level + 2 < len(rows):
            level += 1
            stack[level, 0] = nodes[node, _FIRST_CHILD]
            stack[level, 1] = nodes[node + 1, _FIRST_CHILD]
    return count


@inline
def _advance(
    weights: Array, model: _Model, symbol: int, query: Array, events: Array, row: Array, out: Array
) -> float:
    """Pass one column: the chance of the whole query at an end, else that of any beginning."""
    deleted, reached = weights[np.uint64(model.deleted)], row[0]
    total = out[0] = reached * deleted
    for position in range(len(query)):
        event = events[position]
        paired = reached * weights[np.uint64(model.kept if query[position] == symbol else event)]
        reached = row[position + 1] + reached * weights[np.uint64(model.first_insertion + event)]
        out[position + 1] = paired + reached * deleted
        total += out[position + 1]
    return float(reached * deleted if symbol < 0 else total)


@inline
def _insert(best: Array, chance: float) -> None:
    """Put `chance` in its place in a falling list, whose last drops out."""
    place = len(best) - 1
    if chance > best[place]:
        while place and best[place - 1] < chance:
            best[place] = best[place - 1]
            place -= 1
        best[place] = chance
