"""The likeliest original of each cluster: its draft, with the windows in doubt polished."""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.clusters import ANY_LENGTH, Batch
from stringsom.averages.consensus.confidence import (
    Odds,
    beats_mutations,
    both_odds,
    odds_of_edits,
)
from stringsom.averages.consensus.drafts import draft, joined
from stringsom.averages.consensus.likelihood import Scorer, codes_in, count_steps
from stringsom.averages.consensus.polish import Polisher, has_room, new_polisher, polish, start_from
from stringsom.averages.consensus.settings import (
    CUTTING,
    CUTTING_WITH_LENGTH,
    DETOURS,
    GAIN_OF_POLISHING,
    LOSS_A_READ,
    LOSS_A_SYMBOL,
    MOST_LOSS,
)
from stringsom.averages.consensus.votes import Poll
from stringsom.averages.consensus.windows import (
    Windows,
    cut,
    gain_by_votes,
    longest_piece,
    most_edits,
    pieces_in,
)
from stringsom.hmm.channel import DELETE, INSERT, Parameters
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf
from stringsom.runtime.reductions import argmax

_MOST_FORCED = 64  # No reads' errors explain a length that is further off than this.
_AS_IT_IS = -2  # In place of a length: score, and do not polish.


class Originals(NamedTuple):
    """The originals of a batch, packed."""

    codes: Array
    offsets: Array
    beats_mutations: Array  # The probability of each against all its single edits.
    edits: Array  # Of each read from its draft; infinite for an outlier.
    counts: Array  # The expected use of each of the channel's probabilities, if that was asked for.


class _Verdict(NamedTuple):
    """What is known of the part of an original in one window."""

    score: float  # NaN if the votes alone were asked.
    by_inserting: float  # About the most that one symbol more could gain.
    by_deleting: float
    odds: Odds


class _Search(NamedTuple):
    polisher: Polisher
    windows: Windows
    knows_length: bool
    detours: int


@kernel
def find_originals(parameters: Parameters, learns: bool, batch: Batch) -> Originals:
    """The likeliest original of each cluster, of its length if the reads allow that.

    If it `learns`, it counts the steps from the originals to the reads, and takes no detours.
    """
    originals, probabilities = [], np.empty(len(batch.lengths))
    edits = np.empty(len(batch.weights))
    counts = np.zeros(len(parameters.probabilities) * learns)
    polisher = new_polisher(parameters, 0, 0)
    for number, length in enumerate(batch.lengths):
        polled = draft(batch, number)
        knows_length = _could_have(polled, length)
        windows = cut(polled, CUTTING_WITH_LENGTH if knows_length else CUTTING)
        count = len(windows.weights)
        size = longest_piece(windows) + _MOST_FORCED
        if not has_room(polisher, count, size):
            polisher = new_polisher(parameters, count, 2 * size)
        search = _Search(polisher, windows, knows_length, 0 if learns else DETOURS)
        parts, verdicts = _solve(search, length, batch.majorities[number] >= 0)
        original, cuts = joined(parts)
        originals.append(original)
        if learns:
            _count_windows(polisher.scorer, windows, original, cuts, counts)
        odds = Odds(1.0, 0.0, 0.0)
        for verdict in verdicts:
            odds = both_odds(odds, verdict.odds)
        probabilities[number] = beats_mutations(odds, knows_length)
        _copy_edits(polled, edits[batch.offsets[number] :])
    codes, offsets = joined(originals)
    return Originals(codes, offsets, probabilities, edits, counts)


@leaf
def _could_have(polled: Poll, length: int) -> bool:
    """A length may overrule the reads only as far as their own errors could have misled."""
    most = min(most_edits(polled), _MOST_FORCED)
    return length != ANY_LENGTH and abs(length - len(polled.cluster.draft)) <= most


@leaf
def _copy_edits(polled: Poll, out: Array) -> None:
    for row, edits in enumerate(polled.edits):
        out[row] = edits if polled.belongs[row] else np.inf


@leaf
def _count_windows(
    scorer: Scorer, windows: Windows, original: Array, cuts: Array, counts: Array
) -> None:
    for number in range(len(cuts) - 1):
        part = original[cuts[number] : cuts[number + 1]]
        is_last = number + 2 == len(cuts)
        count_steps(scorer, pieces_in(windows, number), part, is_last, counts)


@kernel
def _solve(search: _Search, length: int, has_majority: bool) -> tuple[list[Array], list[_Verdict]]:
    """The original, window by window."""
    polisher, windows = search.polisher, search.windows
    cuts, whole, candidates = windows.cuts, windows.polled.cluster.draft, polisher.candidates
    parts, verdicts, lacking = [], [], length
    for number, is_in_doubt in enumerate(windows.doubts):
        part = whole[cuts[number] : cuts[number + 1]]
        if is_in_doubt:
            slot, verdict = _search(search, number, part, _AS_IT_IS if has_majority else ANY_LENGTH)
            part = codes_in(candidates, slot).copy()
        else:
            by_votes = gain_by_votes(windows, number)
            verdict = _Verdict(np.nan, by_votes, by_votes, Odds(1.0, 0.0, 0.0))
        parts.append(part)
        verdicts.append(verdict)
        lacking -= len(part)
    if search.knows_length and lacking:
        forced = parts.copy(), verdicts.copy()
        allowed = MOST_LOSS + LOSS_A_READ * len(windows.weights) - LOSS_A_SYMBOL * abs(lacking)
        if _force(search, forced[0], forced[1], lacking) <= allowed:
            return forced
    return parts, verdicts


@kernel
def _force(search: _Search, parts: list[Array], verdicts: list[_Verdict], lacking: int) -> float:
    """Add `lacking` symbols to the parts, or remove some, where that loses least; give the loss.

    It is a best-first search. What a window would gain by one symbol is guessed from its votes,
    then from its single edits, and found by polishing only if it still looks the best.
    """
    step = 1 if lacking > 0 else -1
    loss = 0.0
    candidates = search.polisher.candidates
    trials, trial_verdicts = parts.copy(), verdicts.copy()
    gains = np.array([_promise(verdict, step) for verdict in verdicts])
    while lacking:
        number = argmax(gains)
        if gains[number] == -np.inf:
            return np.inf
        part = parts[number]
        score = verdicts[number].score
        goal = len(parts[number]) + step
        if len(trials[number]) == goal:
            parts[number], verdicts[number] = trials[number], trial_verdicts[number]
            lacking, loss = lacking - step, loss - gains[number]
            gains[number] = _promise(verdicts[number], step)
        elif np.isnan(score):
            verdicts[number] = _search(search, number, part, _AS_IT_IS)[1]
            gains[number] = _promise(verdicts[number], step)
        else:
            slot, verdict = _search(search, number, part, goal)
            trials[number], trial_verdicts[number] = codes_in(candidates, slot).copy(), verdict
            gains[number] = verdict.score - score if len(trials[number]) == goal else -np.inf
    return loss


@leaf
def _promise(verdict: _Verdict, step: int) -> float:
    return verdict.by_inserting if step > 0 else verdict.by_deleting


@leaf
def _search(search: _Search, number: int, start: Array, length: int) -> tuple[int, _Verdict]:
    """Polish the part in a window to a length. The result is in a slot of the polisher."""
    polisher, windows, knows_length, detours = search
    pieces = pieces_in(windows, number)
    candidates = polisher.candidates
    start_from(polisher, pieces, start)
    slot = 0 if length == _AS_IT_IS else polish(polisher, pieces, length, detours)
    size = candidates.sizes[slot]
    inserting = -np.inf
    deleting = -np.inf
    gains = candidates.gains[slot, : size + 1]
    for i in range(size + 1):
        inserting, deleting = max(inserting, gains[i, INSERT]), max(deleting, gains[i, DELETE])
    is_last = number + 1 == len(windows.doubts)  # The end of any other is the next one's start.
    odds = odds_of_edits(gains[: size + is_last], knows_length)
    promises = inserting + GAIN_OF_POLISHING, deleting + GAIN_OF_POLISHING
    return slot, _Verdict(candidates.scores[slot], *promises, odds)
