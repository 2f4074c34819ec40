"""Weights as people write them: with a decimal point or a decimal comma, and grouped digits."""

import math
import re
from collections.abc import Sequence

from stringsom.errors import FormatError

_SPACING = re.compile(r"(?<=\d)[\s'’](?=\d{3})")
_SPELLINGS = {
    mark: re.compile(
        rf"\+?(?:[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, grouping in (".,", ",.")
}


def parse_weights(
    cells: Sequence[str], lines: Sequence[int], name: str, noun: str = "weight"
) -> list[float]:
    """Read a column of weights. The column as a whole decides what its commas mean.

    >>> parse_weights(["0,5", "1.200", "3"], [2, 3, 4], "data.csv")
    [0.5, 1200.0, 3.0]
    """
    spellings = {cell: _SPACING.sub("", cell) for cell in dict.fromkeys(cells)}

    def refuse(cell: str, problem: str) -> FormatError:
        return FormatError(f"the {noun} {cell!r} {problem}", name, lines[cells.index(cell)])

    marks = set(_SPELLINGS)
    for cell, spelling in spellings.items():
        fitting = {mark for mark, pattern in _SPELLINGS.items() if pattern.fullmatch(spelling)}
        if not fitting:
            raise refuse(cell, "is not a number from 0 up")
        marks &= fitting
        if not marks:
            raise refuse(cell, f"has another decimal mark than the {noun}s above it")
    if len(marks) > 1 and (unclear := next((cell for cell in spellings if "," in cell), None)):
        raise refuse(unclear, "is ambiguous: use a decimal point, and no commas between thousands")
    # Whoever writes 1.200 for 1.2 writes 3.000 for 3, so beside a bare 3 it may well be 1200.
    if len(marks) > 1 and any(map(str.isdigit, spellings.values())):
        padded = [cell for cell in spellings if re.fullmatch(r"\+?\d+\.\d\d0", cell)]
        if padded:
            raise refuse(padded[0], "is ambiguous: drop the point between thousands, or the last 0")
    as_python = str.maketrans({",": ""} if "." in marks else {".": "", ",": "."})
    values = {cell: float(spelling.translate(as_python)) for cell, spelling in spellings.items()}
    for cell, value in values.items():
        if math.isinf(value):
            raise refuse(cell, "is too large")
    return list(map(values.__getitem__, cells))
