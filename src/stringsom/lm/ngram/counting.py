"""Count the n-grams of a corpus, one order at a time, with little in memory but the result.

Each chunk of sentences gives a sorted run of keys and their counts, which is spilled. The runs are
then merged a range of keys at a time. Both steps run on threads or on the active Dask cluster.
Only the caller's process reads and writes the spill, so workers need no shared disk.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stringsom.decoding.words import END, START
from stringsom.errors import check_limit
from stringsom.lm.ngram.table import ABSENT, MAX_NGRAMS, KeySpace, Layout, Table
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices, slices_by_cost, stream_chunks, thread_count
from stringsom.runtime.progress import track
from stringsom.runtime.spill import Spill
from stringsom.symbols.packed import Packed

WORDS_A_CHUNK = 1 << 18

_MOST_THREADS = 4  # Each takes memory, and more would wait for the one that spills.
_COUNTED = np.dtype([("key", np.uint64), ("count", np.uint32)])


class Corpus(NamedTuple):
    """Sentences, and the number among a model's `word_count` words that each code stands for."""

    sentences: Packed
    numbers: Array
    word_count: int

    @property
    def size(self) -> int:
        """The number of words, with the END of each sentence."""
        return len(self.sentences.codes) + len(self.sentences)

    def parts(self) -> list[slice]:
        """The sentences of each chunk."""
        return slices_by_cost(self.sentences.lengths + 1, WORDS_A_CHUNK)

    def words(self, part: slice) -> Array:
        """Some sentences in a row, each between a START and an END."""
        chunk = self.sentences[part]
        boundaries = np.tile(np.array([START, END], np.int32), len(chunk))
        return np.insert(self.numbers[chunk.codes], chunk.offsets.repeat(2)[1:-1], boundaries)


def count_words(corpus: Corpus) -> Array:
    """How often each word is to be predicted, which START never is."""
    check_limit(corpus.size, MAX_NGRAMS, "the number of words to train on")
    counts = np.zeros(corpus.word_count, np.int64)
    for part in corpus.parts():
        np.add.at(counts, corpus.words(part), 1)
    counts[START] = 0
    return counts


def count_ngrams(
    corpus: Corpus,
    shorter: Sequence[Table],
    value_shape: tuple[int, int],
    counts: Spill,
    n_jobs: int | None,
) -> Table:
    """A blank table of the n-grams one word longer than `shorter`; its rows' `counts` are spilled.

    `value_shape` is the number of values in a row, and the bits of each.
    """
    space = KeySpace(corpus.word_count, len(shorter[-1]) if shorter else corpus.word_count)
    with Spill(_COUNTED) as merged:
        with Spill(_COUNTED) as runs:
            cuts = _write_runs(corpus, shorter, space, runs, n_jobs)
            _merge_runs(runs, cuts, merged, n_jobs)

        def keys() -> Iterator[Array]:
            for part in slices(len(merged), WORDS_A_CHUNK):
                block = merged.read(part)
                counts.append(block["count"])
                yield block["key"]

        return Table.of(Layout(space, len(merged), *value_shape), keys())


def _write_runs(
    corpus: Corpus, shorter: Sequence[Table], space: KeySpace, runs: Spill, n_jobs: int | None
) -> list[list[int]]:
    """Spill the runs, and return where each range of keys starts in each: (ranges + 1, runs)."""
    parts, cuts = corpus.parts(), []
    # Keys are spread evenly, so a range has about as many as a chunk.
    lowest_keys = np.arange(len(parts), dtype=np.uint64) * np.uint64((2**64 - 1) // len(parts))
    counted = _stream(_count, map(corpus.words, parts), len(parts), (shorter, space), n_jobs)
    for run in track(counted, f"Counting {len(shorter) + 2}-grams", len(parts)):
        cuts.append(len(runs) + np.append(run["key"].searchsorted(lowest_keys), len(run)))
        runs.append(run)
    return list(np.transpose(cuts).tolist())


def _merge_runs(runs: Spill, cuts: list[list[int]], merged: Spill, n_jobs: int | None) -> None:
    ranges = (runs.read(*map(slice, starts, stops)) for starts, stops in pairwise(cuts))
    blocks = _stream(_add_up, ranges, len(cuts) - 1, (), n_jobs)
    merged.extend(track(blocks, "Merging counts", len(cuts) - 1))


def _stream(
    work: Callable[..., Array],
    chunks: Iterator[Array],
    count: int,
    shared: tuple[object, ...],
    n_jobs: int | None,
) -> Iterator[Array]:
    """A lone chunk is not worth a thread, let alone a cluster."""
    if count == 1:
        return iter([work(*shared, next(chunks))])
    threads = min(thread_count(n_jobs), _MOST_THREADS)
    return stream_chunks(work, chunks, *shared, n_jobs=threads, distribute=True)


def _count(shorter: Sequence[Table], space: KeySpace, words: Array) -> Array:
    suffixes = _as_suffixes(words, words)
    for table in shorter:
        suffixes = _as_suffixes(table.find(words[: len(suffixes)], suffixes)[0], words)
    is_whole = suffixes != ABSENT
    keys = space.keys(words[: len(suffixes)][is_whole], suffixes[is_whole])
    return _counted(*np.unique(keys, return_counts=True))


def _as_suffixes(rows: Array, words: Array) -> Array:
    """The row that follows each word, given the one that starts at each. Nothing precedes START."""
    return np.where(words[1 : len(rows)] == START, np.int32(ABSENT), rows[1:])


def _add_up(pieces: Array) -> Array:
    keys = np.ascontiguousarray(pieces["key"])
    order = keys.argsort()
    keys = keys[order]
    firsts = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
    return _counted(keys[firsts], np.add.reduceat(pieces["count"][order], firsts))


def _counted(keys: Array, counts: Array) -> Array:
    counted = np.empty(len(keys), _COUNTED)
    counted["key"], counted["count"] = keys, counts
    return counted
