"""The corrector that users make, train and apply."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from typing import Any, Self

from stringsom.correction.evidence import Knowledge
from stringsom.correction.languages import code_of
from stringsom.correction.pipeline import Lessons, Pipeline
from stringsom.correction.results import Correction, CorrectionReport
from stringsom.correction.sources import WordList, lexicon_of
from stringsom.correction.spelling.channel import Channel
from stringsom.correction.transcripts import Text, checked_texts, kind_of, transcripts_of
from stringsom.errors import InputError, InputTypeError
from stringsom.lm.model import LanguageModel
from stringsom.maps.estimator import StringEstimator
from stringsom.runtime.chunks import stream_chunks
from stringsom.runtime.progress import track
from stringsom.storage.model_file import State, checked_type
from stringsom.symbols.columns import as_list

Vocabulary = Iterable[str] | Iterable[Iterable[str]] | None

_CHARACTERS_A_BLOCK = 150_000
_COST_OF_A_TEXT = 5  # In characters.


@dataclass(eq=False, repr=False)
class Corrector(StringEstimator, saved_as="correction.Corrector"):
    """Correct the words of a recognizer's text, and leave all else in it as it is.

    It works without `fit`, and then learns what it can of the recognizer's errors from each block
    of about 20,000 words. A text is a `str`, a list of transcripts of one utterance, always in the
    same order, or an `NBest`.

    Parameters
    ----------
    language : str, optional
        A code such as "pl", for word frequencies. It needs the extra `languages`.
    language_model : LanguageModel, optional
        A trained model, which judges words by their context.
    words : collection of str, optional
        Valid word forms. There may be millions.
    min_confidence : float
        No change is made that is less likely than this to be right.

    Examples
    --------
    >>> corrector = Corrector(words=["the", "nightingale", "sings", "in", "spring"])
    >>> corrector.correct(["The nightingle sings inspring!"])
    ['The nightingale sings in spring!']
    """

    language: str | None = None
    language_model: LanguageModel | None = None
    words: Iterable[str] | None = None
    min_confidence: float = 0.0
    n_jobs: int | None = -1

    def fit(
        self, heard: Iterable[Text], meant: Iterable[str], vocabulary: Vocabulary = None
    ) -> Self:
        """Learn a recognizer's errors, and the weight of each score, from corrected texts."""
        from stringsom.correction.training import learn

        heard, meant = _pairs(heard, meant)
        if not heard:
            raise InputError("there are no texts to learn from")
        shared, lists = self._vocabulary(vocabulary)
        terms = shared if lists is None else [own for _, own in _with_terms(heard, lists)]
        kind = Counter(map(kind_of, heard)).most_common(1)[0][0]
        rows = [row for row, text in enumerate(heard) if kind_of(text) == kind]
        heard, meant = [heard[row] for row in rows], [meant[row] for row in rows]
        terms = terms if lists is None else [terms[row] for row in rows]
        self.lessons_ = learn(self._pipeline(), heard, meant, terms, self.n_jobs)
        return self

    def correct(self, texts: Iterable[Text], vocabulary: Vocabulary = None) -> list[str]:
        """The corrected texts. `vocabulary` lists the user's terms, or has a list for each text."""
        return [correction.text for correction in self.review_stream(texts, vocabulary)]

    def predict(self, texts: Iterable[Text]) -> list[str]:
        """The same as `correct`, for scikit-learn."""
        return self.correct(texts)

    def review(self, texts: Iterable[Text], vocabulary: Vocabulary = None) -> list[Correction]:
        """Like `correct`, with each change's place, confidence and alternatives."""
        return list(self.review_stream(texts, vocabulary))

    def review_stream(
        self, texts: Iterable[Text], vocabulary: Vocabulary = None
    ) -> Iterator[Correction]:
        """Like `review`, but hold only a few blocks at a time, on threads or the Dask cluster."""
        if not isinstance(self.min_confidence, Real) or not 0 <= self.min_confidence <= 1:
            raise InputError(f"min_confidence must be from 0 to 1, not {self.min_confidence!r}")
        shared, lists = self._vocabulary(vocabulary)
        blocks = _blocks(_with_terms(checked_texts(texts), lists))
        arguments = self._pipeline(), shared, self.min_confidence
        results = stream_chunks(_review, blocks, *arguments, n_jobs=self.n_jobs, distribute=True)
        return chain.from_iterable(track(results, "Correcting"))

    def evaluate(
        self, heard: Iterable[Text], meant: Iterable[str], vocabulary: Vocabulary = None
    ) -> CorrectionReport:
        """The word error rate before and after correction, and the words fixed and broken."""
        heard, meant = _pairs(heard, meant)
        return CorrectionReport.of(self.review_stream(heard, vocabulary), meant)

    def score(self, heard: Iterable[Text], meant: Iterable[str]) -> float:
        """1 less the word error rate after correction, for scikit-learn."""
        return 1 - self.evaluate(heard, meant).wer

    def describe(self) -> dict[str, str | int | float]:
        """The main facts about the corrector."""
        pipeline = self._pipeline()
        facts: dict[str, str | int | float] = {
            "language": pipeline.language or "none",
            "language model": pipeline.model.architecture if pipeline.model else "none",
            "words": sum(trie.size for trie in pipeline.usual.lexicon.tries),
            "trained on": pipeline.lessons.kind if pipeline.lessons else "nothing",
        }
        for position, channel in enumerate(
            pipeline.lessons.knowledge.channels if pipeline.lessons else []
        ):
            facts[f"rules of channel {position + 1}"] = len(channel.rules)
        return facts

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        """A clone keeps the language model trained, and shares it and the lexicon."""
        self._pipeline()
        clone = copy(self)
        for name in "lessons_", "_metadata":
            clone.__dict__.pop(name, None)
        return clone

    def _pipeline(self) -> Pipeline:
        """Its lexicon is built on first use, and again only if what it is made of is replaced."""
        if not isinstance(self.language_model, LanguageModel | None):
            raise InputTypeError(
                f"language_model must be a LanguageModel, as from load, not {self.language_model!r}"
            )
        ngram = self.language_model.ngram_ if self.language_model else None
        made_of = vars(self).get("_made_of")
        if (
            not made_of
            or made_of[0] != self.language
            or made_of[1] is not ngram
            or made_of[2] is not self.words
        ):
            self._code = None if self.language is None else code_of(self.language)
            self._list = None if self.words is None else WordList.of(self.words)
            lexicon = lexicon_of(self._code, ngram, self._list)
            self._usual = Knowledge(lexicon, [Channel.usual(lexicon.alphabet)])
            self._made_of = self.language, ngram, self.words
        return Pipeline(self._code, self._usual, self.language_model, vars(self).get("lessons_"))

    def _vocabulary(self, vocabulary: Vocabulary) -> tuple[Any, Iterator[Any] | None]:
        """The terms of all texts, or else a list for each."""
        if vocabulary is None:
            return None, None
        from stringsom.correction.vocabulary.source import Terms

        if isinstance(vocabulary, Terms):
            return vocabulary, None
        if isinstance(vocabulary, str | bytes) or not isinstance(vocabulary, Iterable):
            raise InputTypeError("a vocabulary is a list of terms, or one such list for each text")
        items = iter(vocabulary)
        for first in items:
            if isinstance(first, str):
                return Terms([first, *items], self._pipeline().language), None
            return None, chain([first], items)
        return None, None

    def _state(self) -> State:
        pipeline = self._pipeline()
        params = self.get_params(deep=False) | {"words": self._list}
        return {
            "params": params,
            "code": self._code,
            "usual": self._usual,
            "lessons": pipeline.lessons,
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        corrector = cls(**state["params"])
        model = checked_type(corrector.language_model, LanguageModel | None)
        corrector._code = checked_type(state["code"], str | None)
        corrector._list = checked_type(corrector.words, WordList | None)
        corrector._usual = checked_type(state["usual"], Knowledge)
        corrector._made_of = corrector.language, model and model.ngram_, corrector.words
        if state["lessons"] is not None:
            corrector.lessons_ = checked_type(state["lessons"], Lessons)
        return corrector


def _pairs(heard: Iterable[Text], meant: Iterable[str]) -> tuple[list[Text], list[str]]:
    heard, meant = list(checked_texts(heard)), as_list(meant, "meant")
    if len(heard) != len(meant):
        raise InputError(f"there are {len(heard)} heard texts but {len(meant)} corrected ones")
    for row, text in enumerate(meant):
        if not isinstance(text, str):
            raise InputTypeError(f"what was meant in row {row} must be text, not {text!r}")
    return heard, meant


def _with_terms(texts: Iterable[Text], lists: Iterator[Any] | None) -> Iterator[tuple[Text, Any]]:
    """Each text with its own terms, or with None."""
    for text in texts:
        if lists is None:
            yield text, None
        elif (terms := next(lists, None)) is None:
            raise InputError("the vocabulary has fewer lists of terms than there are texts")
        else:
            yield text, as_list(terms, "a text's terms")
    if lists is not None and next(lists, None) is not None:
        raise InputError("the vocabulary has more lists of terms than there are texts")


def _blocks(rows: Iterable[tuple[Text, Any]]) -> Iterator[Sequence[tuple[Text, Any]]]:
    block, size = [], 0
    for text, terms in rows:
        block.append((text, terms))
        size += _COST_OF_A_TEXT + sum(map(len, transcripts_of(text))) + len(terms or ())
        if size >= _CHARACTERS_A_BLOCK:
            yield block
            block, size = [], 0
    if block:
        yield block


def _review(
    pipeline: Pipeline, shared: Any, min_confidence: float, block: Sequence[tuple[Text, Any]]
) -> list[Correction]:
    texts, lists = zip(*block, strict=True)
    return pipeline.review(texts, shared if lists[0] is None else list(lists), min_confidence)
