"""Several transcripts of an utterance, or an n-best list, laid along one of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, filterfalse
from typing import Literal, Self, TypeAlias

import numpy as np

from stringsom.correction import settings
from stringsom.correction.text.alignment import Projection
from stringsom.correction.text.words import Words
from stringsom.decoding.nbest import NBest
from stringsom.decoding.word_errors import word_errors
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import offsets_of

Text: TypeAlias = str | Sequence[str] | NBest
Kind: TypeAlias = Literal["text", "transcripts", "nbest"]


def kind_of(text: Text) -> Kind:
    """Which of the three kinds of input a text is."""
    if isinstance(text, str):
        return "text"
    return "nbest" if isinstance(text, NBest) else "transcripts"


def transcripts_of(text: Text) -> Sequence[str]:
    """What a recognizer chose to write, or what each of several did."""
    if isinstance(text, NBest):
        return [text.texts[int(text.scores.argmax())]]
    return [text] if isinstance(text, str) else text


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
        transcripts = list(map(transcripts_of, texts))
        if kind == "text":
            base = Words.of([copies[0] for copies in transcripts], language)
            return cls(kind, base, [], np.zeros((len(texts), 1)))
        lists = [text for text in texts if isinstance(text, NBest)]
        ranked = list(_best_hypotheses(lists) if lists else _by_agreement(transcripts))
        base = Words.of([copies[first] for copies, _, first in ranked], language)
        scores = np.full((len(texts), max(len(copies) for copies, _, _ in ranked)), -np.inf)
        for row, (_, own, first) in zip(scores, ranked, strict=True):
            row[: len(own)] = own - own[first]
        columns = (
            [copies[place if place < len(copies) else first] for copies, _, first in ranked]
            for place in range(scores.shape[1])
        )
        projections = [Projection.of(base, Words.of(column, language)) for column in columns]
        return cls(kind, base, projections, scores)

    @cached_property
    def disputes(self) -> Array:
        """For each place between the base's words, a count that grows at each word in dispute."""
        steps = np.zeros(len(self.base) + 1, np.int64)
        for transcript in self.transcripts:
            steps[transcript.differences[:, 0]] += 1
            steps[transcript.differences[:, 1]] -= 1
        return offsets_of(steps.cumsum()[:-1])

    def spellings(self, text: int) -> dict[str, str]:
        """How the transcripts of a text that use capitals write each word inside a sentence."""
        found: dict[str, str] = {}
        for words in (transcript.other for transcript in self.transcripts):
            span = range(words.offsets[text], words.offsets[text + 1])
            if words.texts[text] not in (words.texts[text].lower(), words.texts[text].upper()):
                for word in filterfalse(words.opens_sentence.__getitem__, span):
                    found.setdefault(words.forms[word], words.spellings[word])
        return found if self.base.texts[text] != self.base.texts[text].lower() else {}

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
    firsts, seconds = ([pair[side] for pair in pairs] for side in (0, 1))
    errors = iter(word_errors(firsts, seconds, [1] * len(pairs))[0].tolist())
    for copies in utterances:
        distances = np.zeros(len(copies))
        for first, second in combinations(range(len(copies)), 2):
            distances[first] += (error := next(errors))
            distances[second] += error
        lengths = [len(copy.split()) for copy in copies]
        distances /= max(len(copies) - 1, 1) * max(sum(lengths) / len(copies), 1)
        eligible = np.where(lengths, distances, np.inf)
        eligible[0] -= settings.OUTLIER if len(copies) <= settings.MOST_POSITIONS else 1e-9
        yield copies, -settings.SHARPNESS_OF_AGREEMENT * distances, int(eligible.argmin())
