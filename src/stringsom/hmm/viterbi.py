"""The Viterbi algorithm: the likeliest alignment is the cheapest, at negative log weights."""

import numpy as np

from stringsom.metrics.alignment import Path
from stringsom.metrics.costs import EditCosts
from stringsom.metrics.edit_paths import cheapest_path
from stringsom.runtime.arrays import Array


def viterbi(weights: Array, string: Array, free_start: bool = False) -> Path:
    """The likeliest path from `string`, the source, through one profile (see `forward`).

    With `free_start` it is that of the best suffix. The last step's cost includes that of stopping.
    """
    costs = -np.log(np.maximum(weights, np.finfo(np.float32).tiny), dtype=np.float64, order="C")
    count, columns = len(costs) // 2, costs.shape[1]
    # Each column is a symbol of its own, numbered after those that can be observed.
    classes = np.concatenate([np.arange(count), np.arange(columns)], dtype=np.int32)
    inserted, deleted = costs[count:-1].T.ravel(), costs[-1]
    edits = EditCosts(classes, costs[:count], np.empty(0), inserted, deleted, deletion_stride=count)
    reference = np.arange(count, count + columns - 1, dtype=np.int32)
    path = cheapest_path(string.astype(np.int32), reference, edits, free_start)
    path.costs[-1:] += deleted[-1]
    return path
