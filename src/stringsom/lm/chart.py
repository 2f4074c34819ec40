"""The chart of CKYSOM: Eisner's cubic form of the Cocke-Younger-Kasami algorithm.

A word keeps one class throughout a tree, and the chart adds up over trees and classes together.
Each cell is a vector with a lane for each class that the head of its span may have.
"""

from typing import NamedTuple

import numpy as np

from stringsom.lm.lexicon import Analysis
from stringsom.lm.sentences import ROOT
from stringsom.metrics.lanes import Lanes, load_n, maximum, multiply_add, splat, store
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel

# A longer sentence is parsed in even pieces, so the time is linear in its length.
LONGEST_PIECE = 40
LEFT, RIGHT = 0, 1

_LANES = 8


class Grammar(NamedTuple):
    """Float32 tables by class. A side is LEFT or RIGHT of the head.

    `arcs[side, dependent, head]` is P(dependent | head) / P(dependent), and `roots` the same for
    the root. `stops[side, has_dependents, head]` is the probability of taking no further one.
    """

    arcs: Array
    roots: Array
    stops: Array


class _Chart(NamedTuple):
    """Cells by [head, far end of the span], for the half of the head's tree on that side.

    `going` is about to take another dependent and `closed` has stopped; the one-word spans of
    both are kept by side in two extra columns. `linked` has just taken
    the word at the far end, with a vector for each class of that word.
    """

    going: Array
    closed: Array
    linked: Array


@kernel
def sentence_scores(grammar: Grammar, analysis: Analysis, codes: Array, offsets: Array) -> Array:
    """The log of the summed scores of all trees of each sentence."""
    scores, chart = np.zeros(len(offsets) - 1), _new_chart()
    for sentence in range(len(scores)):
        first, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        pieces = -(-length // LONGEST_PIECE)
        for piece in range(pieces):
            words = codes[first + piece * length // pieces : first + (piece + 1) * length // pieces]
            scores[sentence] += np.log(
                max(_fill(chart, grammar, analysis, words, np.bool_(False)), 1e-300)
            )
    return scores


@kernel
def find_trees(
    grammar: Grammar, analysis: Analysis, codes: Array, offsets: Array, chances: Array
) -> tuple[Array, Array]:
    """The head and the class of each word: in the best tree, or if `chances` has a uniform random
    number for every two choices a word, in a tree drawn by its probability.
    """
    heads, classes = np.empty(len(codes), np.int64), np.empty(len(codes), np.int32)
    chart = _new_chart()
    for sentence in range(len(offsets) - 1):
        first, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        pieces = -(-length // LONGEST_PIECE)
        for piece in range(pieces):
            start, stop = first + piece * length // pieces, first + (piece + 1) * length // pieces
            words = codes[start:stop]
            _fill(chart, grammar, analysis, words, len(chances) == 0)
            tree = _trace(chart, grammar, analysis, words, chances[2 * start : 2 * stop])
            for word in range(len(words)):
                head = tree[word, 0]
                heads[start + word] = head if head == ROOT else head + start - first
                classes[start + word] = analysis.classes[words[word], tree[word, 1]]
    return heads, classes


@inline
def _new_chart() -> _Chart:
    shape = LONGEST_PIECE, LONGEST_PIECE + 2, _LANES
    return _Chart(np.zeros(shape), np.zeros(shape), np.zeros((*shape, _LANES)))


@inline
def _end(head: int, end: int, side: int) -> int:
    """The second index of a cell in `going` and `closed`."""
    return LONGEST_PIECE + side if head == end else end


@inline
def _at(head: int, end: int) -> int:
    """Where the cell [head, end] starts."""
    return (head * (LONGEST_PIECE + 2) + end) * _LANES


@inline
def _combine(so_far: Lanes, cell: Lanes, factor: float, only_best: bool) -> Lanes:
    return maximum(so_far, cell * factor) if only_best else multiply_add(cell, factor, so_far)


@kernel
def _fill(
    chart: _Chart, grammar: Grammar, analysis: Analysis, words: Array, only_best: bool
) -> float:
    """Fill the chart with sums, or maxima, and return the sum over its roots."""
    going, closed, linked = chart
    arcs, roots, stops = grammar
    classes, shares, sizes = analysis.classes, analysis.shares, analysis.sizes
    zeros = splat(0, load_n(going, 0, _LANES))
    stopping, gathered = np.zeros((len(words), 2, _LANES)), np.zeros(_LANES)
    for head in range(len(words)):
        for side in range(2):
            for rank in range(_LANES):
                index = classes[words[head], rank]
                closed[head, LONGEST_PIECE + side, rank] = stops[side, 0, index]
                going[head, LONGEST_PIECE + side, rank] = 1 - stops[side, 0, index]
                stopping[head, side, rank] = stops[side, 1, index]
    for length in range(1, len(words)):
        for span in range(2 * (len(words) - length)):
            side = span & 1
            step = 2 * side - 1
            head = (span >> 1) + length * (1 - side)
            end = head + step * length
            word, dependent = words[head], words[end]
            for rank in range(min(sizes[dependent], _LANES)):
                cell = zeros
                for split in range(head, end, step):
                    inner = closed[end, _end(end, split + step, 1 - side), rank]
                    outer = load_n(going, _at(head, _end(head, split, side)), _LANES)
                    cell = _combine(cell, outer, inner, only_best)
                for lane in range(_LANES):
                    gathered[lane] = arcs[
                        side, classes[dependent, rank], np.uint32(classes[word, lane])
                    ]
                cell = cell * load_n(gathered, 0, _LANES) * shares[dependent, rank]
                store(linked, (_at(head, end) + rank) * _LANES, cell)
            cell = zeros
            for last in range(head + step, end + step, step):
                for rank in range(min(sizes[words[last]], _LANES)):
                    link = load_n(linked, (_at(head, last) + rank) * _LANES, _LANES)
                    cell = _combine(
                        cell, link, closed[last, _end(last, end, side), rank], only_best
                    )
            stopped = cell * load_n(stopping, (2 * head + side) * _LANES, _LANES)
            store(closed, _at(head, end), stopped)
            store(going, _at(head, end), cell - stopped)
    whole = 0.0
    for head, word in enumerate(words):
        for rank in range(min(sizes[word], _LANES)):
            whole += (
                _halves(closed, head, len(words), rank)
                * shares[word, rank]
                * roots[classes[word, rank]]
            )
    return whole


@inline
def _halves(closed: Array, head: int, length: int, rank: int) -> float:
    left, right = _end(head, 0, LEFT), _end(head, length - 1, RIGHT)
    return float(closed[head, left, rank] * closed[head, right, rank])


@kernel
def _trace(
    chart: _Chart, grammar: Grammar, analysis: Analysis, words: Array, chances: Array
) -> Array:
    """Each word's head and the rank of its class, from the top of a filled chart down."""
    going, closed, linked = chart
    tree, options = np.empty((len(words), 2), np.int64), np.zeros((len(words), _LANES))
    for head, word in enumerate(words):
        for rank in range(min(analysis.sizes[word], _LANES)):
            as_root = analysis.shares[word, rank] * grammar.roots[analysis.classes[word, rank]]
            options[head, rank] = _halves(closed, head, len(words), rank) * as_root
    root, rank = _choose(options, chances[:1], np.int64(0))
    tree[root, 0], tree[root, 1] = ROOT, rank
    halves, choices = [(root, np.int64(0)), (root, len(words) - 1)], 1
    while halves:
        head, end = halves.pop()
        if head == end:
            continue
        side = np.int64(end > head)
        step, lane = 2 * side - 1, tree[head, 1]
        for last in range(head + step, end + step, step):
            for rank in range(min(analysis.sizes[words[last]], _LANES)):
                options[last, rank] = (
                    linked[head, last, rank, lane] * closed[last, _end(last, end, side), rank]
                )
        last, rank = _choose(options, chances[choices : choices + 1], end)
        tree[last, 0], tree[last, 1] = head, rank
        for split in range(head, last, step):
            inner = closed[last, _end(last, split + step, 1 - side), rank]
            options[split, 0] = going[head, _end(head, split, side), lane] * inner
        split, _ = _choose(options, chances[choices + 1 : choices + 2], head)
        choices += 2
        halves.extend([(last, end), (last, split + step), (head, split)])
    return tree


@kernel
def _choose(options: Array, chance: Array, fallback: int) -> tuple[int, int]:
    """The largest of `options` or, given a chance, one drawn by weight. This clears them."""
    left = chance[0] * options.sum() if len(chance) else 0.0
    chosen, best = (fallback, 0), 0.0
    for word in range(len(options)):
        for rank in range(_LANES):
            weight, options[word, rank] = options[word, rank], 0
            if weight > best and left >= 0:
                chosen = word, rank
                if len(chance):
                    left -= weight
                else:
                    best = weight
    return chosen
