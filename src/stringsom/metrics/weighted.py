"""The edit distance at costs that the user sets."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from numbers import Real
from typing import Self

import numpy as np

from stringsom.errors import InputError, InputTypeError
from stringsom.metrics.alignment import Alignment
from stringsom.metrics.base import Metric, Scanner
from stringsom.metrics.edit_table import EditCosts, cheapest_alignment, scorer_by_tables
from stringsom.metrics.mutations import MutationScorer
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.storage.model_file import State
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed, longest_first

MAX_COST = 1e12  # Squared sums of such costs still fit in a float32.

_LANES = lanes.VECTOR_BYTES // 4
_GLOBAL_COSTS = ("insertion", "deletion", "substitution")
_SYMBOL_COSTS = ("insertions", "deletions", "substitutions")


@dataclass(frozen=True)
class WeightedLevenshtein(Metric, saved_as="metrics.WeightedLevenshtein"):
    """The cost of the cheapest edits that turn the first string into the second.

    `insertion`, `deletion` and `substitution` apply to every symbol. `insertions` and `deletions`
    map symbols to costs of their own, and `substitutions` maps pairs (from, to); a pair counts in
    that direction only. Equal symbols cost nothing.

    >>> from stringsom import distance
    >>> optical = WeightedLevenshtein(substitutions={("0", "O"): 0.25}, deletions={" ": 0.5})
    >>> distance("0SL O", "OSLO", optical)
    0.75
    """

    insertion: float = 1.0
    deletion: float = 1.0
    substitution: float = 1.0
    insertions: Mapping[Hashable, float] = field(default_factory=dict, hash=False)
    deletions: Mapping[Hashable, float] = field(default_factory=dict, hash=False)
    substitutions: Mapping[tuple[Hashable, Hashable], float] = field(
        default_factory=dict, hash=False
    )

    def __post_init__(self) -> None:
        for name in _GLOBAL_COSTS:
            _check_cost(getattr(self, name), name)
        for name in _SYMBOL_COSTS:
            if not isinstance(getattr(self, name), Mapping):
                raise InputTypeError(f"{name} must be a dict; one cost for all is {name[:-1]}=")
            object.__setattr__(self, name, dict(getattr(self, name)))
            for key, cost in getattr(self, name).items():
                _check_cost(cost, f"{name}[{key!r}]")
        for pair, cost in self.substitutions.items():
            if not isinstance(pair, tuple) or len(pair) != 2:
                raise InputTypeError(f"substitutions' keys are pairs (from, to), not {pair!r}")
            if pair[0] == pair[1] and cost:
                raise InputError(f"substitutions[{pair!r}] must be 0: equal symbols cost nothing")

    def costs(self, alphabet: Alphabet) -> EditCosts:
        """The costs for the codes of `alphabet`. Class 0 holds the symbols that are not named."""
        classes = np.zeros(len(alphabet), np.int32)
        class_of: dict[Hashable, int] = {}
        for named in self._named_symbols:
            code = alphabet.find(named)
            if code is not None:
                class_of[named] = classes[code] = classes[code] or len(class_of) + 1
        count = len(class_of) + 1
        insertion, deletion = np.full((2, count), [[self.insertion], [self.deletion]], float)
        substitution = np.full((count, count), self.substitution, float)
        for table, own_costs in ((insertion, self.insertions), (deletion, self.deletions)):
            for symbol in own_costs.keys() & class_of.keys():
                table[class_of[symbol]] = own_costs[symbol]
        for (source, target), cost in self.substitutions.items():
            if source in class_of and target in class_of:
                substitution[class_of[source], class_of[target]] = cost
        return EditCosts(classes, substitution, np.zeros(count), deletion, insertion)

    def scanner(self, references: Packed) -> Scanner:
        order = longest_first(references.offsets)

        def scan(queries: Packed, out: Array, first_column: int) -> None:
            _scan(
                (queries.codes, queries.offsets),
                (references.codes, references.offsets),
                order,
                self.costs(queries.alphabet),
                out,
                first_column,
            )

        return scan

    def align(self, pair: Packed) -> Alignment:
        return cheapest_alignment(pair, self.costs(pair.alphabet))

    def mutation_scorer(self, strings: Packed, weights: Array, power: int) -> MutationScorer:
        return scorer_by_tables(strings, weights, power, self.costs(strings.alphabet))

    @cached_property
    def _named_symbols(self) -> list[Hashable]:
        return list(dict.fromkeys(chain(self.insertions, self.deletions, *self.substitutions)))

    def _state(self) -> State:
        return {name: getattr(self, name) for name in _GLOBAL_COSTS + _SYMBOL_COSTS}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(**state)


def _check_cost(cost: object, name: str) -> None:
    if not isinstance(cost, Real):
        raise InputTypeError(f"{name} must be a number, not {cost!r}")
    if not 0 <= float(cost) <= MAX_COST:
        raise InputError(f"{name} must be a cost from 0 to {MAX_COST:g}, not {cost}")


@kernel
def _scan(
    queries: tuple[Array, Array],
    references: tuple[Array, Array],
    order: Array,
    costs: EditCosts,
    out: Array,
    first_column: int,
) -> None:
    codes, offsets = queries
    for first in range(0, len(order), _LANES):
        block = order[first : first + _LANES]
        symbols, insertions, substitutions = _profile(references, block, costs)
        column = np.empty((len(symbols) + 1, _LANES), np.float32)
        for query in range(len(offsets) - 1):
            above = lanes.splat(0, column)
            lanes.store(column, 0, above)
            for slot in range(0, symbols.size, _LANES):
                above += lanes.load(insertions, slot)
                lanes.store(column, slot + _LANES, above)
            for position in range(offsets[query], offsets[query + 1]):
                symbol = codes[position]
                deletion = np.float32(costs.deletion[costs.classes[symbol]])
                profile_start = costs.classes[symbol] * symbols.size
                diagonal = lanes.load(column, 0)
                above = diagonal + deletion
                lanes.store(column, 0, above)
                for slot in range(0, symbols.size, _LANES):
                    differs = lanes.load(symbols, slot) != symbol
                    paired = lanes.where(
                        differs, lanes.load(substitutions, profile_start + slot), 0
                    )
                    before = lanes.load(column, slot + _LANES)
                    best = lanes.minimum(diagonal + paired, before + deletion)
                    above = lanes.minimum(best, above + lanes.load(insertions, slot))
                    lanes.store(column, slot + _LANES, above)
                    diagonal = before
            for lane, member in enumerate(block):
                length = references[1][member + 1] - references[1][member]
                out[query, first_column + member] = column[length, lane]


@kernel
def _profile(
    references: tuple[Array, Array], block: Array, costs: EditCosts
) -> tuple[Array, Array, Array]:
    """A block's symbols, and the costs of making each: from nothing, and from each class."""
    codes, offsets = references
    longest = offsets[block[0] + 1] - offsets[block[0]]
    symbols = np.zeros((longest, _LANES), np.int32)
    insertions = np.zeros((longest, _LANES), np.float32)
    substitutions = np.zeros((len(costs.match), longest, _LANES), np.float32)
    for lane, member in enumerate(block):
        for row, symbol in enumerate(codes[offsets[member] : offsets[member + 1]]):
            symbols[row, lane] = symbol
            insertions[row, lane] = costs.insertion[costs.classes[symbol]]
            for source in range(len(substitutions)):
                substitutions[source, row, lane] = costs.substitution[source, costs.classes[symbol]]
    return symbols, insertions, substitutions
