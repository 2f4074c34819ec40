"""Text without letter case."""

import re
import unicodedata

_TURKISH_WORD = re.compile(r"(?<!\S)(?=\S*?[ıİğĞ])\S+")


def fold(text: str) -> str:
    """Text without letter case, in one Unicode form and with one apostrophe and one minus sign.

    In a word with a letter that only Turkish and its kin have, I is the capital of ı.

    >>> fold("İstanbul’da Işık Island")
    "istanbul'da ışık island"
    """
    folded = unicodedata.normalize("NFC", text.casefold())
    if "\u0307" in folded or "ı" in folded or "ğ" in folded:
        text = _TURKISH_WORD.sub(lambda word: dotless(word[0]), unicodedata.normalize("NFC", text))
        folded = unicodedata.normalize("NFC", text.casefold().replace("i\u0307", "i"))
    return folded.replace("’", "'").replace("−", "-")


def dotless(word: str) -> str:
    """The word with each I as Turkish reads it."""
    return word.replace("I", "ı")
