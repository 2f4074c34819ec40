"""A word lattice, and the best distinct sentences in it."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, islice
from typing import NamedTuple, Self

import numpy as np

from stringsom.decoding.graph import NO_WORD, Graph
from stringsom.decoding.nbest import MAX_SCORE, NBest
from stringsom.decoding.words import MAX_SENTENCE_WORDS
from stringsom.errors import InputError, check_count, check_limit
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.symbols.packed import offsets_of

MAX_LINKS = 20_000_000
MAX_HYPOTHESES = 100_000


class Links(NamedTuple):
    """Columns with a value for each link: its nodes, its word's number or NO_WORD, and its scores.

    The scores are natural logarithms, already scaled, and simply add up. The first two are the
    recognizer's; `rescoring` is what a language model has added since.
    """

    sources: Array
    targets: Array
    labels: Array
    acoustic: Array
    language: Array
    rescoring: Array

    @property
    def scores(self) -> Array:
        """The whole score of each link."""
        return np.asarray(self.acoustic + self.language + self.rescoring)

    @property
    def graph(self) -> Graph:
        """The links with their whole scores."""
        return Graph(self.sources, self.targets, self.labels, self.scores)

    def take(self, which: Array) -> "Links":
        """Some of the links, by their positions or by a mask."""
        return Links(*(column[which] for column in self))

    def with_link(self, source: int, target: int, label: int) -> "Links":
        """These links and one more, which has no score."""
        pairs = zip(self, (source, target, label, 0, 0, 0), strict=True)
        return Links(*(np.append(column, column.dtype.type(value)) for column, value in pairs))


@dataclass(frozen=True, eq=False)
class Lattice:
    """The paths from the first node to the last one. Make one with `connect` or a reader.

    Nodes are in the order of their `depths`, the most links on a path to them, and links are in
    the order of their targets. `times` has each node's seconds, or NaN.
    """

    id: str
    words: Sequence[str]
    links: Links
    depths: Array
    times: Array
    reference: str | None = None

    @classmethod
    def connect(
        cls, id: str, words: Sequence[str], links: Links, times: Array, ends: tuple[int, int]
    ) -> Self:
        """Order the nodes, and drop whatever is on no path between the two `ends`."""
        check_limit(len(links.sources), MAX_LINKS, f"the number of links in {id}")
        nodes = np.r_[links.sources, links.targets, ends]
        if not 0 <= nodes.min() <= nodes.max() < len(times):
            raise InputError(f"the lattice {id} has a dangling link, to or from no node")
        if not abs(links.scores).max(initial=0) <= MAX_SCORE:
            raise InputError(f"the lattice {id} has a score that is not a finite number")
        outgoing, starts = _outgoing(links, len(times))
        depths, unordered = _depths(
            links.targets[outgoing].astype(np.int32), starts, *map(int, ends)
        )
        if unordered:
            raise InputError(f"the lattice {id} has a cycle: some path comes back to a node")
        if depths[ends[1]] < 0:
            raise InputError(f"the lattice {id} has no path from its start to its end")
        check_limit(int(depths.max()), 10 * MAX_SENTENCE_WORDS, f"the longest path in {id}")
        kept = np.argsort(depths, kind="stable")[np.count_nonzero(depths < 0) :]
        numbers = np.full(len(times), -1, np.int32)
        numbers[kept] = np.arange(len(kept))
        sources, targets = numbers[links.sources], numbers[links.targets]
        order = np.flatnonzero((sources >= 0) & (targets >= 0))
        order = order[np.argsort(targets[order], kind="stable")]
        ordered = links._replace(sources=sources, targets=targets).take(order)
        return cls(id, words, ordered, depths[kept], times[kept])

    def __len__(self) -> int:
        return len(self.links.sources)

    def nbest(self, count: int) -> NBest:
        """The `count` best distinct sentences, best first, with the recognizer's own scores."""
        check_limit(check_count(count, "the length of a list"), MAX_HYPOTHESES, "a list's length")
        texts, scores = zip(*islice(self._sentences(), count), strict=True)
        return NBest(self.id, texts, scores, self.reference)

    def _sentences(self) -> Iterator[tuple[str, float]]:
        """A* with exact estimates, which visits a node only once with the same words."""
        links, end = self.links, len(self.depths) - 1
        onwards = (graph := links.graph).backward(np.array([end]), viterbi=True)
        # How much worse the best path through each link is than the best one from its source.
        losses = onwards[links.sources] - (graph.scores + onwards[links.targets])
        outgoing, starts = _outgoing(links, end + 1)

        @cache
        def links_from(node: int) -> list[tuple[float, int, int, float]]:
            choices = outgoing[starts[node] : starts[node + 1]]
            own = links.acoustic[choices] + links.language[choices]
            columns = losses[choices], links.labels[choices], links.targets[choices], own
            return sorted(zip(*(column.tolist() for column in columns), strict=True))

        prefixes = _Prefixes()
        visited: set[tuple[int, int]] = set()
        arrivals = count()
        # The loss so far, a tie-breaker, the node, the rank of its link, the words, their score.
        pending = [(0.0, 0, 0, 0, 0, 0.0)]
        while pending:
            loss, _, node, rank, prefix, score = heapq.heappop(pending)
            while node != end:
                choices = links_from(node)
                if rank + 1 < len(choices):
                    worse = loss + (choices[rank + 1][0] - choices[rank][0])
                    heapq.heappush(pending, (worse, next(arrivals), node, rank + 1, prefix, score))
                _, label, node, gain = choices[rank]
                prefix = prefixes.extend(prefix, label)
                score += gain
                rank = 0
                if (node, prefix) in visited:
                    break
                visited.add((node, prefix))
            else:
                yield " ".join(self.words[label] for label in prefixes.labels(prefix)), score


class _Prefixes:
    """Numbers for sequences of words, from 0 for the empty one."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[int, int], int] = {}
        self._steps = [(0, NO_WORD)]

    def extend(self, prefix: int, label: int) -> int:
        if label == NO_WORD:
            return prefix
        number = self._numbers.setdefault((prefix, label), len(self._steps))
        if number == len(self._steps):
            self._steps.append((prefix, label))
        return number

    def labels(self, prefix: int) -> list[int]:
        labels = []
        while prefix:
            prefix, label = self._steps[prefix]
            labels.append(label)
        return labels[::-1]


def _outgoing(links: Links, nodes: int) -> tuple[Array, Array]:
    """The links in the order of their sources, and where each node's start."""
    counts = np.bincount(links.sources, minlength=nodes)
    return np.argsort(links.sources, kind="stable"), offsets_of(counts)


@kernel
def _depths(targets: Array, starts: Array, start: int, end: int) -> tuple[Array, int]:
    """Each node's depth, or -1 if it is on no path; and how many nodes a cycle leaves unordered."""
    nodes = len(starts) - 1
    waiting = np.zeros(nodes, np.int32)
    order = np.empty(nodes, np.int32)
    depths = np.full(nodes, -1, np.int32)
    depths[start] = 0
    for target in targets:
        waiting[target] += 1
    ordered = done = 0
    for node in range(nodes):
        if not waiting[node]:
            order[ordered] = node
            ordered += 1
    while done < ordered:
        node = order[done]
        done += 1
        for target in targets[starts[node] : starts[node + 1]]:
            if depths[node] >= 0:
                depths[target] = max(depths[target], depths[node] + 1)
            waiting[target] -= 1
            if not waiting[target]:
                order[ordered] = target
                ordered += 1
    for node in order[:ordered][::-1]:
        leads_on = node == end
        for target in targets[starts[node] : starts[node + 1]]:
            leads_on |= depths[target] >= 0
        if not leads_on:
            depths[node] = -1
    return depths, nodes - ordered
