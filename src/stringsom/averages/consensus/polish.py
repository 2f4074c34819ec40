"""Climb from a candidate to the likeliest original nearby, at a given length or at any."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.clusters import ANY_LENGTH
from stringsom.averages.consensus.likelihood import (
    Candidates,
    Scorer,
    codes_in,
    new_candidates,
    new_scorer,
    score_mutations,
)
from stringsom.averages.consensus.pileup import Cluster
from stringsom.averages.consensus.settings import DEAREST_DETOUR, SPACINGS
from stringsom.hmm.channel import DELETE, INSERT, PAIR, Parameters
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline_leaf, kernel, leaf
from stringsom.symbols.distinct import same_codes

_NO_EDIT = _NO_SLOT = -1
_MOST_DRIFT = 3
_LEAST_GAIN = 1e-3


class Polisher(NamedTuple):
    """All the scratch space of a search. Windows are so short that allocating would outlast it."""

    scorer: Scorer
    candidates: Candidates
    kinds: Array  # (n + 1,): the kind of edit to make at each position
    totals: Array  # The tables of `_choose`.
    last_kinds: Array


@kernel
def new_polisher(parameters: Parameters, count: int, size: int) -> Polisher:
    """For `count` reads. They and the candidates have up to `size` symbols."""
    shape = size + 2, 2 * _MOST_DRIFT + 1
    tables = np.empty(size + 1, np.int64), np.empty(shape), np.empty(shape, np.int64)
    return Polisher(new_scorer(parameters, count, size), new_candidates(size), *tables)


@inline_leaf
def has_room(polisher: Polisher, count: int, size: int) -> bool:
    """Whether it would do in place of a new one."""
    return count <= len(polisher.scorer.pileup.edits) and size < len(polisher.kinds)


@inline_leaf
def start_from(polisher: Polisher, cluster: Cluster, codes: Array) -> None:
    """Put a candidate in the first slot, and score it."""
    candidates = polisher.candidates
    candidates.sizes[0] = len(codes)
    for i, symbol in enumerate(codes):
        candidates.codes[0, i] = symbol
    score_mutations(polisher.scorer, cluster, candidates, 0)


@inline_leaf
def polish(polisher: Polisher, cluster: Cluster, length: int, detours: int) -> int:
    """The slot of the best string that is found from the one in the first.

    At the top of a climb it takes up to `detours` edits that lose little, and climbs again from
    each. That finds edits which pay only together.
    """
    candidates, scores = polisher.candidates, polisher.candidates.scores
    best = _climb(polisher, cluster, length, (0, 1, _NO_SLOT))
    rank = 0
    for _ in range(detours):
        trial, spare = (best + 1) % 3, (best + 2) % 3
        gains = candidates.gains[best, : candidates.sizes[best] + 1]
        if _choose_one(gains, rank, polisher.kinds) < -DEAREST_DETOUR:
            break
        _edit(candidates, best, polisher.kinds, trial)
        score_mutations(polisher.scorer, cluster, candidates, trial)
        other = _climb(polisher, cluster, length, (trial, spare, best))
        rank += 1
        fits = length in (ANY_LENGTH, candidates.sizes[other])
        if fits and scores[other] > scores[best] + _LEAST_GAIN:
            best, rank = other, 0
    return best


@leaf
def _climb(polisher: Polisher, cluster: Cluster, length: int, slots: tuple[int, int, int]) -> int:
    """Reach `length`, and go on while the score rises. Stop short of a `known` string, if any."""
    candidates, (current, trial, known), attempt = polisher.candidates, slots, 0
    while attempt < len(SPACINGS):
        size = candidates.sizes[current]
        lacking = 0 if length == ANY_LENGTH else length - size
        gains, tables = candidates.gains[current, : size + 1], polisher[2:]
        _choose(gains, SPACINGS[attempt], lacking, length != ANY_LENGTH, tables)
        _edit(candidates, current, polisher.kinds, trial)
        if _is_same(candidates, trial, current) or _is_same(candidates, trial, known):
            break
        score_mutations(polisher.scorer, cluster, candidates, trial)
        if lacking or candidates.scores[trial] > candidates.scores[current] + _LEAST_GAIN:
            current, trial, attempt = trial, current, 0
        else:
            attempt += 1
    return current


@inline_leaf
def _is_same(candidates: Candidates, slot: int, other: int) -> bool:
    return other != _NO_SLOT and same_codes(codes_in(candidates, slot), codes_in(candidates, other))


@leaf
def _choose_one(gains: Array, rank: int, kinds: Array) -> float:
    """Choose only the edit that has `rank` better ones, and give its gain."""
    gain, place, chosen = np.inf, 0, PAIR
    for _ in range(rank + 1):
        ceiling, gain = gain, -np.inf
        for i in range(len(gains)):
            kinds[i] = _NO_EDIT
            for kind in range(3):
                if gain < gains[i, kind] < ceiling:
                    gain, place, chosen = gains[i, kind], i, kind
    kinds[place] = chosen
    return gain


@inline_leaf
def _choose(
    gains: Array, spacing: int, lacking: int, minds_length: bool, tables: tuple[Array, ...]
) -> None:
    """The kind of edit at each position: those `spacing` apart that gain the most together.

    If it `minds_length`, they add `lacking` symbols in all, or come as near to that as they can.
    """
    kinds, totals, last_kinds = tables
    size = len(gains)
    drift = min(abs(lacking) + 2, _MOST_DRIFT) if minds_length else 0
    # totals[i, g] is the most that edits before position i gain while adding g - drift symbols.
    for grown in range(2 * drift + 1):
        totals[0, grown] = 0 if grown == drift else -np.inf
    for i in range(size):
        kinds[i] = _NO_EDIT
        for grown in range(2 * drift + 1):
            totals[i + 1, grown], last_kinds[i + 1, grown] = totals[i, grown], _NO_EDIT
            for kind in range(3):
                before = grown - _growth(kind) * minds_length
                if 0 <= before <= 2 * drift:
                    total = totals[max(i + 1 - spacing, 0), before] + gains[i, kind] - _LEAST_GAIN
                    if total > totals[i + 1, grown]:
                        totals[i + 1, grown], last_kinds[i + 1, grown] = total, kind
    grown, i = drift + max(-drift, min(lacking, drift)), size
    while totals[size, grown] == -np.inf:
        grown -= 1 if lacking > 0 else -1
    while i > 0:
        kind = kinds[i - 1] = last_kinds[i, grown]
        grown -= _growth(kind) * minds_length
        i -= 1 if kind == _NO_EDIT else spacing


@leaf
def _growth(kind: int) -> int:
    return 1 if kind == INSERT else -1 if kind == DELETE else 0


@inline_leaf
def _edit(candidates: Candidates, slot: int, kinds: Array, target: int) -> None:
    """Write a candidate to another slot, with those of the edits that there is room for."""
    codes = codes_in(candidates, slot)
    symbols = candidates.symbols[slot]
    out = candidates.codes
    size = 0
    for i in range(len(codes) + 1):
        if kinds[i] == INSERT and size + len(codes) - i < out.shape[1]:
            out[target, size] = symbols[i, INSERT]
            size += 1
        if i < len(codes) and kinds[i] != DELETE:
            out[target, size] = symbols[i, PAIR] if kinds[i] == PAIR else codes[i]
            size += 1
    candidates.sizes[target] = size
