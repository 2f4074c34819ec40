"""Approximate string matching: the spans of a long text that are nearest to a pattern.

One pass over the text gives the least distance of a span that ends at each place (Sellers's
algorithm). From the promising ends, the same recurrence runs backwards to find their starts.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from unicodedata import combining, is_normalized, normalize

import numpy as np

from stringsom.metrics.base import Metric
from stringsom.metrics.choice import MetricLike, resolve_metric
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.metrics.unit.bit_parallel import WORD_BITS
from stringsom.metrics.unit.spans import LANES
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.runtime.jit import kernel
from stringsom.search.limit import ROUNDING, checked_limit
from stringsom.search.span_choice import cheapest_length, room_before, short_text_spans, take
from stringsom.symbols.alphabet import Alphabet, String
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import MAX_STRING_LENGTH, pack

_SYMBOLS_A_WINDOW = 2048
_SYMBOLS_A_BATCH = 2**18
_SHORT_TEXT = 2**15  # Columns of one word, which take about as long as setting up a search.
_ASCII = Alphabet("str", tuple(map(chr, range(128))))


class Span(NamedTuple):
    """``text[start:end]``, and its distance from the pattern."""

    start: int
    end: int
    distance: float
    string: Any


def find(
    pattern: String,
    text: String,
    metric: MetricLike = "levenshtein",
    max_distance: float | None = None,
) -> list[Span]:
    """The spans of `text` that are nearest to `pattern`, or all within `max_distance` of it.

    They come nearest first, and do not overlap. A span is the observed string and `pattern` the
    reference. If no span is nearer than the empty one, that is the result. The text may be of any
    length: time is linear in the product of the two lengths, and memory in their sum.

    >>> find("Helsinki", "to Helsinky, or from Hlsinky")
    [Span(start=3, end=11, distance=1, string='Helsinky')]
    >>> [span.string for span in find("Helsinki", "to Helsinky, or from Hlsinky", max_distance=2)]
    ['Helsinky', 'Hlsinky']
    """
    metric = resolve_metric(metric)
    limit = checked_limit(max_distance, metric)
    is_text = type(pattern) is str is type(text) and type(metric) is Levenshtein
    found = _in_short_text(pattern, text, metric, limit, max_distance is None) if is_text else None
    of_nothing, spans = found or _in_any_text(pattern, text, metric, limit, max_distance is None)
    if not spans and (max_distance is None or of_nothing <= limit):
        return [Span(0, 0, of_nothing, text[:0])]
    return spans


def _in_short_text(
    pattern: Any, text: Any, metric: Any, limit: float, only_nearest: bool
) -> tuple[float, list[Span]] | None:
    """`_in_any_text` for a `str` at unit costs, or None if that is needed after all."""
    pattern = normalize("NFC", pattern)
    size = (len(text) + 8 * len(pattern)) * (len(pattern) // WORD_BITS + 1)
    if not pattern or size > _SHORT_TEXT or not is_normalized("NFC", text):
        return None
    highest = int(min(limit, len(pattern) - 1))
    found = short_text_spans()(pattern, text, metric.transpositions, highest, only_nearest)
    if not found.shape[1]:
        return None
    rows = sorted(found.tolist())
    return len(pattern), [Span(start, end, cost, text[start:end]) for cost, start, end in rows]


def _in_any_text(
    pattern: String, text: Any, metric: Metric, limit: float, only_nearest: bool
) -> tuple[float, list[Span]]:
    """The distance of the empty span, and the spans that are nearer than that."""
    codes, alphabet = _numbered(text)
    reference = pack([pattern], alphabet)
    nothing = Packed(reference.codes[:0], np.zeros(2, np.int64), reference.alphabet)
    of_nothing = metric.table(nothing, reference).item()
    spans = []
    if len(codes) and len(reference.codes):
        highest = min(limit, of_nothing * (1 - ROUNDING))
        *places, distances = _Search(metric, reference, codes).spans(highest, only_nearest)
        starts, ends = _as_given(np.array(places), text).tolist()
        strings = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        spans = list(map(Span, starts, ends, distances.astype(metric.dtype).tolist(), strings))
    return of_nothing, spans


@dataclass(frozen=True)
class _Search:
    metric: Metric
    pattern: Packed
    text: Array

    @cached_property
    def longest(self) -> int:
        return int(min(self.metric.longest_span(len(self.pattern.codes)), len(self.text)))

    def spans(self, limit: float, only_nearest: bool) -> tuple[Array, Array, Array]:
        """Starts, ends and distances: each time the nearest span that overlaps none before it."""
        ends, bounds, limit = self.promising_ends(limit, only_nearest)
        is_taken = np.zeros(len(self.text), bool)
        parts = [(ends[:0], ends[:0], bounds[:0])]
        for run in slices(len(ends), 1 + _SYMBOLS_A_BATCH // (2 * len(self.pattern.codes))):
            rows = np.arange(run.start, run.stop)
            # An end whose span has lost its start to a nearer one tries again, with less room.
            while len(rows := rows[~is_taken[ends[rows] - 1]]):
                batch = ends[rows]
                room = _room(batch, is_taken, self.longest)
                lengths, distances = self.best_lengths(batch, bounds[rows], room)
                order = np.lexsort((batch, abs(lengths - len(self.pattern.codes)), distances))
                order = order[distances[order] <= limit]
                starts = batch - lengths
                taken = order[_take(starts[order], batch[order], is_taken)]
                parts.append((starts[taken], batch[taken], distances[taken]))
                rows = rows[order]
        starts, ends, distances = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((starts, distances))
        if only_nearest and len(order):
            order = order[distances[order] <= distances[order[0]] * (1 + ROUNDING)]
        return starts[order], ends[order], distances[order]

    def promising_ends(self, limit: float, only_nearest: bool) -> tuple[Array, Array, float]:
        """The ends whose spans may be within `limit`, bounds on their distances, and the limit.

        The lowest bounds come first. With `only_nearest`, each span that is found lowers the limit.
        """
        size, overlap = len(self.text), self.longest
        stride = min(max(size // LANES, overlap), max(_SYMBOLS_A_WINDOW, 8 * overlap))
        width = min(stride + overlap, size)
        firsts = np.minimum(np.arange(0, size - width + stride, stride), size - width)
        parts = [(firsts[:0], np.empty(0, np.float32))]
        for run in slices(len(firsts), LANES):
            windows = _windows(self.text, firsts[run], width, backwards=False)
            costs = self.metric.span_costs(self.pattern, windows, backwards=False)[:, 1:]
            if (least := costs.min()) > limit:
                continue
            if only_nearest and least * (1 + ROUNDING) < limit:
                ends, bounds = (found[:1] for found in _within(costs, firsts[run], least))
                _, distances = self.best_lengths(ends, bounds, np.minimum(ends, overlap))
                limit = min(limit, float(distances[0] * (1 + ROUNDING)))
            parts.append(_within(costs, firsts[run], limit))
        ends, bounds = map(np.concatenate, zip(*parts, strict=True))
        # Windows overlap by the longest span, so one has all that an end needs: the lowest counts.
        rows = bounds.argsort(kind="stable")[: np.count_nonzero(bounds <= limit)]
        rows = rows[np.sort(np.unique(ends[rows], return_index=True)[1])]
        return ends[rows], bounds[rows], limit

    def best_lengths(self, ends: Array, bounds: Array, room: Array) -> tuple[Array, Array]:
        """The length of the nearest span that has each end and fits its `room`, and its cost."""
        usual, rows = len(self.pattern.codes), np.arange(len(ends))
        lengths = np.empty_like(ends)
        distances = np.empty(len(ends), np.float32)
        width = usual + usual // 4 + 1
        while len(rows):
            width = min(width, room[rows].max())
            windows = _windows(self.text, ends[rows] - 1, width, backwards=True)
            costs = self.metric.span_costs(self.pattern, windows, backwards=True)
            lengths[rows], distances[rows] = _cheapest(
                np.ascontiguousarray(costs), room[rows], usual
            )
            may_improve = distances[rows] > bounds[rows] * (1 + ROUNDING)
            rows = rows[may_improve & (room[rows] > width)]
            width = 2 * width
        return lengths, distances


def _within(costs: Array, firsts: Array, limit: float) -> tuple[Array, Array]:
    """The ends in windows from `firsts` whose costs are at most `limit`, and those costs."""
    columns, rows = np.divmod(np.flatnonzero(limit >= costs.T), len(costs))
    return firsts[rows] + columns + 1, costs[rows, columns]


@kernel
def _windows(text: Array, firsts: Array, width: int, backwards: bool) -> Array:
    """Rows of the text from each of `firsts` on, in either direction, padded with code 0."""
    windows = np.zeros((len(firsts), width), np.int32)
    for row, first in enumerate(firsts):
        if not backwards:
            for position in range(width):
                windows[row, position] = text[np.uint64(first + position)]
        else:
            for position in range(min(width, first + 1)):
                windows[row, position] = text[first - position]
    return windows


@kernel
def _cheapest(costs: Array, room: Array, usual: int) -> tuple[Array, Array]:
    lengths, least = np.empty(len(costs), np.int64), np.empty(len(costs), costs.dtype)
    for row in range(len(costs)):
        lengths[row] = cheapest_length(costs[row], room[row], usual)
        least[row] = costs[row, lengths[row]]
    return lengths, least


@kernel
def _room(ends: Array, is_taken: Array, longest: int) -> Array:
    room = np.empty(len(ends), np.int64)
    for row, end in enumerate(ends):
        room[row] = room_before(end, is_taken, longest)
    return room


@kernel
def _take(starts: Array, ends: Array, is_taken: Array) -> Array:
    is_free = np.empty(len(starts), np.bool_)
    for row in range(len(starts)):
        is_free[row] = take(starts[row], ends[row], is_taken)
    return is_free


def _numbered(text: Any) -> tuple[Array, Alphabet]:
    """The codes and the alphabet of a text of any length."""
    if isinstance(text, str) and text.isascii():  # Packing it would take as long as the search.
        return np.frombuffer(text.encode(), np.uint8), _ASCII
    text = normalize("NFC", text) if isinstance(text, str) else text
    pieces = [text]
    if isinstance(text, Sequence | np.ndarray) and len(text) > MAX_STRING_LENGTH:
        pieces = [text[piece] for piece in slices(len(text), MAX_STRING_LENGTH)]
    packed = pack(pieces)
    return packed.codes, packed.alphabet


def _as_given(positions: Array, text: Any) -> Array:
    """Where positions in the NFC of a text are in the text itself."""
    if not isinstance(text, str) or text.isascii() or is_normalized("NFC", text):
        return positions
    ends, shifts = [0], [0]
    for run in re.finditer(r"(?s).?[^\0-\x7f]+", text):  # Nothing composes with ASCII after it.
        start = run.start()
        for stop in range(start + 1, run.end() + 1):
            letter = normalize("NFC", text[start:stop])
            following = text[stop : stop + 1]
            if not following or (
                not combining(following)
                and normalize("NFC", letter + following) == letter + normalize("NFC", following)
            ):
                shifts.append(shifts[-1] + stop - start - len(letter))
                ends.append(stop - shifts[-1])
                start = stop
    given: Array = positions + np.take(shifts, np.searchsorted(ends, positions, "right") - 1)
    return given
