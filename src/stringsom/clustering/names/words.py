"""The default distance between names, which pairs off their words.

Words weigh as much as they are rare. Equal words count in full, and misspelt or abbreviated ones in
part. The distance is the share of the weight that finds no match, so it runs from 0 to 1. A name
that only lacks words of the other is nearer than one that has different words in their place.
"""

from typing import NamedTuple

import numpy as np

from stringsom.clustering.names.settings import (
    ABBREVIATION_LIKENESS,
    FIRST_LETTER_EDITS,
    FULLER_NAME_SHARE,
    HABIT_COST,
    LEAST_LIKENESS,
    NUMBER_WEIGHT,
)
from stringsom.metrics.name_keys import SPACE, is_digit
from stringsom.metrics.tfidf import rarity
from stringsom.metrics.unit.band import bounded_distance
from stringsom.runtime.arrays import Array
from stringsom.runtime.intrinsics import prefetch
from stringsom.runtime.jit import inline_leaf, kernel, leaf
from stringsom.symbols.distinct import distinct
from stringsom.symbols.packed import Packed, string_at

_MOST_WORD_PAIRS = 256  # Longer texts have their unequal words compared only as a whole.
_ROMAN = (ord("i"), ord("v"), ord("x"))


class Words(NamedTuple):
    """Names as the numbers of their words, and what is known of each word."""

    names: tuple[Array, Array]  # Packed.
    spellings: tuple[Array, Array]  # Packed.
    is_number: Array  # Whether it has a digit, or is a small Roman numeral.
    habits: Array  # The logarithm of how often it was written.
    weights: Array
    longest: int  # Of the names' keys.


def split_words(names: Packed, counts: Array) -> Words:
    """The words of names as `name_keys` gives them. All weigh alike."""
    letters, ends, offsets = _split(names.codes, names.offsets)
    spellings, uses, numbers = distinct(
        Packed(letters, ends, names.alphabet), np.repeat(counts, np.diff(offsets))
    )
    return Words(
        (numbers.astype(np.int32), offsets),
        (spellings.codes, spellings.offsets),
        _are_numbers((spellings.codes, spellings.offsets)),
        np.log(np.maximum(uses, 1), dtype=np.float32),
        np.ones(len(spellings), np.float32),
        names.longest,
    )


def weighed(words: Words, roots: Array) -> Words:
    """With each word weighed by how few clusters hold it. `roots` has each name's cluster."""
    holders = _count_holders(words, roots, roots.argsort(kind="stable"))
    rarities = rarity(holders, int(np.count_nonzero(np.bincount(roots))))
    weights = rarities * np.where(words.is_number, NUMBER_WEIGHT, 1)
    return words._replace(weights=weights.astype(np.float32))


@kernel
def _split(codes: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """The letters, the offsets of the words in those, and the offsets of the names in the words."""
    letters = np.empty(len(codes), np.int32)
    ends = np.zeros((codes == SPACE).sum() + 1, np.int64)
    firsts = np.zeros(len(offsets), np.int64)
    length = 0
    count = 0
    for name in range(len(offsets) - 1):
        for code in codes[offsets[name] : offsets[name + 1]]:
            if code != SPACE:
                letters[length] = code
                length += 1
            elif length > ends[count]:
                count += 1
                ends[count] = length
        firsts[name + 1] = count
    return letters[:length], ends[: count + 1], firsts


@kernel
def _are_numbers(spellings: tuple[Array, Array]) -> Array:
    are_numbers = np.empty(len(spellings[1]) - 1, np.bool_)
    for word in range(len(are_numbers)):
        has_digit, is_roman = False, True
        for letter in string_at(spellings, word):
            has_digit, is_roman = has_digit or is_digit(letter), is_roman and letter in _ROMAN
        are_numbers[word] = has_digit or is_roman
    return are_numbers


@kernel
def _count_holders(words: Words, roots: Array, by_root: Array) -> Array:
    holders = np.zeros(len(words.weights))
    last_root = np.full(len(words.weights), -1)
    for name in by_root:
        for word in string_at(words.names, name):
            holders[word] += last_root[word] != roots[name]
            last_root[word] = roots[name]
    return holders


@kernel
def name_distances(words: Words, firsts: Array, seconds: Array) -> Array:
    """The distance between each pair of names."""
    distances = np.empty(len(firsts), np.float32)
    scratch, likenesses = np.empty((4, words.longest), np.int32), np.empty(_MOST_WORD_PAIRS)
    for pair in range(len(firsts)):
        _fetch_ahead(words, firsts, pair)
        _fetch_ahead(words, seconds, pair)
        distances[pair] = 1 - _similarity(words, firsts[pair], seconds[pair], scratch, likenesses)
    return distances


@inline_leaf
def _fetch_ahead(words: Words, names: Array, pair: int) -> None:
    """In a long list, each step from a name to its letters would wait for memory."""
    if pair + 8 < len(names):
        prefetch(words.names[1], names[pair + 8])
        prefetch(words.names[0], words.names[1][names[pair + 6]])
        for word in string_at(words.names, names[pair + 4]):
            prefetch(words.spellings[1], word)
            prefetch(words.weights, word)
            prefetch(words.habits, word)
        for word in string_at(words.names, names[pair + 2]):
            prefetch(words.spellings[0], words.spellings[1][word])


@inline_leaf
def _similarity(words: Words, first: int, second: int, scratch: Array, likenesses: Array) -> float:
    own, others, equal = _drop_equal(words, first, second, scratch)
    similarity = _word_by_word(words, own, others, equal, likenesses)
    if len(own) and len(others) and len(own) + len(others) > 2:  # Spaces may be missing or extra.
        likeness = _likeness_run_together(words, own, others, scratch)
        if likeness:
            weight = min(_weight(words, own), _weight(words, others))
            similarity = max(similarity, (equal + likeness * weight) / (equal + weight))
    return min(similarity, 1.0)


@inline_leaf
def _word_by_word(words: Words, own: Array, others: Array, equal: float, table: Array) -> float:
    """The similarity when the unequal words are paired off, the most alike first."""
    own_left = _weight(words, own)
    others_left = _weight(words, others)
    width = len(others)
    matched = paired = equal
    for _ in range(_compare_words(words, own, others, table)):
        best = 0
        for cell in range(len(own) * width):
            best = cell if table[cell] > table[best] else best
        if not table[best]:
            break
        row, column = divmod(best, width)
        own_weight, other_weight = words.weights[own[row]], words.weights[others[column]]
        weight = min(own_weight, other_weight)  # The rarer word is the slip.
        matched, paired = matched + table[best] * weight, paired + weight
        own_left, others_left = own_left - own_weight, others_left - other_weight
        table[row * width : (row + 1) * width] = 0
        table[column : len(own) * width : width] = 0
    barer, fuller = paired + min(own_left, others_left), paired + max(own_left, others_left)
    return matched / barer * (barer / fuller) ** FULLER_NAME_SHARE if matched else 0.0


@inline_leaf
def _drop_equal(
    words: Words, first: int, second: int, scratch: Array
) -> tuple[Array, Array, float]:
    """The words of each name that the other lacks, and the weight of those that both have."""
    own = scratch[0]
    others = scratch[1]
    own_count = 0
    other_count = 0
    equal = 0.0
    for word in string_at(words.names, second):
        others[other_count] = word
        other_count += 1
    for word in string_at(words.names, first):
        place = 0
        while place < other_count and others[place] != word:
            place += 1
        if place == other_count:
            own[own_count] = word
            own_count += 1
        else:
            equal, other_count = equal + words.weights[word], other_count - 1
            for later in range(place, other_count):
                others[later] = others[later + 1]
    return own[:own_count], others[:other_count], equal


@inline_leaf
def _weight(words: Words, some: Array) -> float:
    weight = 0.0
    for word in some:
        weight += words.weights[word]
    return weight


@inline_leaf
def _compare_words(words: Words, own: Array, others: Array, likenesses: Array) -> int:
    """Fill a table of the words' likenesses, row by row. Return how many pairs there can be."""
    if len(own) * len(others) > len(likenesses):
        return 0
    for row, word in enumerate(own):
        for column, other in enumerate(others):
            likenesses[row * len(others) + column] = _word_likeness(words, word, other)
    return min(len(own), len(others))


@inline_leaf
def _word_likeness(words: Words, first: int, second: int) -> float:
    if words.is_number[first] and words.is_number[second]:
        return 0.0
    short, long = string_at(words.spellings, first), string_at(words.spellings, second)
    if len(short) > len(long):
        short, long = long, short
    # Two words that are both written often, and about equally often, are hardly slips.
    rarer = min(words.habits[first], words.habits[second])
    balance = rarer / max(words.habits[first], words.habits[second], 1e-9)
    likeness = _likeness(short, long, 1 + HABIT_COST * rarer * balance**2)
    return max(likeness, ABBREVIATION_LIKENESS * _abbreviates(short, long))


@inline_leaf
def _likeness_run_together(words: Words, own: Array, others: Array, scratch: Array) -> float:
    first, first_has_number = _run_together(words, own, scratch[2])
    second, second_has_number = _run_together(words, others, scratch[3])
    return _likeness(first, second, np.inf if first_has_number and second_has_number else 1.0)


@inline_leaf
def _run_together(words: Words, some: Array, letters: Array) -> tuple[Array, bool]:
    length, has_number = 0, False
    for word in some:
        has_number |= words.is_number[word]
        spelling = string_at(words.spellings, word)
        if length and is_digit(letters[length - 1]) and is_digit(spelling[0]):
            letters[length] = SPACE  # 1 23 is not 12 3.
            length += 1
        for letter in spelling:
            letters[length] = letter
            length += 1
    return letters[:length], has_number


@leaf
def _likeness(first: Array, second: Array, edit_cost: float) -> float:
    """One less the cost of the edits for each letter, or 0 if that is too little."""
    length = max(len(first), len(second))
    extra = FIRST_LETTER_EDITS * (first[0] != second[0])
    limit = (1 - LEAST_LIKENESS) * length / edit_cost - extra
    if abs(len(first) - len(second)) > limit:
        return 0.0
    edits = bounded_distance(first, second, int(limit), True)
    if edits > limit:
        return 0.0
    return 1 - (edits + extra) * edit_cost / length if edits else 1.0


@inline_leaf
def _abbreviates(short: Array, long: Array) -> bool:
    """Whether `short` is the first letter of `long` and then some of its others, in order."""
    if short[0] != long[0]:
        return False
    found = 0
    for letter in long:
        found += found < len(short) and short[found] == letter
    return found == len(short)
