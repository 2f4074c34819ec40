"""Exact search under learned costs, down a trie of the references.

A learned model has some very cheap edits, so counting edits bounds its distance poorly. But what
follows a prefix has a probability of at most 1. So the probability that the prefix gives any
beginning of the query bounds all the references below it, and most branches end after a few
symbols.
"""

from typing import NamedTuple

import numpy as np

from stringsom.hmm.edit_model import EditModel
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.search.budget import ScanTime, grant, open_account, settle, spend
from stringsom.search.filters.bitmaps import spelling_keys
from stringsom.search.filters.by_costs import BoundedSearch
from stringsom.search.found import GAVE_UP, most_candidates
from stringsom.storage.model_file import State, checked_array
from stringsom.symbols.packed import Packed, offsets_of

# The fields of a node, which is a column of the references below it. Nodes lie level by level, so
# a node's children end where those of the next begin. At an end, the symbol is -1 - the reference.
_CONTEXT, _SYMBOL, _FIRST_CHILD = 0, 1, 2

_FURTHEST = 600.0  # Its probability still fits in a float64.
_ROUNDING = 2e-3  # In distance; more than the scan's float32 and the dropped cells are off by.
_NEGLIGIBLE = 1e-4  # The most that a path's dropped cells add up to, of the least probability.
_A_NODE, _A_CELL = 10.0, 2.0  # Nanoseconds.
_MOST_CELLS = 10_000_000


class _Walk(NamedTuple):
    """The trie and its model, and the memory that a walk writes to."""

    nodes: Array
    weights: Array  # (contexts, events)
    classes: Array
    first_insertion: int
    deleted: int
    kept: int
    rows: Array  # (levels, query's length + 1): the probability of each beginning of the query
    stack: Array  # (levels, 3): the next node, the end of its siblings, and their row's used cells


class LearnedCostSearch(BoundedSearch[EditModel]):
    """The search under an `EditModel`."""

    nanoseconds_a_cell = 0.3
    overheads = (200_000, 15_000)
    extra_guesses = 7
    symbols_a_chunk = 400

    def __init__(self, references: Packed, metric: EditModel, saved: State | None = None) -> None:
        super().__init__(references, metric, saved)
        if saved is None:
            self.nodes = _trie(references, metric)
        else:
            self.nodes = nodes = checked_array(saved["nodes"], np.int32, [None, 3])
            checked_array(nodes[:, _CONTEXT], np.int32, [None], 0, len(metric.contexts) - 1)
            checked_array(nodes[:, _SYMBOL], np.int32, [None], low=-len(references))
            children = checked_array(nodes[:, _FIRST_CHILD], np.int32, [None], 0, len(nodes) - 1)
            if not len(nodes) or (np.diff(children) < 0).any():
                raise ValueError("the nodes do not form a trie")

    def state(self) -> State:
        return {**super().state(), "nodes": self.nodes}

    def shortlists(self, bounds: Array, queries: Packed, time: ScanTime) -> tuple[Array, Array]:
        events = self.metric.events
        levels = self.references.longest + 2
        width = min(queries.longest + 1, _MOST_CELLS // levels)
        walk = _Walk(
            self.nodes,
            self.metric.weights.reshape(-1, events.count),
            events.classes(queries.alphabet),
            events.inserted.start,
            events.deleted,
            events.kept,
            np.empty((levels, width)),
            np.empty((levels, 3), np.int64),
        )
        room = most_candidates(len(self.references))
        return _shortlists(walk, queries.codes, queries.offsets, bounds, room, tuple(time))


def _trie(references: Packed, model: EditModel) -> Array:
    symbols = np.insert(references.codes, references.offsets[1:], -1)
    contexts = model.contexts.of(model.events.classes(references.alphabet)[symbols])
    ranks = np.arange(len(references.alphabet), dtype=np.int32)
    order = spelling_keys(references, ranks, 0, 63).argsort()
    return _build(contexts, symbols, offsets_of(references.lengths + 1), order, references.longest)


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
def _shortlists(
    walk: _Walk, codes: Array, offsets: Array, bounds: Array, room: int, time: tuple[float, ...]
) -> tuple[Array, Array]:
    counts, total = np.empty(len(bounds), np.int64), 0
    candidates = np.empty(len(bounds) * room, np.int64)
    too_far = _FURTHEST
    account = open_account(time, offsets)
    for row, bound in enumerate(bounds):
        query = codes[offsets[row] : offsets[row + 1]]
        counts[row] = GAVE_UP
        grant(account, time, offsets, row)
        if bound < too_far and len(query) < walk.rows.shape[1]:
            least = np.exp(-bound - _ROUNDING)
            counts[row] = _descend(walk, query, least, candidates[total : total + room], account)
            if counts[row] == GAVE_UP:
                too_far = bound  # A walk that far would most likely be wasted for others too.
            else:
                total += counts[row]
        settle(account, counts[row] != GAVE_UP)
    return counts, candidates[:total]


@leaf
def _descend(walk: _Walk, query: Array, least: float, candidates: Array, account: Array) -> int:
    """Write the references that give `query` with at least this probability."""
    nodes, stack, level, count = walk.nodes, walk.stack, 0, 0
    stack[0, 0], stack[0, 1], stack[0, 2] = 0, nodes[0, _FIRST_CHILD], 1
    walk.rows[0, 0], negligible = 1, least * _NEGLIGIBLE / len(stack)
    while level >= 0:
        node = stack[level, 0]
        if node == stack[level, 1]:
            level -= 1
            continue
        stack[level, 0] = node + 1
        if not spend(account, _A_NODE + _A_CELL * stack[level, 2]) or count == len(candidates):
            return GAVE_UP
        probability = _advance(walk, node, level, query, negligible)
        if probability < least:
            continue
        if nodes[node, _SYMBOL] < 0:
            candidates[count] = -1 - nodes[node, _SYMBOL]
            count += 1
        elif level + 2 < len(stack):
            level += 1
            stack[level, 0] = nodes[node, _FIRST_CHILD]
            stack[level, 1] = nodes[node + 1, _FIRST_CHILD]
    return count


@inline
def _advance(walk: _Walk, node: int, level: int, query: Array, negligible: float) -> float:
    """Pass one column: the probability of the whole query at an end, else that of any beginning.

    A row ends where only insertions lead on, and their probability has become `negligible`.
    """
    symbol, weights = walk.nodes[node, _SYMBOL], walk.weights[walk.nodes[node, _CONTEXT]]
    row, out, used = walk.rows[level], walk.rows[level + 1], walk.stack[level, 2]
    deleted = weights[np.uint64(walk.deleted)]
    reached = row[0]
    done = 0
    total = out[0] = reached * deleted
    while done < len(query) and (done < used or reached > negligible):
        observed, done = query[np.uint64(done)], done + 1
        event = walk.classes[np.uint32(observed)]
        paired = reached * weights[np.uint64(walk.kept if observed == symbol else event)]
        reached *= weights[np.uint64(walk.first_insertion + event)]
        reached += row[np.uint64(done)] if done < used else 0.0
        out[np.uint64(done)] = paired + reached * deleted
        total += paired + reached * deleted
    walk.stack[level + 1, 2] = done + 1
    return float(total if symbol >= 0 else reached * deleted * (done == len(query)))
