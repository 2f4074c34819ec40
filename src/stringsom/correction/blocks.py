"""Check a user's texts and terms, and cut them into the blocks that are corrected at once."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from stringsom.correction.text.transcripts import Text, transcripts_of
from stringsom.decoding.nbest import NBest
from stringsom.errors import InputError, InputTypeError, check_limit
from stringsom.symbols.columns import as_list

Vocabulary: TypeAlias = Iterable[str] | Iterable[Iterable[str]] | None

MAX_TEXT_CHARACTERS = 2_000_000
MAX_TRANSCRIPTS = 100

_CHARACTERS_A_BLOCK = 150_000
_COST_OF_A_TEXT = 5  # In characters.


class Block(NamedTuple):
    """Texts, and the list of terms of each if they have their own."""

    texts: list[Text]
    lists: list[list[str]]


def blocks_of(
    texts: Iterable[Any], lists: Iterator[Any] | None, size: float = _CHARACTERS_A_BLOCK
) -> Iterator[Block]:
    """Blocks of about `size` characters. They depend on nothing but the input."""
    block, filled = Block([], []), 0
    for text in _checked(texts):
        block.texts.append(text)
        filled += _COST_OF_A_TEXT + sum(map(len, transcripts_of(text)))
        if lists is not None:
            if (terms := next(lists, None)) is None:
                raise InputError("the vocabulary has fewer lists of terms than there are texts")
            block.lists.append(as_list(terms, "a text's terms"))
            filled += len(block.lists[-1])
        if filled >= size:
            yield block
            block, filled = Block([], []), 0
    if lists is not None and next(lists, None) is not None:
        raise InputError("the vocabulary has more lists of terms than there are texts")
    if block.texts:
        yield block


def split_vocabulary(vocabulary: Vocabulary) -> tuple[list[str], Iterator[Any] | None]:
    """The terms of all texts, or else the lists of each."""
    if vocabulary is None:
        return [], None
    items = _stream(vocabulary, "the vocabulary")
    for first in items:
        return ([first, *items], None) if isinstance(first, str) else ([], chain([first], items))
    return [], None


def checked_pairs(heard: Iterable[Any], meant: Iterable[Any]) -> tuple[list[Text], list[str]]:
    """Heard texts, and what each should have been."""
    heard = list(_checked(heard))
    meant = as_list(meant, "meant")
    if len(heard) != len(meant):
        raise InputError(f"there are {len(heard)} heard texts but {len(meant)} corrected ones")
    for row, text in enumerate(meant):
        if not isinstance(text, str):
            raise InputTypeError(f"what was meant in row {row} must be text, not {text!r:.80}")
    return heard, meant


def _stream(column: Any, name: str) -> Iterator[Any]:
    return column if isinstance(column, Iterator) else iter(as_list(column, name))


def _checked(texts: Iterable[Any]) -> Iterator[Text]:
    """A lone transcript becomes a plain text."""
    for row, text in enumerate(_stream(texts, "texts")):
        is_list = isinstance(text, list | tuple | np.ndarray)
        copies = text.texts if isinstance(text, NBest) else list(text) if is_list else [text]
        if not all(isinstance(copy, str) for copy in copies):
            raise InputTypeError(
                f"row {row} holds {text!r:.80}; a text is a str, a list of str or an NBest, and "
                "an empty one is ''"
            )
        longest = max(map(len, copies), default=0)
        check_limit(longest, MAX_TEXT_CHARACTERS, "a text's length", "Give its lines one by one")
        if is_list:
            check_limit(len(copies), MAX_TRANSCRIPTS, "the number of an utterance's transcripts")
            yield copies if len(copies) > 1 else "".join(copies)
        else:
            yield text
