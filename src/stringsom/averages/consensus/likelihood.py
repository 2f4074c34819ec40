"""The likelihood of a candidate original, and what each single edit of it would gain."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.pileup import Cluster, pile_up, read_of
from stringsom.averages.consensus.settings import OUTLIER, PROPOSALS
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
from stringsom.hmm.channel import DELETE, INSERT, PAIR, Parameters
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf

_LEAST_RATIO = 1e-100
# The edits of a position: deleting or doubling its symbol, and each proposal for it or before it.
_DELETING, _DOUBLING, _REPLACING, _INSERTING = 0, 1, 2, 2 + PROPOSALS


class Scored(NamedTuple):
    """A candidate, the log of its probability with its reads, and the best edit of each kind."""

    codes: Array
    score: float
    gains: Array  # (n + 1, 3): by replacing symbol i, inserting before it, and deleting it
    symbols: Array  # (n + 1, 3): the symbols that those edits bring in


@kernel
def score_mutations(parameters: Parameters, cluster: Cluster, candidate: Array) -> Scored:
    """Score `candidate` and all its plausible edits, in time linear in the reads' symbols."""
    paths, proposals = pile_up(cluster, candidate)
    band = new_band(len(candidate), _longest(cluster))
    by_edit = np.zeros((len(candidate) + 1, 2 + 2 * PROPOSALS))
    # A symbol costs only if some read belongs, or outliers would erase the candidate.
    score, symbol_cost = -parameters.null_cost * len(candidate), 0.0
    for row, weight in enumerate(cluster.weights):
        log_probability, membership = _fill(
            parameters, read_of(cluster, row), candidate, paths[row], band
        )
        score += weight * log_probability
        if membership:
            _add_gains(parameters, candidate, proposals, band, (weight, membership), by_edit)
            symbol_cost = parameters.null_cost
    gains, symbols = np.empty((len(by_edit), 3)), np.empty((len(by_edit), 3), np.int32)
    scored = Scored(candidate, score, gains, symbols)
    _keep_best(by_edit, proposals, symbol_cost, scored)
    return scored


@kernel
def count_steps(parameters: Parameters, cluster: Cluster, candidate: Array, counts: Array) -> None:
    """Add the expected use of each probability, from `candidate` to its reads, to `counts`."""
    paths, _ = pile_up(cluster, candidate)
    band = new_band(len(candidate), _longest(cluster))
    for row, weight in enumerate(cluster.weights):
        _, membership = _fill(parameters, read_of(cluster, row), candidate, paths[row], band)
        if membership:
            add_steps(parameters, candidate, band, weight * membership, counts)


@inline
def _longest(cluster: Cluster) -> int:
    longest = 0
    for row in range(len(cluster.weights)):
        longest = max(longest, cluster.offsets[row + 1] - cluster.offsets[row])
    return longest


@leaf
def _fill(
    parameters: Parameters, read: Array, candidate: Array, path: Array, band: Band
) -> tuple[float, float]:
    """A read's log probability, and its posterior of being a copy. Unless 0, fill `band`."""
    lay_out(parameters, read, path, band)
    as_copy = fill_forward(parameters, candidate, band)
    as_outlier = np.log(OUTLIER / (len(read) + 10)) - parameters.null_cost * len(read)
    log_probability = np.logaddexp(as_copy, as_outlier)
    membership = np.exp(as_copy - log_probability)
    if membership < OUTLIER:
        return log_probability, 0.0
    fill_backward(parameters, candidate, band)
    return log_probability, membership


@leaf
def _add_gains(
    parameters: Parameters,
    candidate: Array,
    proposals: Array,
    band: Band,
    influence: tuple[float, float],
    by_edit: Array,
) -> None:
    """Join the forward rows before each edit to the backward rows after it."""
    for i in range(len(candidate) + 1):
        scale = band.scales[i]
        if i < len(candidate):
            without = join(band.forward, band.rows[i, 2], i, band, i + 1) * scale
            doubled = join(band.forward, band.rows[i + 1, 2], i, band, i) / scale
            by_edit[i, _DELETING] += _gain(without, influence)
            by_edit[i, _DOUBLING] += _gain(doubled, influence)
        for place in range(PROPOSALS):
            if proposals[i, place] >= 0:
                step(parameters, proposals[i, place], i, band, band.trial, 0)
                inserted = join(band.trial, 0, i, band, i)
                replaced = join(band.trial, 0, i, band, i + 1) * scale
                by_edit[i, _INSERTING + place] += _gain(inserted, influence)
                by_edit[i, _REPLACING + place] += _gain(replaced, influence)


@leaf
def _gain(ratio: float, influence: tuple[float, float]) -> float:
    """What one read adds to an edit that multiplies its probability as a copy by `ratio`."""
    weight, membership = influence
    ratio = membership * ratio + (1 - membership)
    is_in_range = _LEAST_RATIO < ratio < 1 / _LEAST_RATIO
    return float(weight * np.log(ratio if is_in_range else _LEAST_RATIO))


@leaf
def _keep_best(by_edit: Array, proposals: Array, symbol_cost: float, scored: Scored) -> None:
    candidate, _, gains, symbols = scored
    for i in range(len(candidate) + 1):
        gains[i, PAIR] = gains[i, INSERT] = gains[i, DELETE] = -np.inf
        if i < len(candidate):
            gains[i, DELETE] = by_edit[i, _DELETING] + symbol_cost
            gains[i, INSERT] = by_edit[i, _DOUBLING] - symbol_cost
            symbols[i, INSERT] = candidate[i]
        for place, symbol in enumerate(proposals[i]):
            if symbol < 0:
                continue
            replacing = by_edit[i, _REPLACING + place]
            if i < len(candidate) and symbol != candidate[i] and replacing > gains[i, PAIR]:
                gains[i, PAIR], symbols[i, PAIR] = replacing, symbol
            inserting = by_edit[i, _INSERTING + place] - symbol_cost
            if inserting > gains[i, INSERT]:
                gains[i, INSERT], symbols[i, INSERT] = inserting, symbol
