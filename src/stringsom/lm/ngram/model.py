"""A back-off n-gram model: the one in an ARPA file, or one estimated with Kneser-Ney smoothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from stringsom.decoding.words import BOUNDARIES, START, words_of
from stringsom.errors import InputError, check_count, check_limit
from stringsom.lm.ngram.counting import Corpus
from stringsom.lm.ngram.kneser_ney import estimate
from stringsom.lm.ngram.listing import Listed, listed_blocks, tables_of
from stringsom.lm.ngram.table import ABSENT, BACKOFF, PROBABILITY, KeySpace, Table
from stringsom.lm.ngram.vocabulary import SPECIAL_WORDS, Vocabulary, hash_words
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import leaf
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.packed import Packed

MAX_ORDER = 10


@dataclass(frozen=True, eq=False)
class NGram(Saveable):
    """N-grams of all orders, with their natural-log probabilities and back-off weights.

    `values` has those of the single words, as float32 (words, 2), and `tables` the rest.
    """

    vocabulary: Vocabulary
    values: Array
    tables: list[Table]

    @classmethod
    def train(
        cls,
        sentences: Packed,
        order: int = 3,
        n_jobs: int | None = 1,
        pieces: tuple[Sequence[str], Array] | None = None,
    ) -> Self:
        """Estimate an interpolated modified Kneser-Ney model from the result of `tokenize`.

        With `pieces`, which is the result of `number` for a piece of each word, it models those.

        >>> from stringsom.decoding.words import tokenize
        >>> NGram.train(tokenize(["a b", "a c"]), order=2).words
        ['<s>', '</s>', '<unk>', 'a', 'b', 'c']
        """
        check_order(order)
        if not len(sentences.codes):
            raise InputError("there are no words to train on")
        words, places = pieces or (own := words_of(sentences), np.arange(len(own)))
        numbers = np.r_[: len(BOUNDARIES), len(SPECIAL_WORDS) + places].astype(np.int32)
        words = [*SPECIAL_WORDS, *words]
        values, tables = estimate(Corpus(sentences, numbers, len(words)), order, n_jobs)
        return cls(Vocabulary.of(words, values[:, PROBABILITY]), values, tables)

    @classmethod
    def of_lists(cls, words: Sequence[str], values: Array, longer: Sequence[Listed]) -> Self:
        """From words that start with SPECIAL_WORDS, their values, and the orders from 2 up."""
        vocabulary = Vocabulary.of(words, values[:, PROBABILITY])
        return cls(vocabulary, values, tables_of(len(words), longer))

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return len(self.tables) + 1

    @property
    def words(self) -> list[str]:
        """The words, of which the first are SPECIAL_WORDS."""
        return self.vocabulary.words

    @property
    def size(self) -> int:
        """The number of n-grams of all orders."""
        return len(self.values) + sum(map(len, self.tables))

    def listed(self, order: int) -> Iterator[Listed]:
        """The n-grams of one order, in blocks."""
        if order == 1:
            return iter([Listed(np.arange(len(self.values))[:, None], self.values)])
        return listed_blocks(self.tables[: order - 1])

    def number(self, words: Sequence[str]) -> Array:
        """The int32 number of each normalised word, or UNKNOWN."""
        return self.vocabulary.number(hash_words(words))

    def log_probabilities(self, numbers: Array, windows: Array) -> Array:
        """Log P(last word | those before) for int32 windows of indices into `numbers`."""
        ngrams, *before = (numbers.take(column) for column in windows.T[: -self.order - 1 : -1])
        scores: Array = self.values.take(ngrams, axis=0)[:, PROBABILITY].copy()
        if not before:
            return scores
        contexts = before[0]
        backoffs = self.values.take(before[0], axis=0)[:, BACKOFF].copy()
        for place, words in enumerate(before):
            if place:
                contexts = np.where(before[place - 1] == START, np.int32(ABSENT), contexts)
                contexts, backoffs = self.tables[place - 1].find(words, contexts, BACKOFF)
            ngrams, found = self.tables[place].find(words, ngrams)
            _back_off(scores, found, backoffs)
        return scores

    @classmethod
    def _from_state(cls, state: State) -> Self:
        if "grams" in state:
            return cls._from_format_2(**state)
        words = rows = checked_type(state["vocabulary"], Vocabulary).size
        checked_array(state["values"], np.float32, [words, 2])
        tables = [checked_type(table, Table) for table in state["tables"]]
        for table in tables:
            layout = table.layout
            columns = 1 if table is tables[-1] else 2
            if layout.space != KeySpace(words, rows) or layout.columns != columns:
                raise ValueError("the n-grams do not fit their words")
            rows = layout.rows
        if words < len(SPECIAL_WORDS) or len(tables) >= MAX_ORDER:
            raise ValueError("the n-grams do not fit their words")
        return cls(state["vocabulary"], state["values"], tables)

    @classmethod
    def _from_format_2(cls, words: list[str], grams: Array, values: Array) -> Self:
        """Formats 1 and 2 list all n-grams, shortest first, with -1 before the shorter ones."""
        words = [checked_type(word, str) for word in words]
        count, order = checked_array(grams, np.int32, [None, None], -1, len(words) - 1).shape
        checked_array(values, np.float32, [count, 2])
        if not (len(SPECIAL_WORDS) <= len(words) <= count and 0 < order <= MAX_ORDER):
            raise ValueError("the n-grams do not fit their words")
        ends = [*(np.count_nonzero(column < 0) for column in grams.T[-2::-1]), count]
        longer = [
            Listed(grams[start:stop, -length:], values[start:stop])
            for length, (start, stop) in enumerate(pairwise(ends), 2)
        ]
        if any((listed.words < 0).any() for listed in longer) or "\n" in "".join(words):
            raise ValueError("the n-grams do not fit their words")
        return cls.of_lists(words, values[: len(words)].copy(), longer)


def check_order(order: int) -> None:
    """Refuse an order that no model can have."""
    check_limit(check_count(order, "the order"), MAX_ORDER, "the order of the n-gram model")


@leaf
def _back_off(scores: Array, found: Array, backoffs: Array) -> None:
    """Each longer context that the model has either has the word, or charges its back-off."""
    for row in range(len(scores)):
        longer = scores[row] + backoffs[row] if np.isnan(found[row]) else found[row]
        scores[row] = scores[row] if np.isnan(backoffs[row]) else longer
