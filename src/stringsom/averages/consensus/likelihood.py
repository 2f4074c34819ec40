"""The likelihood of a candidate original, and what each single edit of it would gain."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.pileup import Cluster, Pileup, pile_up, read_of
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
# A gain is kept in two parts, as multiplying is much faster than taking a logarithm.
_LOG, _FACTOR = 0, 1


class Scored(NamedTuple):
    """A candidate, the log of its probability with its reads, and the best edit of each kind."""

    codes: Array
    score: float
    gains: Array  # (n + 1, 3): by replacing symbol i, inserting before it, and deleting it
    symbols: Array  # (n + 1, 3): the symbols that those edits bring in
    memberships: Array  # (reads,): the probability that each is a copy of it, and no outlier
    edits: Array  # (reads,): the errors that each would then have


@kernel
def score_mutations(parameters: Parameters, cluster: Cluster, candidate: Array) -> Scored:
    """Score `candidate` and all its plausible edits, in time linear in the reads' symbols."""
    pileup, band = pile_up(cluster, candidate), new_band(len(candidate), _longest(cluster))
    by_edit = np.zeros((len(candidate) + 1, 2 + 2 * PROPOSALS, 2))
    by_edit[:, :, _FACTOR] = 1
    score, memberships = -parameters.null_cost * len(candidate), np.empty(len(cluster.weights))
    for row, weight in enumerate(cluster.weights):
        start, stop = pileup.spans[row]
        part = candidate[start:stop]
        log_probability, memberships[row] = _fill(parameters, cluster, row, part, pileup, band)
        score += weight * log_probability
        if memberships[row]:
            # A read that ends early says nothing of what comes next.
            places = range(len(part) + (stop == len(candidate)))
            columns = places, pileup.proposals[start:], by_edit[start:]
            _add_gains(parameters, part, band, (weight, memberships[row]), columns)
    gains, symbols = np.empty((len(by_edit), 3)), np.empty((len(by_edit), 3), np.int32)
    scored = Scored(candidate, score, gains, symbols, memberships, pileup.edits)
    # A symbol costs only if some read belongs, or outliers would erase the candidate.
    _keep_best(by_edit, pileup.proposals, parameters.null_cost * memberships.any(), scored)
    return scored


@kernel
def count_steps(parameters: Parameters, cluster: Cluster, candidate: Array, counts: Array) -> None:
    """Add the expected use of each probability, from `candidate` to its reads, to `counts`."""
    pileup, band = pile_up(cluster, candidate), new_band(len(candidate), _longest(cluster))
    for row, weight in enumerate(cluster.weights):
        part = candidate[pileup.spans[row, 0] : pileup.spans[row, 1]]
        _, membership = _fill(parameters, cluster, row, part, pileup, band)
        if membership:
            add_steps(parameters, part, band, weight * membership, counts)


@inline
def _longest(cluster: Cluster) -> int:
    longest = 0
    for start, stop in cluster.bounds:
        longest = max(longest, stop - start)
    return longest


@leaf
def _fill(
    parameters: Parameters, cluster: Cluster, row: int, candidate: Array, pileup: Pileup, band: Band
) -> tuple[float, float]:
    """A read's log probability, and its posterior of being a copy. Unless 0, fill `band`."""
    read = read_of(cluster, row)
    lay_out(parameters, read, pileup.paths[row, : len(candidate) + 2], band)
    as_copy = fill_forward(parameters, candidate, band)
    as_outlier = np.log(OUTLIER / (len(read) + 10)) - parameters.outlier_cost * len(read)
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
    band: Band,
    influence: tuple[float, float],
    columns: tuple[range, Array, Array],
) -> None:
    """Join the forward rows before each edit to the backward rows after it."""
    places, proposals, by_edit = columns
    for i in places:
        scale = band.scales[i]
        if i < len(candidate):
            without = join(band.forward, band.rows[i, 2], i, band, i + 1) * scale
            doubled = join(band.forward, band.rows[i + 1, 2], i, band, i) / scale
            _add_gain(by_edit, i, _DELETING, without, influence)
            _add_gain(by_edit, i, _DOUBLING, doubled, influence)
        for place in range(PROPOSALS):
            if proposals[i, place] >= 0:
                step(parameters, proposals[i, place], i, band, band.trial, 0)
                inserted = join(band.trial, 0, i, band, i)
                replaced = join(band.trial, 0, i, band, i + 1) * scale
                _add_gain(by_edit, i, _INSERTING + place, inserted, influence)
                _add_gain(by_edit, i, _REPLACING + place, replaced, influence)


@inline
def _add_gain(
    by_edit: Array, i: int, edit: int, ratio: float, influence: tuple[float, float]
) -> None:
    """Count one read for an edit that multiplies its probability as a copy by `ratio`."""
    weight, membership = influence
    ratio = membership * ratio + (1 - membership)
    if not _LEAST_RATIO < ratio < 1 / _LEAST_RATIO:
        ratio = _LEAST_RATIO
    product = by_edit[i, edit, _FACTOR] * ratio
    if weight == 1 and _LEAST_RATIO < product < 1 / _LEAST_RATIO:
        by_edit[i, edit, _FACTOR] = product
    else:
        by_edit[i, edit, _LOG] += weight * np.log(ratio)


@inline
def _gain(by_edit: Array, i: int, edit: int) -> float:
    return float(by_edit[i, edit, _LOG] + np.log(by_edit[i, edit, _FACTOR]))


@leaf
def _keep_best(by_edit: Array, proposals: Array, symbol_cost: float, scored: Scored) -> None:
    candidate, gains, symbols = scored.codes, scored.gains, scored.symbols
    for i in range(len(candidate) + 1):
        gains[i, PAIR] = gains[i, INSERT] = gains[i, DELETE] = -np.inf
        if i < len(candidate):
            gains[i, DELETE] = _gain(by_edit, i, _DELETING) + symbol_cost
            gains[i, INSERT] = _gain(by_edit, i, _DOUBLING) - symbol_cost
            symbols[i, INSERT] = candidate[i]
        for place, symbol in enumerate(proposals[i]):
            if symbol < 0:
                continue
            replacing = _gain(by_edit, i, _REPLACING + place)
            if i < len(candidate) and symbol != candidate[i] and replacing > gains[i, PAIR]:
                gains[i, PAIR], symbols[i, PAIR] = replacing, symbol
            inserting = _gain(by_edit, i, _INSERTING + place) - symbol_cost
            if inserting > gains[i, INSERT]:
                gains[i, INSERT], symbols[i, INSERT] = inserting, symbol
