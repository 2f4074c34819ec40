"""Climb from a candidate to the likeliest original nearby, at a given length or at any."""

import numpy as np

from stringsom.averages.consensus.clusters import ANY_LENGTH
from stringsom.averages.consensus.likelihood import Scored, score_mutations
from stringsom.averages.consensus.pileup import Cluster
from stringsom.averages.consensus.settings import DEAREST_DETOUR, SPACINGS
from stringsom.averages.scorers.mutations import mutated
from stringsom.hmm.channel import DELETE, INSERT, Parameters
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf
from stringsom.symbols.distinct import same_codes

_NO_EDIT = -1
_MOST_DRIFT = 8
_LEAST_GAIN = 1e-3


@kernel
def polish(
    parameters: Parameters, cluster: Cluster, start: Scored, length: int, detours: int
) -> Scored:
    """The best string that is found from `start`.

    At the top of a climb it takes up to `detours` edits that lose little, and climbs again from
    each. That finds edits which pay only together.
    """
    best = _climb(parameters, cluster, start, length, start.codes[:0])
    last_trial, untried = start.codes[:0], best.gains.copy()
    while detours:
        place = untried.argmax()
        i, kind = place // 3, place % 3
        if untried[i, kind] < -DEAREST_DETOUR:
            break
        untried[i, kind] = -np.inf
        kinds = np.full(len(best.gains), _NO_EDIT)
        kinds[i] = kind
        trial = _edited(parameters, best, kinds)
        if not same_codes(trial, last_trial):  # All the places in a run give the same string.
            last_trial, detours = trial, detours - 1
            scored = score_mutations(parameters, cluster, trial)
            other = _climb(parameters, cluster, scored, length, best.codes)
            if length in (ANY_LENGTH, len(other.codes)) and other.score > best.score + _LEAST_GAIN:
                best, untried = other, other.gains.copy()
    return best


@kernel
def _climb(
    parameters: Parameters, cluster: Cluster, start: Scored, length: int, known: Array
) -> Scored:
    """Reach `length`, and go on while the score rises. Stop short of a `known` string, if any."""
    current, attempt = start, 0
    while attempt < len(SPACINGS):
        lacking = 0 if length == ANY_LENGTH else length - len(current.codes)
        kinds = _choose(current.gains, SPACINGS[attempt], lacking, length != ANY_LENGTH)
        codes = _edited(parameters, current, kinds)
        if same_codes(codes, current.codes) or (len(known) and same_codes(codes, known)):
            break
        trial = score_mutations(parameters, cluster, codes)
        if lacking or trial.score > current.score + _LEAST_GAIN:
            current, attempt = trial, 0
        else:
            attempt += 1
    return current


@kernel
def _choose(gains: Array, spacing: int, lacking: int, minds_length: bool) -> Array:
    """The kind of edit at each position: those `spacing` apart that gain the most together.

    If it `minds_length`, they add `lacking` symbols in all, or come as near to that as they can.
    """
    size, drift = len(gains), min(abs(lacking) + 2, _MOST_DRIFT) if minds_length else 0
    # totals[i, g] is the most that edits before position i gain while adding g - drift symbols.
    totals = np.full((size + 1, 2 * drift + 1), -np.inf)
    last_kinds = np.empty((size + 1, 2 * drift + 1), np.int64)
    totals[0, drift] = 0
    for i in range(size):
        for grown in range(2 * drift + 1):
            totals[i + 1, grown], last_kinds[i + 1, grown] = totals[i, grown], _NO_EDIT
            for kind in range(3):
                before = grown - _growth(kind) * minds_length
                if 0 <= before <= 2 * drift:
                    total = totals[max(i + 1 - spacing, 0), before] + gains[i, kind] - _LEAST_GAIN
                    if total > totals[i + 1, grown]:
                        totals[i + 1, grown], last_kinds[i + 1, grown] = total, kind
    grown = drift + max(-drift, min(lacking, drift))
    while totals[size, grown] == -np.inf:
        grown -= 1 if lacking > 0 else -1
    kinds, i = np.full(size, _NO_EDIT), size
    while i > 0:
        kind = kinds[i - 1] = last_kinds[i, grown]
        grown -= _growth(kind) * minds_length
        i -= 1 if kind == _NO_EDIT else spacing
    return kinds


@leaf
def _growth(kind: int) -> int:
    return 1 if kind == INSERT else -1 if kind == DELETE else 0


@kernel
def _edited(parameters: Parameters, scored: Scored, kinds: Array) -> Array:
    """Kinds of step are in the order of the columns of a table of mutations."""
    symbol_count, columns = len(parameters.classes) - 1, kinds.copy()
    for i, kind in enumerate(kinds):
        if kind != _NO_EDIT:
            columns[i] = kind * symbol_count + (scored.symbols[i, kind] if kind != DELETE else 0)
    return mutated(scored.codes, columns, symbol_count)
