"""Rescore a lattice by dynamic programming: split each node by the words that lead to it.

All nodes of one depth are done together, so the scorers get their windows in batches.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from stringsom.errors import InputError, check_limit
from stringsom.lm.lattice import MAX_LINKS, NO_WORD, Lattice, Links
from stringsom.lm.text import END, START
from stringsom.lm.windows import number_rows
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed

BEAM = 15.0

# Under a beam, a node keeps as many histories as fit the budget of links, within these bounds.
_LINKS_UNDER_A_BEAM = 4_000_000
_FEWEST_HISTORIES, _MOST_HISTORIES = 1, 32


class _States:
    """The nodes of the new lattice: for each old node in turn, its histories and their best scores."""

    def __init__(self, nodes: int, context: int) -> None:
        self.starts = np.zeros(nodes + 1, np.int64)
        self.starts[1] = self.count = 1
        self.histories, self.scores = np.full((1, context), START, np.int32), np.zeros(1)

    def add(self, nodes: Array, histories: Array, scores: Array) -> None:
        """Add the states of the next nodes, in order, at least one for each."""
        stop = self.count + len(nodes)
        if stop > len(self.scores):
            spare = np.zeros((stop, histories.shape[1]), np.int32)
            self.histories = np.vstack([self.histories, spare])
            self.scores = np.concatenate([self.scores, np.zeros(stop)])
        self.histories[self.count : stop], self.scores[self.count : stop] = histories, scores
        self.starts[nodes[0] + 1 : nodes[-1] + 2] = (
            self.count + np.bincount(nodes - nodes[0]).cumsum()
        )
        self.count = stop


def expand(
    lattice: Lattice, words: Packed, score: Callable[[Array], Array], width: int, beam: float
) -> Lattice:
    """Add the `score` of every window of `width` words to the links of an equivalent lattice.

    `words` is the tokenized words of the lattice. Paths into a node that are more than `beam`
    behind the best one are dropped. Under an infinite beam, every path is kept.
    """
    if not beam > 0:
        raise InputError(f"the beam must be more than 0, not {beam}")
    links, end = _with_end(lattice.links, len(words), len(lattice.depths)), len(lattice.depths)
    # The END is one more label, and NO_WORD indexes one after that, which has no words.
    codes, firsts = np.append(words.codes, END).astype(np.int32), np.append(words.offsets, 0)
    lengths = np.append(words.lengths, [1, 0])
    most = int(
        np.clip(_LINKS_UNDER_A_BEAM // len(links.sources), _FEWEST_HISTORIES, _MOST_HISTORIES)
    )
    old_scores, states, found, total = links.scores, _States(end + 1, width - 1), [], 0
    depths = np.append(lattice.depths, lattice.depths[-1] + 1)[links.targets]
    for start, stop in pairwise(depths.searchsorted(np.arange(1, depths[-1] + 2)).tolist()):
        taken, before = _continuations(links.sources, start, stop, states, MAX_LINKS - total)
        scores = states.scores[before] + old_scores[taken]
        if beam < np.inf:
            is_kept = _within_beam(links.targets[taken], scores, beam)
            taken, before, scores = taken[is_kept], before[is_kept], scores[is_kept]
        labels, histories, gains = (
            links.labels[taken],
            states.histories[before],
            np.zeros(len(taken)),
        )
        for piece in range(lengths[labels].max()):
            rows = np.flatnonzero(lengths[labels] > piece)
            windows = np.column_stack([histories[rows], codes[firsts[labels[rows]] + piece]])
            distinct, places = number_rows(windows)
            gains[rows] += score(distinct)[places]
            histories[rows] = windows[:, 1:] if stop < len(depths) else START
        after = _merge(
            states, links.targets[taken], histories, scores + gains, most if beam < np.inf else None
        )
        found.append(
            [column[after >= 0].astype(np.int32) for column in (taken, before, after)]
            + [gains[after >= 0]]
        )
        total += len(found[-1][0])

    taken, before, after, gains = map(np.concatenate, zip(*found, strict=True))
    del found
    labels = np.where(links.labels == len(words), NO_WORD, links.labels).astype(np.int32)
    split = Links(
        before,
        after,
        labels[taken],
        links.acoustic[taken],
        links.language[taken],
        links.rescoring[taken] + gains,
    )
    times = np.append(lattice.times, lattice.times[-1]).repeat(np.diff(states.starts))
    expanded = Lattice.connect(lattice.id, lattice.words, split, times, (0, states.count - 1))
    return replace(expanded, reference=lattice.reference)


def _with_end(links: Links, label: int, nodes: int) -> Links:
    """Add a link from the last node to a new one, on which the sentence ends."""
    last = nodes - 1, nodes, label, 0, 0, 0
    return Links(*(np.append(c, c.dtype.type(v)) for c, v in zip(links, last, strict=True)))


def _continuations(
    sources: Array, start: int, stop: int, states: _States, room: int
) -> tuple[Array, Array]:
    """Each link from `start` to `stop` with each state of its source."""
    firsts = states.starts[sources[start:stop]]
    counts = states.starts[sources[start:stop] + 1] - firsts
    ends = counts.cumsum()
    advice = "Use a beam, or a narrower one"
    check_limit(MAX_LINKS - room + int(ends[-1]), MAX_LINKS, "the number of rescored links", advice)
    return np.arange(start, stop).repeat(counts), np.arange(ends[-1]) + (
        firsts + counts - ends
    ).repeat(counts)


def _within_beam(nodes: Array, scores: Array, beam: float) -> Array:
    places = nodes - nodes[0]
    best = np.maximum.reduceat(scores, places.searchsorted(np.arange(places[-1] + 1)))
    return np.asarray(scores >= best[places] - beam)


def _merge(
    states: _States, nodes: Array, histories: Array, scores: Array, most: int | None
) -> Array:
    """Add a state for each distinct (node, history), up to `most` a node. Return each one's, or -1."""
    distinct, places = number_rows(np.column_stack([nodes, histories]))
    best = np.full(len(distinct), -np.inf)
    np.maximum.at(best, places, scores)
    kept = np.arange(len(distinct))
    if most and len(kept) > most:
        ranks = kept - distinct[:, 0].searchsorted(distinct[:, 0])
        kept = np.lexsort((-best, distinct[:, 0]))[ranks < most]
    numbers = np.full(len(distinct), -1)
    numbers[kept] = states.count + np.arange(len(kept))
    states.add(distinct[kept, 0], distinct[kept, 1:], best[kept])
    return np.asarray(numbers[places])
