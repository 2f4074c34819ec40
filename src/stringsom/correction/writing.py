"""Write new words in the place of heard ones, in their letter case and between their marks."""

import unicodedata

from stringsom.correction.words import HYPHEN, Words, capitals, fold


def rewritten(
    words: Words, start: int, stop: int, text: str, language: str | None, is_term: bool = False
) -> str:
    """What stands for ``words.written(start, stop)`` once it says `text`.

    A term of the user's is spelled as it is.

    >>> words = Words.of(["Tlie Turke}' of to-day"])
    >>> rewritten(words, 0, 1, "the", None), rewritten(words, 1, 2, "turkey", None)
    ('The', 'Turkey')
    """
    heard = [words.written(word, word + 1) for word in range(start, stop)]
    original, new = words.texts[words.owners[start]], text.split()
    gaps = [original[words.stops[word - 1] : words.starts[word]] for word in range(start + 1, stop)]
    if is_term:
        gaps = [gap if "\n" in gap else " " for gap in gaps]
    elif len(new) == len(heard):
        new = [_like([old], word, language) for old, word in zip(heard, new, strict=True)]
    elif new:
        new = _regrouped(heard, new, bool(words.opens_sentence[start]), language)
    if len(new) != len(heard) or is_term:
        gaps = _spread_gaps(gaps, words.gaps[start + 1 : stop].tolist(), len(new))
    written = "".join(word + gap for word, gap in zip(new, [*gaps, ""], strict=False))
    is_decomposed = not unicodedata.is_normalized("NFC", "".join(heard))
    return unicodedata.normalize("NFD", written) if is_decomposed else written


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


def _spread_gaps(gaps: list[str], kinds: list[int], count: int) -> list[str]:
    """Gaps to follow each of `count` words, with the line breaks and, if they fit, the marks."""
    spread = [" "] * (count - 1) + [""]
    for place, (gap, kind) in enumerate(zip(gaps, kinds, strict=True)):
        if kind > HYPHEN and (count > 1 or "\n" in gap):
            spread[min(place, max(count - 2, 0))] = gap
    return spread
