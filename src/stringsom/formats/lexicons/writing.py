"""Write pronunciation dictionaries: CMUdict, Kaldi, Montreal Forced Aligner, W3C PLS."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args
from xml.etree import ElementTree

from stringsom.errors import InputError, check_choice
from stringsom.formats.lexicons.pronunciations import COMMENT, VARIANT, Lexicon, Phones
from stringsom.storage.atomic import PathLike, atomic_write

if TYPE_CHECKING:
    from stringsom.maps.string_som import StringSOM
    from stringsom.recognition.lvq import StringLVQ

Pronunciations: TypeAlias = Mapping[Any, Iterable[Any]]
Format: TypeAlias = Literal["cmudict", "kaldi", "lexiconp", "mfa", "pls"]

_SPACE = re.compile(r"\s")
_SPACE_IN_A_WORD = re.compile(r"\s", re.ASCII)  # No reader parts a word at a no-break space.
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LEAST_PROBABILITY = 1e-4


def pronunciations_of(model: "StringLVQ | StringSOM") -> Pronunciations:
    """A recognizer's dictionary, or a labelled map's: its units' prototypes, by their hits."""
    if hasattr(model, "pronunciations"):
        return model.pronunciations()
    if model.unit_labels_ is None:
        raise InputError("a map that was trained without labels has no dictionary")
    entries: dict[Any, list[tuple[Any, float]]] = {}
    units = zip(model.unit_labels_.tolist(), model.prototypes_, model.hits_.tolist(), strict=True)
    for label, prototype, hits in units:
        if prototype and hits:
            entries.setdefault(label, []).append((prototype, hits))
    return dict(sorted(entries.items()))


def format_lexicon(pronunciations: Pronunciations, format: Format, language: str = "und") -> str:
    r"""Return the text of a dictionary.

    Spaces inside a word or a phone become underscores, except in the words of PLS. Empty
    pronunciations are left out and equal ones merged. Probabilities are scaled so that each word's
    likeliest is 1, as Kaldi and MFA have them.

    Parameters
    ----------
    pronunciations : mapping
        Each word's strings, as `read_lexicon` returns them, or its (string, probability) pairs,
        as `StringLVQ.pronunciations` does.
    format : "cmudict", "kaldi" (lexicon.txt), "lexiconp" (with probabilities), "mfa" or "pls"
    language : str
        The language tag that PLS requires.

    Examples
    --------
    >>> format_lexicon({"go": [(["G", "OW"], 0.8), (["K", "OW"], 0.2)]}, "lexiconp")
    'go 1.0000 G OW\ngo 0.2500 K OW\n'
    """
    check_choice(format, get_args(Format), "the format")
    lexicon: Lexicon = {}
    for label, variants in pronunciations.items():
        word = str(label) if format == "pls" else _SPACE_IN_A_WORD.sub("_", str(label)) or "_"
        if word in lexicon:
            raise InputError(f"two words would both be written as {word!r}")
        if ranked := _rank(variants):
            lexicon[word] = ranked
    if format == "pls":
        return _format_pls(lexicon, language)
    return "".join(
        _LINES[format](word, number, f"{probability:.4f}", " ".join(phones)) + "\n"
        for word, ranked in lexicon.items()
        for number, (phones, probability) in enumerate(ranked, 1)
    )


def write_lexicon(
    pronunciations: Pronunciations, path: PathLike, format: Format, language: str = "und"
) -> None:
    """Write `format_lexicon`'s text atomically. Kaldi's lexiconp.txt gets its probabilities."""
    if format == "kaldi" and Path(path).name.startswith("lexiconp"):
        format = "lexiconp"
    text = format_lexicon(pronunciations, format, language)
    with atomic_write(path) as stream:
        stream.write(text.encode())


@lru_cache(maxsize=1 << 12, typed=True)
def _as_field(value: object) -> str:
    return _SPACE.sub("_", str(value)) or "_"


def _rank(variants: Iterable[Any]) -> list[tuple[Phones, float]]:
    merged: dict[Phones, float] = {}
    for variant in variants:
        is_pair = len(variant) == 2 and [isinstance(v, Real) for v in variant] == [False, True]
        string, probability = variant if is_pair else (variant, 1.0)
        if len(string) and probability > 0:
            phones = tuple(map(_as_field, string))
            merged[phones] = merged.get(phones, 0.0) + probability
    ranked = sorted(merged.items(), key=lambda variant: -variant[1])
    return [(phones, max(weight / ranked[0][1], _LEAST_PROBABILITY)) for phones, weight in ranked]


def _cmudict_line(word: str, number: int, _: str, phones: str) -> str:
    line = f"{word}({number}) {phones}" if number > 1 else f"{word} {phones}"
    if COMMENT.search(line) or VARIANT.search(word):
        raise InputError(f"CMUdict would misread the entry {line!r}; choose another format")
    return line


_LINES: dict[str, Callable[[str, int, str, str], str]] = {
    "cmudict": _cmudict_line,
    "kaldi": lambda word, _, __, phones: f"{word} {phones}",
    "lexiconp": lambda word, _, probability, phones: f"{word} {probability} {phones}",
    "mfa": lambda word, _, probability, phones: f"{word}\t{probability}\t{phones}",
}


def _format_pls(lexicon: Lexicon, language: str) -> str:
    attributes = {
        "version": "1.0",
        "xmlns": "http://www.w3.org/2005/01/pronunciation-lexicon",
        "alphabet": "x-stringsom",  # The symbols are whatever the recognizer wrote.
        "xml:lang": language,
    }
    root = ElementTree.Element("lexicon", attributes)
    for word, ranked in lexicon.items():
        lexeme = ElementTree.SubElement(root, "lexeme")
        ElementTree.SubElement(lexeme, "grapheme").text = word
        for number, (phones, _) in enumerate(ranked):
            preference = {} if number else {"prefer": "true"}
            ElementTree.SubElement(lexeme, "phoneme", preference).text = " ".join(phones)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    if control := _NOT_IN_XML.search(text):
        raise InputError(f"XML cannot hold the character {control[0]!r}; choose another format")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
