"""Absolute discounting, by which the pairs and triples of classes back off."""

import numpy as np

from stringsom.runtime.arrays import Array


def discount(
    contexts: Array, counts: Array, discounts: Array, size: int, pseudocount: float = 0
) -> tuple[Array, Array]:
    """The discounted probability of each n-gram, and the back-off weight of `size` contexts.

    The interpolated probability is the first plus the second times that of the lower order. A
    context's `pseudocount` goes to its back-off weight.
    """
    totals = np.bincount(contexts, counts, size) + pseudocount
    reserved = np.bincount(contexts, discounts, size) + pseudocount
    backoffs = np.divide(reserved, totals, out=np.ones(size), where=totals > 0)
    return (counts - discounts) / totals[contexts], backoffs
