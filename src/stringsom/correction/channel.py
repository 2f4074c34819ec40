"""The noisy channel: what it costs a recognizer to write one run of letters for another.

This is Brill and Moore's model. Its rules replace several letters at once (``rz`` for ``ż``,
``li`` for ``h``), may hold spaces, and may include unchanged neighbours as their context.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple, Self

import numpy as np

from stringsom.correction.alignment import Projection
from stringsom.correction.trie import letters_of
from stringsom.runtime.arrays import Array
from stringsom.runtime.hashing import EMPTY, build_table, extend, look_up
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.packed import offsets_of

LONGEST_SIDE = 6
SUBSTITUTED, INSERTED, DROPPED = range(3)  # The edits of one letter that no rule describes.

_LONGEST_ERROR, _LONGEST_CONTEXT = 4, 2
_GENERAL = (1e-4, 1e-4, 1e-3)
_ACCENT, _SPACE_DROPPED, _SPACE_INSERTED = 4e-3, 3e-3, 4e-4
_DISCOUNT, _DISCOUNT_IN_CONTEXT = 0.5, 1.0
_UNSEEN_CHANCES, _CHANCES_OF_A_USUAL_RULE, _LETTERS_OF_THE_GENERAL = 8, 200, 2000
_USUAL_ALPHABET = 30
_STROKES = {"ł": "l", "ø": "o", "đ": "d", "ı": "i", "ħ": "h"}  # Unicode does not decompose them.

Rule = tuple[str, str]  # What was heard, and what was meant.


class Rules(NamedTuple):
    """A channel for kernels. Rules with one heard side are a group, cheapest first."""

    table: Array
    groups: Array
    costs: Array
    meant: Array
    meant_offsets: Array
    general: Array


@dataclass(frozen=True, eq=False)
class Channel(Saveable, saved_as="correction.Channel"):
    """P(heard | meant) of each rule, and of any other edit of one letter."""

    rules: dict[Rule, float]
    general: Array

    @classmethod
    def usual(cls, alphabet: Iterable[str]) -> Self:
        """What is known of any recognizer: it errs in spaces and accents most readily."""
        variants = defaultdict(list)
        for letter in alphabet:
            variants[_STROKES.get(letter, unicodedata.normalize("NFD", letter)[0])].append(letter)
        rules = {("", " "): _SPACE_DROPPED, (" ", ""): _SPACE_INSERTED}
        for base, letters in variants.items():
            if base in letters:
                rules |= dict.fromkeys(permutations(letters, 2), _ACCENT)  # type: ignore[arg-type]
        return cls(rules, np.array(_GENERAL))

    def updated(self, pairs: Projection, weights: Array, text: Array | None = None) -> Self:
        """This channel after the evidence of meant texts with the heard ones laid along them.

        The pairs may instead be guesses, with their expected counts as `weights`, at the errors
        in the letters of a `text`. A rule then counts only beyond the one pair that has it most.
        """
        counts, largest = defaultdict[Rule, float](float), defaultdict[Rule, float](float)
        in_context, general = set[Rule](), np.zeros(3)
        for rule, has_context, share, pair in _sightings(pairs):
            counts[rule] += share * weights[pair]
            largest[rule] = max(largest[rule], share * weights[pair])
            if has_context:
                in_context.add(rule)
        seen = list({**self.rules, **counts})
        letters = pairs.base.letters if text is None else text
        chances = _count_pieces([meant for _, meant in seen], letters).tolist()
        rules = {}
        for rule, chance in zip(seen, chances, strict=True):
            discount = _DISCOUNT_IN_CONTEXT if rule in in_context else _DISCOUNT
            if text is not None:
                discount, chance = max(largest[rule], discount), chance + counts[rule]
            if (kind := _GENERAL_KINDS.get((len(rule[0]), len(rule[1])))) is not None:
                general[kind] += min(counts[rule], 1)
            doubt = _CHANCES_OF_A_USUAL_RULE if rule in self.rules else _UNSEEN_CHANCES
            if count := max(counts[rule] - discount, 0) + doubt * self.rules.get(rule, 0):
                rules[rule] = min(count / (chance + doubt), 1)
        # As Witten and Bell have it, a new kind of edit is as likely as first sightings were.
        general /= (_USUAL_ALPHABET, _USUAL_ALPHABET, 1)
        general += _LETTERS_OF_THE_GENERAL * self.general
        return type(self)(rules, general / (len(letters) + _LETTERS_OF_THE_GENERAL))

    @cached_property
    def arrays(self) -> Rules:
        """The rules, laid out for kernels."""
        ordered = sorted(self.rules, key=lambda rule: (rule[0], -self.rules[rule]))
        heard = [side for side, _ in ordered]
        firsts = [i for i, side in enumerate(heard) if not i or side != heard[i - 1]]
        return Rules(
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


def _sightings(pairs: Projection) -> Iterator[tuple[Rule, bool, float, int]]:
    """Each rule that explains an error, whether it has context, its share, and its pair."""
    meant_letters, heard_letters, path = pairs.base.letters, pairs.other.letters, pairs.path
    runs = np.flatnonzero(np.diff(pairs.is_changed, prepend=False, append=False)).reshape(-1, 2)
    owners = pairs.base.text_places.searchsorted(runs[:, 0], "right") - 1
    # One character for each code unit, so that places in the arrays are places in the texts.
    meant, heard = ("".join(map(chr, side.tolist())) for side in (meant_letters, heard_letters))
    for (start, stop), owner in zip(runs.tolist(), owners.tolist(), strict=True):
        places = path[start : stop + 1].tolist()
        if max(stop - start, places[-1] - places[0]) > _LONGEST_ERROR + 1:
            continue
        errors = [(start, stop, places[0], places[-1], 1.0)]
        if stop - start > 1:
            errors += [
                (start + i, start + i + 1, *places[i : i + 2], 0.5) for i in range(stop - start)
            ]
        for low, high, heard_low, heard_high, share in errors:
            kept = len(_common(meant[low:high][::-1], heard[heard_low:heard_high][::-1]))
            high, heard_high = high - kept, heard_high - kept
            said, written = meant[low:high], heard[heard_low:heard_high]
            before = _context(
                meant[max(low - _LONGEST_CONTEXT, 0) : low][::-1],
                heard[max(heard_low - _LONGEST_CONTEXT, 0) : heard_low][::-1],
            )
            after = _context(
                meant[high : high + _LONGEST_CONTEXT],
                heard[heard_high : heard_high + _LONGEST_CONTEXT],
            )
            for left in before:
                for right in after:
                    rule = left[::-1] + written + right, left[::-1] + said + right
                    if max(map(len, rule)) <= LONGEST_SIDE:
                        yield rule, bool(left or right), share, owner


def _context(meant: str, heard: str) -> list[str]:
    """The beginnings that both have, up to the end of the word."""
    word, space, _ = _common(meant, heard).partition(" ")
    return [(word + space)[:length] for length in range(len(word + space) + 1)]


def _common(first: str, second: str) -> str:
    while not second.startswith(first):
        first = first[:-1]
    return first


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
    rules: Rules, groups: Array, heard: Array, heard_spans: Array, meant: Array, meant_spans: Array
) -> Array:
    costs, table = np.empty(len(heard_spans), np.float32), np.empty(1 << 12, np.float32)
    for pair in range(len(costs)):
        low, high = heard_spans[pair]
        said = meant[meant_spans[pair, 0] : meant_spans[pair, 1]]
        if (high - low + 1) * (len(said) + 1) <= len(table):
            costs[pair] = _cost(rules, groups[low : high + 1], heard[low:high], said, table)
        else:
            costs[pair] = max(high - low, len(said)) * rules.general[DROPPED]
    return costs


@leaf
def _cost(rules: Rules, groups: Array, heard: Array, meant: Array, table: Array) -> Any:
    width = len(meant) + 1
    for cell in range((len(heard) + 1) * width):
        table[cell] = np.inf
    table[0] = 0
    for i in range(len(heard) + 1):
        for j in range(width):
            cell = i * width + j
            if i < len(heard):
                _relax(table, cell + width, table[cell] + rules.general[INSERTED])
            if j < len(meant):
                _relax(table, cell + 1, table[cell] + rules.general[DROPPED])
            if i < len(heard) and j < len(meant):
                cost = rules.general[SUBSTITUTED] * np.float32(heard[i] != meant[j])
                _relax(table, cell + width + 1, table[cell] + cost)
            for length in range(min(LONGEST_SIDE, len(heard) - i) + 1):
                group = groups[i, length]
                for rule in range(rules.groups[max(group, 0)], rules.groups[group + 1]):
                    first = rules.meant_offsets[rule]
                    size, same = rules.meant_offsets[rule + 1] - first, 0
                    while (
                        same < size <= len(meant) - j
                        and rules.meant[first + same] == meant[j + same]
                    ):
                        same += 1
                    if same == size:
                        _relax(table, cell + length * width + size, table[cell] + rules.costs[rule])
    return table[len(heard) * width + len(meant)]


@inline
def _relax(table: Array, cell: int, cost: Any) -> None:
    table[np.uint64(cell)] = min(table[np.uint64(cell)], cost)
