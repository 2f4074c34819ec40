"""The rows of a spreadsheet that only add up other rows."""

import re
from collections.abc import Sequence

from stringsom.errors import FormatError

CAPTION = re.compile(
    r"(?i:(?:sub|grand )?-?total[set]?|sum|summ[ae]|all|gesamt\w*|yhteensä|razem|suma|totaal|celkem"
    r"|итого|всего|合計|合计)(?: ?:| \(.*\))?|Total .{1,20}|.+ Total|"
)

_ROUNDING = 0.02  # Shares such as 0.33 add up to their total only roughly.
_UNLIKELY_SUM = 20  # A smaller count is often the sum of those above it by chance.


def find_totals(
    amounts: Sequence[float], captions: Sequence[Sequence[str]], lines: Sequence[int], name: str
) -> list[int]:
    """The rows with a caption such as "Total" whose amount is the sum of their group or of all.

    >>> find_totals([1, 2, 3, 4, 4], [["a", "b", "Total", "c", "C Total"]], range(5), "a.csv")
    [2, 4]
    """
    least = 1 if all(amount % 1 == 0 for amount in amounts) else 1 - _ROUNDING
    half, last = sum(amounts) / 2, len(amounts) - 1
    totals: list[int] = []
    above = group = 0.0
    for row, amount in enumerate(amounts):
        if (
            (amount >= least * group or amount >= least * half)
            and amount
            and any(least * amount <= value <= amount / least for value in (group, above, half))
        ):
            found = [cells[row] for cells in captions if CAPTION.fullmatch(cells[row])]
            # An empty caption is a sign only at the end, and a repeated number is none at all.
            is_repeat = last < 2 or (
                row > 0 and amount == amounts[row - 1] and row - 1 not in totals[-1:]
            )
            if any(
                text.endswith(" Total") or (not is_repeat and (text or row == last > 2))
                for text in found
            ):
                totals.append(row)
                group = 0.0
                continue
            if row == last > 2 and above == amount >= _UNLIKELY_SUM:
                raise FormatError(
                    f"the last row's number, {amount:g}, is the sum of the others. "
                    "If it is a total, delete the row; if it is data, move it up",
                    name,
                    lines[row],
                )
        above += amount
        group += amount
    return totals
