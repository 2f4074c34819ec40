"""Find the phrases that a channel may have turned into what was heard, down a tree of words.

The search is depth-first, with iterative deepening on the number of edits. A branch ends when the
channel's cost so far and that of the likeliest word below it pass the limit. That is exact for one
edit. More edits are rarely right and costly to find, so their limits are tighter.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from stringsom.correction.candidates.channel import (
    DROPPED,
    INSERTED,
    LONGEST_SIDE,
    SUBSTITUTED,
    Channel,
    RuleTable,
    find_pieces,
)
from stringsom.correction.candidates.trie import NATS, ROOT, START, Trie, child_of
from stringsom.correction.settings import SearchLimits
from stringsom.correction.text.letters import BLANK, letters_of, text_of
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
    [(name, "i8") for name in ("place", "node", "length", "edits", "rule", "letter")]
    + [("channel", "f8"), ("words", "f8")]
)
_PHRASE = np.dtype([("hash", "u8"), ("length", "i4"), ("channel", "f4"), ("total", "f4")], True)


_Model: TypeAlias = tuple[Array, RuleTable, Array]  # The nodes, the rules, and each letter's part.


class Readings(NamedTuple):
    """For each find: its query's number, its words, its cost in the channel, and its whole cost."""

    queries: Array
    texts: list[str]
    costs: Array
    totals: Array


class _Buffers(NamedTuple):
    """The memory that a search writes to."""

    pending: Array
    written: Array
    phrases: Array
    spellings: Array


class _Path(NamedTuple):
    """So far: the `place` in the query, the letters written, and the costs of edits and words."""

    place: int
    node: int
    length: int
    edits: int
    channel: float
    words: float


class _Budget(NamedTuple):
    """The most that the next edit may cost: with the word that it is in, and alone."""

    with_word: float
    alone: float


def look_up_phrases(
    trie: Trie,
    channel: Channel,
    editable: Array,
    queries: list[str],
    limits: Array,
    effort: SearchLimits,
) -> Readings:
    """The likeliest sources of queries of one or two words, whose -log P is within `limits`.

    `editable` has the part of each letter. Two words give only one, and neither of their own; one
    word does not give itself with others after it. A decoder makes those from other changes.
    The limits are lowered, in place, to within the beam of what is found.
    """
    letters = letters_of("".join(f" {query} \n" for query in queries))
    buffers = _Buffers(
        np.empty(_MOST_PENDING, _STATE),
        np.empty(_LONGEST_PHRASE, np.uint16),
        np.empty(effort.most, _PHRASE),
        np.empty((effort.most, _LONGEST_PHRASE), np.uint16),
    )
    groups = find_pieces(channel.arrays.table, letters)
    stops = np.flatnonzero(letters == SEPARATOR)
    model = trie.nodes, channel.arrays, editable
    owners, costs, spelled = _look_up(model, buffers, (letters, groups, stops), limits, effort)
    return Readings(owners, text_of(spelled).split("\n")[:-1], *costs.T)


@kernel
def _look_up(
    model: _Model,
    buffers: _Buffers,
    queries: tuple[Array, Array, Array],
    limits: Array,
    effort: SearchLimits,
) -> tuple[Array, Array, Array]:
    letters, groups, stops = queries
    most = len(stops) * effort.most
    owners, costs = np.empty(most, np.int64), np.empty((most, 2), np.float32)
    spelled = np.empty(most * _LONGEST_PHRASE, np.uint16)
    start = found = size = 0
    for query, stop in enumerate(stops):
        count, limits[query] = _search(
            model, buffers, letters[start:stop], groups[start:], limits[query], effort
        )
        for rank in range(count):
            phrase = buffers.phrases[rank]
            if phrase.total <= limits[query]:
                owners[found] = query
                costs[found, 0], costs[found, 1] = phrase.channel, phrase.total
                for place in range(1, phrase.length - 1):
                    spelled[size], size = buffers.spellings[rank, place], size + 1
                spelled[size] = SEPARATOR
                found, size = found + 1, size + 1
        start = stop + 1
    return owners[:found], costs[:found], spelled[:size]


@leaf
def _search(
    model: _Model,
    buffers: _Buffers,
    heard: Array,
    groups: Array,
    limit: float,
    effort: SearchLimits,
) -> tuple[int, float]:
    """Fill the phrases. Return their number, and the limit to which they narrowed it."""
    (nodes, rules, _), pending, written = model, buffers.pending, buffers.written
    joint, end = 1, len(heard)
    while heard[joint] != BLANK:
        joint += 1
    is_pair = joint < end - 1
    join_cost = _cheapest_join(rules, groups, joint, end) if is_pair else 0.0
    floor = min(effort.floor + effort.per_letter * (end - 2), effort.ceiling)
    count, steps = 0, effort.steps
    for most_edits in range(1, _MOST_EDITS + 1):
        surcharge = effort.surcharge * (most_edits - 1)
        least = floor if most_edits > 1 else 0.0
        size = _push(pending, 0, _Path(0, START, 0, 0, 0.0, 0.0), -1, -1)
        is_worth_deepening = False
        while size and steps > 0:
            size -= 1
            place, node, length, edits, channel, words = _resume(rules, pending[size], written)
            while node >= 0 and place < end and not (is_pair and words):
                steps -= 1
                # Until the search is past a pair's space, an edit is reserved for that.
                is_apart = is_pair and place <= joint
                allowed, reserved = limit - surcharge - channel, join_cost * is_apart
                slack = allowed - max(words + NATS * nodes[node].cost, least)
                if slack < reserved:
                    break
                path = _Path(place, node, length, edits, channel, words)
                budget = _Budget(allowed - words, allowed - least)
                has_spare_edit = edits + is_apart < most_edits
                if edits < most_edits:
                    join = joint if is_apart else -1, reserved if has_spare_edit else np.inf
                    size = _push_rules(nodes, rules, pending, size, groups, end, path, budget, join)
                if has_spare_edit:
                    spare = _Budget(budget.with_word - reserved, budget.alone - reserved)
                    size = _push_general(model, pending, size, heard[place], path, spare)
                is_worth_deepening |= not has_spare_edit and slack > effort.surcharge
                if is_apart and place == joint:
                    break
                written[length] = heard[place]
                node, words = _step(nodes, node, heard[place], words)
                place, length = place + 1, length + 1
            is_whole = place == end and node == ROOT and edits == most_edits
            is_within = channel + max(words, least) <= limit - surcharge
            if is_whole and is_within and _is_new(heard, joint, written[:length]):
                count, limit = _keep(buffers, count, limit, length, channel, words, effort.beam)
        if not is_worth_deepening or limit - surcharge - effort.surcharge - floor < join_cost:
            break
    return count, limit


@inline
def _step(nodes: Array, node: Any, letter: Any, words: Any) -> tuple[Any, Any]:
    """The node after a letter, or -1, and the cost of the words that are finished."""
    child = child_of(nodes, node, letter)
    if child >= 0 and letter == BLANK:
        return ROOT, words + NATS * nodes[child].cost
    return child, words


@leaf
def _cheapest_join(rules: RuleTable, groups: Array, joint: int, stop: int) -> float:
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
    rules: RuleTable,
    pending: Array,
    size: int,
    groups: Array,
    end: int,
    path: _Path,
    budget: _Budget,
    join: tuple[int, float],
) -> int:
    """`join` is the place of a space that is still to go, and what a rule before it must leave."""
    place, node, length, edits, channel, words = path
    children = 0  # A bit for each, which spares most rules the search for their first letter.
    for child in range(nodes[node].first, nodes[node].first + nodes[node].children):
        children |= 1 << (nodes[np.uint64(child)].letter & 63)
    for taken in range(min(LONGEST_SIDE, end - place) + 1):
        group = groups[place, taken]
        reserved = join[1] if place + taken <= join[0] else 0.0
        most = min(budget.with_word - NATS * nodes[node].cost, budget.alone) - reserved
        for rule in range(rules.groups[max(group, 0)], rules.groups[group + 1]):
            cost, first = rules.costs[np.uint64(rule)], rules.meant_offsets[np.uint64(rule)]
            if cost > most:
                break
            last = rules.meant_offsets[np.uint64(rule + 1)]
            reached = node
            finished = 0.0
            if first < last and not children >> (rules.meant[np.uint64(first)] & 63) & 1:
                continue
            while first < last and reached >= 0:
                reached, finished = _step(nodes, reached, rules.meant[np.uint64(first)], finished)
                first += 1
            spare = budget.with_word - reserved - cost - finished
            if reached > START and NATS * nodes[reached].cost <= spare:
                edited, ended = channel + cost, words + finished
                after = _Path(place + taken, reached, length, edits + 1, edited, ended)
                size = _push(pending, size, after, rule, -1)
    return size


@inline
def _push_general(
    model: _Model, pending: Array, size: int, letter: Any, path: _Path, budget: _Budget
) -> int:
    (nodes, rules, editable), (place, node, length, edits, channel, words) = model, path
    costs = rules.general
    is_editable = editable[letter] != KEPT
    spare = min(budget.with_word - NATS * nodes[node].cost, budget.alone)
    if is_editable and costs[INSERTED] <= spare:
        after = _Path(place + 1, node, length, edits + 1, channel + costs[INSERTED], words)
        size = _push(pending, size, after, -1, -1)
    for child in range(nodes[node].first, nodes[node].first + nodes[node].children):
        spare = min(budget.with_word - NATS * nodes[child].cost, budget.alone)
        if spare < min(costs[DROPPED], costs[SUBSTITUTED]):
            break
        meant = nodes[child].letter
        if editable[meant] == MEANT and costs[DROPPED] <= spare:
            after = _Path(place, child, length, edits + 1, channel + costs[DROPPED], words)
            size = _push(pending, size, after, -1, meant)
        if editable[meant] == MEANT and costs[SUBSTITUTED] <= spare and is_editable:
            after = _Path(place + 1, child, length, edits + 1, channel + costs[SUBSTITUTED], words)
            size = _push(pending, size, after, -1, meant) if meant != letter else size
    return size


@inline
def _push(pending: Array, size: int, path: _Path, rule: Any, letter: Any) -> int:
    state = pending[np.uint64(size)]
    state.place, state.node, state.length, state.edits, state.channel, state.words = path
    state.rule, state.letter = rule, letter
    return min(size + 1, len(pending) - 1)


@inline
def _resume(rules: RuleTable, state: Any, written: Array) -> _Path:
    """Add a pending state's last edit to the letters before it."""
    length = int(state.length)
    if state.letter >= 0:
        written[length], length = state.letter, length + 1
    if state.rule >= 0:
        for place in range(rules.meant_offsets[state.rule], rules.meant_offsets[state.rule + 1]):
            written[length], length = rules.meant[place], length + 1
    return _Path(state.place, state.node, length, state.edits, state.channel, state.words)


@leaf
def _is_new(heard: Array, joint: int, written: Array) -> bool:
    """Whether a phrase has neither the first word of the query nor, of two, the last."""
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
    buffers: _Buffers, count: int, limit: float, length: int, channel: Any, words: Any, beam: float
) -> tuple[int, float]:
    """Put a phrase in the place of itself, in a free one or in that of the worst."""
    phrases, total = buffers.phrases, channel + words
    state = hash_span(buffers.written, 0, length)
    place = worst = 0
    while place < count and phrases[place].hash != state:
        worst = place if phrases[place].total > phrases[worst].total else worst
        place += 1
    place = worst if place == len(phrases) else place
    if place == count or total < phrases[place].total:
        phrase = phrases[place]
        phrase.hash, phrase.length, phrase.channel, phrase.total = state, length, channel, total
        for letter in range(length):
            buffers.spellings[place, letter] = buffers.written[letter]
        count = max(count, place + 1)
    highest = 0.0
    for other in range(count):
        highest = max(highest, phrases[other].total)
    return count, min(limit, total + beam, highest if count == len(phrases) else np.inf)
