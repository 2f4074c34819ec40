"""The likelihood of a candidate original, and what each single edit of it would gain."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.guides import PROPOSALS, Cluster, guide, read_of
from stringsom.hmm.banded import (
    Band,
    add_steps,
    fill_backward,
    fill_forward,
    join,
    lay_out,
    new_band,
    step,
)
from stringsom.hmm.channel import DELETE, INSERT, PAIR, Tables
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf

# The chance that a read has nothing to do with its cluster. It bounds what a stray read can do.
_STRAY = 1e-3
_LEAST_RATIO = 1e-100
# The edits of a position: deleting or doubling its symbol, and each proposal for it or before it.
_DELETING, _DOUBLING, _REPLACING, _INSERTING = 0, 1, 2, 2 + PROPOSALS


class Priced(NamedTuple):
    """A candidate, the log of its chance with its reads, and the best edit of each kind."""

    codes: Array
    score: float
    gains: Array  # (n + 1, 3): by replacing symbol i, inserting before it, and deleting it
    symbols: Array  # (n + 1, 3): the symbols that those edits bring in


@kernel
def price(tables: Tables, cluster: Cluster, candidate: Array) -> Priced:
    """Score `candidate` and all its plausible edits, in time linear in the reads' symbols."""
    paths, proposals = guide(cluster, candidate)
    band = new_band(len(candidate), _longest(cluster))
    by_edit = np.zeros((len(candidate) + 1, 2 + 2 * PROPOSALS))
    # The price of a symbol counts only if some read belongs, or strays would erase the candidate.
    score, symbol_price = -tables.surprise * len(candidate), 0.0
    for row, weight in enumerate(cluster.weights):
        log_chance, belonging = _fill(tables, read_of(cluster, row), candidate, paths[row], band)
        score += weight * log_chance
        if belonging:
            _add_gains(tables, candidate, proposals, band, (weight, belonging), by_edit)
            symbol_price = tables.surprise
    gains, symbols = np.empty((len(by_edit), 3)), np.empty((len(by_edit), 3), np.int32)
    priced = Priced(candidate, score, gains, symbols)
    _keep_best(by_edit, proposals, symbol_price, priced)
    return priced


@kernel
def count_steps(tables: Tables, cluster: Cluster, candidate: Array, counts: Array) -> None:
    """Add the expected use of each chance, from `candidate` to its reads, to `counts`."""
    paths, _ = guide(cluster, candidate)
    band = new_band(len(candidate), _longest(cluster))
    for row, weight in enumerate(cluster.weights):
        _, belonging = _fill(tables, read_of(cluster, row), candidate, paths[row], band)
        if belonging:
            add_steps(tables, candidate, band, weight * belonging, counts)


@inline
def _longest(cluster: Cluster) -> int:
    longest = 0
    for row in range(len(cluster.weights)):
        longest = max(longest, cluster.offsets[row + 1] - cluster.offsets[row])
    return longest


@leaf
def _fill(
    tables: Tables, read: Array, candidate: Array, path: Array, band: Band
) -> tuple[float, float]:
    """A read's log chance, and the chance that it is no stray. Unless that is 0, fill `band`."""
    lay_out(tables, read, path, band)
    as_copy = fill_forward(tables, candidate, band)
    as_stray = np.log(_STRAY / (len(read) + 10)) - tables.surprise * len(read)
    log_chance = np.logaddexp(as_copy, as_stray)
    belonging = np.exp(as_copy - log_chance)
    if belonging < _STRAY:
        return log_chance, 0.0
    fill_backward(tables, candidate, band)
    return log_chance, belonging


@leaf
def _add_gains(
    tables: Tables,
    candidate: Array,
    proposals: Array,
    band: Band,
    say: tuple[float, float],
    by_edit: Array,
) -> None:
    """Join the forward rows before each edit to the backward rows after it."""
    for i in range(len(candidate) + 1):
        scale = band.scales[i]
        if i < len(candidate):
            without = join(band.forward, band.rows[i, 2], i, band, i + 1) * scale
            doubled = join(band.forward, band.rows[i + 1, 2], i, band, i) / scale
            by_edit[i, _DELETING] += _gain(without, say)
            by_edit[i, _DOUBLING] += _gain(doubled, say)
        for place in range(PROPOSALS):
            if proposals[i, place] >= 0:
                step(tables, proposals[i, place], i, band, band.trial, 0)
                inserted = join(band.trial, 0, i, band, i)
                replaced = join(band.trial, 0, i, band, i + 1) * scale
                by_edit[i, _INSERTING + place] += _gain(inserted, say)
                by_edit[i, _REPLACING + place] += _gain(replaced, say)


@leaf
def _gain(ratio: float, say: tuple[float, float]) -> float:
    """What one read adds to an edit that multiplies its chance as a copy by `ratio`."""
    weight, belonging = say
    ratio = belonging * ratio + (1 - belonging)
    is_in_range = _LEAST_RATIO < ratio < 1 / _LEAST_RATIO
    return float(weight * np.log(ratio if is_in_range else _LEAST_RATIO))


@leaf
def _keep_best(by_edit: Array, proposals: Array, symbol_price: float, priced: Priced) -> None:
    candidate, _, gains, symbols = priced
    for i in range(len(candidate) + 1):
        gains[i, PAIR] = gains[i, INSERT] = gains[i, DELETE] = -np.inf
        if i < len(candidate):
            gains[i, DELETE] = by_edit[i, _DELETING] + symbol_price
            gains[i, INSERT] = by_edit[i, _DOUBLING] - symbol_price
            symbols[i, INSERT] = candidate[i]
        for place, symbol in enumerate(proposals[i]):
            if symbol < 0:
                continue
            replacing = by_edit[i, _REPLACING + place]
            if i < len(candidate) and symbol != candidate[i] and replacing > gains[i, PAIR]:
                gains[i, PAIR], symbols[i, PAIR] = replacing, symbol
            inserting = by_edit[i, _INSERTING + place] - symbol_price
            if inserting > gains[i, INSERT]:
                gains[i, INSERT], symbols[i, INSERT] = inserting, symbol
