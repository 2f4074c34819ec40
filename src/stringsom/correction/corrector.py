"""The corrector that users make, train and apply."""

from collections.abc import Iterable
from copy import copy
from typing import Self

from stringsom.correction.blocks import Vocabulary, blocks_of, checked_pairs
from stringsom.correction.proofreader import Proofreader
from stringsom.correction.text.transcripts import Text
from stringsom.errors import InputError
from stringsom.maps.estimator import StringEstimator
from stringsom.storage.model_file import State


class Corrector(StringEstimator, Proofreader):
    """Correct the words of a recognizer's text, and leave all else in it as it is.

    A text is a `str`, a list of transcripts of one utterance, always in the same order, or an
    `NBest`. Without `fit`, the corrector learns what it can of the recognizer's errors from each
    block of about 20,000 words, so give it all of a document in one call.

    Parameters
    ----------
    language : str, optional
        A code such as "pl", for word frequencies. It needs the extra `languages`.
    language_model : LanguageModel, optional
        A trained model, which judges words by their context.
    words : collection of str, optional
        Valid word forms. There may be millions. They are read once, on first use.
    min_confidence : float
        No change is made that is less likely than this to be right.

    Examples
    --------
    >>> corrector = Corrector(words=["the", "nightingale", "sings", "in", "spring"])
    >>> corrector.correct(["The nightingle sings inspring!"])
    ['The nightingale sings in spring!']
    """

    def fit(
        self, heard: Iterable[Text], meant: Iterable[str], vocabulary: Vocabulary = None
    ) -> Self:
        """Learn a recognizer's errors, and the weight of each score, from corrected texts."""
        from stringsom.correction.training import train

        heard, meant = checked_pairs(heard, meant)
        shared, lists = self._terms(vocabulary)
        block = next(blocks_of(heard, lists, size=float("inf")), None)
        if block is None:
            raise InputError("there are no texts to learn from")
        self.trained_ = train(self._pipeline(), heard, meant, block.lists or shared, self.n_jobs)
        return self

    def predict(self, texts: Iterable[Text]) -> list[str]:
        """The same as `correct`, for scikit-learn."""
        return self.correct(texts)

    def score(self, heard: Iterable[Text], meant: Iterable[str]) -> float:
        """1 less the word error rate after correction, for scikit-learn."""
        return 1 - self.evaluate(heard, meant).wer

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        """A clone keeps the language model trained, and shares it and the lexicon."""
        clone = copy(self)
        clone.__dict__ = self.get_params(deep=False) | {"_cache": self._shared_cache}
        return clone

    def _state(self) -> State:
        _, words, pipeline = self._built()
        return {
            "params": self.get_params(deep=False) | {"words": words},
            "language": pipeline.language,
            # A trained model's lexicon holds the default one, which may be very large.
            "model": vars(self).get("trained_") or pipeline.default.lexicon,
        }
