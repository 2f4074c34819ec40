"""Training sentences as integers: their words, and their classes with any trees."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self, TypeAlias

import numpy as np

from stringsom.decoding.windows import count_windows
from stringsom.decoding.words import END, normalise
from stringsom.lm.morphology.classes import WordClasses, classify
from stringsom.lm.morphology.lexicon import ClassLexicon
from stringsom.lm.morphology.morfeusz import Morfeusz
from stringsom.lm.morphology.sentences import Sentence
from stringsom.runtime.arrays import Array
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed, offsets_of

Use: TypeAlias = tuple[str, str, int]  # A word, its lemma and its class.


@dataclass(frozen=True, eq=False)
class ClassCorpus:
    """Sentences as runs of int32 class numbers, with the lexicon that gives words those classes.

    `uses` counts each word in each class.
    """

    lexicon: ClassLexicon
    classes: WordClasses
    codes: Array
    offsets: Array
    uses: Counter[Use]

    @classmethod
    def from_treebank(cls, sentences: Sequence[Sentence], tagset: str, morfeusz: bool) -> Self:
        """Take the classes from the tags of the words."""
        words = [word for sentence in sentences for word in sentence]
        normalised = cache(lambda text: " ".join(normalise(text).split()))
        forms = [normalised(word.form) for word in words]
        classes, codes = classify(words, forms, tagset)
        lemmas = (normalised(word.lemma) for word in words)
        uses = Counter(zip(forms, lemmas, codes.tolist(), strict=True))
        lexicon = ClassLexicon.train(
            classes, uses, Morfeusz.train(words, codes.tolist()) if morfeusz else None
        )
        return cls(lexicon, classes, codes, offsets_of(np.array(list(map(len, sentences)))), uses)

    def keeping(self, features: Sequence[int]) -> tuple["ClassCorpus", Array]:
        """The corpus in classes with only these features, and the one that each of ours is in."""
        classes, coarse = self.classes.keeping(features)
        uses, of_class = Counter[Use](), coarse.tolist()
        for (word, lemma, code), count in self.uses.items():
            uses[word, lemma, of_class[code]] += count
        return ClassCorpus(self.lexicon, classes, coarse[self.codes], self.offsets, uses), coarse

    @cached_property
    def commonest_words(self) -> list[str]:
        """The commonest word of each class. BOUNDARY, which has none, goes by its name."""
        words = {code: word for (word, _, code), _ in reversed(self.uses.most_common())}
        return [words.get(code) or self.classes.name(code) for code in range(len(self.classes))]

    @cached_property
    def prior(self) -> Array:
        """The share of each class, with one BOUNDARY a sentence."""
        counts = np.bincount(self.codes, minlength=len(self.classes))
        counts[0] = len(self.offsets) - 1
        return np.asarray(counts / counts.sum())

    def windows(self, width: int) -> tuple[Array, Array]:
        """The distinct windows of classes, padded with BOUNDARY, and their counts."""
        # The windows have two codes for boundaries, where the classes have one.
        shifted = Packed(self.codes + np.int32(END), self.offsets, Alphabet("list"))
        rows, counts = count_windows(shifted, width)
        return np.maximum(rows - END, 0), counts

    def pair_counts(self, gap: int) -> Array:
        """How often each class stands `gap` words before each class: (classes, classes)."""
        rows, counts = self.windows(gap + 1)
        return count_pairs(rows[:, 0], rows[:, -1], len(self.classes), counts)


def count_pairs(first: Array, second: Array, size: int, weights: Array | None = None) -> Array:
    """A (size, size) table of how often each pair of numbers occurs."""
    cells = first.astype(np.int64) * size + second
    return np.bincount(cells, weights, size * size).reshape(size, size).astype(np.float64)
