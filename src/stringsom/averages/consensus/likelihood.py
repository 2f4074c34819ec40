"""The likelihood of a candidate original, and what each single edit of it would gain."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.pileup import Cluster, Pileup, new_pileup, pile_up, read_of
from stringsom.averages.consensus.proposals import Proposals, new_proposals, propose
from stringsom.averages.consensus.settings import OUTLIER, PROPOSALS
from stringsom.hmm.banded import (
    Band,
    add_copy_steps,
    add_steps,
    fill_backward,
    fill_forward,
    join,
    lay_out,
    new_band,
    step,
)
from stringsom.hmm.channel import DELETE, INSERT, PAIR, Parameters
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.exponentials import log
from stringsom.runtime.jit import inline, inline_leaf, kernel, leaf

# The edits of a position are the lanes of a vector: deleting or doubling its symbol, and each
# proposal for it or before it.
_DELETING = 0
_DOUBLING = 1
_REPLACING = 2
_INSERTING = 2 + PROPOSALS
_EDITS = 16
_LEAST_RATIO = 1e-35
_SLOTS = 3  # For the best so far, the current one of a climb, and a trial.


class Candidates(NamedTuple):
    """A few slots, each for a candidate of n symbols and the best edits of it."""

    codes: Array
    sizes: Array
    scores: Array  # The log of its probability with its reads.
    gains: Array  # (slots, n + 1, 3): by replacing symbol i, inserting before it, and deleting it
    symbols: Array  # (slots, n + 1, 3): the symbols that those edits bring in


class Scorer(NamedTuple):
    """The channel, and scratch space to use it in."""

    parameters: Parameters
    pileup: Pileup
    band: Band
    proposals: Proposals
    by_edit: Array  # (2, n + 1, _EDITS): the gains so far, and the ratios of one read


@kernel
def new_scorer(parameters: Parameters, count: int, size: int) -> Scorer:
    """For `count` reads. They and the candidates have up to `size` symbols."""
    tables = new_pileup(count, size, size), new_band(size, size), new_proposals(size)
    return Scorer(parameters, *tables, np.empty((2, size + 1, _EDITS), np.float32))


@kernel
def new_candidates(size: int) -> Candidates:
    """Room for candidates of up to `size` symbols."""
    codes = np.empty((_SLOTS, size), np.int32)
    shape = (_SLOTS, size + 1, 3)
    edits = np.empty(shape), np.empty(shape, np.int32)
    return Candidates(codes, np.empty(_SLOTS, np.int64), np.empty(_SLOTS), *edits)


@inline
def codes_in(candidates: Candidates, slot: int) -> Array:
    """The candidate in a slot."""
    return candidates.codes[slot, : candidates.sizes[slot]]


@leaf
def score_mutations(scorer: Scorer, cluster: Cluster, candidates: Candidates, slot: int) -> None:
    """Score a candidate and all its plausible edits, in time linear in the reads' symbols."""
    parameters, pileup, band, proposals, by_edit = scorer
    candidate = codes_in(candidates, slot)
    gains = by_edit[0]
    ratios = by_edit[1]
    pile_up(cluster, candidate, pileup)
    propose(cluster, candidate, pileup, proposals)
    for i in range(len(candidate) + 1):
        zeros = lanes.splat(0, lanes.load_n(gains, 0, _EDITS))
        lanes.store(gains, _EDITS * i, zeros)
        lanes.store(ratios, _EDITS * i, zeros)
    score = -parameters.null_cost * len(candidate)
    has_copies = False
    for row, weight in enumerate(cluster.weights):
        start, stop = pileup.spans[row, 0], pileup.spans[row, 1]
        pair = read_of(cluster, row), candidate[start:stop]
        log_probability, membership = _fill(
            parameters, cluster.before, pair, pileup.paths[row], band
        )
        score += weight * log_probability
        if membership:
            has_copies = True
            # A read that ends early says nothing of what comes next.
            places = range(start, stop + (stop == len(candidate)))
            _write_ratios(parameters, candidate, band, proposals, places, ratios)
            for i in places:
                ratio = lanes.load_n(ratios, _EDITS * i, _EDITS) * membership + (1 - membership)
                gain = log(lanes.maximum(ratio, _LEAST_RATIO)) * weight
                lanes.store(gains, _EDITS * i, lanes.load_n(gains, _EDITS * i, _EDITS) + gain)
    candidates.scores[slot] = score
    # A symbol costs only if some read belongs, or outliers would erase the candidate.
    _keep_best(gains, proposals, parameters.null_cost * has_copies, candidates, slot)


@inline_leaf
def count_steps(
    scorer: Scorer, cluster: Cluster, candidate: Array, is_last: bool, counts: Array
) -> None:
    """Add the expected use of each probability, from `candidate` to its reads, to `counts`.

    The end of a window counts as the end of a read only if it `is_last`.
    """
    parameters, pileup, band = scorer.parameters, scorer.pileup, scorer.band
    pile_up(cluster, candidate, pileup)
    for row, weight in enumerate(cluster.weights):
        read = read_of(cluster, row)
        part = candidate[pileup.spans[row, 0] : pileup.spans[row, 1]]
        if not pileup.edits[row]:
            add_copy_steps(parameters, cluster.before, part, is_last, band, weight, counts)
            continue
        _, membership = _fill(parameters, cluster.before, (read, part), pileup.paths[row], band)
        if membership:
            add_steps(parameters, part, is_last, band, weight * membership, counts)


@inline_leaf
def _fill(
    parameters: Parameters, before: Array, pair: tuple[Array, Array], path: Array, band: Band
) -> tuple[float, float]:
    """A read's log probability, and its posterior of being a copy. Unless 0, fill `band`."""
    read, candidate = pair
    lay_out(parameters, before, read, path[: len(candidate) + 2], band)
    as_copy = fill_forward(parameters, candidate, band)
    as_outlier = np.log(OUTLIER / (len(read) + 10)) - parameters.outlier_cost * len(read)
    log_probability = np.logaddexp(as_copy, as_outlier)
    membership = np.exp(as_copy - log_probability)
    if membership < OUTLIER:
        return log_probability, 0.0
    fill_backward(parameters, candidate, band)
    return log_probability, membership


@inline_leaf
def _write_ratios(
    parameters: Parameters,
    candidate: Array,
    band: Band,
    proposals: Proposals,
    places: range,
    ratios: Array,
) -> None:
    """How many times likelier each edit makes the read: its forward rows by the backward ones."""
    for row, i in enumerate(places):
        scale = band.scales[row]
        if i < len(candidate) and _starts_run(candidate, i, candidate[i]):
            here, below = band.rows[row, 2], band.rows[row + 1, 2]
            ratios[i, _DELETING] = join(band.forward, here, row, band, row + 1) * scale
            ratios[i, _DOUBLING] = join(band.forward, below, row, band, row) / scale
        for place in range(proposals.counts[i]):
            step(parameters, proposals.symbols[i, place], row, band, band.trial, 0)
            ratios[i, _INSERTING + place] = join(band.trial, 0, row, band, row)
            ratios[i, _REPLACING + place] = join(band.trial, 0, row, band, row + 1) * scale


@leaf
def _starts_run(candidate: Array, i: int, symbol: int) -> bool:
    """To insert or delete gives the same string anywhere in a run, so only its start is scored."""
    return i == 0 or candidate[i - 1] != symbol


@inline_leaf
def _keep_best(
    by_edit: Array, proposals: Proposals, symbol_cost: float, candidates: Candidates, slot: int
) -> None:
    candidate = codes_in(candidates, slot)
    gains, symbols = candidates.gains[slot], candidates.symbols[slot]
    for i in range(len(candidate) + 1):
        gains[i, PAIR] = gains[i, INSERT] = gains[i, DELETE] = -np.inf
        if i < len(candidate) and _starts_run(candidate, i, candidate[i]):
            gains[i, DELETE] = by_edit[i, _DELETING] + symbol_cost
            gains[i, INSERT] = by_edit[i, _DOUBLING] - symbol_cost
            symbols[i, INSERT] = candidate[i]
        for place in range(proposals.counts[i]):
            symbol, replacing = proposals.symbols[i, place], by_edit[i, _REPLACING + place]
            if i < len(candidate) and symbol != candidate[i] and replacing > gains[i, PAIR]:
                gains[i, PAIR], symbols[i, PAIR] = replacing, symbol
            inserting = by_edit[i, _INSERTING + place] - symbol_cost
            if _starts_run(candidate, i, symbol) and inserting > gains[i, INSERT]:
                gains[i, INSERT], symbols[i, INSERT] = inserting, symbol
