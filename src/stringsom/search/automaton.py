"""The Levenshtein automaton of a query, run over bit planes for 512 references at a time.

A state is a number of edits and a diagonal, and holds one bit for each string of a block. Run on
a block of summaries, the same automaton tells which blocks of the level below are worth a visit.

If a string is within `a + b + 1` edits, then its head has at most `a` of them or its tail at most
`b`. So one pass forwards and one backwards find it, each with few edits to spare at the start, just
where neighbours in the sorted order are alike. That rules out nearly all blocks.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from stringsom.metrics.lanes import Lanes, bits, load_n, splat, store
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, leaf
from stringsom.search.found import GAVE_UP
from stringsom.search.planes import BLOCK, DEPTH, LEVEL_BITS, LEVELS, WORDS, Planes, aligned_words

MAX_RADIUS = 32


# Blocks that go through the columns in step. Their cache misses overlap, and a block that drops
# out costs no mispredicted branch.
_BATCH = 16
_COLUMN = _BATCH * WORDS
_STATE = 3 * _COLUMN  # A state keeps three columns, as a swap looks two back.
_MARGIN = MAX_RADIUS + 2


class Workspace(NamedTuple):
    """The memory that a search writes to."""

    spelling: Array  # (2, positions): where the planes of the query's symbols lie in a row
    # (states, 4): the diagonal, and where the states lie that lead here by skipping a symbol of the
    # query, by a substitution, and by skipping a symbol of the reference
    states: Array
    vectors: Array  # (states + 1, 3, _BATCH, WORDS): their bits; the first state is always empty
    alive: Array  # (_BATCH, WORDS): the strings that have any state left
    batch: (
        Array  # (2, _BATCH): the members of the batch that are left, and where their next rows lie
    )
    blocks: Array  # (2, blocks): those to visit on this level and on the next


class _Pass(NamedTuple):
    """The search in one direction among the references of one length."""

    side: int
    length: int
    surplus: int  # The query's length less the references'.
    state_count: int
    head: int  # Up to this column ...
    head_states: int  # ... only so many of the states, those with few edits, are in use.
    swaps: bool


@inline
def new_workspace(planes: Planes, radius: int) -> Workspace:
    """Room for searches up to `radius`."""
    states = (radius + 2) ** 2 // 2
    vectors = aligned_words((states + 1) * _STATE)
    vectors[:_STATE] = 0
    return Workspace(
        np.zeros((2, DEPTH + 2 * _MARGIN), np.int64),
        np.empty((states, 4), np.int64),
        vectors,
        np.empty((_BATCH, WORDS), np.uint64),
        np.empty((2, _BATCH), np.int64),
        np.empty((2, planes.first_block[1] + 1), np.int64),
    )


@leaf
def find_candidates(
    planes: Planes, query: Array, radius: int, swaps: bool, space: Workspace, candidates: Array
) -> int:
    """Write the references that may be within `radius`, some twice; count them or say GAVE_UP."""
    size, count = len(query), 0
    for side in range(2 if radius else 1):
        for position in range(min(size, DEPTH + _MARGIN)):
            code = query[size - 1 - position if side else position]
            plane = planes.plane_of_code[code] if code < len(planes.plane_of_code) else 0
            space.spelling[side, _MARGIN + position] = plane * WORDS
        longest = min(size + radius, len(planes.first_place) - 2)
        for length in range(max(size - radius, 0), longest + 1):
            if planes.first_place[length] < planes.first_place[length + 1]:
                plan = _plan(side, length, size - length, radius, swaps, space.states)
                found = _descend(planes, plan, space, candidates[count:])
                if found == GAVE_UP:
                    return GAVE_UP
                count += found
    return count


@inline
def _plan(side: int, length: int, surplus: int, radius: int, swaps: bool, states: Array) -> _Pass:
    """Share the edits and the columns between the two directions, and list the `states`."""
    head = length - length // 2 - 1 if side else length // 2
    head_edits = radius - 1 - radius // 2 if side else radius // 2
    count = head_states = 0
    low, high = 1, 0
    for edits in range(radius + 1):
        # Only diagonals that these edits reach, and from which the remaining ones reach the end.
        last_low, last_high, last_end = low, high, count
        low, high = max(-edits, surplus - radius + edits), min(edits, surplus + radius - edits)
        for diagonal in range(low, high + 1):
            states[count, 0] = diagonal
            for move in range(1, 4):
                source = diagonal + move - 2
                exists = last_low <= source <= last_high
                states[count, move] = (last_end + source - last_high) * _STATE if exists else 0
            count += 1
        if edits <= head_edits:
            head_states = count
    return _Pass(side, length, surplus, count, min(head, DEPTH - 1), head_states, swaps)


@inline
def _descend(planes: Planes, plan: _Pass, space: Workspace, candidates: Array) -> int:
    """Go down the levels to the references that the automaton accepts, and write them."""
    first, last = planes.first_place[plan.length], planes.first_place[plan.length + 1] - 1
    top = 0
    while top < LEVELS - 1 and _block(last - first, top):
        top += 1
    count = _block(last, top) + 1 - _block(first, top)
    for place in range(count):
        space.blocks[top % 2, place] = _block(first, top) + place
    for level in range(top, -1, -1):
        blocks, count = space.blocks[level % 2, :count], 0
        for start in range(0, len(blocks), _BATCH):
            survivors = _run(planes, level, blocks[start : start + _BATCH], plan, space)
            for member in space.batch[0, :survivors]:
                block, accepted = blocks[start + member], space.alive[member]
                if level:
                    wanted = _block(first, level - 1), _block(last, level - 1)
                    count += _children(block, accepted, wanted, space.blocks[1 - level % 2, count:])
                elif count + BLOCK > len(candidates):
                    return GAVE_UP
                else:
                    count += _places(block, accepted, (first, last), candidates[count:])
    for found in range(count):
        candidates[found] = planes.order[plan.side, candidates[found]]
    return count


@inline
def _block(place: int, level: int) -> int:
    """The block of a level that covers this place of the sorted order."""
    return (place >> LEVEL_BITS * level) // BLOCK


@inline
def _children(block: int, accepted: Array, wanted: tuple[int, int], children: Array) -> int:
    """Write the blocks of the level below that have an accepted bit and are in a closed range."""
    count = 0
    for half in range(2 * WORDS):
        child = children[count] = (block << LEVEL_BITS) + half
        is_accepted = np.uint32(accepted[half // 2] >> np.uint64(half % 2 * 32)) != 0
        count += is_accepted & (child >= wanted[0]) & (child <= wanted[1])
    return count


@inline
def _places(block: int, accepted: Array, wanted: tuple[int, int], places: Array) -> int:
    """Write the places of the accepted strings that are in a closed range, and count them."""
    count = 0
    for number, word in enumerate(accepted):
        while word:
            place = places[count] = block * BLOCK + 64 * number + np.int64(trailing_zeros(word))
            count += (place >= wanted[0]) & (place <= wanted[1])
            word &= word - np.uint64(1)
    return count


@leaf
def _run(planes: Planes, level: int, blocks: Array, plan: _Pass, space: Workspace) -> int:
    """Run the automaton on a batch of blocks, and count those that may hold an accepted string.

    They are left in ``space.batch[0]``, and their accepted strings in ``space.alive``.
    """
    left, batch, stride = len(blocks), space.batch, planes.words.shape[2] * WORDS
    for member in range(left):
        first_row = planes.first_row[planes.first_block[level] + blocks[member]]
        batch[0, member] = member
        batch[1, member] = (plan.side * planes.words.shape[1] + first_row) * stride
    _start(left, plan, space)
    # Far past the head, summaries hold too many symbols to rule much out.
    columns = min(plan.length, DEPTH, plan.head + 2 if level else DEPTH)
    turn = (0, _COLUMN, 2 * _COLUMN)
    for column in range(1, columns + 1):
        turn, kept = (turn[2], turn[0], turn[1]), 0
        for place in range(left):
            member, row = batch[0, place], batch[1, place]
            alive = _advance(planes.words, row, member * WORDS, column, turn, plan, space)
            store(space.alive, member * WORDS, alive)
            batch[0, kept], batch[1, kept] = member, row + stride
            may_leap = plan.swaps & (column == plan.head)  # A swap can leap over the head's end.
            kept += (bits(alive != 0) != 0) | may_leap
        left = kept
        if not left:
            break
    return left


@inline
def _start(members: int, plan: _Pass, space: Workspace) -> None:
    """Before the first column, only the query's symbols can have been edits."""
    nothing = splat(0, load_n(space.vectors, 0, WORDS))
    for state in range(plan.state_count):
        only_skips_query = space.states[state, 2] == 0 and space.states[state, 3] == 0
        is_start = only_skips_query and (state < plan.head_states or plan.head < 0)
        for lane in range((state + 1) * _STATE, (state + 1) * _STATE + members * WORDS, WORDS):
            store(space.vectors, lane, ~nothing if is_start else nothing)
            store(space.vectors, lane + _COLUMN, nothing)
            store(space.vectors, lane + 2 * _COLUMN, nothing)
    for member in range(members):
        store(space.alive, member * WORDS, ~nothing)


@inline
def _advance(
    words: Array,
    row: int,
    lane: int,
    column: int,
    turn: tuple[int, int, int],
    plan: _Pass,
    space: Workspace,
) -> Lanes:
    """Take one block through one column, and return the strings that still have a state.

    `turn` says where a state keeps this column, the last, and the one before that.
    """
    states, vectors, side = space.states, space.vectors, np.uint64(plan.side)
    now, last, before_last = lane + turn[0], lane + turn[1], lane + turn[2]
    alive = splat(0, load_n(vectors, 0, WORDS))
    for state in range(plan.head_states if column <= plan.head else plan.state_count):
        here, diagonal = (state + 1) * _STATE, states[state, 0]
        symbol = _MARGIN + column - 1 + diagonal
        plane = row + space.spelling[side, np.uint64(symbol)]
        strings = load_n(vectors, here + last, WORDS) & load_n(words, plane, WORDS)
        strings |= load_n(vectors, states[state, 1] + now, WORDS)
        strings |= load_n(vectors, states[state, 2] + last, WORDS)
        strings |= load_n(vectors, states[state, 3] + last, WORDS)
        if plan.swaps and column > 1:
            strings |= (
                load_n(vectors, states[state, 2] + before_last, WORDS)
                & load_n(words, row + space.spelling[side, np.uint64(symbol - 1)], WORDS)
                & load_n(words, plane - words.shape[2] * WORDS, WORDS)
            )
        store(vectors, here + now, strings)
        if column < plan.length or diagonal == plan.surplus:
            alive |= strings
    return alive
