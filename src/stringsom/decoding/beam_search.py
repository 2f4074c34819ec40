"""Beam search through lattices under any local scorer: split each node by the words before it.

All nodes of one depth, in all the lattices, are done together, so the scorer gets its windows in
batches.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stringsom.decoding.graph import NO_WORD, Graph
from stringsom.decoding.lattice import MAX_LINKS, Lattice
from stringsom.decoding.windows import number_rows
from stringsom.decoding.words import END, START
from stringsom.errors import InputError, check_limit
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed, offsets_of

BEAM = 15.0

# Under a beam, a node keeps as many histories as fit the budget of links, up to the second number.
_LINKS_UNDER_A_BEAM = 4_000_000
_MOST_HISTORIES = 32


class Trellis(NamedTuple):
    """What a search kept: a `graph` whose nodes are states, each a node with the words before it.

    A link copies the one that `origins` gives, and adds its `gains` to the score. Past the
    `link_count` that were searched, that is the END of a sentence, which leads to one of `ends`.
    `nodes` has the searched node of each state.
    """

    graph: Graph
    origins: Array
    gains: Array
    nodes: Array
    ends: Array
    link_count: int

    def best_paths(self) -> tuple[Array, Array]:
        """The searched links on the best path of each sentence, and the offsets of the paths."""
        links, offsets = self.graph.best_paths(self.ends)
        return np.delete(self.origins[links], offsets[1:] - 1), offsets_of(np.diff(offsets) - 1)

    def posteriors(self, sharpness: float = 1.0) -> Array:
        """The probability of each searched link, where `sharpness` turns scores into log odds."""
        shares = self.graph._replace(scores=sharpness * self.graph.scores).posteriors(self.ends)
        return np.bincount(self.origins, shares, self.link_count)[: self.link_count]


def beam_search(
    graph: Graph,
    words: Packed,
    score: Callable[[Array], Array],
    width: int,
    beam: float = BEAM,
    histories: float = _MOST_HISTORIES,
) -> Trellis:
    """Add the `score` of every window of `width` words to the paths of some lattices.

    `words` has the words of each label. A node with no link out of it ends a sentence. A node keeps
    at most so many `histories`, and no path that is more than `beam` behind its best one.
    """
    if not beam > 0:
        raise InputError(f"the beam must be more than 0, not {beam}")
    # Each sentence gets one more link, to one more node, with the END as its word.
    lasts = np.flatnonzero(np.bincount(graph.sources, minlength=graph.nodes) == 0)
    ends = graph.nodes + np.arange(len(lasts))
    zeros = np.zeros_like(lasts)
    closed = Graph(*map(np.append, graph, (lasts, ends, zeros + len(words), zeros)))
    depths = closed._replace(scores=np.ones(len(closed.scores))).forward(viterbi=True)
    by_depth = np.argsort(depths, kind="stable")
    ranks = np.argsort(by_depth, kind="stable").astype(np.int32)
    order = np.argsort(ranks[closed.targets], kind="stable").astype(np.int32)
    sources, targets, labels, scores = (column[order] for column in closed)
    cuts = depths[targets].searchsorted(np.arange(1, depths.max() + 2)).tolist()

    states = _States(len(depths), int((depths == 0).sum()), width - 1)
    spelled = _Labels(
        np.append(words.codes, np.int32(END)), words.offsets, np.r_[words.lengths, 1, 0]
    )
    links = Graph(ranks[sources], ranks[targets], labels, scores)
    search = _Search(links, spelled, score, beam, histories, states)
    steps = (search.advance(slice(*span)) for span in pairwise(cuts))
    taken, before, after, gains = map(np.concatenate, zip(*steps, strict=True))
    kept = np.where(labels == len(words), NO_WORD, labels).astype(np.int32)[taken]
    nodes = np.r_[: graph.nodes, lasts][by_depth].repeat(np.diff(states.starts))
    found = Graph(before, after, kept, scores[taken] + gains)
    return Trellis(found, order[taken], gains, nodes, states.starts[ranks[ends]], len(graph.scores))


def expand(
    lattice: Lattice, words: Packed, score: Callable[[Array], Array], width: int, beam: float
) -> Lattice:
    """The `beam_search` of one lattice, as a lattice. An infinite beam keeps every path."""
    histories = min(max(_LINKS_UNDER_A_BEAM // (len(lattice) + 1), 1), _MOST_HISTORIES)
    most = histories if beam < np.inf else np.inf
    found = beam_search(lattice.links.graph, words, score, width, beam, most)
    links = lattice.links.with_link(0, 0, NO_WORD).take(found.origins)
    links = links._replace(sources=found.graph.sources, targets=found.graph.targets)
    links.rescoring[:] += found.gains
    times = lattice.times[found.nodes]
    ends = (0, int(found.ends[0]))
    expanded = Lattice.connect(lattice.id, lattice.words, links, times, ends)
    return replace(expanded, reference=lattice.reference)


class _Labels(NamedTuple):
    """Where the words of each label start among `codes`, and how many they are: mostly one.

    NO_WORD indexes the last length, which is 0.
    """

    codes: Array
    starts: Array
    lengths: Array

    @property
    def end(self) -> int:
        """The label whose word is the END."""
        return len(self.starts) - 1


class _States:
    """The new nodes: for each old one in turn, its histories and their best scores."""

    def __init__(self, nodes: int, firsts: int, context: int) -> None:
        self.starts, self.count = np.arange(nodes + 1), firsts
        self.histories = np.full((firsts, context), START, np.int32)
        self.scores = np.zeros(firsts)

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
    links: Graph
    labels: _Labels
    score: Callable[[Array], Array]
    beam: float
    histories: float
    states: _States
    links_made: int = 0

    def advance(self, incoming: slice) -> tuple[Array, Array, Array, Array]:
        """Follow the links into the next nodes. Give each new link's old one, states and gain."""
        taken, before = self._continuations(incoming)
        nodes = self.links.targets[taken]
        scores = self.states.scores[before] + self.links.scores[taken]
        kept = scores >= _best_of_each(nodes, scores) - self.beam
        taken, before, nodes, scores = taken[kept], before[kept], nodes[kept], scores[kept]
        histories = self.states.histories[before]
        labels = self.links.labels[taken]
        gains = self._read_words(labels, histories)
        histories[labels == self.labels.end] = START  # So that a sentence ends in one state.
        after = self._merge(nodes, histories, scores + gains)
        kept = after >= 0
        self.links_made += int(kept.sum())
        taken, before, after = np.array([taken, before, after], np.int32)[:, kept]
        return taken, before, after, gains[kept]

    def _continuations(self, incoming: slice) -> tuple[Array, Array]:
        """Each of the links with each state of its source."""
        sources = self.links.sources[incoming]
        starts = self.states.starts
        counts = starts[sources + 1] - starts[sources]
        ends = counts.cumsum()
        links = self.links_made + int(ends[-1])
        check_limit(links, MAX_LINKS, "the number of rescored links", "Use a narrower beam")
        states = np.arange(ends[-1]) + (starts[sources + 1] - ends).repeat(counts)
        return np.arange(incoming.start, incoming.stop).repeat(counts), states

    def _read_words(self, labels: Array, histories: Array) -> Array:
        """Score the words of each label after its history, and move them into it."""
        gains = np.zeros(len(labels))
        lengths = self.labels.lengths[labels]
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
        nodes = distinct[:, 0]
        best = np.full(len(distinct), -np.inf)
        np.maximum.at(best, places, scores)
        kept = np.arange(len(distinct))
        if len(kept) > self.histories:
            kept = np.lexsort((-best, nodes))[kept - nodes.searchsorted(nodes) < self.histories]
        numbers = np.full(len(distinct), -1)
        numbers[kept] = self.states.add(nodes[kept], distinct[kept, 1:], best[kept])
        return np.asarray(numbers[places])


def _best_of_each(nodes: Array, scores: Array) -> Array:
    """For each score, the best one at its node. The nodes are consecutive, and in order."""
    starts = nodes.searchsorted(np.arange(nodes[0], nodes[-1] + 1, dtype=nodes.dtype))
    return np.asarray(np.maximum.reduceat(scores, starts)[nodes - nodes[0]])
