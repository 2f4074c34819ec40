"""Which columns of a table hold what, and how its cells split into symbols."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from stringsom.errors import FormatError
from stringsom.formats.tables.rows import PLAIN, Symbols, Table, name_key
from stringsom.formats.tables.wide import (
    advice_on_steps,
    find_steps,
    in_time_order,
    places_of,
    range_of,
    select_columns,
    with_sequences,
)
from stringsom.hmm.edit_model import EditModel
from stringsom.storage.model_file import Saveable
from stringsom.symbols.alphabet import Alphabet

ROLES = ("strings", "labels", "weights", "groups", "references", "sources")
WHOLE_LINE = "whole_line"
"""The name that asks for the lines of a text file as they are."""

_USUAL_NAMES = {"string", "strings", "sequence", "text", "phones"}
_NAMES_AT_EACH_END = 15


@dataclass(frozen=True)
class Layout:
    """The names of the columns to read, and whether cells are "chars" or "tokens".

    `references` are what the strings should have been, and `sources` who made each. The data
    decides `strings` and `symbols` where they are None. A role in `optional` is read if its column
    is there. Without a header, the columns are "column_1" and so on, and "whole_line" is a line.
    `recordings` become their phones or, with "keep", their paths; "require" takes nothing else.

    Where each time step has a column, `strings` is a range such as "Jul.93:Jun.99" or "2:73", a
    pattern such as "month*", or several with commas between. `steps` names them all instead.
    """

    strings: str | None = None
    labels: str | None = None
    weights: str | None = None
    groups: str | None = None
    references: str | None = None
    symbols: Symbols | None = None
    optional: frozenset[str] = frozenset()
    sources: str | None = None
    recordings: Literal["transcribe", "keep", "require"] = "transcribe"
    steps: tuple[str, ...] = ()

    @classmethod
    def of(cls, model: Saveable, roles: Sequence[str] = ROLES) -> Self:
        """The columns that a model was trained with, all optional, and its kind of symbols."""
        saved = model.metadata.get("layout")
        names = saved if isinstance(saved, dict) else {}
        columns: dict[str, Any] = {
            role: names[role] for role in roles if isinstance(names.get(role), str)
        }
        steps = tuple(map(str, model.metadata.get("steps", ()))) if "strings" in roles else ()
        if steps:
            columns["strings"] = range_of(steps, range(len(steps)))
        return cls(**columns, symbols=symbols_of(model), optional=frozenset(columns), steps=steps)

    def remember(self, model: Saveable) -> None:
        """Note these columns in a model, to be saved with it."""
        model.metadata["layout"] = self.columns
        model.metadata.pop("steps", None)
        if self.steps:
            model.metadata["steps"] = list(self.steps)

    def override(self, symbols: Symbols | None = None, **columns: str | None) -> Self:
        """This layout with those of the settings that are not None. Their columns must exist."""
        given: dict[str, Any] = {role: name for role, name in columns.items() if name is not None}
        optional = self.optional.difference(given)
        steps = () if "strings" in given else self.steps
        symbols = symbols or self.symbols
        return replace(self, **given, symbols=symbols, optional=optional, steps=steps)

    @property
    def columns(self) -> dict[str, str]:
        """The column name of each role that has one."""
        return {role: name for role in ROLES if (name := getattr(self, role)) is not None}

    @property
    def required(self) -> list[str]:
        """The names of the columns that must be there."""
        return [name for role, name in self.columns.items() if role not in self.optional]

    def locate(self, table: Table) -> dict[str, int]:
        """The position in `table` of each role's column; the strings' too, if that is clear."""
        places = {}
        for role, name in self.columns.items():
            if (place := find_column(table, name)) is not None:
                places[role] = place
            elif role not in self.optional:
                raise missing_column(table, role, name)
        if "labels" not in places and table.labels:
            places["labels"] = table.header.index(table.labels)
        if "strings" not in places and table.strings:
            places["strings"] = table.header.index(table.strings)
        if "strings" not in places and self.strings is None:
            free = [place for place in range(len(table.header)) if place not in places.values()]
            usual = [place for place in free if name_key(table.header[place]) in _USUAL_NAMES]
            if len(usual or free) == 1:
                places["strings"] = (usual or free)[0]
        return places

    def widen(self, table: Table, may_guess: bool) -> Table:
        """The table with a further column of sequences, if this layout takes it for a wide one."""
        others = (name for role, name in self.columns.items() if role != "strings")
        taken = {place for name in others if (place := find_column(table, name)) is not None}
        places: list[int] | None
        if self.steps:
            places = self._places_of_steps(table)
        elif self.strings:
            is_column = find_column(table, self.strings) is not None
            places = None if is_column else select_columns(table.header, self.strings)
        else:
            is_open = may_guess and _USUAL_NAMES.isdisjoint(map(name_key, table.header))
            places = find_steps(table, taken) if is_open and self.symbols != "chars" else None
        if not places:
            return table
        if self.symbols == "chars":
            problem = "each of several columns holds a token, so they cannot be read as characters"
            raise FormatError(problem, table.name)
        # A column without a name is an index, or a space between years.
        places = [place for place in places if place not in taken and table.header[place]]
        places = in_time_order(table, places)
        return with_sequences(table, places, self.strings or range_of(table.header, places))

    def _places_of_steps(self, table: Table) -> list[int]:
        """Where the `steps` are: all of them or, if they are optional, perhaps none."""
        places = places_of(table.header, self.steps)
        found = [place for place in places if place is not None]
        if None in places and (found or "strings" not in self.optional):
            raise missing_column(table, "strings", self.steps[places.index(None)])
        return found


def missing_column(table: Table, role: str, name: str | None) -> FormatError:
    """The error for a role whose column was not found, listing the columns that exist."""
    problem = f"there is no column {name!r}" if name else f"which column holds the {role}?"
    names = [repr(column[:40]) for column in table.header[: -1 if table.steps else None]]
    if len(names) > 2 * _NAMES_AT_EACH_END:
        names[_NAMES_AT_EACH_END:-_NAMES_AT_EACH_END] = ["..."]
    listed = ", ".join(names)
    message = f"{problem}{'.' if name else ''} Name one of these with --{role}: {listed}"
    advice = "" if role in ROLES[1:] else advice_on_steps(table, role)
    return FormatError(message + (advice and f". {advice}"), table.name)


def alphabet_of(model: object) -> Alphabet | None:
    """The symbols that a map, a recognizer, an index or an edit model knows."""
    if isinstance(model, EditModel):
        return model.events.alphabet
    return getattr(model, "alphabet_", getattr(model, "alphabet", None))


def symbols_of(model: object) -> Symbols | None:
    """How text must be split for a model, if the model says."""
    alphabet = alphabet_of(model)
    if alphabet is None:
        return None
    return "chars" if alphabet.form == "str" else "tokens"


def find_column(table: Table, name: str) -> int | None:
    """The position of the column of that name, in any letter case if none has it exactly."""
    if name == WHOLE_LINE and table.format == PLAIN:
        return 0
    if table.steps and name == table.strings:
        return len(table.header) - 1
    exact = [place for place, column in enumerate(table.header) if column == name]
    alike = [
        place for place, column in enumerate(table.header) if name_key(column) == name_key(name)
    ]
    places = exact or alike
    if len(places) > 1:
        raise FormatError(f"{len(places)} columns are named {name!r}", table.name)
    return places[0] if places else None
