"""Strings, labels and numbers as text for people to read."""

from collections.abc import Iterable
from typing import Any

from stringsom.hmm.edit_model import EditModel
from stringsom.symbols.alphabet import Alphabet

EMPTY = "∅"
ELLIPSIS = "…"

# What XML forbids, a terminal obeys or a reader cannot see, each replaced by one visible character.
_SURROGATES_AND_NONCHARACTERS = [*range(0xD800, 0xE000), 0xFFFE, 0xFFFF]
_LAYOUT_CONTROLS = [*range(0x80, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)]
_VISIBLE = {
    **dict.fromkeys(_SURROGATES_AND_NONCHARACTERS + _LAYOUT_CONTROLS, "\N{REPLACEMENT CHARACTER}"),
    **{code: chr(ord("\N{SYMBOL FOR NULL}") + code) for code in range(0x20)},
    0x7F: "\N{SYMBOL FOR DELETE}",
}


def visible(value: object) -> str:
    """A label or a token as one line of text."""
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value)
    return text if text.isprintable() else text.translate(_VISIBLE)


def names(labels: Iterable[object]) -> list[str]:
    """Labels as text. None is blank."""
    return [visible(label) or EMPTY for label in labels]


def symbols(string: Any) -> list[str]:
    """The text of each symbol. None is empty or holds a space."""
    pieces = visible(string) if isinstance(string, str | bytes) else map(visible, string)
    return [piece.replace(" ", "␣") or "␣" for piece in pieces]


def alphabet_names(alphabet: Alphabet) -> list[str]:
    """The text of each symbol of an alphabet."""
    return symbols(alphabet.spell(range(len(alphabet))))


def edit_names(model: EditModel, count: int) -> list[tuple[str, float]]:
    """The commonest edits in words, each with its probability."""
    spelled = dict(zip(model.symbols, alphabet_names(model.events.alphabet), strict=True))

    def name(reference: Any, observed: Any) -> str:
        if reference is None:
            return f"extra {spelled[observed]}"
        return f"{spelled[reference]} {'missing' if observed is None else f'→ {spelled[observed]}'}"

    return [(name(*edit[:2]), edit.probability) for edit in model.confusions(count)]


def spell(string: Any) -> str:
    """A string as one line: characters as they are, tokens with spaces between them.

    >>> spell(["L", "EH", "F", "T"]), spell("tab\\there")
    ('L EH F T', 'tab␉here')
    """
    return visible(string) if isinstance(string, str | bytes) else " ".join(symbols(string))


def shorten(text: str, length: int) -> str:
    """At most `length` characters: the start and the end, cut between words where there are some.

    >>> shorten("internationalisation", 12), shorten("N OW P EH AA M IY N", 14)
    ('interna…tion', 'N OW P…IY N')
    """
    if len(text) <= length:
        return text
    tail_length = max(length - 1, 0) * 2 // 5
    head, tail = text[: max(length - 1, 0) - tail_length], text[len(text) - tail_length :]
    if " " in head[len(head) // 2 :] and text[len(head)] != " ":
        head = head.rpartition(" ")[0]
    if " " in tail[: len(tail) // 2 + 1] and text[-len(tail) - 1] != " ":
        tail = tail.partition(" ")[2]
    return f"{head.rstrip()}{ELLIPSIS}{tail.lstrip()}"


def number(value: float) -> str:
    """A count or a measure, in few digits.

    >>> number(12000.0), number(2.71828)
    ('12,000', '2.72')
    """
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def part_of(part: float, whole: float) -> str:
    """Words such as "3 of 10", or just the number if the part is the whole."""
    return " of ".join(dict.fromkeys([number(part), number(whole)]))
