"""Write new words in the place of heard ones, in their letter case and between their marks."""

import unicodedata
from collections.abc import Mapping

from stringsom.correction.text.words import HYPHEN, Words, capitals, fold


def rewritten(
    words: Words, span: tuple[int, int], text: str, language: str | None, known: Mapping[str, str]
) -> str:
    """What stands for a span of words once it says a folded `text`.

    Inside a sentence, a word that has a `known` spelling gets that.

    >>> words = Words.of(["Tlie Turke}' of to-day"])
    >>> rewritten(words, (0, 2), "the turkey", None, {})
    'The Turkey'
    """
    heard, new = words.spellings[slice(*span)], text.split()
    opens_sentence = bool(words.opens_sentence[span[0]])
    if len(new) == len(heard):
        written = [_like([old], word, language) for old, word in zip(heard, new, strict=True)]
    else:
        written = _regrouped(heard, new, opens_sentence, language) if new else []
    if not _is_shouted("".join(heard)):
        for place in range(opens_sentence, len(new)):
            if written[place] not in heard:
                written[place] = known.get(new[place], written[place])
    gaps = _gaps(words, *span)
    if len(new) != len(heard):
        marked = [gap if kind > HYPHEN else " " for gap, kind in gaps]
        return _joined(written, marked, heard)
    return _joined(written, [gap for gap, _ in gaps], heard)


def as_term(words: Words, span: tuple[int, int], term: str) -> str:
    """What stands for a span of words once it is a term: that, with the span's line breaks."""
    heard = words.written(*span)
    gaps = [gap for gap, _ in _gaps(words, *span)]
    if term.split() == unicodedata.normalize("NFC", heard).split():
        return heard
    return _joined(term.split(), [gap if "\n" in gap else " " for gap in gaps], [heard])


def _gaps(words: Words, start: int, stop: int) -> list[tuple[str, int]]:
    """What stands between the words of a span, and the kind of each gap."""
    text = words.texts[words.owners[start]]
    inner = range(start + 1, stop)
    return [(text[words.stops[word - 1] : words.starts[word]], words.gaps[word]) for word in inner]


def _joined(new: list[str], gaps: list[str], heard: list[str]) -> str:
    """Words with the heard ones' gaps and kind of accents. A line break is never lost."""
    spread = [" "] * (len(new) - 1) + [""]
    for place, gap in enumerate(gaps):
        if gap != " " and (len(new) > 1 or "\n" in gap):
            spread[min(place, max(len(new) - 2, 0))] = gap
    if not unicodedata.is_normalized("NFC", "".join(heard)):
        new = [word if word in heard else unicodedata.normalize("NFD", word) for word in new]
    return "".join(map(str.__add__, new or [""], spread))


def _regrouped(
    heard: list[str], new: list[str], opens_sentence: bool, language: str | None
) -> list[str]:
    """Words that are split, joined or added to. One that was heard right keeps its spelling."""
    spellings = {fold(word, language): word for word in heard}
    if _is_shouted("".join(heard)):
        return [spellings.get(word) or capitals(word, language) for word in new]
    if not spellings.keys() & set(new):
        return _like(heard, " ".join(new), language).split()
    written = [spellings.get(word) or _plain(word) for word in new]
    if opens_sentence and heard[0].istitle() and written[0] != heard[0]:
        written = [word.lower() if word == heard[0] != "I" else word for word in written]
        written[0] = _like(heard, new[0], language)
    return written


def _like(heard: list[str], text: str, language: str | None) -> str:
    """A folded text in the case of the heard words."""
    old = unicodedata.normalize("NFC", "".join(heard))
    if len(heard) == 1 and fold(old, language) == text:
        return heard[0]
    if _is_shouted(old):
        return capitals(text, language)
    # Folding turned ß into ss and ’ into ', which only the heard letters can turn back.
    for letter in "ß’":
        if letter in old:
            text = text.replace(fold(letter), letter, old.count(letter))
    text = _plain(text)
    return capitals(text[0], language) + text[1:] if old[0].isupper() else text


def _plain(text: str) -> str:
    """Folded words in ordinary lower case, in which Greek has a final sigma."""
    return " ".join(word[:-1] + "ς" if word[1:].endswith("σ") else word for word in text.split())


def _is_shouted(word: str) -> bool:
    upper = sum(map(str.isupper, word))
    return upper > 1 and upper > sum(map(str.islower, word))
