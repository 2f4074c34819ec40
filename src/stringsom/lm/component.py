"""What the parts of a language model have in common. Each gives scores, which are then weighted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from stringsom.decoding.scorer import ScoreWindows
from stringsom.lm.grammar.grammar_map import GrammarMap
from stringsom.lm.morphology.lexicon import Analysis, ClassLexicon
from stringsom.storage.model_file import Saveable


@dataclass(frozen=True)
class WordTypes:
    """The distinct normalised words of some hypotheses, after the BOUNDARIES."""

    words: Sequence[str]
    lexicon: ClassLexicon | None

    @cached_property
    def analysis(self) -> Analysis:
        """The classes of each word."""
        assert self.lexicon, "a model with class scorers has a lexicon"
        return self.lexicon.analyse(self.words)


class Component(Saveable):
    """A dataclass that gives a sentence one natural-log score or count for each of its `names`."""

    @property
    def names(self) -> tuple[str, ...]:
        """What the scores are called among a model's weights."""
        raise NotImplementedError

    @property
    def class_count(self) -> int | None:
        """The number of word classes that it was trained with, if it uses them."""
        return None

    @property
    def maps(self) -> dict[str, GrammarMap]:
        """The maps that it was read from."""
        return {}


class LocalComponent(Component):
    """One that adds up what each word gets from a window of `width` words that ends at it."""

    @property
    def width(self) -> int:
        """The number of words in a window."""
        raise NotImplementedError

    def prepare(self, types: WordTypes) -> ScoreWindows:
        """Look the words up, once. The windows that follow may be wider than `width`."""
        raise NotImplementedError
