"""The Levenshtein automaton of a query, run over bitmaps for 512 references at a time.

There is a bitmap for each position and symbol. A state is a number of edits and a diagonal, and
holds one bit for each string of a block. Run on a block of summaries, the same automaton tells
which blocks of the level below are worth a visit.

If a string is within `a + b + 1` edits, then its head has at most `a` of them or its tail at most
`b`. So one pass forwards and one backwards find it, each with few edits allowed at the start, just
where neighbours in the sorted order are alike. That rules out nearly all blocks.
"""

from typing import NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import prefetch
from stringsom.runtime.jit import inline, inline_leaf
from stringsom.runtime.lanes import Lanes, bits, load_n, splat, store
from stringsom.search.budget import spend
from stringsom.search.filters.bitmaps import WORDS
from stringsom.search.filters.traversal import BATCH, Traversal, descend, first_word
from stringsom.search.found import GAVE_UP

DEPTH = 48  # Later positions have no bitmaps. Saved indexes depend on it.
MAX_RADIUS = 32

_COLUMN = BATCH * WORDS
_STATE = 3 * _COLUMN  # A state keeps three columns, as a swap looks two back.
_AHEAD = 2  # Columns whose bitmaps are fetched before they are needed.
_A_STATE, _A_COLUMN = 2.0, 5.0  # Nanoseconds, for one block in one column.
_MARGIN = MAX_RADIUS + _AHEAD
# The fields of a state: its diagonal, and where the states lie that lead to it by an edit.
_DIAGONAL, _SKIPPING_QUERY, _REPLACING, _SKIPPING_REFERENCE = range(4)


class Automaton(NamedTuple):
    """The references, and the memory that a search among them writes to."""

    references: tuple[Array, Array]
    traversal: Traversal
    bitmap_of_code: Array
    swaps: bool
    spelling: Array  # Where the bitmaps of the query's symbols lie in a row, after a margin.
    states: Array  # (states, 4)
    vectors: Array  # (states + 1, 3, BATCH, WORDS), flat; the first state is always empty
    rows: Array  # (BATCH,): where the survivors' next rows lie


class _Pass(NamedTuple):
    """The search in one direction among the references of one length."""

    side: int
    length: int
    surplus: int  # The query's length less the references'.
    state_count: int
    head: int  # Up to this column ...
    head_states: int  # ... only so many of the states, those with few edits, are in use.


@inline
def new_automaton(
    references: tuple[Array, Array],
    traversal: Traversal,
    bitmap_of_code: Array,
    swaps: bool,
    radius: int,
) -> Automaton:
    """Room for searches up to `radius`."""
    states = np.empty(((radius + 2) ** 2 // 2, 4), np.int64)
    memory = np.empty((len(states) + 1) * _STATE + WORDS, np.uint64)
    vectors = memory[-np.int64(memory.ctypes.data) // 8 % WORDS :]  # On a cache line.
    vectors[:_STATE] = 0
    spelling, rows = np.empty(DEPTH + 2 * _MARGIN, np.int64), np.empty(BATCH, np.int64)
    spelling.fill(0)
    return Automaton(references, traversal, bitmap_of_code, swaps, spelling, states, vectors, rows)


@inline_leaf
def collect(automaton: Automaton, query: Array, radius: int, candidates: Array) -> int:
    """Write the references that may be within `radius`, some twice; count them or say GAVE_UP."""
    size = len(query)
    bitmap_of_code = automaton.bitmap_of_code
    count = 0
    longest = min(size + radius, len(automaton.traversal.bitmaps.first_place) - 2)
    for side in range(2 if radius else 1):
        for position in range(min(size, DEPTH + _MARGIN)):
            code = query[size - 1 - position if side else position]
            bitmap = bitmap_of_code[code] if code < len(bitmap_of_code) else 0
            automaton.spelling[_MARGIN + position] = bitmap * WORDS
        for length in range(max(size - radius, 0), longest + 1):
            plan = _plan(side, length, size - length, radius, automaton.states)
            found = descend(_run, automaton, plan, candidates[count:])
            if found == GAVE_UP:
                return GAVE_UP
            count += found
    return count


@inline_leaf
def _plan(side: int, length: int, surplus: int, radius: int, states: Array) -> _Pass:
    """Share the edits and the columns between the two directions, and list the `states`."""
    head = length - length // 2 - 1 if side else length // 2
    head_edits = radius - 1 - radius // 2 if side else radius // 2
    count = head_states = 0
    low, high = 1, 0
    for edits in range(radius + 1):
        # Only diagonals that these edits reach, and from which the remaining ones reach the end.
        last_low, last_high, last_end = low, high, count
        low = max(-edits, surplus - radius + edits)
        high = min(edits, surplus + radius - edits)
        for diagonal in range(low, high + 1):
            states[count, _DIAGONAL] = diagonal
            for move in range(_SKIPPING_QUERY, _SKIPPING_REFERENCE + 1):
                source = diagonal + move - _REPLACING
                exists = last_low <= source <= last_high
                states[count, move] = (last_end + source - last_high) * _STATE if exists else 0
            count += 1
        if edits <= head_edits:
            head_states = count
    return _Pass(side, length, surplus, count, min(head, DEPTH - 1), head_states)


@inline_leaf
def _run(automaton: Automaton, plan: _Pass, level: int, blocks: Array) -> int:
    """Take a batch of blocks through the columns in step; one that drops out costs no branch."""
    bitmaps, _, survivors, accepted, account = automaton.traversal
    rows, left = automaton.rows, len(blocks)
    for member in range(left):
        survivors[member] = member
        rows[member] = first_word(bitmaps, plan.side, level, blocks[member])
    _start(automaton, plan, left)
    spend(account, (left + 1) * plan.state_count * _A_STATE)
    # Far past the head, summaries hold too many symbols to rule much out.
    columns = min(plan.length, DEPTH, plan.head + 2 if level else DEPTH)
    turn = (0, _COLUMN, 2 * _COLUMN)
    for column in range(1, columns + 1):
        in_use = plan.head_states if column <= plan.head else plan.state_count
        if not spend(account, left * (_A_COLUMN + in_use * _A_STATE)):
            break
        turn, kept = (turn[2], turn[0], turn[1]), 0
        may_leap = automaton.swaps & (column == plan.head)  # A swap can leap over the head's end.
        for place in range(left):
            member, row = survivors[place], rows[place]
            alive = _advance(automaton, plan, column, turn, member * WORDS, row)
            store(accepted, member * WORDS, alive)
            survivors[kept], rows[kept] = member, row + bitmaps.words.shape[2] * WORDS
            kept += (bits(alive != 0) != 0) | may_leap
        left = kept
        if not left:
            break
    return left


@inline
def _start(automaton: Automaton, plan: _Pass, members: int) -> None:
    """Before the first column, the only edits can have been to skip symbols of the query."""
    states, vectors = automaton.states, automaton.vectors
    nothing = splat(0, load_n(vectors, 0, WORDS))
    for state in range(plan.state_count):
        is_on_edge = states[state, _REPLACING] == 0 and states[state, _SKIPPING_REFERENCE] == 0
        is_start = is_on_edge and (state < plan.head_states or plan.head < 0)
        for lane in range((state + 1) * _STATE, (state + 1) * _STATE + members * WORDS, WORDS):
            store(vectors, lane, ~nothing if is_start else nothing)
            store(vectors, lane + _COLUMN, nothing)
            store(vectors, lane + 2 * _COLUMN, nothing)
    for member in range(members):
        store(automaton.traversal.accepted, member * WORDS, ~nothing)


@inline
def _advance(
    automaton: Automaton, plan: _Pass, column: int, turn: tuple[int, int, int], lane: int, row: int
) -> Lanes:
    """Take one block through one column, and return the strings that still have a state.

    `turn` says where a state keeps this column, the last, and the one before that.
    """
    states, vectors, spelling = automaton.states, automaton.vectors, automaton.spelling
    words = automaton.traversal.bitmaps.words
    stride = automaton.traversal.bitmaps.words.shape[2] * WORDS
    now, last, before_last = lane + turn[0], lane + turn[1], lane + turn[2]
    alive = splat(0, load_n(vectors, 0, WORDS))
    for state in range(plan.head_states if column <= plan.head else plan.state_count):
        here, symbol = (state + 1) * _STATE, _MARGIN + column - 1 + states[state, _DIAGONAL]
        bitmap = row + spelling[np.uint64(symbol)]
        strings = load_n(vectors, here + last, WORDS) & load_n(words, bitmap, WORDS)
        strings |= load_n(vectors, states[state, _SKIPPING_QUERY] + now, WORDS)
        strings |= load_n(vectors, states[state, _REPLACING] + last, WORDS)
        strings |= load_n(vectors, states[state, _SKIPPING_REFERENCE] + last, WORDS)
        if automaton.swaps and column > 1:
            strings |= (
                load_n(vectors, states[state, _REPLACING] + before_last, WORDS)
                & load_n(words, row + spelling[np.uint64(symbol - 1)], WORDS)
                & load_n(words, bitmap - stride, WORDS)
            )
        store(vectors, here + now, strings)
        prefetch(words, row + _AHEAD * stride + spelling[np.uint64(symbol + _AHEAD)])
        if column < plan.length or states[state, _DIAGONAL] == plan.surplus:
            alive |= strings
    return alive
