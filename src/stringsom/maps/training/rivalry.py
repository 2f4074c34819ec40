"""What a string costs a map at any distance from one unit, while the others stand still.

The cost is the distance to the winner, plus `disorder` times the string's topographic error. Both
depend only on where the unit falls among the nearest and the second nearest of the others, so a
short list of each string's nearest units is enough to price any new prototype.
"""

from typing import NamedTuple

import numpy as np

from stringsom.averages.lists import Lists
from stringsom.maps.grid import TOUCHING_DISTANCE, Grid
from stringsom.maps.settings import PULLING_STRINGS
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import trailing_zeros
from stringsom.runtime.jit import inline, leaf
from stringsom.runtime.lanes import Lanes

RIVALS = CANDIDATES = 16
FAR = 2.0**50  # Exactly a float32, and so is its square.

_TOLERANCE = 1e-9
_SET_BITS = np.array([byte.bit_count() for byte in range(256)], np.float64)


class Rivals(NamedTuple):
    """The nearest units of each string, in any order, as float32 (strings, RIVALS).

    After the strings comes a row for each prototype, with no rivals: its cost is just its distance.
    """

    distances: Array
    xs: Array
    ys: Array
    seconds: Array  # (strings,): the second least distance, before any unit changed

    @classmethod
    def of(cls, units: Array, distances: Array, grid: Grid) -> "Rivals":
        """From up to RIVALS nearest units for each string, nearest first."""
        count, width = units.shape
        fields = np.full((3, count + len(grid), RIVALS), FAR, np.float32)
        fields[0, :count, :width] = np.minimum(distances, FAR)
        fields[1:, :count, :width] = grid.positions.T.astype(np.float32).take(units, 1)
        return cls(fields[0], fields[1], fields[2], fields[0, :, 1].copy())


class Prices(NamedTuple):
    """What counts, and how much."""

    weights: Array  # Of the strings.
    power: int  # Of the distance to the winner.
    disorder: float  # The price of a topographic error.


class Reach(NamedTuple):
    """The strings near each of some starts, start by start, and their float32 distances from it."""

    rows: Array
    distances: Array
    offsets: Array


class _Standings(NamedTuple):
    """The two least distances of the other units, and the string's order at each place among them.

    Order is 1 less the topographic error, with all ties broken at random.
    """

    first: float
    second: float
    order: tuple[float, float, float, float, float]  # Ahead, level, between, level, behind.


def pulls(rivals: Rivals, prices: Prices, places: Array, reach: Reach, step: float) -> Lists:
    """For some starts put at `places`, a sample of the strings in their reach, with signed weights.

    A weight is how much the cost rises from a `step` nearer to a step further, so the edits with
    the least weighted sum of distances are the likeliest to help.
    """
    size = len(places) * (PULLING_STRINGS + 1) + 1
    lists = Lists(np.empty(size, np.int64), np.empty(size), np.zeros(len(places) + 1, np.int64))
    _pull(rivals, prices, places, reach, np.array([-step, step], np.float32), lists)
    return lists.part(slice(0, len(places)))


def adopt_cheapest(
    rivals: Rivals, prices: Prices, place: Array, rows: Array, distances: Array
) -> int:
    """Choose among candidates by their float32 distances (rows, CANDIDATES); update the rivals.

    The first candidate, which is the unit's prototype, wins ties. One that is strictly the nearest
    to some string beats all that are not, so units neither die nor repeat one another.
    """
    return _adopt_cheapest(rivals, prices, place, rows, distances, np.zeros(CANDIDATES))


@leaf
def _pull(
    rivals: Rivals,
    prices: Prices,
    places: Array,
    reach: Reach,
    steps: Array,
    lists: Lists,
) -> None:
    """Strings are drawn at even steps of their summed weights, so a heavy one always is."""
    either_way, count = lanes.load_n(steps, 0, 2), 0
    for start in range(len(places)):
        entries = slice(reach.offsets[start], reach.offsets[start + 1])
        rows = reach.rows[entries]
        distances = reach.distances[entries]
        total = 0.0
        owed = 0.0
        for row in rows:
            total += prices.weights[row]
        spacing = total / PULLING_STRINGS if len(rows) > PULLING_STRINGS else 0.0
        for entry, row in enumerate(rows):
            owed += min(prices.weights[row], spacing)
            if owed < spacing / 2:
                continue
            owed -= spacing
            probes = lanes.maximum(either_way + distances[entry], 0)
            costs = _costs(_standings(rivals, row, places[start]), probes, prices)
            rise = lanes.total(costs * either_way) * max(prices.weights[row], spacing)
            lists.members[count], lists.weights[count] = row, rise
            count += rise != 0
        lists.offsets[start + 1] = count


@leaf
def _adopt_cheapest(
    rivals: Rivals, prices: Prices, place: Array, rows: Array, distances: Array, costs: Array
) -> int:
    totals = lanes.load_n(costs, 0, CANDIDATES)
    winning = np.uint64(0)
    best = -1
    for entry, row in enumerate(rows):
        offered = lanes.load_n(distances, entry * CANDIDATES, CANDIDATES)
        if lanes.bits(offered <= rivals.seconds[row]):
            standings = _standings(rivals, row, place)
            each = lanes.convert(_costs(standings, offered, prices), np.float64)
            totals += each * prices.weights[row]
            if rivals.seconds[row] < FAR:
                winning |= lanes.bits(offered < standings.first)
    lanes.store(costs, 0, totals)
    for candidate, cost in enumerate(costs):
        is_eligible = not winning or (winning >> np.uint64(candidate)) & np.uint64(1)
        if is_eligible and (best < 0 or cost < costs[best] - _TOLERANCE * abs(cost)):
            best = candidate
    for entry, row in enumerate(rows):
        if best and rivals.seconds[row] < FAR:
            _enter(rivals, row, place, distances[entry, best])
    return best


@inline
def _at(array: Array, row: int) -> Lanes:
    return lanes.load_n(array, row * RIVALS, RIVALS)


@inline
def _squared_gaps(rivals: Rivals, row: int, x: float, y: float) -> Lanes:
    across, down = _at(rivals.xs, row) - x, _at(rivals.ys, row) - y
    return across * across + down * down


@inline
def _touching(rivals: Rivals, row: int, rival: int) -> np.uint64:
    """The rivals that touch one of them, and itself, as bits."""
    gaps = _squared_gaps(rivals, row, rivals.xs[row, rival], rivals.ys[row, rival])
    return np.uint64(lanes.bits(gaps < TOUCHING_DISTANCE**2))


@inline
def _standings(rivals: Rivals, row: int, place: Array) -> _Standings:
    gaps = _squared_gaps(rivals, row, place[0], place[1])
    others = lanes.where(gaps == 0, FAR, _at(rivals.distances, row))
    first = lanes.smallest(others)
    leaders = lanes.bits(others == first)
    count = _count(leaders)
    beside = _count(leaders & lanes.bits(gaps < TOUCHING_DISTANCE**2))
    if count == 1:
        others = lanes.where(others == first, FAR, others)
        second = lanes.smallest(others)
        seconds = lanes.bits(others == second)
        tied = _count(seconds)
        orderly = _count(seconds & _touching(rivals, row, trailing_zeros(leaders)))
        level = (orderly + beside) / (tied + 1)
        return _Standings(first, second, (beside, beside, beside, level, orderly / tied))
    pairs, left = -count, leaders  # Ordered pairs of leaders that touch.
    while left:
        pairs += _count(leaders & _touching(rivals, row, trailing_zeros(left)))
        left &= left - np.uint64(1)
    level, behind = (pairs + 2 * beside) / (count * (count + 1)), pairs / (count * (count - 1))
    return _Standings(first, first, (beside / count, level, behind, behind, behind))


@inline
def _costs(standings: _Standings, distances: Lanes, prices: Prices) -> Lanes:
    first, second, (ahead, level_with_first, between, level_with_second, behind) = standings
    order = lanes.where(distances == second, level_with_second, lanes.splat(behind, distances))
    order = lanes.where(distances < second, between, order)
    order = lanes.where(distances == first, level_with_first, order)
    order = lanes.where(distances < first, ahead, order)
    nearest = lanes.minimum(distances, first)
    if prices.power == 2:
        nearest *= nearest
    return nearest - order * prices.disorder


@inline
def _enter(rivals: Rivals, row: int, place: Array, distance: float) -> None:
    """Record a unit's new distance, in its own slot or in that of a further rival."""
    slots = lanes.bits(_squared_gaps(rivals, row, place[0], place[1]) == 0)
    if not slots:
        distances = _at(rivals.distances, row)
        slots = lanes.bits((distances == lanes.largest(distances)) & (distances > distance))
    if slots:
        slot = trailing_zeros(slots)
        rivals.distances[row, slot] = distance
        rivals.xs[row, slot], rivals.ys[row, slot] = place[0], place[1]


@inline
def _count(bits: np.uint64) -> float:
    """The number of set bits, of which only the lowest RIVALS may be."""
    return float(_SET_BITS[bits & np.uint64(255)] + _SET_BITS[bits >> np.uint64(8)])
