"""The tagged sentences that a model learns from."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

ROOT = -1


class Word(NamedTuple):
    """A written word, with its Universal Dependencies annotation; what is unknown is empty.

    `feats` is like ``"Case=Nom|Number=Sing"``. `head` is the position in the sentence, from 0, of
    the word that this one depends on: ROOT for none, and None where there is no tree.
    """

    form: str
    lemma: str = ""
    upos: str = ""
    xpos: str = ""
    feats: str = ""
    head: int | None = None
    relation: str = ""


Sentence: TypeAlias = Sequence[Word]


def text_of(sentence: Sentence | str) -> str:
    """The words of a sentence, with spaces between them."""
    return sentence if isinstance(sentence, str) else " ".join(word.form for word in sentence)
