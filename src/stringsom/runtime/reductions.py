"""Reductions for kernels. To load one that uses Numba's own imports SciPy, which is slow."""

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import leaf


@leaf
def argmax(values: Array) -> int:
    """The place of the first of the largest values."""
    best = 0
    for place, value in enumerate(values):
        best = place if value > values[best] else best
    return best
