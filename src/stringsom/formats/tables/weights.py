"""Weights as people write them: with decimal commas, grouped digits and rows of totals."""

import math
import re
from collections.abc import Mapping, Sequence

from stringsom.errors import FormatError

_SPACING = re.compile(r"(?<=\d)[\s'’](?=\d{3})")
_SPELLINGS = {
    mark: re.compile(
        rf"\+?(?:[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, grouping in (".,", ",.")
}
_TOTAL = re.compile(
    r"(?i)(?:.*\W)?(?:(?:sub|grand)?total(?:s|e|t)?|sum|summ[ae]|all|gesamt\w*|yhteensä|razem|suma"
    r"|totaal|celkem|итого|всего|合計|合计)(?:\W.*)?|"
)
_ROUNDING = 0.02  # Shares such as 0.33 add up to their total only roughly.
_UNLIKELY_SUM = 20  # A smaller count is often the sum of those above it by chance.


def parse_weights(cells: Sequence[str], lines: Sequence[int], name: str) -> list[float]:
    """Read a column of weights. The column as a whole decides what its commas mean.

    >>> parse_weights(["0,5", "1.200", "3"], [2, 3, 4], "data.csv")
    [0.5, 1200.0, 3.0]
    """
    spellings = {cell: _SPACING.sub("", cell) for cell in dict.fromkeys(cells)}

    def refuse(cell: str, problem: str) -> FormatError:
        return FormatError(f"the weight {cell!r} {problem}", name, lines[cells.index(cell)])

    marks = set(_SPELLINGS)
    for cell, spelling in spellings.items():
        fitting = {mark for mark, pattern in _SPELLINGS.items() if pattern.fullmatch(spelling)}
        if not fitting:
            raise refuse(cell, "is not a number from 0 up")
        marks &= fitting
        if not marks:
            raise refuse(cell, "has another decimal mark than the weights above it")
    if len(marks) > 1 and (unclear := next((cell for cell in spellings if "," in cell), None)):
        raise refuse(unclear, "is ambiguous: use a decimal point, and no commas between thousands")
    as_python = str.maketrans({",": ""} if "." in marks else {".": "", ",": "."})
    values = {cell: float(spelling.translate(as_python)) for cell, spelling in spellings.items()}
    for cell, value in values.items():
        if math.isinf(value):
            raise refuse(cell, "is too large")
    return list(map(values.__getitem__, cells))


def find_totals(
    columns: Mapping[int, list[str]], place: int, lines: Sequence[int], name: str, are_weights: bool
) -> list[int]:
    """The rows that have a caption such as "Total" and, at `place`, the sum of other rows.

    Among weights they may stand anywhere, as a pivot table's do; otherwise only last.
    """
    captions = [cells for other, cells in columns.items() if other != place]
    if not captions or not (are_weights or any(_TOTAL.fullmatch(cells[-1]) for cells in captions)):
        return []
    try:
        amounts = parse_weights(columns[place], lines, name)
    except FormatError:
        return []
    tolerance = 0 if all(map(float.is_integer, amounts)) else _ROUNDING
    totals: list[int] = []
    whole, above, in_group, last = sum(amounts), 0.0, 0.0, len(amounts) - 1
    for row, amount in enumerate(amounts):
        margin = tolerance * amount
        is_sum = abs(amount - in_group) <= margin or abs(amount - above) <= margin
        if (
            amount
            and (is_sum or abs(whole - 2 * amount) <= margin)
            and (are_weights or row == last)
        ):
            if any(
                _TOTAL.fullmatch(cells[row]) and (cells[row] or row == last > 2)
                for cells in captions
            ):
                totals.append(row)
                in_group = 0.0
                continue
            if are_weights and row == last > 2 and above == amount >= _UNLIKELY_SUM:
                raise FormatError(
                    f"the last row's weight, {columns[place][row]}, is the sum of the others. "
                    "If it is a total, delete the row; if it is data, move it up",
                    name,
                    lines[row],
                )
        above += amount
        in_group += amount
    return totals
