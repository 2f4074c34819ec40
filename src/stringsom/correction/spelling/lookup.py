"""Find the phrases that a channel may have turned into what was heard, down a tree of words.

The search is depth-first, with iterative deepening on the number of edits. A branch ends when the
channel's cost so far and that of the likeliest word below it pass the limit. That is exact for one
edit. More edits are rarely right and costly to find, so their limits are tighter.
"""

from typing import Any, NamedTuple

import numpy as np

from stringsom.correction.spelling.channel import (
    DROPPED,
    INSERTED,
    LONGEST_SIDE,
    SUBSTITUTED,
    Channel,
    Rules,
    find_pieces,
)
from stringsom.correction.spelling.trie import (
    BLANK,
    NATS,
    ROOT,
    START,
    Trie,
    child_of,
    letters_of,
    text_of,
)
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import SEPARATOR, hash_span
from stringsom.runtime.jit import inline, kernel, leaf

LONGEST_WORD = 30  # In characters, each of which is at most two letters.
KEPT, MEANT, HEARD = 0, 1, 2  # A letter's part in edits that no rule describes.

_MOST_EDITS = 4
_LONGEST_PHRASE = 4 * LONGEST_WORD + 3 + _MOST_EDITS * LONGEST_SIDE
_MOST_PENDING = 1 << 12

# The last edit wrote one `letter`, or the meant side of a `rule`, or nothing.
_STATE = np.dtype(
    [(name, "i4") for name in ("place", "node", "length", "edits", "rule", "letter")]
    + [("channel", "f4"), ("words", "f4")]
)
_PHRASE = np.dtype([("hash", "u8"), ("length", "i4"), ("channel", "f4"), ("total", "f4")], True)


class Effort(NamedTuple):
    """How hard to search. Costs are in nats.

    It keeps the `most` best phrases within `beam` of the first. Each edit after the first has the
    limit lowered by `surcharge`, and assumes words that cost at least `per_letter` for each letter
    of the query, and `floor`, up to `ceiling`. A query gets so many `steps`.
    """

    most: int
    beam: float
    surcharge: float
    floor: float
    per_letter: float
    ceiling: float
    steps: int


class Phrases(NamedTuple):
    """For each find: its query's number, its words, its cost in the channel, and its whole cost."""

    queries: Array
    texts: list[str]
    costs: Array
    totals: Array


class _Room(NamedTuple):
    """The memory that a search writes to."""

    pending: Array
    written: Array
    phrases: Array
    spellings: Array


def look_up_phrases(
    trie: Trie, channel: Channel, editable: Array, queries: list[str], limits: Array, effort: Effort
) -> Phrases:
    """The likeliest sources of queries of one or two words, whose -log P is within `limits`.

    `editable` has the part of each letter. Two words give only one, and neither of their own; one
    word does not give itself with others after it. A decoder makes those from other changes.
    The limits are lowered, in place, to within the beam of what is found.
    """
    letters = letters_of("".join(f" {query} \n" for query in queries))
    room = _Room(
        np.empty(_MOST_PENDING, _STATE),
        np.empty(_LONGEST_PHRASE, np.uint16),
        np.empty(effort.most, _PHRASE),
        np.empty((effort.most, _LONGEST_PHRASE), np.uint16),
    )
    groups, stops = find_pieces(channel.arrays.table, letters), np.flatnonzero(letters == SEPARATOR)
    model = trie.nodes, channel.arrays, editable
    owners, costs, spelled = _look_up(model, room, (letters, groups, stops), limits, effort)
    return Phrases(owners, text_of(spelled).split("\n")[:-1], *costs.T)


@kernel
def _look_up(
    model: tuple[Array, Rules, Array],
    room: _Room,
    queries: tuple[Array, Array, Array],
    limits: Array,
    effort: Effort,
) -> tuple[Array, Array, Array]:
    letters, groups, stops = queries
    most = len(stops) * effort.most
    owners, costs = np.empty(most, np.int64), np.empty((most, 2), np.float32)
    spelled = np.empty(most * _LONGEST_PHRASE, np.uint16)
    start = found = size = 0
    for query, stop in enumerate(stops):
        count, limits[query] = _search(
            model, room, letters[start:stop], groups[start:], limits[query], effort
        )
        for rank in range(count):
            phrase = room.phrases[rank]
            if phrase.total <= limits[query]:
                owners[found], costs[found, 0], costs[found, 1] = (
                    query,
                    phrase.channel,
                    phrase.total,
                )
                for place in range(1, phrase.length - 1):
                    spelled[size], size = room.spellings[rank, place], size + 1
                spelled[size] = SEPARATOR
                found, size = found + 1, size + 1
        start = stop + 1
    return owners[:found], costs[:found], spelled[:size]


@leaf
def _search(
    model: tuple[Array, Rules, Array],
    room: _Room,
    heard: Array,
    groups: Array,
    limit: float,
    effort: Effort,
) -> tuple[int, float]:
    """Fill the room's phrases. Return their number, and the limit to which they narrowed it."""
    (nodes, rules, editable), pending, written = model, room.pending, room.written
    joint = 1
    while heard[joint] != BLANK:
        joint += 1
    is_pair = joint < len(heard) - 1
    # Until the search is past the space between two words, that edit is still to be paid for.
    toll = _cheapest_join(rules, groups, joint, len(heard)) if is_pair else 0.0
    floor = min(effort.floor + effort.per_letter * (len(heard) - 2), effort.ceiling)
    cheapest_general = min(
        rules.general[DROPPED], rules.general[INSERTED], rules.general[SUBSTITUTED]
    )
    count, steps = 0, effort.steps
    for most_edits in range(1, _MOST_EDITS + 1):
        surcharge, least = effort.surcharge * (most_edits - 1), floor if most_edits > 1 else 0.0
        size = _push(pending, 0, (0, START, 0, 0, -1, -1), 0, 0)
        is_worth_deepening = False
        while size and steps > 0:
            size -= 1
            state = pending[size]
            place, node, edits = np.int64(state.place), np.int64(state.node), state.edits
            channel, words, length = state.channel, state.words, _write(rules, state, written)
            while node >= 0:
                steps -= 1
                is_unjoined = is_pair and place <= joint
                allowed = limit - surcharge - channel
                slack = allowed - max(words + NATS * nodes[node].cost, least)
                if slack < toll * is_unjoined or (is_pair and words and place < len(heard)):
                    break
                if place == len(heard):
                    if (
                        node == ROOT
                        and edits == most_edits
                        and _is_new(heard, joint, written[:length])
                    ):
                        count, limit = _keep(
                            room, count, limit, length, (channel, words), effort.beam
                        )
                    break
                if edits < most_edits:
                    # Of the edits before a pair's space, the last must be the one that removes it.
                    may_defer = edits + is_unjoined < most_edits
                    here = place, node, length, edits + 1
                    budget = channel, words, allowed - words, allowed - least
                    join = (joint if is_unjoined else -1), (toll if may_defer else np.inf)
                    size = _push_rules(
                        nodes, rules, pending, size, groups, len(heard), here, budget, join
                    )
                    if may_defer and slack - toll * is_unjoined >= cheapest_general:
                        spent = toll * is_unjoined
                        budget = channel, words, budget[2] - spent, budget[3] - spent
                        size = _push_general(
                            nodes,
                            rules.general,
                            editable,
                            pending,
                            size,
                            heard[place],
                            here,
                            budget,
                        )
                else:
                    is_worth_deepening |= slack > effort.surcharge
                if is_unjoined and place == joint:
                    is_worth_deepening |= not edits
                    break
                written[length] = heard[place]
                node, words = _step(nodes, node, heard[place], words)
                place, length = place + 1, length + 1
        if not is_worth_deepening or limit - surcharge - effort.surcharge - floor < toll:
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
def _cheapest_join(rules: Rules, groups: Array, joint: int, stop: int) -> float:
    cheapest = np.inf
    for place in range(max(joint - LONGEST_SIDE + 1, 0), joint + 1):
        for length in range(joint - place + 1, min(LONGEST_SIDE, stop - place) + 1):
            group = groups[place, length]
            if group >= 0:
                cheapest = min(cheapest, rules.costs[rules.groups[group]])
    return cheapest


@inline
def _push_rules(
    nodes: Array,
    rules: Rules,
    pending: Array,
    size: int,
    groups: Array,
    stop: int,
    here: tuple[Any, ...],
    budget: tuple[Any, ...],
    join: tuple[int, float],
) -> int:
    """The budget is the costs so far, the most for the edit with its word, and for it alone."""
    (place, node, length, edits), (channel, words, with_word, alone) = here, budget
    children = np.uint64(0)  # A bit for each, which spares most rules the search for their first.
    for child in range(nodes[node].first, nodes[node].first + nodes[node].children):
        children |= np.uint64(1) << np.uint64(nodes[np.uint64(child)].letter & 63)
    for taken in range(min(LONGEST_SIDE, stop - place) + 1):
        group, toll = groups[place, taken], join[1] if place + taken <= join[0] else 0.0
        most = min(with_word - NATS * nodes[node].cost, alone) - toll
        for rule in range(rules.groups[max(group, 0)], rules.groups[group + 1]):
            cost = rules.costs[np.uint64(rule)]
            if cost > most:
                break
            first, last = (
                rules.meant_offsets[np.uint64(rule)],
                rules.meant_offsets[np.uint64(rule + 1)],
            )
            if first == last or children >> np.uint64(
                rules.meant[np.uint64(first)] & 63
            ) & np.uint64(1):
                reached, finished = node, np.float32(0)
                while first < last and reached >= 0:
                    reached, finished = _step(
                        nodes, reached, rules.meant[np.uint64(first)], finished
                    )
                    first += 1
                if (
                    reached > START
                    and cost + toll + finished + NATS * nodes[reached].cost <= with_word
                ):
                    state = place + taken, reached, length, edits, rule, -1
                    size = _push(pending, size, state, channel + cost, words + finished)
    return size


@inline
def _push_general(
    nodes: Array,
    costs: Array,
    editable: Array,
    pending: Array,
    size: int,
    letter: Any,
    here: tuple[Any, ...],
    budget: tuple[Any, ...],
) -> int:
    (place, node, length, edits), (channel, words, with_word, alone) = here, budget
    is_editable = editable[letter] != KEPT
    if is_editable and costs[INSERTED] <= min(with_word - NATS * nodes[node].cost, alone):
        state = place + 1, node, length, edits, -1, -1
        size = _push(pending, size, state, channel + costs[INSERTED], words)
    for child in range(nodes[node].first, nodes[node].first + nodes[node].children):
        spare, meant = min(with_word - NATS * nodes[child].cost, alone), nodes[child].letter
        if spare < min(costs[DROPPED], costs[SUBSTITUTED]):
            break
        if editable[meant] == MEANT:
            if costs[DROPPED] <= spare:
                state = place, child, length, edits, -1, meant
                size = _push(pending, size, state, channel + costs[DROPPED], words)
            if is_editable and costs[SUBSTITUTED] <= spare and meant != letter:
                state = place + 1, child, length, edits, -1, meant
                size = _push(pending, size, state, channel + costs[SUBSTITUTED], words)
    return size


@inline
def _push(pending: Array, size: int, state: tuple[Any, ...], channel: Any, words: Any) -> int:
    new = pending[np.uint64(size)]
    new.place, new.node, new.length, new.edits, new.rule, new.letter = state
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
    return same < len(heard) - joint and _words_in(written) == 1


@inline
def _words_in(written: Array) -> int:
    spaces = 0
    for letter in written:
        spaces += letter == BLANK
    return spaces - 1


@leaf
def _keep(
    room: _Room, count: int, limit: float, length: int, costs: tuple[Any, Any], beam: float
) -> tuple[int, float]:
    """Put a phrase in the place of itself, in a free one or in that of the worst."""
    phrases, state, total = room.phrases, hash_span(room.written, 0, length), costs[0] + costs[1]
    place = worst = 0
    while place < count and phrases[place].hash != state:
        worst = place if phrases[place].total > phrases[worst].total else worst
        place += 1
    place = worst if place == len(phrases) else place
    if place == count or total < phrases[place].total:
        phrase = phrases[place]
        phrase.hash, phrase.length, phrase.channel, phrase.total = state, length, costs[0], total
        for letter in range(length):
            room.spellings[place, letter] = room.written[letter]
        count = max(count, place + 1)
    highest = 0.0
    for other in range(count):
        highest = max(highest, phrases[other].total)
    return count, min(limit, total + beam, highest if count == len(phrases) else np.inf)
