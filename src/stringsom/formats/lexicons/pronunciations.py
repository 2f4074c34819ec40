"""Pronunciation dictionaries: CMUdict and pocketsphinx, Kaldi, Montreal Forced Aligner, W3C PLS."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args
from xml.etree import ElementTree

from stringsom.errors import FormatError, InputError, check_choice
from stringsom.formats.kinds import text_kind, wrong_kind
from stringsom.formats.tables.rows import compose, name_key
from stringsom.formats.text import InputFile, Source, open_input
from stringsom.storage.atomic import PathLike, atomic_write

if TYPE_CHECKING:
    from stringsom.maps.string_som import StringSOM
    from stringsom.recognition.lvq import StringLVQ

Phones: TypeAlias = tuple[str, ...]
Lexicon: TypeAlias = dict[str, list[tuple[Phones, float]]]
Pronunciations: TypeAlias = Mapping[Any, Iterable[tuple[Sequence[Any], float]]]
Format: TypeAlias = Literal["cmudict", "kaldi", "lexiconp", "mfa", "pls"]

_COMMENT = re.compile(r"^(?:;;|##|#$|#\s).*|\s#\s.*")
_SPACE = re.compile(r"\s")
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")
_DECIMAL = re.compile(r"-?(?:\d*[.,]\d+(?:[eE][-+]?\d+)?|\d[eE]-\d+)")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NUMBERS_A_LINE = 4  # MFA has three more, about silence, after the probability.
_LEAST_PROBABILITY = 1e-4


def read_lexicon(source: Source, encoding: str | None = None) -> dict[str, list[Phones]]:
    r"""Return each word's pronunciations, as `StringLVQ` takes them.

    CMUdict, Kaldi's lexicon.txt and lexiconp.txt, and MFA dictionaries need not be told apart.

    >>> path = getfixture("tmp_path") / "words.dict"
    >>> _ = path.write_text("zero Z IH R OW\nzero(2) Z IY R OW  # rarer\n")
    >>> read_lexicon(path)
    {'zero': [('Z', 'IH', 'R', 'OW'), ('Z', 'IY', 'R', 'OW')]}
    """
    lexicon = read_weighted_lexicon(source, encoding)
    return {word: [phones for phones, _ in variants] for word, variants in lexicon.items()}


def read_weighted_lexicon(source: Source, encoding: str | None = None) -> Lexicon:
    """Like `read_lexicon`, with each pronunciation's probability: 1 where the file has none."""
    with open_input(source, encoding) as file:
        return parse_lexicon(file)


def parse_lexicon(file: InputFile) -> Lexicon:
    """Read an open lexicon. A list of bare words gives each its letters for phones."""
    if text_kind(file.head):
        raise wrong_kind(file, "a pronunciation dictionary")
    entries = list(_entries(file))
    if not entries:
        raise FormatError("the dictionary has no entries", file.name)
    if not any(fields for _, _, fields in entries):
        return {word: [(tuple(word), 1.0)] for _, word, _ in entries}
    # Phones such as 2 and 9 are not probabilities, and neither is 1 unless every line has one.
    firsts = {fields[0] for _, _, fields in entries if fields}
    has_ones = all(first == "1" or _DECIMAL.fullmatch(first) for first in firsts)
    lexicon: dict[str, dict[Phones, float]] = {}
    for line, word, fields in entries:
        count = _count_numbers(fields, has_ones)
        probability = float(fields[0].replace(",", ".")) if count else 1.0
        if count == len(fields):
            raise FormatError(f"the word {word!r} has no pronunciation", file.name, line)
        if not 0 < probability <= 1:
            raise FormatError(f"the probability {fields[0]} is not in (0, 1]", file.name, line)
        lexicon.setdefault(word, {}).setdefault(tuple(fields[count:]), probability)
    return {word: list(variants.items()) for word, variants in lexicon.items()}


def adapt_lexicon(
    lexicon: Mapping[str, list[Phones]], labels: Iterable[Any], strings: Collection[Any]
) -> dict[Any, list[Any]]:
    """Spell a lexicon as the data does: its words as `labels`, its pronunciations as `strings`.

    Letter case, underscores for spaces, and stress digits that the data lacks are set aside.

    >>> adapt_lexicon({"GO_ON": [("G", "OW1", "N")]}, ["go on"], [("G", "OW", "N")])
    {'go on': [('G', 'OW', 'N')]}
    """
    known = {symbol for string in strings for symbol in string}
    exact = {str(label): label for label in labels}
    alike = {name_key(text.replace("_", " ")): label for text, label in exact.items()}
    spell = "".join if isinstance(next(iter(strings)), str) else tuple
    phones = {phone for variants in lexicon.values() for variant in variants for phone in variant}
    spelling = {
        phone: next((form for form in (phone, phone.rstrip("012")) if form in known), phone)
        for phone in phones
    }
    if known and known.isdisjoint(spelling.values()):
        raise InputError(
            f"the dictionary's symbols ({' '.join(sorted(phones)[:8])} ...) do not occur in the "
            f"strings ({' '.join(sorted(map(str, known))[:8])} ...)"
        )
    adapted: dict[Any, list[Any]] = {}
    for word, variants in lexicon.items():
        label = exact.get(word, alike.get(name_key(word.replace("_", " ")), word))
        spelled = (spell(spelling[phone] for phone in variant) for variant in variants)
        adapted[label] = list(dict.fromkeys([*adapted.get(label, ()), *spelled]))
    return adapted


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
        Each word's (string, probability) pairs, as `StringLVQ.pronunciations` returns them.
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
        word = str(label) if format == "pls" else _as_field(label)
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


def _entries(file: InputFile) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each entry's line number, word and other fields."""
    for number, line in enumerate(map(str.strip, map(compose, file)), 1):
        # CMUdict, the one format with comments, has no tabs; elsewhere '#' may be a symbol.
        if "\t" in line and not line.startswith((";;;", "# ")):
            word, _, rest = line.partition("\t")
            yield number, _VARIANT.sub("", word.strip()), rest.split()
        elif fields := (_COMMENT.sub("", line) if "#" in line or ";" in line else line).split():
            yield number, _VARIANT.sub("", fields[0]), fields[1:]


def _count_numbers(fields: list[str], has_ones: bool) -> int:
    """How many of an entry's fields are numbers that stand before the phones."""
    count = 0
    for field in fields[:_NUMBERS_A_LINE]:
        if not (_DECIMAL.fullmatch(field) or (has_ones and field == "1" and not count)):
            break
        count += 1
    return count


@lru_cache(maxsize=1 << 12, typed=True)
def _as_field(value: object) -> str:
    return _SPACE.sub("_", str(value)) or "_"


def _rank(variants: Iterable[tuple[Sequence[Any], float]]) -> list[tuple[Phones, float]]:
    merged: dict[Phones, float] = {}
    for string, probability in variants:
        if len(string) and probability > 0:
            phones = tuple(map(_as_field, string))
            merged[phones] = merged.get(phones, 0.0) + probability
    ranked = sorted(merged.items(), key=lambda variant: -variant[1])
    return [(phones, max(weight / ranked[0][1], _LEAST_PROBABILITY)) for phones, weight in ranked]


def _cmudict_line(word: str, number: int, _: str, phones: str) -> str:
    line = f"{word}({number}) {phones}" if number > 1 else f"{word} {phones}"
    if _COMMENT.search(line) or _VARIANT.search(word):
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
