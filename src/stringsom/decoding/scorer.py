"""What the decoder asks of a model of sentences.

This is KenLM's (state, word) → (score, state), in batches. A window of `width` words is a state
followed by a word, and the next state is the window without its first word.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed

ScoreWindows: TypeAlias = Callable[[Array], Sequence[Array]]
"""From int32 (windows, width) indices of words to one array of scores for each name."""


class Prepared(NamedTuple):
    """A scorer that has looked some words up, and now knows them by their indices.

    `windows` gives the local scores, which add up along a sentence and so can search a lattice.
    `sentences`, if there is one, gives the last of the names: a costly score of whole sentences.
    """

    windows: ScoreWindows
    sentences: Callable[[Packed], Array] | None = None


class Scorer(Protocol):
    """Gives a sentence one natural-log score or count for each of its `names`."""

    @property
    def names(self) -> Sequence[str]:
        """What the scores are called among the weights."""

    @property
    def width(self) -> int:
        """The number of words in a window."""

    def prepare(self, words: Sequence[str]) -> Prepared:
        """Look up distinct normalised words, of which the first are the BOUNDARIES."""
