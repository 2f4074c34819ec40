"""Rescore a lattice by dynamic programming: split each node by the words that lead to it.

All nodes of one depth are done together, so the scorers get their windows in batches.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stringsom.decoding.lattice import MAX_LINKS, NO_WORD, Lattice, Links
from stringsom.decoding.windows import number_rows
from stringsom.decoding.words import END, START
from stringsom.errors import InputError, check_limit
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed

BEAM = 15.0

# Under a beam, a node keeps as many histories as fit the budget of links, up to the second number.
_LINKS_UNDER_A_BEAM = 4_000_000
_MOST_HISTORIES = 32


def expand(
    lattice: Lattice, words: Packed, score: Callable[[Array], Array], width: int, beam: float
) -> Lattice:
    """Add the `score` of every window of `width` words to the links of an equivalent lattice.

    `words` is the tokenized words of the lattice. Paths into a node that are more than `beam`
    behind the best one are dropped. Under an infinite beam, every path is kept.
    """
    if not beam > 0:
        raise InputError(f"the beam must be more than 0, not {beam}")
    # One more link, to one more node, has the END as its word.
    end = len(lattice.depths)
    links = lattice.links.with_link(end - 1, end, len(words))
    labels = _Labels(
        np.append(words.codes, np.int32(END)), words.offsets, np.r_[words.lengths, 1, 0]
    )
    search = _Search(links, labels, score, beam, _States(end + 1, width - 1))
    depths = np.append(lattice.depths, lattice.depths[-1] + 1)[links.targets]
    cuts = depths.searchsorted(np.arange(1, depths[-1] + 2)).tolist()
    steps = (search.advance(slice(*ends)) for ends in pairwise(cuts))
    taken, sources, targets, gains = map(np.concatenate, zip(*steps, strict=True))

    links.labels[-1] = NO_WORD
    split = links.take(taken)._replace(sources=sources, targets=targets)
    split.rescoring[:] += gains
    times = np.append(lattice.times, lattice.times[-1]).repeat(np.diff(search.states.starts))
    expanded = Lattice.connect(lattice.id, lattice.words, split, times, (0, len(times) - 1))
    return replace(expanded, reference=lattice.reference)


class _Labels(NamedTuple):
    """Where the words of each label start among `codes`, and how many they are: mostly one.

    NO_WORD indexes the last length, which is 0.
    """

    codes: Array
    starts: Array
    lengths: Array


class _States:
    """The new nodes: for each old one in turn, its histories and their best scores."""

    def __init__(self, nodes: int, context: int) -> None:
        self.starts = np.zeros(nodes + 1, np.int64)
        self.starts[1] = self.count = 1
        self.histories, self.scores = np.full((1, context), START, np.int32), np.zeros(1)

    def add(self, nodes: Array, histories: Array, scores: Array) -> Array:
        """Add the states of the next nodes, in order, at least one for each, and number them."""
        added = slice(self.count, self.count + len(nodes))
        if added.stop > len(self.scores):
            self.histories = np.pad(self.histories, [(0, added.stop), (0, 0)])
            self.scores = np.pad(self.scores, (0, added.stop))
        self.histories[added], self.scores[added], self.count = histories, scores, added.stop
        counts = np.bincount(nodes - nodes[0])
        self.starts[nodes[0] + 1 : nodes[-1] + 2] = added.start + counts.cumsum()
        return np.arange(added.start, added.stop)


@dataclass
class _Search:
    links: Links
    labels: _Labels
    score: Callable[[Array], Array]
    beam: float
    states: _States
    links_made: int = 0

    def advance(self, incoming: slice) -> tuple[Array, Array, Array, Array]:
        """Follow the links into the next nodes. Give each new link's old one, states and gain."""
        taken, before = self._continuations(incoming)
        nodes = self.links.targets[taken]
        scores = self.states.scores[before] + self._scores[taken]
        kept = scores >= _best_of_each(nodes, scores) - self.beam
        taken, before, nodes, scores = taken[kept], before[kept], nodes[kept], scores[kept]
        histories = self.states.histories[before]
        gains = self._read_words(self.links.labels[taken], histories)
        if incoming.stop == len(self.links.targets):
            histories[:] = START  # So that all paths end in one state.
        after = self._merge(nodes, histories, scores + gains)
        kept = after >= 0
        self.links_made += int(kept.sum())
        taken, before, after = np.array([taken, before, after], np.int32)[:, kept]
        return taken, before, after, gains[kept]

    @cached_property
    def _scores(self) -> Array:
        return self.links.scores

    def _continuations(self, incoming: slice) -> tuple[Array, Array]:
        """Each of the links with each state of its source."""
        sources, starts = self.links.sources[incoming], self.states.starts
        counts = starts[sources + 1] - starts[sources]
        ends = counts.cumsum()
        links = self.links_made + int(ends[-1])
        check_limit(links, MAX_LINKS, "the number of rescored links", "Use a narrower beam")
        states = np.arange(ends[-1]) + (starts[sources + 1] - ends).repeat(counts)
        return np.arange(incoming.start, incoming.stop).repeat(counts), states

    def _read_words(self, labels: Array, histories: Array) -> Array:
        """Score the words of each label after its history, and move them into it."""
        gains, lengths = np.zeros(len(labels)), self.labels.lengths[labels]
        for piece in range(lengths.max()):
            rows = np.flatnonzero(lengths > piece)
            words = self.labels.codes[self.labels.starts[labels[rows]] + piece]
            windows = np.column_stack([histories[rows], words])
            distinct, places = number_rows(windows)
            gains[rows] += self.score(distinct)[places]
            histories[rows] = windows[:, 1:]
        return gains

    def _merge(self, nodes: Array, histories: Array, scores: Array) -> Array:
        """Add a state for each (node, history) that is kept. Return each row's state, or -1."""
        distinct, places = number_rows(np.column_stack([nodes, histories]))
        nodes, best = distinct[:, 0], np.full(len(distinct), -np.inf)
        np.maximum.at(best, places, scores)
        kept = np.arange(len(distinct))
        most = min(max(_LINKS_UNDER_A_BEAM // len(self._scores), 1), _MOST_HISTORIES)
        if self.beam < np.inf and len(kept) > most:
            kept = np.lexsort((-best, nodes))[kept - nodes.searchsorted(nodes) < most]
        numbers = np.full(len(distinct), -1)
        numbers[kept] = self.states.add(nodes[kept], distinct[kept, 1:], best[kept])
        return np.asarray(numbers[places])


def _best_of_each(nodes: Array, scores: Array) -> Array:
    """For each score, the best one at its node. The nodes are consecutive, and in order."""
    starts = nodes.searchsorted(np.arange(nodes[0], nodes[-1] + 1, dtype=nodes.dtype))
    return np.asarray(np.maximum.reduceat(scores, starts)[nodes - nodes[0]])
