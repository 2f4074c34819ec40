"""Edit distances at any costs, with one reference, or one pair, in each SIMD lane."""

from typing import NamedTuple

import numpy as np

from stringsom.metrics.costs import SOURCE, TARGET, EditCosts, Rules, has_piece
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import trailing_zeros
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import Lanes
from stringsom.symbols.packed import string_at

LANES = lanes.VECTOR_BYTES // 4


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
    depth = costs.rules.pieces.shape[2] + 1
    active = np.empty(len(costs.rules.costs), np.int64)
    for first in range(0, len(order), LANES):
        members = order[first : first + LANES]
        block = _block(references, members, costs, len(costs.match))
        columns = np.empty((depth, len(block.symbols) + 1, LANES), np.float32)
        _scan_block(queries, block, costs, (columns, active), out, first_column)


@kernel
def pair_at_costs(
    sources: tuple[Array, Array],
    targets: tuple[Array, Array],
    rows: Array,
    columns: Array,
    costs: EditCosts,
) -> Array:
    """`Metric.paired` for costs without rules. Neighbouring pairs should be of like lengths."""
    distances, no_rules = np.empty(len(rows), np.float32), np.empty(0, np.int64)
    deletions = np.full(LANES, costs.deletion[0], np.float32)
    for first in range(0, len(rows), LANES):
        lengths, symbols = _side_by_side(sources, rows[first : first + LANES])
        block = _block(targets, columns[first : first + LANES], costs, 1)
        table = np.empty((1, len(block.symbols) + 1, LANES), np.float32)
        _first_column(block, costs.rules, no_rules, table)
        for position in range(len(symbols) + 1):
            ending = np.int64(lanes.bits(lanes.load(lengths, 0) == position))
            while ending:
                lane = trailing_zeros(ending)
                ending &= ending - 1
                distances[first + lane] = table[0, block.lengths[lane], lane]
            if position < len(symbols):
                if len(costs.match) > 1:
                    _look_up(symbols[position], block, costs, deletions)
                edits = lanes.load(symbols, position * LANES), lanes.load(deletions, 0), 0
                _next_column(edits, block, costs.rules, no_rules, table, 0, 0)
    return distances


@leaf
def _look_up(symbols: Array, block: _Block, costs: EditCosts, deletions: Array) -> None:
    """Find the costs of deleting each lane's own symbol, and of making each row from it."""
    for lane in range(LANES):
        own = np.uint32(costs.classes[np.uint32(symbols[lane])])
        deletions[lane] = costs.deletion[own]
        for row in range(len(block.symbols)):
            made = np.uint32(costs.classes[np.uint32(block.symbols[row, lane])])
            block.substitutions[0, row, lane] = costs.substitution[own, made]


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
    here = 0
    _first_column(block, costs.rules, _active(costs.rules, query, 0, scratch), columns)
    for position, symbol in enumerate(query):
        left = here
        here = here + 1 if here + 1 < len(columns) else 0
        own = costs.classes[symbol]
        active = _active(costs.rules, query, position + 1, scratch)
        edits = symbol, np.float32(costs.deletion[own]), own
        _next_column(edits, block, costs.rules, active, columns, left, here)
    return here


@inline
def _first_column(block: _Block, rules: Rules, active: Array, columns: Array) -> None:
    above = lanes.splat(0, columns)
    lanes.store(columns, 0, above)
    for slot in range(0, block.symbols.size, LANES):
        above += lanes.load(block.insertions, slot)
        above = _by_rules(above, rules, active, block, columns, 0, slot + LANES)
        lanes.store(columns, slot + LANES, above)


@inline
def _next_column(
    edits: tuple[Lanes, Lanes, int],
    block: _Block,
    rules: Rules,
    active: Array,
    columns: Array,
    left: int,
    here: int,
) -> None:
    """`edits` are the symbol and its deletion's cost, for all lanes or for each, and its class."""
    (symbol, deletion, own), size = edits, block.symbols.size
    source, start = left * (size + LANES), here * (size + LANES)
    diagonal = lanes.load(columns, source)
    above = _by_rules(diagonal + deletion, rules, active, block, columns, here, 0)
    lanes.store(columns, start, above)
    for slot in range(0, size, LANES):
        differs = lanes.load(block.symbols, slot) != symbol
        paired = lanes.where(differs, lanes.load(block.substitutions, own * size + slot), 0)
        before = lanes.load(columns, source + slot + LANES)
        best = lanes.minimum(diagonal + paired, before + deletion)
        if len(active):
            best = _by_rules(best, rules, active, block, columns, here, slot + LANES)
        above = lanes.minimum(best, above + lanes.load(block.insertions, slot))
        lanes.store(columns, start + slot + LANES, above)
        diagonal = before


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
    height = block.symbols.size + LANES
    for rule in active:
        column = here - rules.lengths[rule, SOURCE]
        start = slot - rules.lengths[rule, TARGET] * LANES
        if start >= 0:
            before = lanes.load(columns, (column + (column < 0) * len(columns)) * height + start)
            best = lanes.minimum(best, before + lanes.load(block.rewrites, rule * height + slot))
    return best


@kernel
def _side_by_side(strings: tuple[Array, Array], members: Array) -> tuple[Array, Array]:
    """The lengths of some strings, and their symbols: (places, lanes), with any past their ends."""
    lengths, longest = np.full(LANES, -1, np.int32), 0
    for lane, member in enumerate(members):
        lengths[lane] = strings[1][member + 1] - strings[1][member]
        longest = max(longest, lengths[lane])
    symbols = np.zeros((longest, LANES), np.int32)
    for lane, member in enumerate(members):
        string = strings[0][strings[1][member] :][:longest]  # Loops of one length are predictable.
        for place in range(len(string)):
            symbols[place, lane] = string[place]
    return lengths, symbols


@kernel
def _block(
    references: tuple[Array, Array], members: Array, costs: EditCosts, classes: int
) -> _Block:
    """Lay out references, with the substitutions from the first so many `classes`."""
    lengths, symbols = _side_by_side(references, members)
    rules = costs.rules
    block = _Block(
        members,
        lengths,
        symbols,
        np.empty((len(symbols), LANES), np.float32),
        np.empty((classes, len(symbols), LANES), np.float32),
        np.full((len(rules.costs), len(symbols) + 1, LANES), np.inf, np.float32),
    )
    for slot in range(0, symbols.size, LANES):
        lanes.store(block.insertions, slot, lanes.splat(costs.insertion[0], block.insertions))
        lanes.store(
            block.substitutions, slot, lanes.splat(costs.substitution[0, 0], block.insertions)
        )
    for row in range(len(symbols) if len(costs.match) > 1 else 0):
        for lane in range(LANES):
            own = np.uint32(costs.classes[np.uint32(symbols[row, lane])])
            block.insertions[row, lane] = costs.insertion[own]
            for source in range(classes):
                block.substitutions[source, row, lane] = costs.substitution[source, own]
    for rule, cost in enumerate(rules.costs):
        for lane, member in enumerate(members):
            reference = string_at(references, member)
            for end in range(len(reference) + 1):
                if has_piece(rules, rule, TARGET, reference, end):
                    block.rewrites[rule, end, lane] = cost
    return block
