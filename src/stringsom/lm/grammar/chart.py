"""The chart of CKYSOM: Eisner's cubic form of the Cocke-Younger-Kasami algorithm.

A word keeps one class throughout a tree, and the chart adds up over trees and classes together.
Each cell is a vector with a lane for each class that the head of its span may have.
"""

from typing import Any, NamedTuple

import numpy as np

from stringsom.lm.morphology.lexicon import Analysis
from stringsom.lm.morphology.sentences import ROOT
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import aligned_zeros
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import Lanes, convert, load_n, maximum, multiply_add, splat, store
from stringsom.symbols.packed import offsets_of

# A longer sentence is parsed in even pieces, so the time is linear in its length.
LONGEST_PIECE = 40
LEFT, RIGHT = 0, 1

_LANES = 8
_QUAD = 4
# A slot is a position and a rank among its word's classes. The spare ones keep rows from falling on
# the same lines of the processor's cache.
_SLOTS = (LONGEST_PIECE + 1) * _LANES
_LINK_SLOTS = _SLOTS + _QUAD


class Grammar(NamedTuple):
    """Float32 tables by class. A side is LEFT or RIGHT of the head.

    `arcs[first, second, side]` is P(dependent | head) / P(dependent) for two classes in the order
    of the sentence, of which the dependent is on that side. `roots` is the same for the root.
    `stops[side, has_dependents, head]` is the probability of taking no further dependent.
    """

    arcs: Array
    roots: Array
    stops: Array


class _Chart(NamedTuple):
    """Cells by [column, head], for the half of the head's phrase that reaches that column.

    Column `c` lies before word `c`. `going` is about to take another dependent, and `closed` has
    stopped. `linked`, by [head, dependent], has just taken one, with a vector for each class of it;
    `arcs` is the score of that link alone. `words` are those that the cells hold, most of which
    the next hypothesis shares.

    Loops of uneven length are mispredicted, so the classes of a word go four at a time. `quads`
    has the first slot of each four, and `first_quads` where each word's are among those.
    """

    going: Array
    closed: Array
    linked: Array
    arcs: Array
    stops: Array
    shares: Array
    quads: Array
    first_quads: Array
    words: Array
    changes: Array  # For each position, the latest one up to it whose word is new.


def sentence_scores(grammar: Grammar, analysis: Analysis, codes: Array, offsets: Array) -> Array:
    """The log of the summed scores of all trees of each sentence."""
    owners, cuts = _pieces(offsets)
    sums = np.empty(len(owners))
    _sum_trees(_new_chart(), grammar, analysis, codes, cuts, sums)
    return np.bincount(owners, np.log(sums.clip(1e-300, 1e300)), len(offsets) - 1)


def find_trees(
    grammar: Grammar,
    analysis: Analysis,
    codes: Array,
    offsets: Array,
    random: np.random.Generator | None = None,
) -> tuple[Array, Array]:
    """The head, by its place in `codes`, and the class of each word.

    The tree is the best one or, given `random`, one drawn by its probability.
    """
    uniforms = random.random((len(codes), 2)) if random else np.zeros((0, 2))
    trees = _find_trees(_new_chart(), grammar, analysis, codes, _pieces(offsets)[1], uniforms)
    return trees[:, 0], analysis.classes[codes, trees[:, 1]]


def _pieces(offsets: Array) -> tuple[Array, Array]:
    """The sentence that each piece is from, and the offsets of the pieces."""
    lengths = np.diff(offsets)
    counts = -(-lengths // LONGEST_PIECE)
    owners = np.arange(len(counts)).repeat(counts)
    ranks = np.arange(len(owners)) - offsets_of(counts)[owners]
    starts = offsets[owners] + ranks * lengths[owners] // counts[owners]
    return owners, np.append(starts, offsets[-1])


def _new_chart() -> _Chart:
    halves, links = (LONGEST_PIECE + 1) * _SLOTS, LONGEST_PIECE * _LINK_SLOTS * _LANES
    sizes = halves, halves, links
    going, closed, linked = (aligned_zeros((size,), np.float64) for size in sizes)
    arcs = aligned_zeros((links,), np.float32)
    stops = np.zeros(2 * _SLOTS)
    shares = np.zeros(_SLOTS)
    quads, first_quads, words, changes = np.full((4, _SLOTS // _QUAD), -1)
    return _Chart(going, closed, linked, arcs, stops, shares, quads, first_quads, words, changes)


@inline
def _at(head: int, column: int, lane: int) -> Any:
    return np.uint64(column * _SLOTS + head * _LANES + lane)


@inline
def _link_at(head: int, dependent: int, rank: int, lane: int) -> Any:
    return np.uint64((head * _LINK_SLOTS + dependent * _LANES + rank) * _LANES + lane)


@inline
def _combine(so_far: Lanes, cell: Lanes, factor: float, only_best: bool) -> Lanes:
    return maximum(so_far, cell * factor) if only_best else multiply_add(cell, factor, so_far)


@leaf
def _sum_trees(
    chart: _Chart, grammar: Grammar, analysis: Analysis, codes: Array, cuts: Array, sums: Array
) -> None:
    for piece in range(len(sums)):
        words = codes[cuts[piece] : cuts[piece + 1]]
        _fill(chart, grammar, analysis, words, False)
        sums[piece] = 0
        for head in range(len(words)):
            for rank in range(min(analysis.sizes[words[head]], _LANES)):
                sums[piece] += _rooted(chart, grammar, analysis, words, head, rank)


@inline
def _rooted(
    chart: _Chart, grammar: Grammar, analysis: Analysis, words: Array, head: int, rank: int
) -> Any:
    """The score of the trees whose root is this word in this class."""
    halves = chart.closed[_at(head, 0, rank)] * chart.closed[_at(head, len(words), rank)]
    index, share = analysis.classes[words[head], rank], analysis.shares[words[head], rank]
    return halves * share * grammar.roots[index]


@leaf
def _fill(
    chart: _Chart, grammar: Grammar, analysis: Analysis, words: Array, only_best: bool
) -> None:
    """Fill the chart with sums, or maxima, but for the spans that hold the same words already."""
    changes, quads = chart.changes, 0
    for last in range(len(words)):
        is_new = chart.words[last] != words[last]
        changes[last] = last if is_new else changes[last - 1] if last else -1
        if is_new:
            _start_word(chart, grammar.stops, analysis, words[last], last)
        for first in range(last):
            if is_new or changes[first] == first:
                _look_up_arcs(chart, grammar.arcs, analysis, words, first, last)
        chart.first_quads[last] = quads
        for rank in range(0, min(analysis.sizes[words[last]], _LANES), _QUAD):
            chart.quads[quads] = last * _LANES + rank
            quads += 1
    chart.first_quads[len(words)] = quads
    for position in range(LONGEST_PIECE):
        chart.words[position] = words[position] if position < len(words) else -1
    for width in range(1, len(words)):
        for last in range(width, len(words)):
            if changes[last] >= last - width:
                _link(chart, last - width, last, only_best)
                _link(chart, last, last - width, only_best)
        for last in range(width, len(words)):
            if changes[last] >= last - width:
                _complete(chart, last - width, last, RIGHT, only_best)
                _complete(chart, last, last - width, LEFT, only_best)


@inline
def _start_word(chart: _Chart, stops: Array, analysis: Analysis, word: int, head: int) -> None:
    for rank in range(_LANES):
        index = analysis.classes[word, rank]
        chart.shares[head * _LANES + rank] = analysis.shares[word, rank]
        for side in range(2):
            chart.closed[_at(head, head + side, rank)] = stops[side, 0, index]
            chart.going[_at(head, head + side, rank)] = 1 - stops[side, 0, index]
            chart.stops[_at(head, side, rank)] = stops[side, 1, index]


@inline
def _look_up_arcs(
    chart: _Chart, arcs: Array, analysis: Analysis, words: Array, first: int, last: int
) -> None:
    """Ranks past a word's classes keep old numbers, which its shares of 0 cancel."""
    classes = analysis.classes
    left = np.uint32(words[first])
    right = np.uint32(words[last])
    for i in range(min(analysis.sizes[left], _LANES)):
        for j in range(min(analysis.sizes[right], _LANES)):
            pair = arcs[
                np.uint32(classes[left, np.uint32(i)]), np.uint32(classes[right, np.uint32(j)])
            ]
            chart.arcs[_link_at(last, first, i, j)] = pair[LEFT]
            chart.arcs[_link_at(first, last, j, i)] = pair[RIGHT]


@inline
def _link(chart: _Chart, head: int, end: int, only_best: bool) -> None:
    """Let the head take the word at `end`, wherever between them their phrases meet."""
    going, closed = chart.going, chart.closed
    for quad in range(chart.first_quads[np.uint64(end)], chart.first_quads[np.uint64(end + 1)]):
        slot = chart.quads[np.uint64(quad)]
        a = b = c = d = splat(0, load_n(going, 0, _LANES))
        for column in range(min(head, end) + 1, max(head, end) + 1):
            outer = load_n(going, _at(head, column, 0), _LANES)
            a = _combine(a, outer, closed[_at(0, column, slot)], only_best)
            b = _combine(b, outer, closed[_at(0, column, slot + 1)], only_best)
            c = _combine(c, outer, closed[_at(0, column, slot + 2)], only_best)
            d = _combine(d, outer, closed[_at(0, column, slot + 3)], only_best)
        _store_link(chart, head, slot, a)
        _store_link(chart, head, slot + 1, b)
        _store_link(chart, head, slot + 2, c)
        _store_link(chart, head, slot + 3, d)


@inline
def _store_link(chart: _Chart, head: int, slot: int, cell: Lanes) -> None:
    place = _link_at(head, 0, slot, 0)
    arcs = convert(load_n(chart.arcs, place, _LANES), np.float64)
    store(chart.linked, place, cell * arcs * chart.shares[np.uint64(slot)])


@inline
def _complete(chart: _Chart, head: int, end: int, side: int, only_best: bool) -> None:
    """Let the head's outermost dependent, whichever it is, reach to `end`."""
    first, stop = min(head, end) + side, max(head, end) + side
    a = b = c = d = splat(0, load_n(chart.going, 0, _LANES))
    for quad in range(chart.first_quads[np.uint64(first)], chart.first_quads[np.uint64(stop)]):
        slot = chart.quads[np.uint64(quad)]
        a = _reach(chart, a, head, slot, end + side, only_best)
        b = _reach(chart, b, head, slot + 1, end + side, only_best)
        c = _reach(chart, c, head, slot + 2, end + side, only_best)
        d = _reach(chart, d, head, slot + 3, end + side, only_best)
    whole = maximum(maximum(a, b), maximum(c, d)) if only_best else (a + b) + (c + d)
    stopped = whole * load_n(chart.stops, _at(head, side, 0), _LANES)
    store(chart.closed, _at(head, end + side, 0), stopped)
    store(chart.going, _at(head, end + side, 0), whole - stopped)


@inline
def _reach(
    chart: _Chart, so_far: Lanes, head: int, slot: int, column: int, only_best: bool
) -> Lanes:
    link = load_n(chart.linked, _link_at(head, 0, slot, 0), _LANES)
    return _combine(so_far, link, chart.closed[_at(0, column, slot)], only_best)


@kernel
def _find_trees(
    chart: _Chart, grammar: Grammar, analysis: Analysis, codes: Array, cuts: Array, uniforms: Array
) -> Array:
    """Each word's head and the rank of its class, from the top of a filled chart down."""
    trees = np.empty((len(codes), 2), np.int64)
    options = np.zeros((LONGEST_PIECE + 1, _LANES))
    for piece in range(len(cuts) - 1):
        start, words = cuts[piece], codes[cuts[piece] : cuts[piece + 1]]
        _fill(chart, grammar, analysis, words, len(uniforms) == 0)
        for head in range(len(words)):
            for rank in range(min(analysis.sizes[words[head]], _LANES)):
                options[head, rank] = _rooted(chart, grammar, analysis, words, head, rank)
        root, rank = _choose(options, uniforms[start : start + 1, 0], 0)
        trees[start + root, 0], trees[start + root, 1] = ROOT, rank
        halves, done = [(root, 0), (root, len(words) - 1)], start
        while halves:
            head, end = halves.pop()
            if head != end:
                done += 1
                half = head, end, trees[start + head, 1]
                last, rank, column = _split(
                    chart, analysis.sizes, words, half, options, uniforms[done : done + 1]
                )
                trees[start + last, 0], trees[start + last, 1] = start + head, rank
                side = RIGHT if end > head else LEFT
                halves.extend([(last, end), (last, column - 1 + side), (head, column - side)])
    return trees


@leaf
def _split(
    chart: _Chart,
    sizes: Array,
    words: Array,
    half: tuple[int, int, int],
    options: Array,
    uniforms: Array,
) -> tuple[int, int, int]:
    """A half tree's outermost dependent, the rank of its class, and where its phrase begins."""
    head, end, lane = half
    side = RIGHT if end > head else LEFT
    for last in range(min(head, end) + side, max(head, end) + side):
        for rank in range(min(sizes[words[last]], _LANES)):
            link = chart.linked[_link_at(head, last, rank, lane)]
            options[last, rank] = link * chart.closed[_at(last, end + side, rank)]
    last, rank = _choose(options, uniforms[:, 0], end)
    for column in range(min(head, last) + 1, max(head, last) + 1):
        inner = chart.closed[_at(last, column, rank)]
        options[column, 0] = chart.going[_at(head, column, lane)] * inner
    return last, rank, _choose(options, uniforms[:, 1], max(head, last))[0]


@leaf
def _choose(options: Array, uniform: Array, fallback: int) -> tuple[int, int]:
    """The largest of `options` or, given a `uniform`, one drawn by weight. This clears them."""
    left = 0.0
    if len(uniform):
        for weight in options.flat:
            left += uniform[0] * weight
    chosen, best = (fallback, 0), 0.0
    for word in range(len(options)):
        for rank in range(_LANES):
            weight, options[word, rank] = options[word, rank], 0
            if weight > best and left >= 0:
                chosen = word, rank
                if len(uniform):
                    left -= weight
                else:
                    best = weight
    return chosen
