"""The noisy channel: what it costs a recognizer to write one run of letters for another.

This is Brill and Moore's model. Its rules replace several letters at once (``rz`` for ``ż``,
``li`` for ``h``), may hold spaces, and may include unchanged neighbours as their context.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations, product
from typing import Any, NamedTuple, Self

import numpy as np

from stringsom.correction import settings
from stringsom.correction.text.alignment import Projection
from stringsom.correction.text.letters import letters_of, text_of
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import EMPTY, build_table, extend, look_up
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.packed import offsets_of

LONGEST_SIDE = 6
SUBSTITUTED, INSERTED, DROPPED = range(3)  # The edits of one letter that no rule describes.

UNRELATED = 30.0  # The cost past which one text says nothing of the other's letters.

_LONGEST_ERROR, _LONGEST_CONTEXT = 5, 2
_MOST_CELLS = 1 << 12
_USUAL_ALPHABET = 30
_LARGEST_ALPHABET = 120  # Pairs of further letters get no default rules.
_STROKES = {"ł": "l", "ø": "o", "đ": "d", "ı": "i", "ħ": "h"}  # Unicode does not decompose them.

Rule = tuple[str, str]  # What was heard, and what was meant.


class RuleTable(NamedTuple):
    """A channel for kernels. Rules with one heard side are a group, cheapest first."""

    table: Array
    groups: Array
    costs: Array
    meant: Array
    meant_offsets: Array
    general: Array


@dataclass(frozen=True, eq=False)
class Channel(Saveable):
    """P(heard | meant) of each rule, and of any other edit of one letter."""

    rules: dict[Rule, float]
    general: Array

    @classmethod
    def default(cls, alphabet: str) -> Self:
        """What is known of any recognizer: it errs most in spaces, accents and doubled letters."""
        rules = {("", " "): settings.SPACE_DROPPED, (" ", ""): settings.SPACE_INSERTED}
        for letter in alphabet:
            rules[letter, 2 * letter] = settings.DOUBLE_AS_SINGLE
            rules[2 * letter, letter] = settings.SINGLE_AS_DOUBLE
        for one, other in permutations(alphabet[:_LARGEST_ALPHABET], 2):
            rules[one + other, other + one] = settings.SWAPPED
            if _without_accent(one) == _without_accent(other) and one.isalpha():
                rules[one, other] = settings.ACCENT
        return cls(rules, np.array(settings.GENERAL_EDITS))

    def updated(
        self, pairs: Projection, weights: Array | None = None, text: Array | None = None
    ) -> Self:
        """This channel after the evidence of meant texts with the heard ones laid along them.

        The pairs may instead be guesses, with their expected counts as `weights`, at the errors
        in the letters of a `text`. A rule then counts only beyond the one pair that has it most.
        """
        counts, discounts = defaultdict[Rule, float](float), defaultdict[Rule, float](float)
        for rule, has_context, share, pair in _sightings(pairs):
            sighting = 0.0 if weights is None else share * float(weights[pair])
            counts[rule] += share if weights is None else sighting
            discounts[rule] = max(discounts[rule], settings.DISCOUNTS[has_context], sighting)
        letters = pairs.base.letters if text is None else text
        seen = list(self.rules | counts)
        occurrences = _count_pieces([meant for _, meant in seen], letters).tolist()
        rules, firsts = {}, np.zeros(3)
        for rule, total in zip(seen, occurrences, strict=True):
            count, default = counts[rule], self.rules.get(rule, 0)
            prior = settings.DEFAULT_RULE_PRIOR if default else settings.NEW_RULE_PRIOR
            if kept := max(count - discounts[rule], 0) + prior * default:
                rules[rule] = min(kept / (total + prior + (text is not None) * count), 1)
            if (kind := _GENERAL_KINDS.get((len(rule[0]), len(rule[1])))) is not None:
                firsts[kind] += min(count, 1)
        # As Witten and Bell have it, a new kind of edit is as likely as first sightings were.
        firsts /= (_USUAL_ALPHABET, _USUAL_ALPHABET, 1)
        prior = settings.GENERAL_EDIT_PRIOR
        return type(self)(rules, (firsts + prior * self.general) / (len(letters) + prior))

    @cached_property
    def arrays(self) -> RuleTable:
        """The rules, laid out for kernels."""
        ordered = sorted(self.rules, key=lambda rule: (rule[0], -self.rules[rule]))
        heard = [side for side, _ in ordered]
        firsts = [i for i, side in enumerate(heard) if not i or side != heard[i - 1]]
        return RuleTable(
            _table_of([heard[i] for i in firsts]),
            np.array([*firsts, len(heard)]),
            -np.log([self.rules[rule] for rule in ordered], dtype=np.float32),
            *_joined([meant for _, meant in ordered]),
            -np.log(self.general, dtype=np.float32),
        )

    def costs(self, heard: Array, heard_spans: Array, meant: Array, meant_spans: Array) -> Array:
        """-log P(heard | meant) by the best rules, for pairs of (start, stop) in two texts."""
        rules = self.arrays
        groups = find_pieces(rules.table, heard)
        return _costs(rules, groups, heard, heard_spans, meant, meant_spans)

    def _state(self) -> State:
        return {
            "heard": [heard for heard, _ in self.rules],
            "meant": [meant for _, meant in self.rules],
            "probabilities": np.array(list(self.rules.values()), np.float64),
            "general": self.general,
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        sides = [[checked_type(side, str) for side in state[name]] for name in ("heard", "meant")]
        if any(len(letters_of(side)) > LONGEST_SIDE for side in sides[0] + sides[1]):
            raise ValueError("a rule of the channel is too long")
        probabilities = checked_array(state["probabilities"], np.float64, [None], 1e-30, 1)
        rules = dict(zip(zip(*sides, strict=True), probabilities.tolist(), strict=True))
        return cls(rules, checked_array(state["general"], np.float64, [3], 1e-30, 1))


_GENERAL_KINDS = {(1, 1): SUBSTITUTED, (1, 0): INSERTED, (0, 1): DROPPED}


def _without_accent(letter: str) -> str:
    return _STROKES.get(letter) or unicodedata.normalize("NFD", letter)[0]


def _sightings(pairs: Projection) -> Iterator[tuple[Rule, bool, float, int]]:
    """Each rule that explains an error, whether it has context, its share, and its pair."""
    sides, path = (pairs.base, pairs.other), pairs.path
    runs = np.flatnonzero(np.diff(pairs.is_changed, prepend=False, append=False)).reshape(-1, 2)
    owners = pairs.base.text_places.searchsorted(runs[:, 0], "right") - 1
    # One character for each code unit, so that places in the arrays are places in the texts.
    meant, heard = (text_of(side.letters.astype(np.uint32), "utf-32-le") for side in sides)
    for (start, stop), owner in zip(runs.tolist(), owners.tolist(), strict=True):
        places = path[start : stop + 1].tolist()
        if max(stop - start, places[-1] - places[0]) > _LONGEST_ERROR:
            continue
        errors = [(start, stop, places[0], places[-1], 1.0)]
        if stop - start > 1:  # Its letters count on their own too, for less.
            singles = enumerate(pairwise(places), start)
            errors += [(place, place + 1, *ends, 0.5) for place, ends in singles]
        for low, high, heard_low, heard_high, share in errors:
            for rule, has_context in _rules(meant, low, high, heard, heard_low, heard_high):
                yield rule, has_context, share, owner


def _rules(
    meant: str, start: int, stop: int, heard: str, low: int, high: int
) -> Iterator[tuple[Rule, bool]]:
    """The rules for ``heard[low:high]`` in place of ``meant[start:stop]``, with each context."""
    while start < stop and low < high and meant[stop - 1] == heard[high - 1]:
        stop, high = stop - 1, high - 1
    most = _LONGEST_CONTEXT
    before = meant[max(start - most, 0) : start][::-1], heard[max(low - most, 0) : low][::-1]
    after = meant[stop : stop + most], heard[high : high + most]
    for left, right in product(_context(*before), _context(*after)):
        rule = left[::-1] + heard[low:high] + right, left[::-1] + meant[start:stop] + right
        if max(map(len, rule)) <= LONGEST_SIDE:
            yield rule, bool(left or right)


def _context(meant: str, heard: str) -> list[str]:
    """The beginnings that both have, up to the end of the word."""
    while not heard.startswith(meant):
        meant = meant[:-1]
    word, space, _ = meant.partition(" ")
    return [(word + space)[:length] for length in range(len(word + space) + 1)]


def _joined(pieces: Sequence[str]) -> tuple[Array, Array]:
    lengths = [len(piece.encode("utf-16-le", "surrogatepass")) // 2 for piece in pieces]
    return letters_of("".join(pieces)), offsets_of(np.array(lengths, np.int64))


def _table_of(pieces: Sequence[str]) -> Array:
    return build_table(_hash_pieces(*_joined(pieces)))


def _count_pieces(pieces: Sequence[str], letters: Array) -> Array:
    """How often each piece occurs among the letters."""
    numbers = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    found = find_pieces(_table_of(list(numbers)), letters)
    return np.bincount(found[found >= 0], minlength=len(numbers))[[numbers[p] for p in pieces]]


@kernel
def _hash_pieces(letters: Array, offsets: Array) -> Array:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for piece in range(len(hashes)):
        hashes[piece] = EMPTY
        for place in range(offsets[piece], offsets[piece + 1]):
            hashes[piece] = extend(hashes[piece], letters[place])
    return hashes


@kernel
def find_pieces(table: Array, letters: Array) -> Array:
    """For each place and each length from 0, which of a table's pieces stands there, or -1."""
    found = np.empty((len(letters) + 1, LONGEST_SIDE + 1), np.int32)
    for place in range(len(found)):
        state = EMPTY
        for length in range(LONGEST_SIDE + 1):
            found[place, length] = look_up(table, state) if place + length <= len(letters) else -1
            if place + length < len(letters):
                state = extend(state, letters[place + length])
    return found


@kernel
def _costs(
    rules: RuleTable,
    groups: Array,
    heard: Array,
    heard_spans: Array,
    meant: Array,
    meant_spans: Array,
) -> Array:
    costs = np.full(len(heard_spans), UNRELATED)
    table = np.empty(_MOST_CELLS, np.float32)
    for pair in range(len(costs)):
        low, high = heard_spans[pair]
        said = meant[meant_spans[pair, 0] : meant_spans[pair, 1]]
        if (high - low + 1) * (len(said) + 1) <= len(table):
            costs[pair] = _cost(rules, groups[low : high + 1], heard[low:high], said, table)
    return costs


@leaf
def _cost(rules: RuleTable, groups: Array, heard: Array, meant: Array, table: Array) -> Any:
    width, last = len(meant) + 1, (len(heard) + 1) * (len(meant) + 1) - 1
    for cell in range(last + 1):
        table[cell] = UNRELATED
    table[0] = 0
    # Along the equal letters at the two ends, and across what is between them: a first bound.
    start = end = 0
    most = min(len(heard), len(meant))
    while start < most and heard[start] == meant[start]:
        start += 1
    while start + end < most and heard[-1 - end] == meant[-1 - end]:
        end += 1
    dearest = max(rules.general[SUBSTITUTED], rules.general[INSERTED], rules.general[DROPPED])
    _relax(table, last, dearest * np.float32(max(len(heard), len(meant)) - start - end))
    for cell in range(last):
        i = cell // width
        j = cell % width
        cost = table[cell]
        if cost >= table[last]:
            continue
        if i < len(heard):
            _relax(table, cell + width, cost + rules.general[INSERTED])
        if j < len(meant):
            _relax(table, cell + 1, cost + rules.general[DROPPED])
        if i < len(heard) and j < len(meant):
            change = rules.general[SUBSTITUTED] * np.float32(heard[i] != meant[j])
            _relax(table, cell + width + 1, cost + change)
        for length in range(min(LONGEST_SIDE, len(heard) - i) + 1):
            group = groups[i, length]
            for rule in range(rules.groups[max(group, 0)], rules.groups[group + 1]):
                if cost + rules.costs[rule] >= table[last]:
                    break
                place = rules.meant_offsets[rule]
                stop = rules.meant_offsets[rule + 1]
                k = j
                while place < stop and k < len(meant) and rules.meant[place] == meant[k]:
                    place, k = place + 1, k + 1
                if place == stop:
                    _relax(table, (i + length) * width + k, cost + rules.costs[rule])
    return table[last]


@inline
def _relax(table: Array, cell: int, cost: Any) -> None:
    table[np.uint64(cell)] = min(table[np.uint64(cell)], cost)
