"""Read pronunciation dictionaries: CMUdict and pocketsphinx, Kaldi, Montreal Forced Aligner."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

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


class Pronunciations(NamedTuple):
    """A lexicon's entries, column by column, as they stand in its file."""

    words: list[str]
    phones: list[Phones]
    probabilities: list[float]

    def by_word(self) -> dict[str, list[Phones]]:
        """Each word's different pronunciations."""
        lexicon: dict[str, list[Phones]] = {}
        repeated = set()
        for word, phones in zip(self.words, self.phones, strict=True):
            if word in lexicon:
                lexicon[word].append(phones)
                repeated.add(word)
            else:
                lexicon[word] = [phones]
        lexicon.update({word: list(dict.fromkeys(lexicon[word])) for word in repeated})
        return lexicon


class _Entries(NamedTuple):
    """Each entry's line number, its word or "" for none, and the text of its other fields."""

    lines: list[int]
    words: list[str]
    rests: list[str]


def read_lexicon(source: Source, encoding: str | None = None) -> dict[str, list[Phones]]:
    r"""Return each word's pronunciations, as `StringLVQ` takes them.

    CMUdict, Kaldi's lexicon.txt and lexiconp.txt, and MFA dictionaries need not be told apart.

    >>> path = getfixture("tmp_path") / "words.dict"
    >>> _ = path.write_text("zero Z IH R OW\nzero(2) Z IY R OW  # rarer\n")
    >>> read_lexicon(path)
    {'zero': [('Z', 'IH', 'R', 'OW'), ('Z', 'IY', 'R', 'OW')]}
    """
    with open_input(source, encoding) as file:
        return parse_lexicon(file).by_word()


def read_weighted_lexicon(source: Source, encoding: str | None = None) -> Lexicon:
    """Like `read_lexicon`, with each pronunciation's probability: 1 where the file has none."""
    with open_input(source, encoding) as file:
        entries = parse_lexicon(file)
    lexicon: dict[str, dict[Phones, float]] = {}
    for word, phones, probability in zip(*entries, strict=True):
        lexicon.setdefault(word, {}).setdefault(phones, probability)
    return {word: list(variants.items()) for word, variants in lexicon.items()}


def parse_lexicon(file: InputFile) -> Pronunciations:
    """Read an open lexicon. A list of bare words gives each its letters for phones."""
    if not file.binary_kind and text_kind(file.head):
        raise wrong_kind(file, "a pronunciation dictionary")
    if not file.binary_kind and is_hunspell(file):
        return _spelled([stem for _, (stem,) in read_stems(file)])
    lines, words, rests = _table_entries(file) if _is_table(file) else _entries(file)
    if not all(words):
        lines, rests = list(compress(lines, words)), list(compress(rests, words))
        words = list(filter(None, words))
    if not words:
        raise FormatError("the dictionary has no entries", file.name)
    words = [VARIANT.sub("", word) if word[-1] == ")" else word for word in words]
    fields = list(map(tuple, map(str.split, rests)))
    if not any(fields):
        return _spelled(words)
    firsts = {own[0] for own in fields if own}
    are_digits = all(len(own) == 1 and own[0].isdigit() for own in fields)
    if are_digits and max(map(len, firsts)) > 1:
        raise FormatError("these are words with counts, not with pronunciations", file.name)
    numbers = set(filter(_DECIMAL.fullmatch, firsts))
    if "1" in firsts and (firsts - numbers == {"1"} or not _has_digit_phones(words, fields)):
        numbers.add("1")
    entries = Pronunciations(words, fields, [1.0] * len(words))
    if numbers or not all(fields):
        _take_probabilities(entries, numbers, lines, file.name)
    return entries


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


def _spelled(words: list[str]) -> Pronunciations:
    return Pronunciations(words, list(map(tuple, words)), [1.0] * len(words))


def _entries(file: InputFile) -> _Entries:
    comment = COMMENT if file.suffix in (".dict", ".dic") or "cmudict" in file.name else _PROSE
    probability = re.compile(r" (0?\.\d+|1\.0+|\S+e-\d+)$" + "| 1$" * ("lexiconp" in file.name))
    words, rests = [], []
    for line in compose("".join(file.blocks())).split("\n"):
        if "#" in line or ";" in line:
            line = (_PROSE if "\t" in line else comment).sub("", line)
        line = line.strip(" \t")
        word, tab, rest = line.partition("\t" if "\t" in line else " ")
        # Only a tab lets a word hold spaces, and Kaldi puts one after the probability as well.
        if " " in word and probability.search(word):
            word, _, rest = f"{word} {rest}".partition(" ")
        elif tab == "\t":
            word = word.rstrip(" ")
            rest = f"1.0{rest[1:]}" if rest.startswith("1\t") else rest
        words.append("" if word.isspace() else word)
        rests.append(rest)
    if name_key(rests[0]) in _PHONES_NAMES:
        words[0] = ""
    return _Entries(list(range(1, len(words) + 1)), words, rests)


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


def _table_entries(file: InputFile) -> _Entries:
    """The entries of a table whose columns have telling names, or that has just those two."""
    table = read_table(file, Layout("column_1", optional=frozenset({"strings"})))
    names = list(map(name_key, table.header))
    word = next((place for place, name in enumerate(names) if name in _WORD_NAMES), 0)
    phones = [place for place, name in enumerate(names) if name in _PHONES_NAMES]
    phones = phones[:1] or [place for place in range(len(names)) if place != word]
    entries = _Entries([], [], [])
    for columns, lines in table.chunks:
        entries.lines.extend(lines)
        entries.words.extend(columns[word])
        cells = [columns[place] for place in phones] or [[""] * len(lines)]
        entries.rests.extend(map(" ".join, zip(*cells, strict=True)))
    return entries


def _has_digit_phones(words: list[str], fields: list[Phones]) -> bool:
    """Whether phones such as 2 and 9 occur, so that a 1 before the others may be a phone too."""
    return any(
        phone.isdigit() and (place or phone != "1" or "1" in word or len(own) == 1)
        for word, own in zip(words, fields, strict=True)
        for place, phone in enumerate(own)
    )


def _take_probabilities(
    entries: Pronunciations, numbers: set[str], lines: Sequence[int], name: str
) -> None:
    """Move out of the phones the numbers before them, of which the first is one of `numbers`."""
    is_decimal = cache(_DECIMAL.fullmatch)
    for row, fields in enumerate(entries.phones):
        taken = int(bool(fields) and fields[0] in numbers)
        while 0 < taken < min(len(fields), _NUMBERS_A_LINE) and is_decimal(fields[taken]):
            taken += 1
        if taken == len(fields):
            problem = f"the word {entries.words[row]!r} has no pronunciation"
            raise FormatError(problem, name, lines[row])
        if taken:
            entries.phones[row] = fields[taken:]
            entries.probabilities[row] = float(fields[0].replace(",", "."))
            if not 0 < entries.probabilities[row] <= 1:
                raise FormatError(f"the probability {fields[0]} is not in (0, 1]", name, lines[row])
