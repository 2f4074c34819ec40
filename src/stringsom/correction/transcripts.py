"""Several transcripts of an utterance, or an n-best list, laid along one of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from stringsom.correction import settings
from stringsom.correction.alignment import Projection
from stringsom.correction.words import Words
from stringsom.decoding.nbest import NBest
from stringsom.decoding.word_errors import word_errors
from stringsom.errors import InputTypeError
from stringsom.runtime.arrays import Array
from stringsom.symbols.columns import as_list
from stringsom.symbols.packed import offsets_of

Text: TypeAlias = str | Sequence[str] | NBest
Kind: TypeAlias = Literal["text", "transcripts", "nbest"]


def kind_of(text: Text) -> Kind:
    """Which of the three kinds of input a text is."""
    return (
        "text" if isinstance(text, str) else "nbest" if isinstance(text, NBest) else "transcripts"
    )


def transcripts_of(text: Text) -> Sequence[str]:
    """What a recognizer chose to write, or what each of several did."""
    if isinstance(text, NBest):
        return [text.texts[int(text.scores.argmax())]]
    return [text] if isinstance(text, str) else text


def checked_texts(texts: Iterable[Any]) -> Iterator[Text]:
    """A user's texts, one at a time. A lone transcript is a plain text."""
    for row, text in enumerate(texts if isinstance(texts, Iterator) else as_list(texts, "texts")):
        copies = list(text) if isinstance(text, list | tuple | np.ndarray) else [text]
        if isinstance(text, NBest):
            yield text
        elif not all(isinstance(copy, str) for copy in copies):
            raise InputTypeError(
                f"row {row} holds {text!r:.80}; a text is a str, a list of str or an NBest, and "
                "an empty one is ''"
            )
        else:
            yield copies if len(copies) > 1 else "".join(copies)


@dataclass(frozen=True, eq=False)
class Utterances:
    """Texts of one kind. Each has a base, on which changes are made, and transcripts along that.

    The base is one of the transcripts. `scores` is (texts, transcripts): the log of how much more
    each is to be believed than the base, or -inf where a text has fewer than the others.
    """

    kind: Kind
    base: Words
    transcripts: list[Projection]
    scores: Array

    @classmethod
    def of(cls, texts: Sequence[Text], language: str | None) -> Self:
        """Choose each text's base, and align the others to it."""
        kind = kind_of(texts[0])
        if kind == "text":
            return cls(kind, Words.of(texts, language), [], np.zeros((len(texts), 1)))  # type: ignore[arg-type]
        ranked = list(_best_hypotheses(texts) if kind == "nbest" else _by_agreement(texts))  # type: ignore[arg-type]
        base = Words.of([copies[first] for copies, _, first in ranked], language)
        scores = np.full((len(texts), max(len(copies) for copies, _, _ in ranked)), -np.inf)
        for row, (_, own, first) in zip(scores, ranked, strict=True):
            row[: len(own)] = own - own[first]
        columns = (
            [copies[place if place < len(copies) else first] for copies, _, first in ranked]
            for place in range(scores.shape[1])
        )
        transcripts = [Projection.of(base, Words.of(column, language)) for column in columns]
        return cls(kind, base, transcripts, scores)

    @cached_property
    def disputes(self) -> Array:
        """For each place between the base's words, a count that grows at each word in dispute."""
        steps = np.zeros(len(self.base) + 1, np.int64)
        for transcript in self.transcripts:
            steps[transcript.differences[:, 0]] += 1
            steps[transcript.differences[:, 1]] -= 1
        return offsets_of(steps.cumsum()[:-1])

    @property
    def shares(self) -> Array:
        """The `scores` as probabilities."""
        odds = np.exp(self.scores - self.scores.max(1, keepdims=True))
        return np.asarray(odds / odds.sum(1, keepdims=True))


_Ranked: TypeAlias = Iterator[tuple[Sequence[str], Array, int]]  # Texts, scores and the base.


def _best_hypotheses(lists: Sequence[NBest]) -> _Ranked:
    for nbest in lists:
        best = np.argsort(-nbest.scores, kind="stable")[: settings.MOST_HYPOTHESES]
        yield [nbest.texts[index] for index in best.tolist()], nbest.scores[best], 0


def _by_agreement(utterances: Sequence[Sequence[str]]) -> _Ranked:
    """A transcript is believed as far as it agrees with the rest."""
    pairs = [pair for copies in utterances for pair in combinations(copies, 2)]
    firsts, seconds = zip(*pairs, strict=True)
    errors = iter(word_errors(firsts, seconds, [1] * len(pairs))[0].tolist())
    for copies in utterances:
        distances = np.zeros(len(copies))
        for first, second in combinations(range(len(copies)), 2):
            distances[first] += (error := next(errors))
            distances[second] += error
        lengths = [len(copy.split()) for copy in copies]
        distances /= (len(copies) - 1) * max(sum(lengths) / len(copies), 1)
        eligible = np.where(lengths, distances, np.inf)
        eligible[0] -= settings.OUTLIER if len(copies) <= settings.MOST_POSITIONS else 1e-9
        yield copies, -settings.SHARPNESS_OF_AGREEMENT * distances, int(eligible.argmin())
