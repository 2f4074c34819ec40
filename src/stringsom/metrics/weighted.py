"""The edit distance at costs that the user sets."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from numbers import Real
from typing import Any, Self
from unicodedata import normalize

import numpy as np

from stringsom.errors import InputError, InputTypeError, check_limit
from stringsom.metrics.alignment import AlignedRun, Alignment
from stringsom.metrics.base import Metric, Scanner
from stringsom.metrics.costs import NO_RULES, EditCosts, Rewrite, Rules
from stringsom.metrics.edit_paths import cheapest_path
from stringsom.metrics.edit_table import last_rows, paired_costs
from stringsom.metrics.subsequences import scan_indels
from stringsom.metrics.weighted_scan import LANES, pair_at_costs, scan_at_costs
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import State
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed, longest_first
from stringsom.symbols.packing import Strings, pack

MAX_COST = 1e12  # Squared sums of such costs still fit in a float32.
MAX_STATES = 500

# A longer pair is worth a band of its own: sooner if there are too few to fill half the lanes.
_LONGEST_IN_LANES, _LONGEST_IN_IDLE_LANES = 2048, 256
_MOST_MATCH_CELLS = 2**20
_NAMES_SHOWN = 20
_GLOBAL_COSTS = ("insertion", "deletion", "substitution")
_SYMBOL_COSTS = ("insertions", "deletions", "substitutions")


@dataclass(frozen=True)
class WeightedLevenshtein(Metric):
    """The cost of the cheapest edits that turn the first string into the second.

    `insertion`, `deletion` and `substitution` apply to every symbol. `insertions` and `deletions`
    map symbols to costs of their own, and `substitutions` maps pairs (from, to); a pair counts in
    that direction only. Equal symbols cost nothing. In place of a symbol there may be a piece of
    several, such as ``"rn"`` or a tuple of tokens; no symbol is edited twice. With
    `named_only`, a symbol that no cost names is an error.

    >>> from stringsom import distance
    >>> optical = WeightedLevenshtein(substitutions={("0", "O"): 0.25}, deletions={" ": 0.5})
    >>> distance("0SL O", "OSLO", optical)
    0.75
    >>> distance("rnodern", "modem", WeightedLevenshtein(substitutions={("rn", "m"): 0.25}))
    0.5
    """

    insertion: float = 1.0
    deletion: float = 1.0
    substitution: float = 1.0
    insertions: Mapping[Hashable, float] = field(default_factory=dict, hash=False)
    deletions: Mapping[Hashable, float] = field(default_factory=dict, hash=False)
    substitutions: Mapping[tuple[Hashable, Hashable], float] = field(
        default_factory=dict, hash=False
    )
    named_only: bool = False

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

    @classmethod
    def from_matrix(
        cls, matrix: Any, states: Iterable[Hashable] | None = None, indel: Any = None
    ) -> Self:
        """Optimal matching, with a square matrix of substitution costs from row to column.

        `states` names its rows and columns, as a data frame's index does by default. `indel` is the
        cost of an insertion or deletion, or one for each state. As in TraMineR, it is by default
        half of the greatest substitution, and any other state in the data is an error.

        >>> from stringsom import distance
        >>> distance("SSWW", "SWWU", WeightedLevenshtein.from_matrix(1 - np.eye(3), "SWU", 0.75))
        1.5
        """
        if states is None and not hasattr(matrix, "columns"):
            raise InputError("name the states of the matrix, or give it as a data frame")
        names = list(matrix.index if states is None else states)
        check_limit(len(names), MAX_STATES, "the number of states")
        if states is None and set(matrix.columns) == set(names):
            matrix = matrix[names]
        try:
            table = np.asarray(matrix, float)
            indel = table.max(initial=0) / 2 if indel is None else indel
            indels = np.broadcast_to(indel, len(names))
        except (TypeError, ValueError) as error:
            raise InputError(f"give numbers, and one indel or one a state: {error}") from error
        if table.shape != (len(set(names)), len(names)):
            raise InputError(f"a matrix of {table.shape} does not fit {len(set(names))} states")
        by_state = dict(zip(names, indels.tolist(), strict=True))
        by_pair = dict(zip(product(names, names), table.ravel().tolist(), strict=True))
        return cls(insertions=by_state, deletions=by_state, substitutions=by_pair, named_only=True)

    @classmethod
    def from_transitions(cls, sequences: Strings, indel: Any = None) -> Self:
        """Optimal matching at TraMineR's "TRATE" costs: 2 - P(a follows b) - P(b follows a).

        >>> WeightedLevenshtein.from_transitions(["SSWW", "SWWW"]).substitutions["S", "W"]
        1.3333333333333335
        """
        packed = pack(sequences)
        count = len(packed.alphabet)
        check_limit(count, MAX_STATES, "the number of states")
        has_next = np.ones(len(packed.codes), bool)
        has_next[packed.offsets[1:][packed.lengths > 0] - 1] = False
        steps = np.flatnonzero(has_next)
        counts = np.zeros((count, count))
        np.add.at(counts, (packed.codes[steps], packed.codes[steps + 1]), 1)
        rates = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        matrix = np.where(np.eye(count), 0, 2 - (rates + rates.T))
        return cls.from_matrix(matrix, packed.alphabet.symbols, indel)

    def costs(self, alphabet: Alphabet, backwards: bool = False) -> EditCosts:
        """The costs for the codes of `alphabet`, in strings that may be written `backwards`.

        Class 0 holds the symbols that are not named.
        """
        singles: list[Rewrite] = []
        rules: list[Rewrite] = []
        codes = {piece: _codes(piece, alphabet, backwards) for piece in self._pieces}
        for (old, new), cost in self._named_edits.items():
            source, target = codes[old], codes[new]
            if source is not None and target is not None and source != target:
                edits = singles if len(source) <= 1 >= len(target) else rules
                edits.append((source, target, cost))
        named = sorted({code for source, target, _ in singles for code in (*source, *target)})
        classes = np.zeros(len(alphabet), np.int32)
        count = len(named) + 1
        classes[named] = np.arange(1, count)
        insertion, deletion = np.full((2, count), [[self.insertion], [self.deletion]], float)
        substitution = np.full((count, count), self.substitution, float)
        class_of = dict(zip(named, range(1, count), strict=True))
        for taken, given, cost in singles:
            if not given:
                deletion[class_of[taken[0]]] = cost
            elif not taken:
                insertion[class_of[given[0]]] = cost
            else:
                substitution[class_of[taken[0]], class_of[given[0]]] = cost
        laid_out = Rules.of(rules, len(alphabet)) if rules else NO_RULES
        return EditCosts(
            classes, substitution, np.zeros(count), deletion, insertion, rules=laid_out
        )

    def scanner(self, references: Packed) -> Scanner:
        self._check_symbols(references)
        order = longest_first(references.offsets)

        def scan_without_substitutions(queries: Packed, out: Array, first_column: int) -> None:
            sides = (queries.codes, queries.offsets), (references.codes, references.offsets)
            indels = float(self.deletion), float(self.insertion)
            scan_indels(*sides, order, len(references.alphabet), indels, out, first_column)

        def scan(queries: Packed, out: Array, first_column: int) -> None:
            self._check_symbols(queries)
            scan_at_costs(
                (queries.codes, queries.offsets),
                (references.codes, references.offsets),
                order,
                self.costs(queries.alphabet),
                out,
                first_column,
            )

        never_substitutes = self.substitution >= self.insertion + self.deletion
        has_room = len(references.alphabet) * (references.longest + LANES) <= _MOST_MATCH_CELLS
        is_plain = never_substitutes and has_room and not self._named_edits and not self.named_only
        return scan_without_substitutions if is_plain else scan

    def paired(
        self, sources: Packed, targets: Packed, rows: Array, columns: Array, limit: float = np.inf
    ) -> Array:
        self._check_symbols(sources, targets)
        costs = self.costs(sources.alphabet)
        longer = np.maximum(sources.lengths[rows], targets.lengths[columns])
        most = _LONGEST_IN_LANES if 2 * len(rows) >= LANES else _LONGEST_IN_IDLE_LANES
        is_alone = (longer > most) | bool(len(costs.rules.costs))
        distances = np.empty(len(rows), self.dtype)
        if is_alone.any():
            alone = rows[is_alone], columns[is_alone]
            distances[is_alone] = paired_costs(sources, targets, *alone, costs)
        if not is_alone.all():
            together = np.flatnonzero(~is_alone)
            together = together[longer[together].astype(np.uint16).argsort(kind="stable")]
            sides = (sources.codes, sources.offsets), (targets.codes, targets.offsets)
            distances[together] = pair_at_costs(*sides, rows[together], columns[together], costs)
        return distances

    def align(self, pair: Packed) -> Alignment:
        return self.alignments(pair[:1], pair[1:])[0]

    def alignments(self, sources: Packed, targets: Packed) -> AlignedRun:
        self._check_symbols(sources, targets)
        costs = self.costs(sources.alphabet)
        return [
            Alignment.along(cheapest_path(sources.row(row), targets.row(row), costs), *pair)
            for row, pair in enumerate(zip(sources.unpack(), targets.unpack(), strict=True))
        ]

    def span_costs(self, pattern: Packed, windows: Array, backwards: bool) -> Array:
        costs = self.costs(pattern.alphabet, backwards)
        target = pattern.codes
        return last_rows(
            windows, target[::-1].copy() if backwards else target, costs, not backwards
        )

    def _check_symbols(self, *collections: Packed) -> None:
        for strings in collections if self.named_only else ():
            symbols = strings.alphabet.symbols
            unnamed = [code for code, symbol in enumerate(symbols) if symbol not in self._pieces]
            if unnamed and len(used := np.intersect1d(unnamed, strings.codes)):
                named = ", ".join(sorted(map(repr, self._pieces - {()}))[:_NAMES_SHOWN])
                raise InputError(f"there are no costs for {symbols[used[0]]!r}, only for {named}")

    @cached_property
    def _named_edits(self) -> dict[Any, float]:
        insertions = {((), piece): cost for piece, cost in self.insertions.items()}
        deletions = {(piece, ()): cost for piece, cost in self.deletions.items()}
        return dict([*insertions.items(), *deletions.items(), *self.substitutions.items()])

    @cached_property
    def _pieces(self) -> set[Hashable]:
        return {piece for pair in self._named_edits for piece in pair}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(**state)


def _codes(piece: Hashable, alphabet: Alphabet, backwards: bool) -> list[int] | None:
    """The codes of a symbol or of a run of symbols; None if strings cannot hold it."""
    if (code := alphabet.find(piece)) is not None:
        return [code]
    if isinstance(piece, str) and alphabet.form == "str":
        piece = tuple(normalize("NFC", piece))
    elif isinstance(piece, bytes) and alphabet.form == "bytes":
        piece = tuple(piece)
    if not isinstance(piece, tuple):
        return None
    codes = [code for code in map(alphabet.find, piece) if code is not None]
    return codes[:: -1 if backwards else 1] if len(codes) == len(piece) else None


def _check_cost(cost: object, name: str) -> None:
    if not isinstance(cost, Real):
        raise InputTypeError(f"{name} must be a number, not {cost!r}")
    if not 0 <= float(cost) <= MAX_COST:
        raise InputError(f"{name} must be a cost from 0 to {MAX_COST:g}, not {cost}")
