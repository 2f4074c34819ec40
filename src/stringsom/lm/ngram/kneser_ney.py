"""Estimate an interpolated modified Kneser-Ney model, with the same results as KenLM's lmplz.

Whatever is read in the order of a table's rows is spilled, and comes back in blocks. Only what is
looked up at random is in memory: beside the tables, 12 bytes for each context.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from stringsom.decoding.words import START
from stringsom.lm.ngram.counting import WORDS_A_CHUNK, Corpus, count_ngrams, count_words
from stringsom.lm.ngram.table import BACKOFF, COMPACT, EXACT, PROBABILITY, Table
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.runtime.spill import Spill

_SMALL_CORPUS_DISCOUNTS = (0.5, 1.0, 1.5)
_COMPACT_FROM_WORDS = 1_000_000  # A smaller model is small anyway.


class _Order(NamedTuple):
    """For each n-gram of one order: its adjusted count, its context's row, and its probability."""

    counts: Spill
    contexts: Spill
    probabilities: Spill

    @classmethod
    def empty(cls, files: ExitStack) -> "_Order":
        return cls(*(files.enter_context(Spill(t)) for t in (np.uint32, np.int32, np.float32)))


def estimate(corpus: Corpus, order: int, n_jobs: int | None) -> tuple[Array, list[Table]]:
    """The values of the single words, and the tables of the longer n-grams."""
    with ExitStack() as files:
        orders = [_Order.empty(files) for _ in range(order)]
        tables = _count(corpus, orders, n_jobs)
        values = np.zeros((corpus.word_count, 2), np.float32)
        orders[0].probabilities.append(_word_probabilities(orders[0].counts.read_all()))
        values[:, PROBABILITY] = np.log(orders[0].probabilities.read_all())
        values[START, PROBABILITY] = 0
        for place, table in enumerate(tables):
            shorter = tables[place - 1] if place else None
            lower, own = orders[place : place + 2]
            own.contexts.extend(_contexts(table, shorter, lower.contexts))
            for part, backoffs in _interpolate(table, own, lower.probabilities):
                if shorter is None:
                    values[part, BACKOFF] = backoffs
                else:
                    shorter.write(BACKOFF, part.start, backoffs)
    return values, tables


def _count(corpus: Corpus, orders: list[_Order], n_jobs: int | None) -> list[Table]:
    """Fill in the counts of all orders, and return the blank tables."""
    value_bits = COMPACT if corpus.size >= _COMPACT_FROM_WORDS else EXACT
    tables: list[Table] = []
    with ExitStack() as files:
        seen = [files.enter_context(Spill(np.uint32)) for _ in orders[1:]] + [orders[-1].counts]
        seen[0].append(count_words(corpus))
        for place in range(1, len(orders)):
            columns = 1 if place == len(orders) - 1 else 2
            tables.append(count_ngrams(corpus, tables, (columns, value_bits), seen[place], n_jobs))
            orders[place - 1].counts.extend(_adjusted(seen[place - 1], tables[-1]))
    return tables


def _parts(count: int) -> list[slice]:
    return slices(count, WORDS_A_CHUNK)


def _blocks(spill: Spill) -> Iterator[Array]:
    return map(spill.read, _parts(len(spill)))


def _ngrams(table: Table) -> Iterator[tuple[Array, Array]]:
    """The first words and the suffixes of the rows, in blocks."""
    return (table.ngrams(np.arange(part.start, part.stop)) for part in _parts(len(table)))


def _adjusted(seen: Spill, longer: Table) -> Iterator[Array]:
    """An n-gram counts the distinct words before it, unless it starts a sentence."""
    predecessors = np.zeros(len(seen), np.uint32)
    for _, suffixes in _ngrams(longer):
        np.add.at(predecessors, suffixes, np.uint32(1))
    for part in _parts(len(seen)):
        yield np.where(predecessors[part] > 0, predecessors[part], seen.read(part))


def _discounts(blocks: Iterable[Array]) -> Array:
    """What the counts 0, 1, 2 and more give up: Chen and Goodman's estimate, where there is one."""
    tallies = (np.bincount(np.minimum(counts, 5), minlength=6)[1:5] for counts in blocks)
    seen = sum(tallies, np.zeros(4))
    if seen[:3].all():
        scale = seen[0] / (seen[0] + 2 * seen[1])
        estimates = np.arange(1, 4) - np.arange(2, 5) * scale * seen[1:] / seen[:3]
        if (estimates > 0).all():
            return np.append(0, estimates)
    return np.append(0, _SMALL_CORPUS_DISCOUNTS)


def _word_probabilities(counts: Array) -> Array:
    """What the counts give up is shared evenly by all words but START."""
    discounts = _discounts([counts]).take(counts, mode="clip")
    shares = counts - discounts + discounts.sum() / (len(counts) - 1)
    return np.asarray(shares / counts.sum(), np.float32)


def _contexts(table: Table, shorter: Table | None, shorter_contexts: Spill) -> Iterator[Array]:
    """The row of each n-gram without its last word: its first word before its suffix's context."""
    of_suffixes = shorter_contexts.read_all()
    for words, suffixes in _ngrams(table):
        yield words if shorter is None else shorter.find(words, of_suffixes.take(suffixes))[0]


def _interpolate(table: Table, own: _Order, lower: Spill) -> Iterator[tuple[slice, Array]]:
    """Write the table's probabilities. Then yield the log back-off weights of the order below."""
    discounts = _discounts(_blocks(own.counts))
    size = len(lower)
    given_up = (discounts.take(counts, mode="clip") for counts in _blocks(own.counts))
    reserved = _sums(own.contexts, given_up, np.zeros(size)).astype(np.float32)
    totals = _sums(own.contexts, _blocks(own.counts), np.zeros(size, np.uint32))
    of_suffixes = lower.read_all()
    for part, (_, suffixes) in zip(_parts(len(table)), _ngrams(table), strict=True):
        counts, contexts = own.counts.read(part), own.contexts.read(part)
        shares = counts - discounts.take(counts, mode="clip")
        shares += reserved.take(contexts) * of_suffixes.take(suffixes)
        shares /= totals.take(contexts)
        table.write(PROBABILITY, part.start, np.log(shares))
        if table.layout.columns > 1:  # There is a longer order, which needs them.
            own.probabilities.append(shares.astype(np.float32))
    for part in _parts(size):
        is_context = totals[part] > 0
        weights = np.ones(part.stop - part.start)
        yield part, np.log(np.divide(reserved[part], totals[part], out=weights, where=is_context))


def _sums(contexts: Spill, blocks: Iterable[Array], sums: Array) -> Array:
    """Add the values of n-grams to those of their contexts."""
    for rows, values in zip(_blocks(contexts), blocks, strict=True):
        np.add.at(sums, rows, values)
    return sums
