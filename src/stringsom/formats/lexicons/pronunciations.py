"""Read pronunciation dictionaries: CMUdict and pocketsphinx, Kaldi, Montreal Forced Aligner."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from stringsom.errors import FormatError, InputError
from stringsom.formats.kinds import text_kind, wrong_kind
from stringsom.formats.lexicons.hunspell import is_hunspell, read_stems
from stringsom.formats.tables.header import NUMBER, SAMPLE_ROWS, count_column_names
from stringsom.formats.tables.layout import Layout
from stringsom.formats.tables.opening import read_table
from stringsom.formats.tables.rows import compose, name_key
from stringsom.formats.tables.splitting import SHORT_PIECE, mean_length, sample_cells
from stringsom.formats.text import WORKBOOK, InputFile, Source, open_input

Phones: TypeAlias = tuple[str, ...]
Lexicon: TypeAlias = dict[str, list[tuple[Phones, float]]]
_Entry: TypeAlias = tuple[int, str, list[str]]

COMMENT = re.compile(r"(?m)^ *(?:;;|##|#$|#[ \t]).*|[ \t]#[ \t].*")
"""A comment in CMUdict or pocketsphinx. Other formats have none, so there only prose is one."""
_PROSE = re.compile(r"^ *(?:;;.*|#+ *$)|(?:^|\s)#+\s.{0,80}[^\W\d_]{4}.*")
_STRESSED = re.compile(r"[A-Z]{2}[012]")
VARIANT = re.compile(r"(?<=.)\(\d+\)$")

_FILE_NAME = re.compile(r"(?i)(\.dict|lexiconp?\.txt|cmudict[^/\\]*)(\.\w+)?$")
_WORD_NAMES = ("word", "words", "grapheme", "spelling", "orthography", "term", "entry")
_PHONES_NAMES = ("phones", "phonemes", "pronunciation", "pron", "transcription", "ipa", "arpabet")
_DECIMAL = re.compile(r"-?(?:\d*[.,]\d+(?:[eE][-+]?\d+)?|\d[eE]-\d+)")
_NUMBERS_A_LINE = 4  # MFA has three more, about silence, after the probability.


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
    if not file.binary_kind and text_kind(file.head):
        raise wrong_kind(file, "a pronunciation dictionary")
    if not file.binary_kind and is_hunspell(file):
        return {stem: [(tuple(stem), 1.0)] for _, (stem,) in read_stems(file)}
    entries = list(_table_entries(file) if _is_table(file) else _entries(file))
    if not entries:
        raise FormatError("the dictionary has no entries", file.name)
    if not any(fields for _, _, fields in entries):
        return {word: [(tuple(word), 1.0)] for _, word, _ in entries}
    firsts = {fields[0] for _, _, fields in entries if fields}
    if (
        all(len(fields) == 1 and fields[0].isdigit() for _, _, fields in entries)
        and max(map(len, firsts)) > 1
    ):
        raise FormatError("these are words with counts, not with pronunciations", file.name)
    # Phones such as 2 and 9 are not probabilities. 1 is one if every line has one, or if digits
    # do not serve as phones here.
    has_ones = all(first == "1" or _DECIMAL.fullmatch(first) for first in firsts)
    if "1" in firsts and not has_ones:
        has_ones = not any(
            phone.isdigit() and (place or phone != "1" or "1" in word or len(fields) == 1)
            for _, word, fields in entries
            for place, phone in enumerate(fields)
        )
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


def is_lexicon(file: InputFile) -> bool:
    """Whether a file's name says that it is a lexicon, or its lines are words and their phones."""
    lines = sample_cells(COMMENT.sub("", file.first_block).split("\n"))
    words = [word for line in lines for word in line.split()[:1]]
    phones = [field for line in lines for field in line.split()[1:] if not NUMBER.fullmatch(field)]
    if not phones or count_column_names(lines[0].split("\t")[1:]):
        return False
    singles = [phone for phone in phones if len(phone.rstrip(".")) == 1]
    is_word_like = mean_length(words) > SHORT_PIECE or words[0].islower() != phones[0].islower()
    # Unlike short words, many phones are single letters; unlike initials, not all are capitals.
    return bool(_FILE_NAME.search(file.name)) or (
        is_word_like
        and mean_length(phones) <= SHORT_PIECE
        and 2 * len(words) <= len(phones) <= 4 * len(singles)
        and not (singles == phones and "".join(phones).isupper())
    )


def adapt_lexicon(
    lexicon: Mapping[str, list[Phones]], labels: Iterable[Any], strings: Collection[Any]
) -> dict[Any, list[Any]]:
    """Spell a lexicon as the data does: its words as `labels`, its pronunciations as `strings`.

    Letter case, underscores for spaces, and stress digits that the data lacks are set aside.

    >>> adapt_lexicon({"GO_ON": [("G", "OW1", "N")]}, ["go on"], [("G", "OW", "N")])
    {'go on': [('G', 'OW', 'N')]}
    >>> adapt_lexicon({"boy": [("B", "OY1")], "go": [("G", "OW1")]}, ["go"], [("G", "OW")])
    {'boy': [('B', 'OY')], 'go': [('G', 'OW')]}
    """
    known = {symbol for string in strings for symbol in string}
    exact = {str(label): label for label in labels}
    alike = {name_key(text.replace("_", " ")): label for text, label in exact.items()}
    spell = "".join if isinstance(next(iter(strings)), str) else tuple
    phones = {phone for variants in lexicon.values() for variant in variants for phone in variant}
    has_stress = not known or any(_STRESSED.fullmatch(str(symbol)) for symbol in known)

    def respelled(phone: str) -> str:
        bare = phone.rstrip("012")
        if has_stress or not _STRESSED.fullmatch(phone):
            return bare if bare in known and phone not in known else phone
        return bare

    spelling = {phone: respelled(phone) for phone in phones}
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


def _entries(file: InputFile) -> Iterator[_Entry]:
    """Yield each entry's line number, word and other fields."""
    comment = COMMENT if file.suffix in (".dict", ".dic") or "cmudict" in file.name else _PROSE
    probability = re.compile(r" (0?\.\d+|1\.0+|\S+e-\d+)$" + "| 1$" * ("lexiconp" in file.name))
    for number, line in enumerate(map(compose, file), 1):
        if "#" in line or ";" in line:
            line = (_PROSE if "\t" in line else comment).sub("", line)
        word, tab, rest = line.strip(" \t").partition("\t")
        # Only a tab lets a word hold spaces, and Kaldi puts one after the probability as well.
        if not tab or probability.search(word):
            word, _, rest = f"{word} {rest}".partition(" ")
        elif rest.startswith("1\t"):
            rest = f"1.0{rest[1:]}"
        if word.strip() and (number > 1 or name_key(rest) not in _PHONES_NAMES):
            yield number, VARIANT.sub("", word.strip(" ")), rest.split()


def _is_table(file: InputFile) -> bool:
    """Whether a lexicon has a header, or commas after its words."""
    if file.binary_kind == WORKBOOK:
        return True
    lines = list(filter(str.strip, file.first_block.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]))
    has_commas = all(re.match(r'(?:"[^"]+"|[^\s,;]+)[,;]', line) for line in lines)
    has_header = any(
        name_key(cell) in _PHONES_NAMES for line in lines for cell in line.split("\t")[1:]
    )
    return bool(lines) and (has_commas or has_header or file.suffix == ".csv")


def _table_entries(file: InputFile) -> Iterator[_Entry]:
    """The entries of a table whose columns have telling names, or that has just those two."""
    table = read_table(file, Layout("column_1", optional=frozenset({"strings"})))
    names = list(map(name_key, table.header))
    word = next((place for place, name in enumerate(names) if name in _WORD_NAMES), 0)
    phones = [place for place, name in enumerate(names) if name in _PHONES_NAMES]
    phones = phones[:1] or [place for place in range(len(names)) if place != word]
    for columns, lines in table.chunks:
        for line, spelled, *cells in zip(
            lines, columns[word], *(columns[p] for p in phones), strict=True
        ):
            if spelled:
                yield line, VARIANT.sub("", spelled), " ".join(cells).split()


def _count_numbers(fields: list[str], is_one_a_number: bool) -> int:
    """How many of an entry's fields are numbers that stand before the phones."""
    count = 0
    for field in fields[:_NUMBERS_A_LINE]:
        if not (_DECIMAL.fullmatch(field) or (is_one_a_number and field == "1" and not count)):
            break
        count += 1
    return count
