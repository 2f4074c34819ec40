"""How much work a filter may do before it leaves a query to the scan.

Whether a filter pays shows only once it has been tried. So it counts its steps, each at a fixed
estimate in nanoseconds, and pays for them from an account. The account receives a small share of
what scanning each query would cost, and a larger one for each query that the filter answers. On any
input, the filter and the scan together then take little more than the scan alone. No clock is read.
"""

from typing import NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline

# Shares of a query's scan. The stake is paid in twice: for all queries at first, and then for each.
STAKE, _REWARD = 0.055, 0.75
# The most that one query may spend shrinks after a failure and grows after a success, so that far
# queries do not waste what near ones earn. After failures, it pays to save up for a proper try.
_LOWEST_CAP, _HIGHEST_CAP, _SHRINKING, _GROWING = 0.3, 2.0, 0.7, 1.15

_SAVED, _GRANTED, _PRICE, _CAP = range(4)


class ScanTime(NamedTuple):
    """The nanoseconds that a scan of some references takes, at the least."""

    a_call: float
    a_query: float
    a_symbol: float  # Of a query.

    def scaled(self, factor: float) -> "ScanTime":
        """So many times as long."""
        return ScanTime(factor * self.a_call, factor * self.a_query, factor * self.a_symbol)

    def total(self, queries: int, symbols: int) -> float:
        """For one call."""
        return self.a_call + self.a_query * queries + self.a_symbol * symbols


@inline
def open_account(time: tuple[float, ...], offsets: Array) -> Array:
    """An account for the queries that have these offsets."""
    account = np.empty(4)
    account[_CAP] = _HIGHEST_CAP
    account[_SAVED] = STAKE * (time[0] + time[1] * (len(offsets) - 1) + time[2] * offsets[-1])
    return account


@inline
def grant(account: Array, time: tuple[float, ...], offsets: Array, row: int) -> None:
    """Set aside what one query may spend."""
    price = time[0] / (len(offsets) - 1) + time[1] + time[2] * (offsets[row + 1] - offsets[row])
    saved = account[_SAVED] + STAKE * price
    is_saving_up = account[_CAP] < _HIGHEST_CAP and saved < _LOWEST_CAP * price
    account[_PRICE] = price
    account[_GRANTED] = 0.0 if is_saving_up else min(saved, account[_CAP] * price)
    account[_SAVED] = saved - account[_GRANTED]


@inline
def balance(account: Array) -> float:
    """What the present query may still spend."""
    return float(account[_GRANTED])


@inline
def spend(account: Array, nanoseconds: float) -> bool:
    """Pay for some work, and say whether the present query could afford it."""
    account[_GRANTED] -= nanoseconds
    return bool(account[_GRANTED] >= 0)


@inline
def settle(account: Array, is_answered: bool) -> None:
    """Take back what a query has left, or its debt."""
    account[_SAVED] += account[_GRANTED] + _REWARD * account[_PRICE] * is_answered
    cap = account[_CAP] * (_GROWING if is_answered else _SHRINKING)
    account[_CAP] = min(max(cap, _LOWEST_CAP), _HIGHEST_CAP)
