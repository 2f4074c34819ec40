"""The numbering of symbols."""

import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias, get_args

from stringsom.errors import InputTypeError, check_choice
from stringsom.storage.model_file import Saveable, State

String: TypeAlias = str | bytes | Sequence[Hashable]
Form: TypeAlias = Literal["str", "bytes", "list", "tuple"]

_KINDS = {"str": "characters", "bytes": "bytes", "list": "tokens", "tuple": "tokens"}


@dataclass(frozen=True)
class Alphabet(Saveable):
    """Symbols in the order of their codes, and the Python type of the strings that they make.

    A symbol is a one-character `str`, the `int` value of a byte, or any hashable token.
    """

    form: Form
    symbols: tuple[Any, ...] = ()

    def __len__(self) -> int:
        return len(self.symbols)

    @property
    def kind(self) -> str:
        """What the symbols are: "characters", "bytes" or "tokens"."""
        return _KINDS[self.form]

    @cached_property
    def codes(self) -> dict[Any, int]:
        """The code of each symbol."""
        return {symbol: code for code, symbol in enumerate(self.symbols)}

    def find(self, symbol: Hashable) -> int | None:
        """The code of a symbol as users write it: a byte as ``b"a"``, an accent decomposed."""
        if self.form == "str" and isinstance(symbol, str):
            symbol = unicodedata.normalize("NFC", symbol)
        elif self.form == "bytes" and isinstance(symbol, bytes) and len(symbol) == 1:
            symbol = symbol[0]
        return self.codes.get(symbol)

    def extended(self, symbols: Iterable[Hashable]) -> "Alphabet":
        """This alphabet with those of `symbols` that it lacks added at its end.

        They are added in sorted order, so that codes never depend on the order of the input.
        """
        unseen: set[Any] = set(symbols).difference(self.codes)
        if not unseen:
            return self
        is_plain = set(map(type, unseen)) in ({str}, {int})
        ordered = sorted(unseen, key=None if is_plain else repr)
        return Alphabet(self.form, (*self.symbols, *ordered))

    def spell(self, codes: Iterable[int]) -> Any:
        """The string with these codes, in this alphabet's form."""
        symbols = [self.symbols[code] for code in codes]
        match self.form:
            case "str":
                return "".join(symbols)
            case "bytes":
                return bytes(symbols)
            case "tuple":
                return tuple(symbols)
        return symbols

    def check_form(self, form: Form) -> None:
        """Refuse strings of `form` if their symbols are of another kind than this alphabet's."""
        if _KINDS[form] != self.kind:
            advice = {
                ("str", "tokens"): ": split each string into a list, as with str.split",
                ("list", "characters"): ": join each string's symbols into a str",
                ("tuple", "characters"): ": join each string's symbols into a str",
            }.get((form, self.kind), "")
            raise InputTypeError(
                f"these strings are made of {_KINDS[form]}, but they are compared with strings "
                f"of {self.kind}{advice}"
            )

    def _state(self) -> State:
        return {"form": self.form, "symbols": list(self.symbols)}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        check_choice(state["form"], get_args(Form), "the form of an alphabet")
        alphabet = cls(state["form"], tuple(state["symbols"]))
        spelled = alphabet.spell(range(len(alphabet)))
        if len(alphabet.codes) != len(alphabet) or tuple(spelled) != alphabet.symbols:
            raise ValueError("an alphabet holds repeated or impossible symbols")
        return alphabet
