"""Acyclic graphs of words as arrays, and the Viterbi and forward-backward passes over them."""

from typing import NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.symbols.packed import offsets_of

NO_WORD = -1


class Graph(NamedTuple):
    """The links of any number of lattices. All links into a node come before those out of it.

    A link has its word's number or NO_WORD, and a natural-log score. A node with no link into it
    starts a sentence.
    """

    sources: Array
    targets: Array
    labels: Array
    scores: Array

    @property
    def nodes(self) -> int:
        """How many nodes there are."""
        return int(self.targets.max(initial=0)) + 1

    def forward(self, viterbi: bool = False) -> Array:
        """For each node, the log sum of the paths that lead to it, or the best one's score."""
        totals = np.zeros(self.nodes)
        totals[self.targets] = -np.inf
        return self._sweep(self.sources, self.targets, totals, 1, viterbi)

    def backward(self, ends: Array, scores: Array | float = 0, viterbi: bool = False) -> Array:
        """The same of the paths from each node to one of `ends`, which add their `scores`."""
        totals = np.full(self.nodes, -np.inf)
        totals[ends] = scores
        return self._sweep(self.targets, self.sources, totals, -1, viterbi)

    def posteriors(self, ends: Array) -> Array:
        """The probability of each link, among the paths to its own one of `ends`."""
        before = self.forward()
        after = self.backward(ends, -before[ends])
        return np.asarray(np.exp(before[self.sources] + self.scores + after[self.targets]))

    def best_paths(self, ends: Array) -> tuple[Array, Array]:
        """The links of the best path to each of `ends`, in order, and the offsets of the paths."""
        best = self.forward(viterbi=True)
        winners = np.flatnonzero(best[self.sources] + self.scores == best[self.targets])[::-1]
        arrivals = np.full(len(best), -1)
        arrivals[self.targets[winners]] = winners
        links, lengths = _trace_back(arrivals, np.asarray(self.sources, np.int32), ends)
        return links, offsets_of(lengths)

    def _sweep(self, known: Array, reached: Array, totals: Array, step: int, best: bool) -> Array:
        nodes = np.ascontiguousarray(known, np.int32), np.ascontiguousarray(reached, np.int32)
        return _sweep(*nodes, np.ascontiguousarray(self.scores, np.float64), totals, step, best)


@kernel
def _sweep(
    known: Array, reached: Array, scores: Array, totals: Array, step: int, viterbi: bool
) -> Array:
    for count in range(len(scores)):
        link = count if step > 0 else len(scores) - 1 - count
        old = totals[reached[link]]
        new = totals[known[link]] + scores[link]
        totals[reached[link]] = max(old, new) if viterbi else np.logaddexp(old, new)
    return totals


@kernel
def _trace_back(arrivals: Array, sources: Array, ends: Array) -> tuple[Array, Array]:
    links = np.empty(len(arrivals), np.int64)
    lengths = np.zeros(len(ends), np.int64)
    first = len(links)
    for path in range(len(ends) - 1, -1, -1):
        link = arrivals[ends[path]]
        while link >= 0 and first:
            first -= 1
            links[first], link = link, arrivals[sources[link]]
            lengths[path] += 1
    return links[first:], lengths
