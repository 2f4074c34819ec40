"""Between tables and plain lists of n-grams, as an ARPA file has them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stringsom.lm.ngram.table import ABSENT, EXACT, KeySpace, Layout, Table
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices

_ROWS_A_BLOCK = 1 << 16


class Listed(NamedTuple):
    """N-grams of one order: int32 words, (n-grams, order), and float32 values, (n-grams, 2)."""

    words: Array
    values: Array


def tables_of(word_count: int, orders: Sequence[Listed]) -> list[Table]:
    """The tables of the orders from 2 up. Of an n-gram that is listed twice, the last counts."""
    tables: list[Table] = []
    suffixes = [np.ascontiguousarray(listed.words[:, -1]) for listed in orders]
    for place, listed in enumerate(orders):
        space = KeySpace(word_count, len(tables[-1]) if tables else word_count)
        words = [np.ascontiguousarray(longer.words[:, -2 - place]) for longer in orders[place:]]
        own, *longer = zip(words, suffixes, strict=True)
        keys = space.keys(*own)
        values = listed.values[:, : 2 if longer else 1]
        table = _table(space, keys, values)
        suffixes = [table.find(*ngrams)[0] for ngrams in longer]
        # Pruning can drop the suffix of an n-gram that it keeps. That suffix gets a blank row.
        if any(ABSENT in rows for rows in suffixes):
            pairs = zip(longer, suffixes, strict=True)
            blank = [space.keys(*ngrams)[rows == ABSENT] for ngrams, rows in pairs]
            table = _table(space, np.concatenate([keys, *blank]), values)
            suffixes = [table.find(*ngrams)[0] for ngrams in longer]
        tables.append(table)
    return tables


def listed_blocks(tables: Sequence[Table]) -> Iterator[Listed]:
    """The n-grams of the last of the tables, in blocks. The longest have back-off weights of 0."""
    table = tables[-1]
    for part in slices(len(table), _ROWS_A_BLOCK):
        first, rows = table.ngrams(np.arange(part.start, part.stop))
        values = np.zeros((len(rows), 2), np.float32)
        for column in range(table.layout.columns):
            values[:, column] = table.find(first, rows, column)[1]
        words = [first]
        for shorter in tables[-2::-1]:
            word, rows = shorter.ngrams(rows)
            words.append(word)
        is_listed = ~np.isnan(values[:, 0])
        yield Listed(np.column_stack([*words, rows])[is_listed], values[is_listed])


def _table(space: KeySpace, keys: Array, values: Array) -> Table:
    """A table of keys in any order. Those past the last of the `values` are blank."""
    order = keys.argsort()
    keys = keys[order]
    firsts = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
    if len(firsts) < len(keys):
        keys = keys[firsts]
        order = np.maximum.reduceat(order, firsts)
    blocks = slices(len(keys), _ROWS_A_BLOCK)
    layout = Layout(space, len(keys), values.shape[1], EXACT)
    table = Table.of(layout, (keys[part] for part in blocks))
    for part in blocks if len(values) else []:
        taken = values.take(order[part], axis=0, mode="clip")
        taken[order[part] >= len(values)] = np.nan
        for column, own in enumerate(taken.T):
            table.write(column, part.start, own)
    return table
