"""A back-off n-gram model: the one in an ARPA file, or one estimated with Kneser-Ney smoothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from stringsom.decoding.windows import count_windows, number_rows
from stringsom.decoding.words import BOUNDARIES, START, fold, normalise, words_of
from stringsom.errors import InputError, check_count, check_limit
from stringsom.lm.ngram.discounting import discount
from stringsom.runtime import hashing
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import EMPTY, build_table, extend, hash_rows, look_up, look_up_all
from stringsom.runtime.jit import leaf
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.packed import Packed

MAX_ORDER = 10

SPECIAL_WORDS = (*BOUNDARIES, "<unk>")
UNKNOWN = 2
PADDING = -1

_SMALL_CORPUS_DISCOUNTS = (0.5, 1.0, 1.5)


@dataclass(frozen=True, eq=False)
class NGram(Saveable):
    """N-grams of all orders, with their natural-log probabilities and back-off weights.

    `words` starts with SPECIAL_WORDS. `grams` is int32 (n-grams, order), with PADDING before the
    shorter ones; its first rows are the single words, in order. `values` is float32 (n-grams, 2).
    """

    words: Sequence[str]
    grams: Array
    values: Array

    @classmethod
    def train(cls, sentences: Packed, order: int = 3) -> Self:
        """Estimate an interpolated modified Kneser-Ney model from the result of `tokenize`.

        >>> from stringsom.decoding.words import tokenize
        >>> NGram.train(tokenize(["a b", "a c"]), order=2).words
        ['<s>', '</s>', '<unk>', 'a', 'b', 'c']
        """
        check_limit(check_count(order, "the order"), MAX_ORDER, "the order of the n-gram model")
        if not len(sentences.codes):
            raise InputError("there are no words to train on")
        words = [*SPECIAL_WORDS, *words_of(sentences)]
        grams, counts = count_windows(sentences, order)
        grams += grams >= UNKNOWN
        grams[:, :-1][grams[:, 1:] == START] = PADDING
        return cls(words, *_kneser_ney(grams, counts, len(words)))

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return int(self.grams.shape[1])

    def number(self, words: Sequence[str]) -> Array:
        """The int32 number of each normalised word, or UNKNOWN."""
        table, numbers = self._numbers
        return np.asarray(numbers[look_up_all(table, _hash_words(words))])

    def log_probabilities(self, numbers: Array, windows: Array) -> Array:
        """Log P(last word | those before) for int32 windows of indices into `numbers`."""
        scores = np.empty(len(windows), np.float32)
        _score(self._tables, numbers, windows, min(self.order, windows.shape[1]), scores)
        return scores

    @cached_property
    def _numbers(self) -> tuple[Array, Array]:
        """A table of the normalised words, and their numbers followed by UNKNOWN.

        Where a file has several spellings of a word, the most probable one stands for it. One
        with punctuation, as the stem "well-" is, stands for itself too.
        """
        rarest_first = np.argsort(self.values[: len(self.words), 0], kind="stable").tolist()
        numbers = {fold(self.words[number]): number for number in rarest_first}
        marked = [number for word, number in numbers.items() if not word.isalnum()]
        numbers = {normalise(self.words[number]): number for number in marked} | numbers
        numbers |= {word: number for number, word in enumerate(BOUNDARIES)}
        return build_table(_hash_words(list(numbers))), np.array(
            [*numbers.values(), UNKNOWN], np.int32
        )

    @cached_property
    def _tables(self) -> tuple[Array, Array, Array]:
        """The hash table, the values, and whether each word is in any longer n-gram."""
        is_in_longer = np.zeros(len(self.words) + 1, np.bool_)
        is_in_longer[self.grams[len(self.words) :]] = True
        return build_table(hash_rows(self.grams[:, ::-1])), self.values, is_in_longer

    def _state(self) -> State:
        return {"words": list(self.words), "grams": self.grams, "values": self.values}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        words = [checked_type(word, str) for word in state["words"]]
        grams = checked_array(state["grams"], np.int32, [None, None], PADDING, len(words) - 1)
        if not (len(SPECIAL_WORDS) <= len(words) <= len(grams) and 0 < grams.shape[1] <= MAX_ORDER):
            raise ValueError("the n-grams do not fit their words")
        return cls(words, grams, checked_array(state["values"], np.float32, [len(grams), 2]))


def _kneser_ney(windows: Array, counts: Array, words: int) -> tuple[Array, Array]:
    """Estimate from the distinct padded windows of a corpus and their counts, as KenLM does."""
    order = windows.shape[1]
    lengths = (windows != PADDING).sum(1)
    # From the longest down: an n-gram counts the distinct words before it, unless it has none.
    levels, endings = [], windows[:0]
    for length in range(order, 0, -1):
        is_whole = lengths == length
        every_word = np.arange(words if length == 1 else 0, dtype=np.int32).reshape(-1, length)
        grams, places = number_rows(
            np.vstack([every_word, endings[:, -length:], windows[is_whole, -length:]])
        )
        weights = np.r_[np.zeros(len(every_word)), np.ones(len(endings)), counts[is_whole]]
        shorter_of_longer = places[len(every_word) :][: len(endings)]
        levels.append((grams, np.bincount(places, weights), shorter_of_longer))
        endings = grams

    tables: list[tuple[Array, Array]] = []
    lower = np.full(words, 1 / (words - 1))
    for grams, adjusted, shorter_of_longer in reversed(levels):
        shorter = tables[-1][0] if tables else grams[:1, :0]
        contexts = number_rows(np.vstack([shorter, grams[:, :-1]]))[1][len(shorter) :]
        discounted, backoffs = discount(contexts, adjusted, _discounts(adjusted), len(shorter))
        probabilities = discounted + backoffs[contexts] * lower
        if tables:
            tables[-1][1][:, 1] = np.log(backoffs)
        tables.append((grams, np.column_stack([np.log(probabilities), np.zeros(len(grams))])))
        lower = probabilities[shorter_of_longer]
    tables[0][1][START, 0] = 0
    return join_orders(tables)


def join_orders(tables: Sequence[tuple[Array, Array]]) -> tuple[Array, Array]:
    """The `grams` and `values` of an NGram, from those of each order from 1 up."""
    grams = [
        np.pad(rows, [(0, 0), (len(tables) - rows.shape[1], 0)], constant_values=PADDING)
        for rows, _ in tables
    ]
    return np.vstack(grams), np.vstack([values for _, values in tables], dtype=np.float32)


def _discounts(counts: Array) -> Array:
    """What each count gives up, by Chen and Goodman's estimate where the corpus allows it."""
    seen = np.bincount(np.minimum(counts, 5).astype(np.int64), minlength=5)[1:5]
    amounts = np.array(_SMALL_CORPUS_DISCOUNTS)
    if seen[:3].all():
        scale = seen[0] / (seen[0] + 2 * seen[1])
        estimates = np.arange(1, 4) - np.arange(2, 5) * scale * seen[1:] / seen[:3]
        amounts = estimates if (estimates > 0).all() else amounts
    return np.asarray(np.r_[0, amounts][np.minimum(counts, 3).astype(np.int64)])


def _hash_words(words: Sequence[str]) -> Array:
    return hashing.hash_texts(hashing.code_units(words), np.zeros(len(words), np.int64))


@leaf
def _score(
    model: tuple[Array, Array, Array], numbers: Array, windows: Array, order: int, scores: Array
) -> None:
    table, values, is_in_longer = model
    last = windows.shape[1] - 1
    for row in range(len(windows)):
        word = numbers[windows[row, last]]
        score = values[word, 0]
        context, gram = EMPTY, extend(EMPTY, word)
        # Each longer context that the model has either has the word, or charges its back-off.
        for column in range(last - 1, last - order, -1):
            earlier = numbers[windows[row, column]]
            context, gram = extend(context, earlier), extend(gram, earlier)
            known = earlier if column == last - 1 else -1
            if known < 0 and is_in_longer[earlier]:
                known = look_up(table, context)
            if known >= 0:
                found = look_up(table, gram) if is_in_longer[word] & is_in_longer[earlier] else -1
                score = values[found, 0] if found >= 0 else score + values[known, 1]
            if earlier == START or not is_in_longer[earlier]:
                break
        scores[row] = score
