"""Edit distances at any costs, with one reference in each SIMD lane."""

from typing import NamedTuple

import numpy as np

from stringsom.metrics.costs import SOURCE, TARGET, EditCosts, Rules, has_piece
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import Lanes

_LANES = lanes.VECTOR_BYTES // 4


class _Block(NamedTuple):
    """Some references' symbols, (rows, lanes), and the costs of making each."""

    members: Array
    lengths: Array
    symbols: Array
    insertions: Array
    substitutions: Array  # From each class.
    rewrites: Array  # By each rule, as the last of its target; inf where that is not there.


@kernel
def scan_at_costs(
    queries: tuple[Array, Array],
    references: tuple[Array, Array],
    order: Array,
    costs: EditCosts,
    out: Array,
    first_column: int,
) -> None:
    """Write the distances from packed queries to references, which `order` has longest first."""
    # Rules look back at earlier columns. Without any, one column is overwritten.
    depth, active = costs.rules.pieces.shape[2] + 1, np.empty(len(costs.rules.costs), np.int64)
    for first in range(0, len(order), _LANES):
        members = order[first : first + _LANES]
        block = _block(references, members, costs)
        columns = np.empty((depth, len(block.symbols) + 1, _LANES), np.float32)
        _scan_block(queries, block, costs, (columns, active), out, first_column)


@leaf
def _scan_block(
    queries: tuple[Array, Array],
    block: _Block,
    costs: EditCosts,
    scratch: tuple[Array, Array],
    out: Array,
    first_column: int,
) -> None:
    (codes, offsets), (columns, active) = queries, scratch
    for query in range(len(offsets) - 1):
        last = _fill(codes[offsets[query] : offsets[query + 1]], block, costs, columns, active)
        for lane, member in enumerate(block.members):
            out[query, np.uint64(first_column + member)] = columns[
                last, np.uint64(block.lengths[lane]), lane
            ]


@inline
def _fill(query: Array, block: _Block, costs: EditCosts, columns: Array, scratch: Array) -> int:
    """Fill the columns in turn, and return the place of the last."""
    symbols, insertions, substitutions = block.symbols, block.insertions, block.substitutions
    size, here = symbols.size, 0
    above = lanes.splat(0, columns)
    lanes.store(columns, 0, above)
    active = _active(costs.rules, query, 0, scratch)
    for slot in range(0, size, _LANES):
        above += lanes.load(insertions, slot)
        above = _by_rules(above, costs.rules, active, block, columns, 0, slot + _LANES)
        lanes.store(columns, slot + _LANES, above)
    for position, symbol in enumerate(query):
        left, here = here * (size + _LANES), here + 1 if here + 1 < len(columns) else 0
        start, own = here * (size + _LANES), costs.classes[symbol]
        deletion = np.float32(costs.deletion[own])
        active = _active(costs.rules, query, position + 1, scratch)
        diagonal = lanes.load(columns, left)
        above = _by_rules(diagonal + deletion, costs.rules, active, block, columns, here, 0)
        lanes.store(columns, start, above)
        for slot in range(0, size, _LANES):
            differs = lanes.load(symbols, slot) != symbol
            paired = lanes.where(differs, lanes.load(substitutions, own * size + slot), 0)
            before = lanes.load(columns, left + slot + _LANES)
            best = lanes.minimum(diagonal + paired, before + deletion)
            if len(active):
                best = _by_rules(best, costs.rules, active, block, columns, here, slot + _LANES)
            above = lanes.minimum(best, above + lanes.load(insertions, slot))
            lanes.store(columns, start + slot + _LANES, above)
            diagonal = before
    return here


@inline
def _active(rules: Rules, query: Array, end: int, scratch: Array) -> Array:
    """The rules whose source the query has before `end`."""
    count = 0
    for rule in range(len(scratch)):
        scratch[count] = rule
        count += has_piece(rules, rule, SOURCE, query, end)
    return scratch[:count]


@inline
def _by_rules(
    best: Lanes, rules: Rules, active: Array, block: _Block, columns: Array, here: int, slot: int
) -> Lanes:
    """Lower the cost of a cell of column `here` to what the active rules make it."""
    height = block.symbols.size + _LANES
    for rule in active:
        column = here - rules.lengths[rule, SOURCE]
        start = slot - rules.lengths[rule, TARGET] * _LANES
        if start >= 0:
            before = lanes.load(columns, (column + (column < 0) * len(columns)) * height + start)
            best = lanes.minimum(best, before + lanes.load(block.rewrites, rule * height + slot))
    return best


@kernel
def _block(references: tuple[Array, Array], members: Array, costs: EditCosts) -> _Block:
    (codes, offsets), rules = references, costs.rules
    longest = offsets[members[0] + 1] - offsets[members[0]]
    block = _Block(
        members,
        np.empty(len(members), np.int64),
        np.zeros((longest, _LANES), np.int32),
        np.zeros((longest, _LANES), np.float32),
        np.zeros((len(costs.match), longest, _LANES), np.float32),
        np.full((len(rules.costs), longest + 1, _LANES), np.inf, np.float32),
    )
    for lane, member in enumerate(members):
        reference = codes[offsets[member] : offsets[member + 1]]
        block.lengths[lane] = len(reference)
        for row, symbol in enumerate(reference):
            own = costs.classes[symbol]
            block.symbols[row, lane], block.insertions[row, lane] = symbol, costs.insertion[own]
            for source in range(len(costs.match)):
                block.substitutions[source, row, lane] = costs.substitution[source, own]
        for rule, cost in enumerate(rules.costs):
            for end in range(len(reference) + 1):
                if has_piece(rules, rule, TARGET, reference, end):
                    block.rewrites[rule, end, lane] = cost
    return block
