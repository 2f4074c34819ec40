"""Estimate an interpolated modified Kneser-Ney model, with the same results as KenLM's lmplz."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stringsom.decoding.words import START
from stringsom.lm.ngram.counting import WORDS_A_CHUNK, Corpus, count_ngrams, count_words
from stringsom.lm.ngram.table import BACKOFF, COMPACT, EXACT, PROBABILITY, Table
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.runtime.jit import leaf

_SMALL_CORPUS_DISCOUNTS = (0.5, 1.0, 1.5)
_COMPACT_FROM_WORDS = 1_000_000  # A smaller model is small anyway.


class _Order(NamedTuple):
    """What the next order needs of each n-gram: its probability, and its context's row."""

    probabilities: Array
    contexts: Array


def estimate(corpus: Corpus, order: int, n_jobs: int | None) -> tuple[Array, list[Table]]:
    """The values of the single words, and the tables of the longer n-grams."""
    value_bits = COMPACT if corpus.size >= _COMPACT_FROM_WORDS else EXACT
    tables: list[Table] = []
    counts = [count_words(corpus)]
    for length in range(2, order + 1):
        table, counted = count_ngrams(corpus, tables, 1 + (length < order), value_bits, n_jobs)
        _count_predecessors(table, counts[-1])
        tables.append(table)
        counts.append(counted)
        del counted  # So that each order's counts are freed as soon as they are used.

    values = np.zeros((corpus.word_count, 2), np.float32)
    lower = _Order(_word_probabilities(counts.pop(0)), np.zeros(0, np.int32))
    values[:, PROBABILITY], values[START, PROBABILITY] = np.log(lower.probabilities), 0
    for shorter, table in zip([None, *tables], tables, strict=False):
        contexts = _contexts(table, shorter, lower.contexts)
        probabilities, backoffs = _interpolate(table, counts.pop(0), contexts, lower.probabilities)
        for part in _blocks(len(backoffs)):
            if shorter is None:
                values[part, BACKOFF] = np.log(backoffs[part])
            else:
                shorter.write(BACKOFF, part.start, np.log(backoffs[part]))
        lower = _Order(probabilities, contexts)
    return values, tables


def _blocks(count: int) -> list[slice]:
    return slices(count, WORDS_A_CHUNK)


def _ngrams(table: Table) -> Iterator[tuple[slice, Array, Array]]:
    """Blocks of rows, with their first words and their suffixes."""
    for part in _blocks(len(table)):
        yield part, *table.ngrams(np.arange(part.start, part.stop))


def _count_predecessors(longer: Table, counts: Array) -> None:
    """Let each n-gram count the distinct words before it, unless it starts a sentence."""
    predecessors = np.zeros(len(counts), np.uint32)
    for _, _, suffixes in _ngrams(longer):
        np.add.at(predecessors, suffixes, np.uint32(1))
    np.copyto(counts, predecessors, where=predecessors > 0)


def _discounts(counts: Array) -> Array:
    """What the counts 0, 1, 2 and more give up: Chen and Goodman's estimate, where there is one."""
    seen = np.array([np.count_nonzero(counts == count) for count in (1, 2, 3, 4)])
    if seen[:3].all():
        scale = seen[0] / (seen[0] + 2 * seen[1])
        estimates = np.arange(1, 4) - np.arange(2, 5) * scale * seen[1:] / seen[:3]
        if (estimates > 0).all():
            return np.append(0, estimates)
    return np.append(0, _SMALL_CORPUS_DISCOUNTS)


def _word_probabilities(counts: Array) -> Array:
    """What the counts give up is shared evenly by all words but START."""
    discounts = _discounts(counts)[np.minimum(counts, 3)]
    shares = counts - discounts + discounts.sum() / (len(counts) - 1)
    return np.asarray(shares / counts.sum(), np.float32)


def _contexts(table: Table, shorter: Table | None, shorter_contexts: Array) -> Array:
    """The row of each n-gram without its last word: its first word before its suffix's context."""
    contexts = np.empty(len(table), np.int32)
    for part, words, suffixes in _ngrams(table):
        contexts[part] = (
            words if shorter is None else shorter.find(words, shorter_contexts[suffixes])[0]
        )
    return contexts


def _interpolate(table: Table, counts: Array, contexts: Array, lower: Array) -> tuple[Array, Array]:
    """Write the table's probabilities. Return them, and the back-off weights of the order below."""
    discounts, sums = _discounts(counts), np.zeros((len(lower), 2))
    _sum_by_context(contexts, counts, discounts, sums)
    probabilities = counts.view(np.float32)  # Each takes the place of its count.
    for part, _, suffixes in _ngrams(table):
        (totals, reserved), own = sums.take(contexts[part], axis=0).T, counts[part]
        discounted = own - discounts[np.minimum(own, 3)]
        probabilities[part] = (discounted + reserved * lower[suffixes]) / totals
        table.write(PROBABILITY, part.start, np.log(probabilities[part]))
    totals, reserved = sums.T
    return probabilities, np.divide(reserved, totals, out=np.ones_like(lower), where=totals > 0)


@leaf
def _sum_by_context(contexts: Array, counts: Array, discounts: Array, sums: Array) -> None:
    """Add up the counts after each context, and what they give up."""
    for row in range(len(counts)):
        context = np.uint32(contexts[row])
        sums[context, 0] += counts[row]
        sums[context, 1] += discounts[min(counts[row], 3)]
