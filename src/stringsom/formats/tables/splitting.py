"""How cells split into symbols, and whether those are the symbols that a model knows."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from stringsom.errors import FormatError
from stringsom.formats.tables.rows import Symbols, TokenCell, spell_tokens
from stringsom.symbols.alphabet import Alphabet

SHORT_PIECE = 2.5
HEARD_VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW"
"""A cell that stands for whatever is heard in recordings, before they are transcribed."""

_SAMPLE_CELLS = 2000
_SMALL_INVENTORY = 500
_FEW_PIECES_SEEN_ONCE = 0.1
_PIECES_OF_A_LONG_NAME = 4
_SHORTEST_READ = 6
_STRESS = re.compile(r"(?<=[A-Za-z])[012](?!\S)")


@dataclass(frozen=True)
class Splitter:
    """Turns cells into the strings that they spell: themselves, or tuples of their tokens."""

    symbols: Symbols
    respell: Callable[[str], str] | None = None

    def __call__(self, cells: list[str]) -> list[Any]:
        if self.respell:
            cells = list(map(self.respell, cells))
        if self.symbols == "chars":
            return cells
        if TokenCell in set(map(type, cells)):
            return [
                cell.tokens if isinstance(cell, TokenCell) else (*cell.split(),) for cell in cells
            ]
        return list(map(tuple, map(str.split, cells)))


def as_cell(string: Any) -> str:
    """The cell that spells a string."""
    return string if isinstance(string, str) else spell_tokens(list(map(str, string)))


def sample_cells(cells: Sequence[str]) -> list[str]:
    """Some of the cells that are not empty, from the first to the last."""
    filled = list(filter(None, cells))
    return filled[:: len(filled) // _SAMPLE_CELLS + 1]


def mean_length(pieces: Sequence[str]) -> float:
    """The number of characters in a piece, on average."""
    return sum(map(len, pieces)) / len(pieces)


def detect_symbols(cells: Sequence[str]) -> Symbols:
    """Say "tokens" for cells that are mostly space-separated pieces from a small inventory.

    >>> detect_symbols(["D AW N", "G OW"]), detect_symbols(["Jean Sibelius", "Alvar Aalto"])
    ('tokens', 'chars')
    """
    sample = sample_cells(cells)
    if any(isinstance(cell, TokenCell) for cell in sample):
        return "tokens"
    split = [cell.split() for cell in sample]
    pieces = Counter(piece for parts in split for piece in parts)
    if 2 * sum(len(parts) > 1 for parts in split) <= len(sample) or len(pieces) > _SMALL_INVENTORY:
        return "chars"
    are_few = pieces.total() <= _PIECES_OF_A_LONG_NAME * len(sample)
    names = sum(count for piece, count in pieces.items() if _is_part_of_a_name(piece))
    if are_few and 2 * names >= pieces.total():
        return "chars"
    # A few rows cannot show that an inventory is small, but short pieces come only from one.
    if mean_length(list(pieces.elements())) <= SHORT_PIECE:
        return "tokens"
    do_recur = list(pieces.values()).count(1) <= _FEW_PIECES_SEEN_ONCE * pieces.total()
    # Given names, surnames and streets recur too, but each keeps its place from one end.
    do_move = _moving(split) & _moving(parts[::-1] for parts in split)
    return "tokens" if do_recur and (not are_few or 2 * len(do_move) > len(pieces)) else "chars"


def match_alphabet(
    cells: Sequence[str], alphabet: Alphabet, name: str
) -> Callable[[str], str] | None:
    """Refuse cells that are not made of a model's kind of symbols.

    Where they only spell them otherwise, return what respells a cell: nucleotides have no letter
    case, and stress digits mean nothing to a model that has none.
    """
    sample = sample_cells(cells)
    found, known = detect_symbols(sample), alphabet.codes
    pieces = [piece for cell in sample for piece in cell.split()]
    if alphabet.form == "str":
        if found == "chars" or " " in known:
            cases = (case for case in (str.upper, str.lower) if _are_nucleotides(known, case))
            return next(cases, None)
        wanted, given = "characters", "tokens between spaces"
    elif has_extra_stress(set(pieces), known):
        return partial(_STRESS.sub, "")
    elif has_extra_stress(known, set(pieces)):
        wanted, given = "phones with stress digits", "phones without them"
    else:
        unknown = sum(piece not in known for piece in pieces)
        if found == "tokens" or 2 * unknown <= len(pieces) or len(pieces) >= 2 * len(sample):
            return None
        wanted, given = "tokens between spaces", "characters"
    raise FormatError(
        f"the model's strings are made of {wanted}, but these, such as {sample[0][:40]!r}, "
        f"look like {given}. If they are right, say so with --symbols",
        name,
    )


def unmasking(cells: Sequence[str]) -> Callable[[str], str] | None:
    """What respells reads of nucleotides in which lower case marks some stretches."""
    sample = sample_cells(cells)
    text = "".join(sample)
    is_mixed = text.lower() != text != text.upper()
    are_reads = (
        _are_nucleotides(set(text.upper()), str.upper) and mean_length(sample) >= _SHORTEST_READ
    )
    return str.upper if is_mixed and are_reads else None


def has_extra_stress(phones: Collection[str], others: Collection[str]) -> bool:
    """Whether `phones` has vowels such as AH0 and AH1 where `others` has only AH."""
    stressed = {phone[:-1] for phone in phones if _STRESS.search(phone)}.difference(phones)
    return not stressed.isdisjoint(others) and not any(map(_STRESS.search, others))


def without_stress(strings: Iterable[Sequence[str]]) -> list[tuple[str, ...]]:
    """Strings of phones with AH0, AH1 and AH2 all as AH."""
    plain = cache(partial(_STRESS.sub, ""))
    return [tuple(map(plain, string)) for string in strings]


def _are_nucleotides(symbols: Collection[str], case: Callable[[str], str]) -> bool:
    return set(case("ACG")) < set(symbols) <= set(case("ACGTUN-"))


def _is_part_of_a_name(piece: str) -> bool:
    return (piece.istitle() and piece[1:].islower()) or sum(map(str.isdigit, piece)) > 2


def _moving(strings: Iterable[list[str]]) -> set[str]:
    """The pieces that occur at more than one position."""
    placed = {pair for pieces in strings for pair in enumerate(pieces)}
    return {piece for piece, count in Counter(piece for _, piece in placed).items() if count > 1}
