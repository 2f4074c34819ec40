"""The endings that a term takes in a sentence, which are no errors."""

from itertools import takewhile

_SHORTEST_STEM, _MOST_DROPPED, _MOST_ADDED = 3, 2, 4
_HISSES = ("s", "z", "x", "ce", "se", "ze")


def kept_ending(heard: str, term: str, is_known: bool) -> str:
    """The possessive or plural of a heard word that is not just the term's own last sound.

    >>> kept_ending("kovalska's", "kowalska", False), kept_ending("tomb's", "tooms", True)
    ("'s", '')
    """
    if heard.endswith("'s") and not term.endswith("'s"):
        return "'s" if heard[:-2].endswith(_HISSES) or not term.endswith("s") else ""
    is_plural = heard.endswith("s") and not heard.endswith("ss") and not is_known
    return "s" if is_plural and not term.endswith(_HISSES) else ""


def is_inflection(heard: str, term: str) -> bool:
    """Whether a word is the term's stem with another ending.

    >>> is_inflection("kowalskiego", "kowalski"), is_inflection("kovalski", "kowalski")
    (True, False)
    """
    stem = sum(takewhile(bool, map(str.__eq__, heard, term)))
    is_long = stem >= max(_SHORTEST_STEM, len(term) - _MOST_DROPPED, len(heard) - _MOST_ADDED)
    return is_long and heard != term and (heard[-1] != term[-1] or stem == len(term))
