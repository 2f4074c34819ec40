"""A corrected text with its changes, and how much some corrections gained."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Literal, Self, TypeAlias

Source: TypeAlias = Literal["lexicon", "transcripts", "vocabulary"]


@dataclass(frozen=True)
class Change:
    """`written` in place of `heard`, which is ``original[start:stop]``.

    `confidence` is the probability that `written` is right. `alternatives` are the other readings
    of the same characters with their probabilities, likeliest first; `heard` is one of them.
    """

    start: int
    stop: int
    heard: str
    written: str
    confidence: float
    alternatives: tuple[tuple[str, float], ...]
    source: Source


@dataclass(frozen=True)
class Correction:
    """A text before and after its changes, which are in order and do not overlap."""

    original: str
    text: str
    changes: tuple[Change, ...]

    @classmethod
    def of(cls, original: str, changes: Iterable[Change]) -> Self:
        """Make some of a correction's changes, such as those that a reader has accepted.

        >>> Correction.of("Tlie end.", [Change(0, 4, "Tlie", "The", 0.9, (), "lexicon")]).text
        'The end.'
        """
        changes = tuple(sorted(changes, key=lambda change: change.start))
        pieces, done = [], 0
        for change in changes:
            pieces += [original[done : change.start], change.written]
            done = change.stop
        return cls(original, "".join([*pieces, original[done:]]), changes)


@dataclass(frozen=True)
class CorrectionReport:
    """The word errors before and after correction, and the changes behind them. Reports add up.

    A word is `fixed` if it was missing from the heard text, or in excess, and is no longer; one
    that is `broken` is the other way round.
    """

    errors: int = 0
    heard_errors: int = 0
    fixed: int = 0
    broken: int = 0
    changes: int = 0
    words: int = 0
    utterances: int = 0

    @classmethod
    def of(cls, corrections: Iterable[Correction], meant: Iterable[str]) -> Self:
        """Measure corrections against what each text should have been."""
        from stringsom.correction.scoring import count_errors

        return cls(*count_errors(list(corrections), list(meant)))

    @property
    def wer(self) -> float:
        """The word error rate after correction, from 0 to 1, without case and punctuation."""
        return self.errors / max(self.words, 1)

    @property
    def heard_wer(self) -> float:
        """The word error rate before correction."""
        return self.heard_errors / max(self.words, 1)

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(sum, zip(astuple(self), astuple(other), strict=True)))
