"""The words of an n-gram model, which it can look up as soon as its file is open."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from stringsom.decoding.words import BOUNDARIES, normalise
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import SEPARATOR, build_table, code_units, hash_texts, look_up_all
from stringsom.storage.model_file import Saveable, State, checked_array
from stringsom.symbols.folding import fold

SPECIAL_WORDS = (*BOUNDARIES, "<unk>")
UNKNOWN = 2


@dataclass(frozen=True, eq=False)
class Vocabulary(Saveable):
    """Words as `lines` of UTF-8, and the `hashes` of normalised words with their `numbers`.

    Of equal hashes the last one counts. One more number follows, which is UNKNOWN.
    """

    lines: Array
    hashes: Array
    numbers: Array

    @classmethod
    def of(cls, words: Sequence[str], log_probabilities: Array) -> Self:
        """Words that start with SPECIAL_WORDS.

        Where a file has several spellings of a word, the most probable one stands for it. One
        with punctuation, as the stem "well-" is, stands for itself too.
        """
        text = "\n".join(words)
        folded = words if (lower := fold(text)) == text else lower.split("\n")
        rarest_first = np.argsort(log_probabilities, kind="stable")
        is_plain = np.fromiter(map(str.isalnum, folded), bool, len(folded))
        marked = rarest_first[~is_plain[rarest_first]]
        bare = [normalise(words[number]) for number in marked.tolist()]
        hashes = hash_words(bare), hash_words(folded)[rarest_first], hash_words(BOUNDARIES)
        numbers = np.r_[marked, rarest_first, : len(BOUNDARIES), UNKNOWN].astype(np.int32)
        lines = np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)
        return cls(lines, np.concatenate(hashes), numbers)

    @cached_property
    def size(self) -> int:
        """The number of words."""
        return int(np.count_nonzero(self.lines == SEPARATOR)) + 1

    @cached_property
    def words(self) -> list[str]:
        """The words, as they were written."""
        return self.lines.tobytes().decode("utf-8", "surrogatepass").split("\n")

    def number(self, hashes: Array) -> Array:
        """The int32 number, or UNKNOWN, for the `hash_words` of normalised words."""
        return np.asarray(self.numbers[look_up_all(self._table, hashes)])

    @cached_property
    def _table(self) -> Array:
        return build_table(self.hashes)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        checked_array(state["lines"], np.uint8, [None])
        count = len(checked_array(state["hashes"], np.uint64, [None]))
        vocabulary = cls(**state)
        checked_array(state["numbers"], np.int32, [count + 1], 0, vocabulary.size - 1)
        return vocabulary


def hash_words(words: Sequence[str]) -> Array:
    """The hashes by which a vocabulary knows words."""
    return hash_texts(code_units(words), np.zeros(len(words), np.int64))
