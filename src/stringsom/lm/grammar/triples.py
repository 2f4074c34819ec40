"""The class 3-gram's ratio for three words, averaged over the classes that they may have.

Most of that work is on a pair of words, as the context of one window and the end of another. Pairs
recur among a list's hypotheses, so a cache keeps the latest ones.
"""

from typing import Any, NamedTuple

import numpy as np

from stringsom.lm.morphology.lexicon import CLASSES_A_WORD, Analysis
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import EMPTY, extend, slot_of
from stringsom.runtime.jit import inline, leaf
from stringsom.runtime.lanes import convert, load_n, popcount, splat, store, total

# Its measure is the Polish lists of benchmarks/lm_accuracy.py.
_NEGLIGIBLE_CONTEXT = 0.03  # A pair of classes with less of the weight so far only backs off.

_CACHED_PAIRS = 1 << 9
_RANKS = 16  # The lanes that hold CLASSES_A_WORD.
_BLOCK = 32  # Classes to a bit mask.


class TripleTables(NamedTuple):
    """`contexts` numbers the pairs of classes that were seen, from 1, for `backoffs` and `blocks`.

    A block is a mask of the classes that were seen after a context, and then the place in
    `discounted` of the first of those.
    """

    ratios: Array
    contexts: Array
    backoffs: Array
    blocks: Array
    discounted: Array

    @classmethod
    def of(
        cls, ratios: Array, backoffs: Array, triples: Array, discounted: Array
    ) -> "TripleTables":
        """From (classes, classes) tables, and counted triples with their `discounted` ratios."""
        size = len(ratios)
        cells = np.ravel_multi_index(tuple(triples.T), (size,) * 3)
        cells, firsts = np.unique(cells, return_index=True)
        pairs, classes = np.divmod(cells, size)
        seen, of_triple = np.unique(pairs, return_inverse=True)
        contexts = np.zeros(size * size, np.int32)
        contexts[seen] = 1 + np.arange(len(seen))
        blocks = np.zeros((1 + len(seen), -(-size // _BLOCK), 2), np.uint32)
        places = (1 + of_triple) * blocks.shape[1] + classes // _BLOCK
        used, starts = np.unique(places, return_index=True)
        masks = np.add.reduceat(1 << classes % _BLOCK, starts)
        blocks.reshape(-1, 2)[used] = np.column_stack([masks, starts])
        own_backoffs = np.append(np.float32(1), backoffs.flat[seen])
        return cls(
            ratios, contexts, own_backoffs, blocks, np.append(discounted[firsts], np.float32(0))
        )


class _Cache(NamedTuple):
    """What is known of a pair of words, by slot.

    `after` is the ratio of the second word after each class of the first. Each class of the second
    has a weight of `backing_off` to that ratio. So many `counts` of `contexts` have `weights` of
    counted triples. Weights are still to be divided by the `whole`.
    """

    keys: Array
    after: Array
    backing_off: Array
    whole: Array
    counts: Array
    contexts: Array
    weights: Array
    ranks: Array  # Of each context's second class, while a slot is filled.


def score_triples(tables: TripleTables, analysis: Analysis, windows: Array, out: Array) -> None:
    """Write the ratio of each window's last word."""
    slots = min(2 * len(windows), _CACHED_PAIRS)
    most = CLASSES_A_WORD**2
    cache = _Cache(
        keys=np.full(slots, -1),
        after=np.empty((slots, _RANKS), np.float32),
        backing_off=np.empty((slots, _RANKS)),
        whole=np.empty(slots),
        counts=np.empty(slots, np.int32),
        contexts=np.empty((slots, most), np.uint32),
        weights=np.empty((slots, most), np.float32),
        ranks=np.empty(most, np.uint32),
    )
    _score_triples(tables, analysis, cache, windows, out)


@leaf
def _score_triples(
    tables: TripleTables, analysis: Analysis, cache: _Cache, windows: Array, out: Array
) -> None:
    for row in range(len(windows)):
        first, second, word = windows[row, -3], windows[row, -2], windows[row, -1]
        slot = _slot_with(tables, analysis, cache, first, second)
        counted = _counted(tables, analysis, cache, slot, np.uint32(word))
        backing_off = load_n(cache.backing_off, slot * _RANKS, _RANKS)
        whole = cache.whole[slot]
        slot = _slot_with(tables, analysis, cache, second, word)
        after = convert(load_n(cache.after, slot * _RANKS, _RANKS), np.float64)
        out[row] = (counted + total(backing_off * after)) / whole


@inline
def _slot_with(
    tables: TripleTables, analysis: Analysis, cache: _Cache, first: int, second: int
) -> Any:
    key = np.int64(first) << 32 | second
    slot = np.uint32(slot_of(extend(EMPTY, key), len(cache.keys)))
    if cache.keys[slot] != key:
        cache.keys[slot] = key
        _weigh_classes(tables.ratios, analysis, cache, slot, np.uint32(first), np.uint32(second))
        _keep_seen_contexts(tables, cache, slot)
    return slot


@inline
def _weigh_classes(
    ratios: Array, analysis: Analysis, cache: _Cache, slot: Any, first: Any, second: Any
) -> None:
    """The two words narrow down each other's classes. The pairs that matter become `contexts`."""
    classes, shares, sizes = analysis.classes, analysis.shares, analysis.sizes
    zeros = splat(0, load_n(cache.after, 0, _RANKS))
    store(cache.after, slot * _RANKS, zeros)
    store(cache.backing_off, slot * _RANKS, zeros)
    whole, count = 1e-30, np.uint64(0)
    for j in range(np.uint64(sizes[second])):
        later = np.uint32(classes[second, j])
        share = shares[second, j]
        of_class = 0.0
        for i in range(np.uint64(sizes[first])):
            earlier = np.uint32(classes[first, i])
            weight = shares[first, i] * share * ratios[earlier, later]
            cache.after[slot, i] += share * ratios[earlier, later]
            cache.contexts[slot, count] = earlier * len(ratios) + later
            cache.weights[slot, count], cache.ranks[count] = weight, j
            count += np.uint64(weight > _NEGLIGIBLE_CONTEXT * whole)
            whole, of_class = whole + weight, of_class + weight
        cache.backing_off[slot, j] = of_class
    cache.whole[slot], cache.counts[slot] = whole, count


@inline
def _keep_seen_contexts(tables: TripleTables, cache: _Cache, slot: Any) -> None:
    kept = np.uint64(0)
    for place in range(np.uint64(cache.counts[slot])):
        context = np.uint32(tables.contexts[cache.contexts[slot, place]])
        weight = cache.weights[slot, place]
        cache.backing_off[slot, cache.ranks[place]] -= weight * (1.0 - tables.backoffs[context])
        cache.contexts[slot, kept], cache.weights[slot, kept] = context, weight
        kept += np.uint64(context > 0)
    cache.counts[slot] = kept


@inline
def _counted(tables: TripleTables, analysis: Analysis, cache: _Cache, slot: Any, word: Any) -> Any:
    """The weighted ratios that counted triples give a word."""
    ratio, blocks = np.float32(0), tables.blocks
    for place in range(np.uint64(cache.counts[slot])):
        context = cache.contexts[slot, place]
        after_context = np.float32(0)
        for rank in range(np.uint64(analysis.sizes[word])):
            index = np.uint32(analysis.classes[word, rank])
            block, bit = np.uint32(index // _BLOCK), index % _BLOCK
            mask = load_n(blocks, 2 * (context * blocks.shape[1] + block), 1)
            found = blocks[context, block, 1] + total(popcount(mask & ((1 << bit) - 1)))
            is_seen = np.float32(blocks[context, block, 0] >> bit & 1)
            after_context += is_seen * analysis.shares[word, rank] * tables.discounted[found]
        ratio += cache.weights[slot, place] * after_context
    return ratio
