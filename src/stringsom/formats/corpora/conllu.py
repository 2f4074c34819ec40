"""Read CoNLL-U treebanks as a recognizer would write them: whole words, and no punctuation."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from stringsom.decoding.words import MAX_SENTENCE_WORDS, normalise
from stringsom.errors import FormatError, check_limit
from stringsom.formats.kinds import CONLLU, text_kind, wrong_kind
from stringsom.formats.text import InputFile, Source, open_input
from stringsom.lm.morphology.sentences import ROOT, Sentence, Word

_COLUMNS = 10
_INSIDE_WORDS = frozenset("-‐'’")
_SCRIPT_WITHOUT_SPACES = re.compile("[\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uff00-\uffef]")
_RANGE_OR_EMPTY_NODE = re.compile(r"\d{1,9}([-.])(\d{1,9})")
_TREEBANK_SIGNS = re.compile(rb"^# sent_id|^1\s.*\s_\s*\n2\s", re.MULTILINE)
_is_word = lru_cache(1 << 16)(lambda form: bool(normalise(form)))


class _Token(NamedTuple):
    """Written text, with the positions of the syntactic words in it."""

    form: str
    pieces: list[int]


def read_conllu(source: Source, encoding: str | None = None) -> Iterator[Sentence]:
    """Yield the sentences of a treebank, compressed or not, in constant memory.

    Multiword tokens, clitics and hyphenated compounds become one word, with the tags of their
    head. Punctuation and empty nodes are left out.
    """
    with open_input(source, encoding) as file:
        yield from treebank_sentences(file)


def is_treebank(file: InputFile) -> bool:
    """Whether an open file is CoNLL-U, or was meant to be."""
    has_signs = text_kind(file.head) == CONLLU or _TREEBANK_SIGNS.search(file.head)
    return bool(has_signs) or file.suffix.startswith(".conll")


def treebank_sentences(file: InputFile) -> Iterator[Sentence]:
    """What `read_conllu` gives, for an open file."""
    rows: list[list[str]] = []
    numbers: list[int] = []
    is_first = True
    for number, line in enumerate(chain(file, [""]), 1):
        row = line.strip().split("\t")
        if row[0].startswith("#"):
            continue
        if len(row) == _COLUMNS:
            rows.append(row)
            numbers.append(number)
            is_first = False
            if len(rows) > MAX_SENTENCE_WORDS:
                check_limit(len(rows), MAX_SENTENCE_WORDS, f"{file.name}: a sentence's length")
        elif row != [""]:
            if is_first:
                raise wrong_kind(file, "CoNLL-U, which has ten columns with tabs between them")
            raise FormatError(f"expected ten columns, found {len(row)}", file.name, number)
        elif rows:
            if sentence := _written_words(*_parse(zip(numbers, rows, strict=True), file.name)):
                yield sentence
            rows, numbers = [], []


def _parse(rows: Iterable[tuple[int, list[str]]], name: str) -> tuple[list[Word], list[_Token]]:
    """The syntactic words of a sentence, and the written tokens that they make."""
    words: list[Word] = []
    tokens: list[_Token] = []
    multiword_end = 0
    is_touching = False
    furthest_head = (0, 0)
    for number, row in rows:
        identifier, form, lemma, upos, xpos, feats, head, relation, _, misc = row
        if identifier != str(len(words) + 1):
            if not (special := _RANGE_OR_EMPTY_NODE.fullmatch(identifier)):
                advice = " (is the blank line before it missing?)" * (identifier == "1")
                message = f"expected word {len(words) + 1}, found {identifier!r}{advice}"
                raise FormatError(message, name, number)
            if special[1] == "-":
                _add_token(tokens, _Token(form, []), is_touching and _joins(tokens[-1], form))
                multiword_end = int(special[2])
                is_touching = "SpaceAfter=No" in misc
            continue
        if head != "_" and not (head.isdecimal() and len(head) < 10):
            raise FormatError(f"a head is a word's number or _, not {head!r}", name, number)
        parent = None if head == "_" else int(head) - 1
        furthest_head = max(furthest_head, (parent or 0, number))
        if len(words) < multiword_end:
            tokens[-1].pieces.append(len(words))
        else:
            # Polish treebanks split off the "em" of "miałem", some without a sign of it.
            is_clitic = bool(tokens) and xpos.startswith("aglt:")
            is_more = is_clitic or (is_touching and _joins(tokens[-1], form))
            _add_token(tokens, _Token(form, [len(words)]), is_more)
            is_touching = "SpaceAfter=No" in misc
        tags = ["" if tag == "_" else tag for tag in (lemma, upos, xpos, feats)]
        words.append(Word(form, tags[0], tags[1], tags[2], tags[3], parent, relation))
    if furthest_head[0] >= len(words) > 0:
        message = f"the head {furthest_head[0] + 1} is not in this sentence; is it cut short?"
        raise FormatError(message, name, furthest_head[1])
    return words, tokens


def _add_token(tokens: list[_Token], token: _Token, is_more_of_the_last: bool) -> None:
    if is_more_of_the_last:
        last = tokens.pop()
        last.pieces.extend(token.pieces)
        token = _Token(last.form + token.form, last.pieces)
    tokens.append(token)


def _joins(token: _Token, form: str) -> bool:
    """Whether `form`, written straight after `token`, is more of the same word."""
    is_more = form in _INSIDE_WORDS or _is_word(form)
    return is_more and _is_word(token.form) and not _SCRIPT_WITHOUT_SPACES.match(form)


def _written_words(words: list[Word], tokens: list[_Token]) -> Sentence:
    tokens = [token for token in tokens if token.pieces and _is_word(token.form)]
    owners = {piece: place for place, token in enumerate(tokens) for piece in token.pieces}
    sentence: list[Word] = []
    for form, pieces in tokens:
        word = words[pieces[0]] if len(pieces) == 1 else _merged(words, pieces)
        head = None if word.head is None else owners.get(word.head, ROOT)
        head = ROOT if head == len(sentence) else head
        sentence.append(Word(form, *word[1:5], head, word.relation))
    return sentence


def _merged(words: list[Word], pieces: list[int]) -> Word:
    """The piece that the others depend on, with any features that only they have."""
    parts = words[pieces[0] : pieces[-1] + 1]
    main = min(parts, key=lambda word: (word.upos == "PUNCT", word.head in pieces))
    features = [feature for word in (*parts, main) for feature in word.feats.split("|") if feature]
    by_name = {feature.partition("=")[0]: feature for feature in features}
    return main._replace(feats="|".join(sorted(by_name.values())))
