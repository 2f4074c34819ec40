"""A tree of words by their letters, in which each branch knows its likeliest word.

That is the lexical tree of speech decoders, with unigram look-ahead. Every word ends with a space,
which leads back to the root.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from stringsom.correction.text.letters import BLANK, Spelled
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline, kernel, leaf
from stringsom.storage.model_file import Saveable, State, checked_array

START, ROOT = 0, 1  # The only child of START is a space, so that a phrase can begin with one.
NATS = 1 / 1024  # The unit of `cost`.

# Children are consecutive, likeliest first. In the space that ends a word, `first` is its marks.
NODE = np.dtype(
    [("letter", "u2"), ("cost", "u2"), ("children", "u2"), ("words", "u2"), ("first", "i4")]
)
MOST_COUNTED = 0xFFFF

_SORTED_BY_INSERTION = 48


class WordLookup(NamedTuple):
    """For some strings: P and marks of each as a word, and P of the likeliest that starts so."""

    words: Array
    marks: Array
    likeliest: Array


@dataclass(frozen=True, eq=False)
class Trie(Saveable):
    """Nodes with their letter, and the number and the least -log P of the words below them."""

    nodes: Array

    @classmethod
    def of(cls, letters: Array, probabilities: Array, marks: Array) -> Self:
        """From words with a space after each. Repeats add their probabilities and join marks."""
        starts = np.r_[0, np.flatnonzero(letters == BLANK)[:-1] + 1][: len(marks)]
        nodes = np.empty(len(letters) + 3, NODE)
        size = _grow(letters, starts, probabilities, marks, nodes)
        nodes.resize(size, refcheck=False)
        _look_ahead(nodes)
        return cls(nodes)

    def find(self, letters: Array, starts: Array, stops: Array) -> WordLookup:
        """Look up spans of letters. All is 0 for one that the trie lacks."""
        return WordLookup(*_find(self.nodes, letters, starts, stops))

    def spell(self, words: Spelled, guesses: Array) -> Array:
        """The probability of each word's letters and its space, one by one.

        Each is Witten and Bell's mixture of how the words that start so go on, and its guess.
        """
        return _spell(self.nodes, *words, guesses)

    @property
    def size(self) -> int:
        """The number of words."""
        return int(np.count_nonzero(self.nodes["letter"] == BLANK)) - 3

    def _state(self) -> State:
        return {"nodes": self.nodes.view(np.uint16)}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        nodes = checked_array(state["nodes"], np.uint16, [None]).view(NODE)
        if len(nodes) < 3 or not _is_tree(nodes):
            raise ValueError("the words do not form a tree")
        return cls(nodes)


@inline
def child_of(nodes: Array, node: Any, letter: Any) -> Any:
    """The child that has this letter, or -1."""
    first = np.int64(nodes[node].first)
    found = -1
    for child in range(first, first + nodes[node].children):
        if nodes[np.uint64(child)].letter == letter:
            found = child
            break
    return found


@kernel
def _find(nodes: Array, letters: Array, starts: Array, stops: Array) -> tuple[Array, Array, Array]:
    words, likeliest = np.zeros(len(starts)), np.zeros(len(starts))
    marks = np.zeros(len(starts), np.int32)
    for row in range(len(starts)):
        node, place = ROOT, starts[row]
        while node >= 0 and place < stops[row]:
            node = child_of(nodes, node, letters[place])
            place += 1
        if node >= 0:
            likeliest[row], end = np.exp(-NATS * nodes[node].cost), child_of(nodes, node, BLANK)
            if end >= 0:
                words[row], marks[row] = np.exp(-NATS * nodes[end].cost), nodes[end].first
    return words, marks, likeliest


@kernel
def _spell(nodes: Array, letters: Array, starts: Array, stops: Array, guesses: Array) -> Array:
    probabilities = np.ones(len(starts))
    for row in range(len(starts)):
        node = ROOT
        for place in range(starts[row], stops[row] + 1):
            probability = np.float64(guesses[place])
            if node >= 0:
                words, kinds = nodes[node].words, nodes[node].children
                node = child_of(nodes, node, letters[place])
                if words < MOST_COUNTED:
                    seen = nodes[node].words if node >= 0 else 0
                    probability = (seen + kinds * probability) / max(words + kinds, 1)
            probabilities[row] *= probability
    return probabilities


@kernel
def _grow(letters: Array, places: Array, probabilities: Array, marks: Array, nodes: Array) -> int:
    """A radix sort from the first letter on, which makes a node of each of its buckets."""
    order = np.arange(len(places))
    _set(nodes[START], BLANK, 1, 2)
    _set(nodes[ROOT], BLANK, 0, 3)
    _set(nodes[2], BLANK, 0, 0)
    size, pending = 3, [(ROOT, 0, len(order), 0)]
    while pending:
        node, low, high, depth = pending.pop()
        nodes[node].first = size
        nodes[node].words = min(high - low, MOST_COUNTED)
        _sort_by_letter(letters, places, depth, order[low:high])
        while low < high:
            letter, stop = letters[places[order[low]] + depth], low + 1
            while stop < high and letters[places[order[stop]] + depth] == letter:
                stop += 1
            _set(nodes[size], letter, 0, 0)
            if letter == BLANK:
                probability = 0.0
                for word in order[low:stop]:
                    probability += probabilities[word]
                    nodes[size].first |= marks[word]
                nodes[size].cost = min(max(-np.log(probability), 0) / NATS, MOST_COUNTED)
            else:
                pending.append((size, low, stop, depth + 1))
            nodes[node].children += 1
            size, low = size + 1, stop
    return size


@inline
def _set(node: Any, letter: Any, children: int, first: int) -> None:
    node.letter, node.cost, node.children, node.words, node.first = letter, 0, children, 1, first


@kernel
def _sort_by_letter(letters: Array, places: Array, depth: int, words: Array) -> None:
    if len(words) <= _SORTED_BY_INSERTION:
        for done in range(1, len(words)):
            word, place = words[done], done
            letter = letters[places[word] + depth]
            while place and letters[places[words[place - 1]] + depth] > letter:
                words[place], place = words[place - 1], place - 1
            words[place] = word
        return
    keys = np.empty(len(words), np.int64)
    lowest = MOST_COUNTED
    highest = 0
    for place, word in enumerate(words):
        keys[place] = letters[places[word] + depth]
        lowest = min(lowest, keys[place])
        highest = max(highest, keys[place])
    free = np.zeros(highest - lowest + 2, np.int64)
    for key in keys:
        free[key - lowest + 1] += 1
    for bucket in range(1, len(free)):
        free[bucket] += free[bucket - 1]
    for place, word in enumerate(words.copy()):
        words[free[keys[place] - lowest]] = word
        free[keys[place] - lowest] += 1


@kernel
def _look_ahead(nodes: Array) -> None:
    """From the leaves up: sort each node's children by cost, and give it that of the first."""
    held = nodes[:1].copy()
    for node in range(len(nodes) - 1, START, -1):
        first = int(nodes[node].first)
        children = nodes[node].children
        for done in range(first + 1, first + children):
            held[0], place = nodes[done], done
            while place > first and nodes[place - 1].cost > held[0].cost:
                nodes[place], place = nodes[place - 1], place - 1
            nodes[place] = held[0]
        if children and node != ROOT:
            nodes[node].cost = nodes[first].cost


@leaf
def _is_tree(nodes: Array) -> bool:
    for index in range(len(nodes)):
        node = nodes[index]
        if node.children and not index < node.first <= len(nodes) - node.children:
            return False
    return True
