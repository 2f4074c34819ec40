"""Strings, labels and numbers as text for people to read."""

from typing import Any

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


def symbols(string: Any) -> list[str]:
    """The text of each symbol. None is empty or holds a space."""
    pieces = visible(string) if isinstance(string, str | bytes) else map(visible, string)
    return [piece.replace(" ", "␣") or "␣" for piece in pieces]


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
