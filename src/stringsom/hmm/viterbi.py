"""The Viterbi algorithm: the single likeliest alignment of a string to a profile."""

import numpy as np

from stringsom.errors import check_limit
from stringsom.metrics.alignment import Alignment, Edit, Operation
from stringsom.metrics.edit_table import MAX_ALIGNMENT_CELLS
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.symbols.packed import Packed

_BOTH, _OBSERVED, _REFERENCE = range(3)


def viterbi_alignment(pair: Packed, rows: Array, weights: Array) -> Alignment:
    """The edits that turn the first string of `pair`, the observed one, back into the second.

    `weights` is the second string's profile (see `forward`), and `rows` is the observed string as
    rows of it. Costs are negative logs of weights; the last step includes that of stopping.
    """
    check_limit(int(pair.lengths.prod()), MAX_ALIGNMENT_CELLS, "the product of the two lengths")
    costs = -np.log(np.maximum(weights, np.finfo(np.float32).tiny), dtype=np.float64)
    moves = _cheapest_moves(rows.astype(np.int64), np.ascontiguousarray(costs))
    observed, reference = pair.unpack()
    steps: list[Edit] = []
    i, j = len(observed), len(reference)
    while i or j:
        move, stop_i, stop_j = moves[i, j], i, j
        i, j = i - int(move != _REFERENCE), j - int(move != _OBSERVED)
        source, target = observed[i:stop_i], reference[j:stop_j]
        operation: Operation
        if move == _BOTH:
            operation, row = "match" if source == target else "substitute", rows[i]
        elif move == _OBSERVED:
            operation, row = "delete", len(costs) // 2 + rows[i]
        else:
            operation, row = "insert", -1
        cost = costs[row, j] + (0 if steps else costs[-1, -1])
        steps.append(Edit(operation, i, j, source, target, float(cost)))
    return Alignment(tuple(reversed(steps)))


@kernel
def _cheapest_moves(rows: Array, costs: Array) -> Array:
    """For each pair of prefixes, which of the two strings the last move advanced in."""
    height, width = costs.shape
    moves = np.full((len(rows) + 1, width), _REFERENCE, np.uint8)
    best = np.zeros(width)
    for j in range(1, width):
        best[j] = best[j - 1] + costs[-1, j - 1]
    for i, row in enumerate(rows):
        paired = skipped = np.inf
        for j in range(width):
            inserted = best[j] + costs[height // 2 + row, j]
            least = min(paired, min(inserted, skipped))
            if least != skipped:
                moves[i + 1, j] = _BOTH if least == paired else _OBSERVED
            paired, skipped = best[j] + costs[row, j], least + costs[-1, j]
            best[j] = least
    return moves
