"""An n-gram of letters, which says how well a string is spelled for a word of the language."""

from collections.abc import Sequence

from stringsom.decoding.windows import windows_of
from stringsom.decoding.words import as_sentences
from stringsom.lm.ngram.model import NGram
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import MAX_STRING_LENGTH, pack


def train_letters(words: Sequence[str], order: int) -> NGram:
    """Estimate an n-gram that takes each word as a sentence of letters."""
    return NGram.train(_letters(words), order)


def letter_log_probabilities(model: NGram, words: Sequence[str]) -> tuple[Array, Array]:
    """The log probability of each letter of each word and of its end, and the words' offsets."""
    letters = _letters(words)
    windows = windows_of(letters, model.order)
    scores = model.log_probabilities(model.number(letters.alphabet.symbols), windows.rows)
    return scores[windows.places], windows.offsets


def _letters(words: Sequence[str]) -> Packed:
    spelled = pack([word[:MAX_STRING_LENGTH] for word in words])  # Real text has junk of any size.
    return as_sentences(spelled.alphabet.symbols, spelled.codes, spelled.offsets)
