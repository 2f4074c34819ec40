"""The search of a bitmap index, whatever it holds: down the levels, and in ever wider radii."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import trailing_zeros
from stringsom.runtime.jit import inline, inline_leaf, leaf
from stringsom.search.budget import balance, grant, settle, spend
from stringsom.search.filters.bitmaps import BLOCK, LEVEL_BITS, LEVELS, WORDS, Bitmaps
from stringsom.search.found import GAVE_UP, most_candidates

# How many references a search must find, and how many it gives if it comes upon more.
Count: TypeAlias = tuple[int, int]

# Blocks that are tested together, so that their cache misses overlap.
BATCH = 16

_MOST_TOP_BLOCKS = 4
_INDEX_BITS = 32
# Nanoseconds: for a pass over one length, a block of it, a candidate, and each symbol of that.
_A_PASS, _A_BLOCK, _A_CANDIDATE, _A_SYMBOL = 70.0, 20.0, 30.0, 2.0
_LEAST_GROWTH = 1.5  # Of the work, from one radius to the next.


class Traversal(NamedTuple):
    """Bitmaps, with room for a search through them."""

    bitmaps: Bitmaps
    blocks: Array  # (2, blocks): those to visit on this level and on the next
    survivors: Array  # (BATCH,): the members of a batch that may hold a candidate
    accepted: Array  # (BATCH, WORDS): by member, the bits of those candidates
    account: Array


@inline
def new_traversal(arrays: tuple[Array, ...], account: Array) -> Traversal:
    """`arrays` are the `Bitmaps` as a plain tuple, whose type Numba finds many times faster."""
    bitmaps = Bitmaps(arrays[0], arrays[1], arrays[2], arrays[3], arrays[4])
    blocks = np.empty((2, bitmaps.first_block[1] + 1), np.int64)
    survivors, accepted = np.empty(BATCH, np.int64), np.empty((BATCH, WORDS), np.uint64)
    return Traversal(bitmaps, blocks, survivors, accepted, account)


@inline
def search_all(
    nearest: Callable[..., int],
    problem: Any,
    time: tuple[float, ...],
    queries: tuple[Array, Array],
    radii: Array,
    k: Count,
) -> tuple[Array, Array, Array]:
    """The parts of a `Found`, from ``nearest(problem, query, k, radius, keys)`` for each query."""
    (codes, bounds), account = queries, problem.traversal.account
    capacity = most_candidates(len(problem.references[1]))
    counts, total = np.empty(len(radii), np.int64), 0
    keys = np.empty(len(radii) * min(k[1], capacity) + capacity, np.int64)
    for row in range(len(radii)):
        query = codes[bounds[row] : bounds[row + 1]]
        grant(account, time, bounds, row)
        counts[row] = nearest(problem, query, k, radii[row], keys[total : total + capacity])
        settle(account, counts[row] != GAVE_UP)
        total += max(counts[row], 0)
    indices, distances = np.empty(total, np.int64), np.empty(total, np.int32)
    for place in range(total):
        distances[place], indices[place] = divmod(keys[place], 1 << _INDEX_BITS)
    return counts, indices, distances


@inline
def widen(
    collect: Callable[..., int],
    measure: Callable[..., int],
    problem: Any,
    query: Array,
    wanted: tuple[Count, int, int],
    keys: Array,
) -> int:
    """Write sortable keys for the nearest references, and count them or say GAVE_UP.

    `wanted` is how many, within which radius, and the widest radius that is worth a try.
    ``collect(problem, query, radius, out)`` writes and counts the candidates, some perhaps twice.
    ``measure(problem, query, reference, radius)`` is their distance, if it is within the radius.
    """
    (codes, offsets), ((k, most), last_radius, widest) = problem.references, wanted
    radius = 0 if k < len(offsets) - 1 else max(last_radius, 0)
    widest = min(widest, last_radius)
    account, expected = problem.traversal.account, _A_PASS
    while radius <= widest and expected <= balance(account):
        before = balance(account)
        candidates = collect(problem, query, radius, keys)
        count = 0
        measuring = candidates * (_A_CANDIDATE + _A_SYMBOL * len(query))
        if candidates == GAVE_UP or measuring > balance(account):
            break
        spend(account, measuring)
        for place in range(candidates):
            index = keys[place]
            distance = measure(problem, query, codes[offsets[index] : offsets[index + 1]], radius)
            keys[count] = distance << _INDEX_BITS | index
            count += distance <= radius
            if balance(account) < 0:
                return GAVE_UP
        count = _keep_least(keys[:count], most)
        if count >= k or radius == last_radius:
            return count
        radius = max(radius + 1, min(radius + radius // 3, widest))
        expected = _LEAST_GROWTH * (before - balance(account))
    return GAVE_UP


@inline
def descend(test: Callable[..., int], problem: Any, plan: Any, candidates: Array) -> int:
    """Write the references of ``plan.length`` that pass `test`, and count them or say GAVE_UP.

    ``test(problem, plan, level, blocks)`` takes a batch of blocks on ``plan.side``, fills in the
    `survivors` and `accepted` of ``problem.traversal``, pays for that, and counts the survivors.
    """
    bitmaps, pending, survivors, accepted, account = problem.traversal
    first = bitmaps.first_place[plan.length]
    last = bitmaps.first_place[plan.length + 1] - 1
    top = 0
    while top < LEVELS - 1 and _block(last - first, top) >= _MOST_TOP_BLOCKS:
        top += 1
    count = _block(last, top) + 1 - _block(first, top) if first <= last else 0
    spend(account, _A_PASS)
    for place in range(count):
        pending[top % 2, place] = _block(first, top) + place
    for level in range(top, -1, -1):
        blocks = pending[level % 2, :count]
        below = pending[1 - level % 2]
        count = 0
        for start in range(0, len(blocks), BATCH):
            passed = test(problem, plan, level, blocks[start : start + BATCH])
            if not spend(account, _A_BLOCK * passed):
                return GAVE_UP
            for member in survivors[:passed]:
                block = blocks[start + member]
                if level:
                    wanted = _block(first, level - 1), _block(last, level - 1)
                    count += _children(block, accepted[member], wanted, below[count:])
                elif count + BLOCK > len(candidates):
                    return GAVE_UP
                else:
                    count += _places(block, accepted[member], (first, last), candidates[count:])
    for found in range(count):
        candidates[found] = bitmaps.order[plan.side, candidates[found]]
    return count


@inline_leaf
def first_word(bitmaps: Bitmaps, side: int, level: int, block: int) -> int:
    """Where a block begins among all the words."""
    row = side * bitmaps.words.shape[1] + bitmaps.first_row[bitmaps.first_block[level] + block]
    return int(row * bitmaps.words.shape[2] * WORDS)


@leaf
def _block(place: int, level: int) -> int:
    """The block of a level that covers this place of the sorted order."""
    return (place >> LEVEL_BITS * level) // BLOCK


@inline_leaf
def _children(block: int, accepted: Array, wanted: tuple[int, int], children: Array) -> int:
    """Write the blocks of the level below that have an accepted bit and are in a closed range."""
    count = 0
    for half in range(2 * WORDS):
        child = children[count] = (block << LEVEL_BITS) + half
        is_accepted = np.uint32(accepted[half // 2] >> np.uint64(half % 2 * 32)) != 0
        count += is_accepted & (child >= wanted[0]) & (child <= wanted[1])
    return count


@inline_leaf
def _places(block: int, accepted: Array, wanted: tuple[int, int], places: Array) -> int:
    """Write the places of the accepted strings that are in a closed range, and count them."""
    count = 0
    for number, word in enumerate(accepted):
        while word:
            place = places[count] = block * BLOCK + 64 * number + np.int64(trailing_zeros(word))
            count += bool((place >= wanted[0]) & (place <= wanted[1]))
            word &= word - np.uint64(1)
    return count


@leaf
def _keep_least(keys: Array, k: int) -> int:
    """Move the `k` least distinct keys to the front, in order, and return their number."""
    # Shell's sort: most lists are a few keys long, and Numba's own sort takes seconds to compile.
    gap = len(keys)
    while gap > 1:
        gap = gap // 3 + 1
        for end in range(gap, len(keys)):
            key, place = keys[end], end
            while place >= gap and keys[place - gap] > key:
                keys[place] = keys[place - gap]
                place -= gap
            keys[place] = key
    count = 0
    for key in keys:
        if count < k and (not count or key != keys[count - 1]):
            keys[count] = key
            count += 1
    return count
