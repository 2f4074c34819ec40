"""A corrector, applied to texts. It builds its lexicon on first use."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from stringsom.correction.blocks import Vocabulary, blocks_of, checked_pairs, split_vocabulary
from stringsom.correction.candidates.features import Proposer
from stringsom.correction.candidates.languages import code_of
from stringsom.correction.candidates.lexicon import Lexicon
from stringsom.correction.candidates.sources import WordList, lexicon_of
from stringsom.correction.pipeline import Pipeline, TrainedModel
from stringsom.correction.results import Correction, CorrectionReport
from stringsom.correction.text.transcripts import Text
from stringsom.correction.vocabulary.terms import Terms
from stringsom.errors import InputTypeError, check_confidence
from stringsom.runtime.chunks import stream_chunks
from stringsom.runtime.progress import track
from stringsom.storage.model_file import State, checked_type
from stringsom.storage.trained import Trained

if TYPE_CHECKING:
    from stringsom.lm.rescorer import Rescorer


class _Built(NamedTuple):
    """What was made from a corrector's `language`, its model's n-gram and its `words`."""

    made_of: tuple[Any, Any, Any]
    words: WordList | None
    pipeline: Pipeline


@dataclass(eq=False, repr=False)
class Proofreader(Trained):
    """All that a `Corrector` does but learn from corrected texts and save itself."""

    language: str | None = None
    language_model: "Rescorer | None" = None
    words: Iterable[str] | None = None
    min_confidence: float = 0.0
    n_jobs: int | None = -1

    if TYPE_CHECKING:  # Not a parameter, and absent until `fit`.
        trained_: TrainedModel = field(init=False)

    def correct(self, texts: Iterable[Text], vocabulary: Vocabulary = None) -> list[str]:
        """The corrected texts. `vocabulary` lists the user's terms, or has a list for each text."""
        return [correction.text for correction in self.review_stream(texts, vocabulary)]

    def review(self, texts: Iterable[Text], vocabulary: Vocabulary = None) -> list[Correction]:
        """Like `correct`, with each change's place, confidence and alternatives."""
        return list(self.review_stream(texts, vocabulary))

    def review_stream(
        self, texts: Iterable[Text], vocabulary: Vocabulary = None
    ) -> Iterator[Correction]:
        """Like `review`, but hold only a few blocks at a time, on threads or the Dask cluster."""
        check_confidence(self.min_confidence)
        shared, lists = self._terms(vocabulary)
        blocks = blocks_of(texts, lists)
        arguments = (self._pipeline(), shared, self.min_confidence)
        results = stream_chunks(
            Pipeline.review, blocks, *arguments, n_jobs=self.n_jobs, distribute=True
        )
        return chain.from_iterable(track(results, "Correcting"))

    def evaluate(
        self, heard: Iterable[Text], meant: Iterable[str], vocabulary: Vocabulary = None
    ) -> CorrectionReport:
        """The word error rate before and after correction, and the words fixed and broken."""
        heard, meant = checked_pairs(heard, meant)
        return CorrectionReport.of(self.review_stream(heard, vocabulary), meant)

    def describe(self) -> dict[str, str | int | float]:
        """The main facts about the corrector."""
        pipeline = self._pipeline()
        proposer = pipeline.trained.proposer if pipeline.trained else pipeline.default
        return {
            "language": pipeline.language or "none",
            "language model": pipeline.model.architecture if pipeline.model else "none",
            "words": sum(trie.size for trie in proposer.lexicon.tries[:1]),
            "trained on": pipeline.trained.kind if pipeline.trained else "nothing",
            "channels": len(proposer.channels),
            "rules": sum(len(channel.rules) for channel in proposer.channels),
        }

    @property
    def _shared_cache(self) -> dict[str, Any]:
        cache: dict[str, Any] = self.__dict__.setdefault("_cache", {})
        return cache

    def _pipeline(self) -> Pipeline:
        pipeline = self._built().pipeline
        trained = vars(self).get("trained_")
        return replace(pipeline, model=self.language_model, trained=trained)

    def _built(self) -> _Built:
        """The lexicon is built on first use, and again only if what it is made of is replaced."""
        if self.language_model is not None:
            _check_language_model(self.language_model)
        language, ngram, words = made_of = self._made_of()
        built: _Built | None = self._shared_cache.get("built")
        if built and built.made_of[0] == language and _are_same(built.made_of[1:], made_of[1:]):
            return built
        code = None if language is None else code_of(language)
        listed = None if words is None else WordList.of(words)
        lexicon = lexicon_of(code, ngram, listed)
        pipeline = Pipeline(code, Proposer.default(lexicon))
        built = self._shared_cache["built"] = _Built(made_of, listed, pipeline)
        return built

    def _made_of(self) -> tuple[Any, Any, Any]:
        return self.language, self.language_model and self.language_model.ngram_, self.words

    def _terms(self, vocabulary: Vocabulary) -> tuple[Terms | None, Iterator[Any] | None]:
        """The terms of all texts, which are kept for the next call, or else a list for each."""
        shared, lists = split_vocabulary(vocabulary)
        if not shared:
            return None, lists
        language = self._built().pipeline.language
        terms = self._shared_cache.get("terms")
        if terms is None or (terms.terms, terms.language) != (shared, language):
            terms = self._shared_cache["terms"] = Terms(shared, language)
        return terms, None

    @classmethod
    def _from_state(cls, state: State) -> Self:
        corrector = cls(**state["params"])
        language = checked_type(state["language"], str | None)
        if corrector.language_model is not None:
            _check_language_model(corrector.language_model)
        words = checked_type(corrector.words, WordList | None)
        lexicon = state["model"]
        if isinstance(trained := state["model"], TrainedModel):
            corrector.trained_ = trained
            lexicon = trained.proposer.lexicon.out_of_domain()
        pipeline = Pipeline(language, Proposer.default(checked_type(lexicon, Lexicon)))
        corrector._shared_cache["built"] = _Built(corrector._made_of(), words, pipeline)
        return corrector


def _check_language_model(model: object) -> None:
    from stringsom.lm.rescorer import Rescorer

    if not isinstance(model, Rescorer):
        found = type(model).__name__
        raise InputTypeError(f"language_model must be a LanguageModel, as from load: {found}")


def _are_same(firsts: Iterable[Any], seconds: Iterable[Any]) -> bool:
    return all(first is second for first, second in zip(firsts, seconds, strict=True))
