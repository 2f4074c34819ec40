"""The chart of CKYSOM: Eisner's cubic form of the Cocke-Younger-Kasami algorithm.

A word keeps one class throughout a tree, and the chart adds up over trees and classes together.
Each cell is a vector with a lane for each class that the head of its span may have.
"""

from typing import Any, NamedTuple

import numpy as np

from stringsom.lm.morphology.lexicon import Analysis
from stringsom.lm.morphology.sentences import ROOT
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.runtime.lanes import Lanes, load_n, maximum, multiply_add, splat, store
from stringsom.symbols.packed import offsets_of

# A longer sentence is parsed in even pieces, so the time is linear in its length.
LONGEST_PIECE = 40
LEFT, RIGHT = 0, 1

_LANES = 8
_COLUMNS = LONGEST_PIECE + 1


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
    """Cells by [head, column], for the half of the head's phrase that reaches that column.

    Column `c` lies before word `c`. `going` is about to take another dependent, and `closed` has
    stopped. `linked`, by [head, dependent], has just taken one, with a vector for each class of it;
    `arcs` is the score of that link alone. `words` are those that the cells hold, most of which
    the next hypothesis shares.
    """

    going: Array
    closed: Array
    linked: Array
    arcs: Array
    stops: Array
    words: Array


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
    cells = LONGEST_PIECE * _COLUMNS * _LANES
    halves, links = np.zeros((2, cells)), np.zeros((2, cells * _LANES))
    stops, words = np.zeros(2 * LONGEST_PIECE * _LANES), np.full(LONGEST_PIECE, -1)
    return _Chart(halves[0], halves[1], links[0], links[1], stops, words)


@inline
def _at(head: int, column: int, lane: int) -> Any:
    return np.uint64((head * _COLUMNS + column) * _LANES + lane)


@inline
def _link_at(head: int, dependent: int, rank: int, lane: int) -> Any:
    return np.uint64(((head * _COLUMNS + dependent) * _LANES + rank) * _LANES + lane)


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
    latest_change = -1
    for last in range(len(words)):
        is_new = chart.words[last] != words[last]
        if is_new:
            latest_change = last
            _start_word(chart, grammar.stops, analysis.classes[words[last]], last)
        for first in range(min(latest_change, last - 1), -1, -1):
            if is_new or chart.words[first] != words[first]:
                _look_up_arcs(chart, grammar.arcs, analysis, words, first, last)
            _fill_span(chart, analysis.sizes, words, first, last, only_best)
            _fill_span(chart, analysis.sizes, words, last, first, only_best)
    for position in range(LONGEST_PIECE):
        chart.words[position] = words[position] if position < len(words) else -1


@inline
def _start_word(chart: _Chart, stops: Array, classes: Array, head: int) -> None:
    for side in range(2):
        for rank in range(_LANES):
            chart.closed[_at(head, head + side, rank)] = stops[side, 0, classes[rank]]
            chart.going[_at(head, head + side, rank)] = 1 - stops[side, 0, classes[rank]]
            chart.stops[(2 * head + side) * _LANES + rank] = stops[side, 1, classes[rank]]


@inline
def _look_up_arcs(
    chart: _Chart, arcs: Array, analysis: Analysis, words: Array, first: int, last: int
) -> None:
    """Lanes past a word's classes keep old numbers, which nothing reads."""
    classes, shares, left, right = analysis.classes, analysis.shares, words[first], words[last]
    for i in range(min(analysis.sizes[left], _LANES)):
        for j in range(min(analysis.sizes[right], _LANES)):
            pair = arcs[np.uint32(classes[left, i]), np.uint32(classes[right, j])]
            chart.arcs[_link_at(last, first, i, j)] = pair[LEFT] * shares[left, i]
            chart.arcs[_link_at(first, last, j, i)] = pair[RIGHT] * shares[right, j]


@leaf
def _fill_span(
    chart: _Chart, sizes: Array, words: Array, head: int, end: int, only_best: bool
) -> None:
    going, closed, linked, arcs, stops, _ = chart
    side = RIGHT if end > head else LEFT
    step, zeros = 2 * side - 1, splat(0, load_n(going, 0, _LANES))
    # Two classes at a time keep the processor busy; past the last, the results go unread.
    for rank in range(0, min(sizes[words[end]], _LANES), 2):
        cell = other = zeros
        for column in range(min(head, end) + 1, max(head, end) + 1):
            outer = load_n(going, _at(head, column, 0), _LANES)
            cell = _combine(cell, outer, closed[_at(end, column, rank)], only_best)
            other = _combine(other, outer, closed[_at(end, column, rank + 1)], only_best)
        place, next_place = _link_at(head, end, rank, 0), _link_at(head, end, rank + 1, 0)
        store(linked, place, cell * load_n(arcs, place, _LANES))
        store(linked, next_place, other * load_n(arcs, next_place, _LANES))
    whole = zeros
    for last in range(head + step, end + step, step):
        cell = zeros
        for rank in range(min(sizes[words[last]], _LANES)):
            link = load_n(linked, _link_at(head, last, rank, 0), _LANES)
            cell = _combine(cell, link, closed[_at(last, end + side, rank)], only_best)
        whole = _combine(whole, cell, 1.0, only_best)
    stopped = whole * load_n(stops, (2 * head + side) * _LANES, _LANES)
    store(closed, _at(head, end + side, 0), stopped)
    store(going, _at(head, end + side, 0), whole - stopped)


@kernel
def _find_trees(
    chart: _Chart, grammar: Grammar, analysis: Analysis, codes: Array, cuts: Array, uniforms: Array
) -> Array:
    """Each word's head and the rank of its class, from the top of a filled chart down."""
    trees, options = np.empty((len(codes), 2), np.int64), np.zeros((LONGEST_PIECE + 1, _LANES))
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
