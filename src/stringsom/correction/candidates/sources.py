"""Make one lexicon from whichever of a language, a language model and a word list there are."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from stringsom.correction import settings
from stringsom.correction.candidates.languages import edition_of_frequencies, word_frequencies
from stringsom.correction.candidates.lexicon import FREQUENT, LISTED, MODELLED, Lexicon, WordSource
from stringsom.correction.text.words import fold
from stringsom.errors import InputTypeError
from stringsom.lm.ngram.model import NGram
from stringsom.lm.ngram.vocabulary import SPECIAL_WORDS
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import digest_with_imports
from stringsom.storage.cache import cached
from stringsom.storage.model_file import Saveable, State, checked_array
from stringsom.symbols.columns import as_list

# Their frequencies are of pieces of what stands between spaces.
_SEGMENTED = ("ja", "ko", "zh")


@dataclass(frozen=True, eq=False)
class WordList(Saveable):
    """Words as lines of UTF-8, in a tenth of the memory of a list."""

    lines: Array

    @classmethod
    def of(cls, words: Iterable[str]) -> "WordList":
        """From any collection of words."""
        if isinstance(words, WordList):
            return words
        try:
            text = "\n".join(as_list(words, "words"))
        except TypeError as error:
            raise InputTypeError(f"words must be a collection of str: {error}") from None
        return cls(np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8))

    @property
    def text(self) -> str:
        """The words, a line each."""
        return self.lines.tobytes().decode("utf-8", "surrogatepass")

    def __iter__(self) -> Iterator[str]:
        return iter(self.text.splitlines())

    def __repr__(self) -> str:
        return f"<{np.count_nonzero(self.lines == 10) + bool(len(self.lines)):,} words>"

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(checked_array(state["lines"], np.uint8, [None]))


def lexicon_of(language: str | None, ngram: NGram | None, words: WordList | None) -> Lexicon:
    """The lexicon of these sources. That of a language alone is kept on disk."""
    if language and language.isalpha() and not (ngram or words):
        key = f"{edition_of_frequencies()} {digest_with_imports(Path(__file__))}"
        return cached(f"{language}.lexicon", key, lambda: _built(language, None, None))
    return _built(language, ngram, words)


def _built(language: str | None, ngram: NGram | None, words: WordList | None) -> Lexicon:
    """A word has the mean of its frequencies, and a little more if it is listed."""
    sources, unknown = [], settings.UNKNOWN_SHARE_OF_A_MODEL
    if language is not None and language not in _SEGMENTED:
        forms, shares = word_frequencies(language)
        sources.append(WordSource.of("\n".join(forms), shares, FREQUENT))
        unknown = 1 - shares.sum()
    if ngram:
        real = slice(len(SPECIAL_WORDS), len(ngram.words))
        lines = fold("\n".join(ngram.words[real]), language)
        scores = ngram.values[real, 0]
        sources.append(WordSource.of(lines, np.exp(scores, dtype=np.float64), MODELLED))
    sources = [s._replace(probabilities=s.probabilities / len(sources)) for s in sources]
    listed = "\n".join(words.text.split()) if words else ""
    if listed:
        count = listed.count("\n") + 1
        share = settings.SHARE_OF_A_LIST if sources else 1
        sources.append(WordSource.of(fold(listed, language), np.full(count, share / count), LISTED))
        unknown *= settings.UNKNOWN_SHARE_BESIDE_A_LIST
    lexicon = Lexicon.of(sources, float(unknown))
    has_sharp_s = language == "de" or listed.count("ß") > settings.RAREST_LETTER * len(listed)
    return replace(lexicon, alphabet=lexicon.alphabet + "ß" * has_sharp_s)
