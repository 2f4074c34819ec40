"""Find the phrases that a channel may have turned into what was heard, down a tree of words.

The search is depth-first with iterative deepening on the number of edits. A branch ends when the
channel's cost so far and that of the likeliest word below it pass the limit.
"""

from typing import Any, NamedTuple

import numpy as np

from stringsom.correction.channel import (
    DROPPED,
    INSERTED,
    LONGEST_SIDE,
    SUBSTITUTED,
    Channel,
    Rules,
    find_pieces,
)
from stringsom.correction.trie import BLANK, NATS, ROOT, START, Trie, child_of, letters_of, text_of
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import SEPARATOR, hash_span
from stringsom.runtime.jit import inline, kernel, leaf

LONGEST_QUERY = 60  # In letters.
KEPT, MEANT, HEARD = 0, 1, 2  # A letter's part in edits that no rule describes.

_MOST_EDITS, _MOST_GENERAL_EDITS = 4, 2
_LONGEST_PHRASE = 2 * LONGEST_QUERY + 2 + _MOST_EDITS * LONGEST_SIDE
_MOST_PENDING = 1 << 12

# The last edit wrote either one `letter` or the meant side of a `rule`.
_STATE = np.dtype(
    [(name, "i4") for name in ("place", "node", "length", "edits", "general", "rule", "letter")]
    + [("channel", "f4"), ("words", "f4")]
)
_PHRASE = np.dtype([("hash", "u8"), ("length", "i4"), ("channel", "f4"), ("total", "f4")], True)


class Effort(NamedTuple):
    """How many phrases to keep, how far behind the best, and the states to visit for them."""

    most: int
    beam: float
    steps: int


class Phrases(NamedTuple):
    """For each find: its query's number, its words, its cost in the channel, and its whole cost."""

    queries: Array
    texts: list[str]
    costs: Array
    totals: Array


class _Walk(NamedTuple):
    nodes: Array
    rules: Rules
    editable: Array
    pending: Array
    written: Array
    phrases: Array
    spellings: Array
    beam: np.float32


def look_up_phrases(
    trie: Trie, channel: Channel, editable: Array, queries: list[str], limits: Array, effort: Effort
) -> Phrases:
    """The likeliest sources of queries of one or two words, whose -log P is within `limits`.

    `editable` has the part of each letter. The space in a query is always edited, and a phrase
    never starts with the query's first word, nor ends with the second of two: a decoder makes
    those from smaller changes.
    """
    letters = letters_of("".join(f" {query} \n" for query in queries))
    walk = _Walk(
        trie.nodes,
        channel.arrays,
        editable,
        np.empty(_MOST_PENDING, _STATE),
        np.empty(_LONGEST_PHRASE, np.uint16),
        np.empty(effort.most, _PHRASE),
        np.empty((effort.most, _LONGEST_PHRASE), np.uint16),
        np.float32(effort.beam),
    )
    groups, stops = find_pieces(channel.arrays.table, letters), np.flatnonzero(letters == SEPARATOR)
    owners, costs, spelled = _look_up(walk, letters, groups, stops, limits, effort.steps)
    return Phrases(owners, text_of(spelled).split("\n")[:-1], *costs.T)


@kernel
def _look_up(
    walk: _Walk, letters: Array, groups: Array, stops: Array, limits: Array, steps: int
) -> tuple[Array, Array, Array]:
    room = len(stops) * len(walk.phrases)
    owners, costs = np.empty(room, np.int64), np.empty((room, 2), np.float32)
    spelled = np.empty(room * _LONGEST_PHRASE, np.uint16)
    start = found = size = 0
    for query, stop in enumerate(stops):
        heard = letters[start:stop]
        count, limit = _search(walk, heard, groups[start:], np.float32(limits[query]), steps)
        for rank in range(count):
            if walk.phrases[rank].total <= limit:
                owners[found], costs[found, 0] = query, walk.phrases[rank].channel
                costs[found, 1] = walk.phrases[rank].total
                for place in range(1, walk.phrases[rank].length - 1):
                    spelled[size], size = walk.spellings[rank, place], size + 1
                spelled[size] = SEPARATOR
                found, size = found + 1, size + 1
        start = stop + 1
    return owners[:found], costs[:found], spelled[:size]


@leaf
def _search(walk: _Walk, heard: Array, groups: Array, limit: Any, steps: int) -> tuple[int, Any]:
    """Fill the walk's phrases. Return their number, and the limit to which they narrowed it."""
    nodes, rules, written = walk.nodes, walk.rules, walk.written
    joint = 1
    while heard[joint] != BLANK:
        joint += 1
    # Until the search is past the space between two words, that edit is still to be paid for.
    toll = (
        _cheapest_join(rules, groups, joint, len(heard))
        if joint < len(heard) - 1
        else np.float32(0)
    )
    count = 0
    for most_edits in range(1, _MOST_EDITS + 1):
        size, is_cut = _push(walk.pending, 0, (0, START, 0, 0, 0, -1, -1), 0, 0), False
        while size and steps > 0:
            size -= 1
            state = walk.pending[size]
            place, node, length, edits = state.place, state.node, state.length, state.edits
            general, channel, words = state.general, state.channel, state.words
            length = _write(rules, state, written)
            while True:
                steps -= 1
                is_before_joint = place <= joint < len(heard) - 1
                slack = limit - channel - words
                if slack - toll * is_before_joint < nodes[node].cost * np.float32(NATS):
                    break
                if place == len(heard):
                    if (
                        node == ROOT
                        and edits == most_edits
                        and _is_new(heard, joint, written[:length])
                    ):
                        count, limit = _keep(walk, count, limit, length, channel, channel + words)
                    break
                if edits + is_before_joint < most_edits or (
                    edits < most_edits and place + LONGEST_SIDE > joint
                ):
                    here = place, node, length, edits + 1, general
                    size = _push_rules(
                        walk, size, heard, groups, joint, here, channel, words, slack, toll
                    )
                    if general < _MOST_GENERAL_EDITS and edits + is_before_joint < most_edits:
                        spare = slack - toll * is_before_joint
                        size = _push_general(walk, size, heard[place], here, channel, words, spare)
                is_cut |= edits + is_before_joint >= most_edits
                if place == joint < len(heard) - 1:
                    break
                node, words = _step(nodes, node, heard[place], words)
                if node < 0:
                    break
                written[length] = heard[place]
                place, length = place + 1, length + 1
        if not is_cut:
            break
    return count, limit


@inline
def _step(nodes: Array, node: Any, letter: Any, words: Any) -> tuple[Any, Any]:
    """The node after a letter, or -1, and the cost of the words that are finished."""
    child = child_of(nodes, node, letter)
    if child >= 0 and letter == BLANK:
        return ROOT, words + nodes[child].cost * np.float32(NATS)
    return child, words


@leaf
def _cheapest_join(rules: Rules, groups: Array, joint: int, stop: int) -> Any:
    cheapest = np.float32(np.inf)
    for place in range(max(joint - LONGEST_SIDE + 1, 1), joint + 1):
        for length in range(joint - place + 1, min(LONGEST_SIDE, stop - 1 - place) + 1):
            group = groups[place, length]
            for rule in range(rules.groups[max(group, 0)], rules.groups[group + 1]):
                if not _has_space(rules, rule):
                    cheapest = min(cheapest, rules.costs[rule])
                    break
    return cheapest


@inline
def _has_space(rules: Rules, rule: int) -> bool:
    found = False
    for place in range(rules.meant_offsets[rule], rules.meant_offsets[rule + 1]):
        found |= rules.meant[place] == BLANK
    return found


@leaf
def _push_rules(
    walk: _Walk,
    size: int,
    heard: Array,
    groups: Array,
    joint: int,
    here: tuple[Any, ...],
    channel: Any,
    words: Any,
    slack: Any,
    toll: Any,
) -> int:
    nodes, rules = walk.nodes, walk.rules
    place, node, length, edits, general = here
    children = np.uint64(0)  # A bit for each, which spares most rules the search for their first.
    for child in range(nodes[node].first, nodes[node].first + nodes[node].children):
        children |= np.uint64(1) << np.uint64(nodes[child].letter % 61)
    for taken in range(min(LONGEST_SIDE, len(heard) - place) + 1):
        group, is_pair = groups[place, taken], joint < len(heard) - 1
        spare = slack - toll * (is_pair and place + taken <= joint)
        for rule in range(rules.groups[max(group, 0)], rules.groups[group + 1]):
            cost = rules.costs[rule]
            if cost + nodes[node].cost * np.float32(NATS) > spare:
                break
            first, stop = rules.meant_offsets[rule], rules.meant_offsets[rule + 1]
            if first < stop and not children >> np.uint64(rules.meant[first] % 61) & np.uint64(1):
                continue
            if is_pair and place <= joint < place + taken and _has_space(rules, rule):
                continue
            reached, finished = np.int64(node), np.float32(0)
            while first < stop and reached >= 0:
                reached, finished = _step(nodes, reached, rules.meant[first], finished)
                first += 1
            if (
                reached > START
                and cost + finished + nodes[reached].cost * np.float32(NATS) <= spare
            ):
                state = place + taken, reached, length, edits, general, rule, -1
                size = _push(walk.pending, size, state, channel + cost, words + finished)
    return size


@leaf
def _push_general(
    walk: _Walk, size: int, letter: Any, here: tuple[Any, ...], channel: Any, words: Any, slack: Any
) -> int:
    nodes, costs = walk.nodes, walk.rules.general
    place, node, length, edits, general = here
    is_editable = walk.editable[letter] != KEPT
    if is_editable and costs[INSERTED] + nodes[node].cost * np.float32(NATS) <= slack:
        state = place + 1, node, length, edits, general + 1, -1, -1
        size = _push(walk.pending, size, state, channel + costs[INSERTED], words)
    for child in range(nodes[node].first, nodes[node].first + nodes[node].children):
        spare, meant = slack - nodes[child].cost * np.float32(NATS), nodes[child].letter
        if spare < min(costs[DROPPED], costs[SUBSTITUTED]):
            break
        if walk.editable[meant] == MEANT:
            if costs[DROPPED] <= spare:
                state = place, child, length, edits, general + 1, -1, meant
                size = _push(walk.pending, size, state, channel + costs[DROPPED], words)
            if is_editable and costs[SUBSTITUTED] <= spare and meant != letter:
                state = place + 1, child, length, edits, general + 1, -1, meant
                size = _push(walk.pending, size, state, channel + costs[SUBSTITUTED], words)
    return size


@inline
def _push(pending: Array, size: int, state: tuple[Any, ...], channel: Any, words: Any) -> int:
    new = pending[size]
    new.place, new.node, new.length, new.edits, new.general, new.rule, new.letter = state
    new.channel, new.words = channel, words
    return min(size + 1, len(pending) - 1)


@inline
def _write(rules: Rules, state: Any, written: Array) -> Any:
    """Add a state's last edit to the letters before it, and return their number."""
    length = np.int64(state.length)
    if state.letter >= 0:
        written[length], length = state.letter, length + 1
    if state.rule >= 0:
        for place in range(rules.meant_offsets[state.rule], rules.meant_offsets[state.rule + 1]):
            written[length], length = rules.meant[place], length + 1
    return length


@leaf
def _is_new(heard: Array, joint: int, written: Array) -> bool:
    same = 0
    while same < min(joint + 1, len(written)) and heard[same] == written[same]:
        same += 1
    if same > joint or joint == len(heard) - 1:
        return same <= joint
    same = 0
    while same < min(len(heard) - joint, len(written)) and heard[-1 - same] == written[-1 - same]:
        same += 1
    return same < len(heard) - joint and len(written) > 1


@leaf
def _keep(
    walk: _Walk, count: int, limit: Any, length: int, channel: Any, total: Any
) -> tuple[int, Any]:
    """Put a phrase in the place of itself, in a free one or in that of the worst."""
    phrases, state = walk.phrases, hash_span(walk.written, 0, length)
    place = worst = 0
    while place < count and phrases[place].hash != state:
        worst = place if phrases[place].total > phrases[worst].total else worst
        place += 1
    place = worst if place == len(phrases) else place
    if place == count or total < phrases[place].total:
        phrase = phrases[place]
        phrase.hash, phrase.length, phrase.channel, phrase.total = state, length, channel, total
        for letter in range(length):
            walk.spellings[place, letter] = walk.written[letter]
        count = max(count, place + 1)
    limit = min(limit, total + walk.beam)
    if count == len(phrases):
        highest = phrases[0].total
        for other in range(count):
            highest = max(highest, phrases[other].total)
        limit = min(limit, highest)
    return count, limit
