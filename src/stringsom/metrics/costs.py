"""The costs of edits, as kernels read them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import inline
from stringsom.symbols.packed import offsets_of

SOURCE, TARGET = 0, 1

# The codes of a piece of the source, those of what it becomes, and the cost.
Rewrite = tuple[Sequence[int], Sequence[int], float]


class Rules(NamedTuple):
    """Edits with more than one symbol on a side, in the order of their targets' last symbols."""

    pieces: Array  # (rules, 2, the longest piece) int32: the SOURCE and the TARGET
    lengths: Array  # (rules, 2)
    costs: Array  # (rules,)
    starts: Array  # Those that end in code c start at starts[c + 1], and deletions at starts[0].
    may_end: Array  # Whether some source is empty or ends in each code.

    @classmethod
    def of(cls, rewrites: Sequence[Rewrite], symbol_count: int) -> "Rules":
        """Lay out edits of pieces."""
        keys = np.array([target[-1] + 1 if target else 0 for _, target, _ in rewrites], np.int64)
        ordered = [rewrites[index] for index in keys.argsort(kind="stable")]
        lengths = np.array([list(map(len, rule[:2])) for rule in ordered], np.int64).reshape(-1, 2)
        pieces = np.zeros((len(ordered), 2, lengths.max(initial=0)), np.int32)
        for row, (source, target, _) in zip(pieces, ordered, strict=True):
            row[SOURCE, : len(source)], row[TARGET, : len(target)] = source, target
        costs = np.array([cost for _, _, cost in ordered], float)
        starts = offsets_of(np.bincount(keys, minlength=symbol_count + 1))
        may_end = np.full(symbol_count, not lengths[:, SOURCE].all())
        may_end[[source[-1] for source, _, _ in ordered if source]] = True
        return cls(pieces, lengths, costs, starts, may_end)

    @property
    def cheapest(self) -> float:
        """The least that a rule costs for each single edit that it stands for."""
        return float((self.costs / self.lengths.max(axis=1)).min(initial=np.inf))


NO_RULES = Rules.of([], 0)


class EditCosts(NamedTuple):
    """The float64 costs of turning a source into a target, by classes of like symbols."""

    classes: Array  # (symbols,) int32: the class of each code
    substitution: Array  # (classes, classes), from source to target, for unequal symbols
    match: Array  # (classes,)
    deletion: Array  # (classes,)
    insertion: Array  # (classes,)
    rules: Rules = NO_RULES
    # If not 0, `deletion` has a row of this length for each place in the target, as in a profile.
    deletion_stride: int = 0

    @classmethod
    def unit(cls, symbol_count: int) -> "EditCosts":
        """Every substitution, insertion and deletion costs 1."""
        classes, one = np.zeros(symbol_count, np.int32), np.ones(1)
        return cls(classes, np.ones((1, 1)), np.zeros(1), one, one)


@inline
def has_piece(rules: Rules, rule: int, side: int, string: Array, end: int) -> bool:
    """Whether ``string[:end]`` ends with one side of a rule."""
    length, matched = rules.lengths[rule, side], 0
    while (
        matched < length <= end
        and string[end - length + matched] == rules.pieces[rule, side, matched]
    ):
        matched += 1
    return bool(matched == length)
