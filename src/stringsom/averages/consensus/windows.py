"""Cut a draft into windows at places where its reads agree, so that each can be solved alone.

In most windows the votes leave no doubt, and the error model need not be asked.
"""

from typing import NamedTuple

import numpy as np

from stringsom.averages.consensus.pileup import Cluster, read_of
from stringsom.averages.consensus.settings import (
    DOUBT,
    FEWEST_FOR_A_RUN,
    GAIN_A_VOTE,
    LOSS_A_VOTE,
    NEARBY_DOUBT,
    RUN_DOUBT,
    SURE_MARGIN,
    Cutting,
)
from stringsom.averages.consensus.votes import DEPTH, DISSENT, NEARBY, Poll
from stringsom.hmm.channel import INSERT
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, inline_leaf, kernel, leaf
from stringsom.symbols.distinct import same_codes

_MOST_COMPARED = 16  # Of a window's distinct pieces, in the search for an equal one.


class Windows(NamedTuple):
    """The windows of a draft, and room for the pieces of the reads in one at a time."""

    polled: Poll
    cuts: Array  # Where each starts, and where the last one stops.
    doubts: Array  # Whether each is in doubt.
    bounds: Array
    weights: Array
    spans: Array


@kernel
def cut(polled: Poll, cutting: Cutting) -> Windows:
    """The windows of a draft."""
    places, reads = len(polled.votes), len(polled.edits)
    cuts = np.empty(places + 1, np.int64)
    doubts = np.zeros(places, np.bool_)
    count = _cut(polled, cutting, cuts, doubts)
    pieces = np.empty((reads, 2), np.int64), np.empty(reads), np.empty((reads, 2), np.int64)
    return Windows(polled, cuts[: count + 1], doubts[:count], *pieces)


@leaf
def _cut(polled: Poll, cutting: Cutting, cuts: Array, doubts: Array) -> int:
    """Cut wherever the reads agree, outside runs and clear of every doubt; count the windows."""
    draft, votes = polled.cluster.draft, polled.votes
    cuts[0] = count = clear = 0
    for ahead in range(len(votes) + cutting.clearance):
        if ahead < len(votes) and _is_in_doubt(polled, ahead):
            doubts[count], clear = True, _end_of_run(draft, ahead) + cutting.clearance
        i = ahead + 1 - cutting.clearance
        if max(clear, cuts[count] + cutting.shortest) <= i < len(draft) - 1:
            dissent = votes[i - 1, DISSENT] + votes[i, DISSENT]
            if draft[i] != draft[i - 1] and dissent <= cutting.most_dissent * votes[i, DEPTH]:
                count += 1
                cuts[count] = i
    cuts[count + 1] = len(draft)
    return count + 1


@inline_leaf
def _is_in_doubt(polled: Poll, i: int) -> bool:
    draft, votes = polled.cluster.draft, polled.votes
    depth, dissent = votes[i, DEPTH], votes[i, DISSENT]
    is_close = dissent > DOUBT * depth or depth - 2 * dissent < SURE_MARGIN
    if is_close or votes[i, NEARBY] > NEARBY_DOUBT * depth:
        return True
    if not votes[i, INSERT] or i == len(draft) or polled.symbols[i, INSERT] != draft[i]:
        return False
    backing = votes[i, INSERT] * (_end_of_run(draft, i) - i)
    return bool(backing >= max(RUN_DOUBT * depth, FEWEST_FOR_A_RUN))


@leaf
def _end_of_run(draft: Array, i: int) -> int:
    """A doubt reaches that far, as alignments put a gap at the start of a run."""
    while i + 1 < len(draft) and draft[i + 1] == draft[i]:
        i += 1
    return i + 1


@inline_leaf
def gain_by_votes(windows: Windows, number: int) -> float:
    """About the most that an edit in a window could gain, judged by the votes alone."""
    votes, most = windows.polled.votes, -np.inf
    for i in range(windows.cuts[number], windows.cuts[number + 1] + 1):
        against = votes[i, DEPTH] - votes[i, DISSENT]
        most = max(most, GAIN_A_VOTE * votes[i, DISSENT] - LOSS_A_VOTE * against)
    return most


@leaf
def most_edits(polled: Poll) -> int:
    """Of any read that is no outlier."""
    most = 0
    for row, edits in enumerate(polled.edits):
        most = max(most, edits * polled.belongs[row])
    return most


@leaf
def longest_piece(windows: Windows) -> int:
    """No window, and no piece of a read, is longer."""
    cuts, longest = windows.cuts, 0
    for number in range(len(cuts) - 1):
        longest = max(longest, cuts[number + 1] - cuts[number])
    return longest + most_edits(windows.polled)


@inline
def pieces_in(windows: Windows, number: int) -> Cluster:
    """The pieces of the reads in a window, until the next call. Equal ones are merged."""
    polled, cuts, _, bounds, weights, spans = windows
    codes, whole = polled.cluster.codes, polled.cluster.draft
    draft, before = whole[cuts[number] : cuts[number + 1]], whole[: cuts[number]]
    count = _gather(polled, Cluster(codes, bounds, weights, draft, spans, before))
    return Cluster(codes, bounds[:count], weights[:count], draft, spans[:count], before)


@inline_leaf
def _gather(polled: Poll, pieces: Cluster) -> int:
    count = 0
    for row, weight in enumerate(polled.cluster.weights):
        if polled.belongs[row] and _cut_piece(polled, row, pieces, count):
            pieces.weights[count], equal = 0, _first_equal(pieces, count)
            pieces.weights[equal] += weight
            count += equal == count
    return count


@inline_leaf
def _cut_piece(polled: Poll, row: int, pieces: Cluster, place: int) -> bool:
    """Put the piece of a read in a place of a window, and say whether it has one there."""
    whole, start = polled.cluster, len(pieces.before)
    first, last, path = whole.spans[row, 0], whole.spans[row, 1], polled.paths[row]
    low = max(first, start)
    high = min(last, start + len(pieces.draft))
    if low >= high and len(whole.draft):
        return False
    pieces.spans[place, 0], pieces.spans[place, 1] = low - start, high - start
    pieces.bounds[place, 0] = whole.bounds[row, 0] + path[low - first]
    pieces.bounds[place, 1] = whole.bounds[row, 0] + path[high - first + (high == last)]
    return True


@inline_leaf
def _first_equal(pieces: Cluster, place: int) -> int:
    piece, spans = read_of(pieces, place), pieces.spans
    for other in range(min(place, _MOST_COMPARED)):
        is_aligned = spans[other, 0] == spans[place, 0] and spans[other, 1] == spans[place, 1]
        if is_aligned and same_codes(piece, read_of(pieces, other)):
            return other
    return place
