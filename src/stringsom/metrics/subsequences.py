"""Edit distances at which no substitution pays, from the longest common subsequence.

That takes a bit for each cell (Allison and Dix; Hyyrö), with one reference in each SIMD lane.
"""

import numpy as np

from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import aligned_zeros
from stringsom.runtime.jit import kernel, leaf
from stringsom.runtime.lanes import Lanes
from stringsom.symbols.packed import string_at

_BITS = 32
_LANES = lanes.VECTOR_BYTES // 4


@kernel
def scan_indels(
    queries: tuple[Array, Array],
    references: tuple[Array, Array],
    order: Array,
    symbol_count: int,
    costs: tuple[float, float],
    out: Array,
    first_column: int,
) -> None:
    """Write the distances at these costs of deletion and insertion. `order` has the longest first.

    It takes 4 bytes for each symbol of the alphabet and each of the longest reference.
    """
    lengths = np.zeros(_LANES, np.float32)
    distances = np.empty(_LANES, np.float32)
    for first in range(0, len(order), _LANES):
        members = order[first : first + _LANES]
        words = len(string_at(references, members[0])) // _BITS + 1
        matches = aligned_zeros((symbol_count, words, _LANES), np.uint32)
        row = aligned_zeros((words, _LANES), np.uint32)
        for lane, member in enumerate(members):
            lengths[lane] = len(string_at(references, member))
            for place, symbol in enumerate(string_at(references, member)):
                matches[symbol, place // _BITS, lane] |= 1 << (place % _BITS)
        for query in range(len(queries[1]) - 1):
            common = lanes.convert(_longest_common(queries, query, matches, row), np.float32)
            deleted = queries[1][query + 1] - queries[1][query] - common
            inserted = lanes.load(lengths, 0) - common
            lanes.store(distances, 0, deleted * costs[0] + inserted * costs[1])
            for lane in range(len(members)):
                out[query, np.uint64(first_column + members[lane])] = distances[lane]


@leaf
def _longest_common(queries: tuple[Array, Array], query: int, matches: Array, row: Array) -> Lanes:
    """`row` is scratch space, in which a 0 marks each place where the subsequence grows."""
    nothing, words = lanes.splat(0, row), len(row)
    for word in range(words):
        lanes.store(row, word * _LANES, ~nothing)
    for symbol in string_at(queries, query):
        carry = nothing
        for word in range(words if symbol < len(matches) else 0):
            before = lanes.load(row, word * _LANES)
            matched = before & lanes.load(matches, (symbol * words + word) * _LANES)
            total = before + matched + carry
            carry = (matched | (before & ~total)) >> (_BITS - 1)
            lanes.store(row, word * _LANES, total | (before ^ matched))
    length = nothing
    for word in range(words):
        length += lanes.popcount(~lanes.load(row, word * _LANES))
    return length
