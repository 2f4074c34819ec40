"""A learned model of the errors that turn a reference into an observed string."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from stringsom.errors import InputError, check_count
from stringsom.hmm.contexts import NEIGHBOURS, Contexts
from stringsom.hmm.edit_learning import learn_from_pairs
from stringsom.hmm.events import Events
from stringsom.hmm.forward import ProfileLayout, log_end_totals, log_total_table
from stringsom.hmm.pair import PairHMM
from stringsom.hmm.viterbi import viterbi
from stringsom.metrics.alignment import Alignment
from stringsom.metrics.base import Metric, Scanner
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost
from stringsom.storage.model_file import State, checked_array, checked_type
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.columns import check_weights
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import Strings, pack

_WEIGHTS_A_PASS = 2**19
_MOST_INSERTED = 16  # In a span, beyond one insertion for each symbol of the pattern.


class CostTable(NamedTuple):
    """Negative log probabilities of the edits of each of V symbols, whatever its neighbours."""

    symbols: tuple[Any, ...]
    substitution: Array  # (V, V), from reference to observed; the diagonal is for no change
    insertion: Array  # (V,)
    deletion: Array  # (V,)


class Confusion(NamedTuple):
    """An error. `reference` is None in an insertion, and `observed` is None in a deletion."""

    reference: Any
    observed: Any
    probability: float
    count: float  # type: ignore[assignment]


@dataclass(frozen=True, eq=False, repr=False)
class EditModel(PairHMM, Metric):
    """The distance -log P(observed | reference), summed over all alignments.

    Before each reference symbol, and at the end, symbols may be inserted; then it is kept, replaced
    or deleted. The probabilities depend on the symbol and, where the data bear that out, on its
    neighbours. The distance is not symmetric, nor 0 between equal strings: the observed string
    comes first. Make a model with `from_pairs`, `learn_costs` or `learn_edit_model`.

    >>> from stringsom import cdist
    >>> scanned = ["he11o", "wor1d", "1ive", "he1p", "hollow"]
    >>> model = EditModel.from_pairs(scanned, ["hello", "world", "live", "help", "hollow"])
    >>> model.confusions(1)[0][:2]
    ('l', '1')
    >>> int(cdist(["1ow"], ["how", "low", "vow"], model).argmin())
    1
    """

    nanoseconds_a_cell = 0.08  # Less than the truth: long chunks repay laying out the weights.

    @classmethod
    def from_pairs(
        cls, observed: Strings, references: Strings, weights: Any = None, context: int = 3
    ) -> Self:
        """Learn from observed strings and what each should have been, by expectation-maximisation.

        `weights` count as repetitions. `context` is the most neighbours that an edit may depend
        on, from 0 to 3. Time is linear in the cells of the pairs' edit tables; past 20 million
        cells, an even sample of the pairs is used.
        """
        references = pack(references)
        observed = pack(observed, references.alphabet if references else None)
        if len(observed) != len(references) or not references:
            raise InputError(
                f"learning needs pairs, but there are {len(observed)} observed strings and "
                f"{len(references)} references"
            )
        if check_count(context, "context", minimum=0) > len(NEIGHBOURS):
            raise InputError(f"context must be at most {len(NEIGHBOURS)}, not {context}")
        weights = check_weights(weights, len(observed))
        references = pack(references, observed.alphabet)
        return cls.of(learn_from_pairs(observed, references, weights, context))

    @classmethod
    def of(cls, hmm: PairHMM) -> Self:
        """The metric of a trained model."""
        return cls(hmm.events, hmm.contexts, hmm.probabilities, hmm.visits)

    @property
    def symbols(self) -> tuple[Any, ...]:
        """The symbols with costs of their own. Rarer and unseen ones share theirs."""
        return self.events.alphabet.symbols

    def costs(self) -> CostTable:
        """The costs of the edits of each symbol, over all its contexts."""
        events, known = self.events, len(self.symbols)
        alone = self.probabilities[:known]
        substitution = alone[:, :known] + np.diag(alone[:, events.kept])
        insertion = self._insertion_counts[:known] / self.visits.sum()
        tables = (substitution, insertion, alone[:, events.deleted])
        return CostTable(self.symbols, *(-np.log(table) for table in tables))

    def confusions(self, n: int = 20) -> list[Confusion]:
        """The `n` errors that were commonest in training, with their expected counts."""
        known, costs = len(self.symbols), self.costs()
        probabilities = np.zeros((known + 1, known + 1))
        probabilities[:-1, :-1] = np.exp(-costs.substitution)
        probabilities[-1, :-1], probabilities[:-1, -1] = np.exp([-costs.insertion, -costs.deletion])
        np.fill_diagonal(probabilities, 0)
        counts = probabilities * np.append(self.visits[:known], self.visits.sum())[:, None]
        commonest = np.argsort(-counts, axis=None, kind="stable")[: check_count(n, "n", minimum=0)]
        names = (*self.symbols, None)
        return [
            Confusion(names[row], names[column], probabilities[row, column].item(), count)
            for row, column in zip(*np.unravel_index(commonest, counts.shape), strict=True)
            if (count := counts[row, column].item())
        ]

    def __repr__(self) -> str:
        return f"EditModel({len(self.symbols)} symbols, {len(self.contexts.keys)} contexts)"

    def __str__(self) -> str:
        lines = [repr(self), f"{'reference':<10} {'observed':<10} probability    count"]
        for *sides, probability, count in self.confusions():
            reference, observed = ("·" if side is None else repr(side) for side in sides)
            lines.append(f"{reference:<10} {observed:<10} {probability:>11.3f} {count:>8.1f}")
        return "\n".join(lines)

    def scanner(self, references: Packed) -> Scanner:
        order = np.argsort(references.lengths, kind="stable")
        rank = order.argsort()
        sites = self.sites(
            ProfileLayout.of(references[order]), self.events.classes(references.alphabet)
        )

        def scan(queries: Packed, out: Array, first_column: int) -> None:
            classes = self.events.classes(queries.alphabet)
            # A pass lays out a row for each symbol that it holds, so large alphabets need several.
            rows_a_pass = max(_WEIGHTS_A_PASS // len(sites.contexts), 64)
            budget = rows_a_pass if len(classes) > rows_a_pass else np.inf
            for rows in slices_by_cost(queries.lengths + 1, budget):
                some = queries[rows]
                symbols, codes = np.unique(some.codes, return_inverse=True)
                profiles = self.profiles(sites, classes, symbols)
                logs = log_total_table(profiles, codes.astype(np.int32), some.offsets)
                by_reference = logs.swapaxes(0, 1).reshape(len(some), -1)[:, rank]
                out[rows, first_column : first_column + len(rank)] = np.maximum(-by_reference, 0)

        return scan

    def align(self, pair: Packed) -> Alignment:
        """The likeliest alignment. It costs more than the distance, which sums over them all."""
        symbols, rows = np.unique(pair.row(0), return_inverse=True)
        return Alignment.along(viterbi(self.profile(pair[1:], symbols), rows), *pair.unpack())

    def span_costs(self, pattern: Packed, windows: Array, backwards: bool) -> Array:
        symbols, rows = np.unique(windows, return_inverse=True)
        weights = self.profile(pattern, symbols)
        if backwards:  # Insertions belong to the gaps between symbols, and the end stays last.
            inserted = weights[len(symbols) : -1, ::-1].copy()
            weights[:, :-1] = weights[:, -2::-1].copy()
            weights[len(symbols) : -1] = inserted
        profiles = ProfileLayout.of(pattern).profiles(weights)
        strings = rows.astype(np.int32).reshape(windows.shape)
        return -np.array([log_end_totals(profiles, row, not backwards)[:, 0] for row in strings])

    def longest_span(self, length: int) -> float:
        return 2 * length + _MOST_INSERTED

    @property
    def _insertion_counts(self) -> Array:
        insertions = self.probabilities[: len(self.visits), self.events.inserted]
        counts: Array = np.einsum("s,se->e", self.visits, insertions)
        return counts

    def _state(self) -> State:
        return {
            "alphabet": self.events.alphabet,
            "others": self.events.others,
            "contexts": self.contexts.keys,
            "probabilities": self.probabilities,
            "visits": self.visits,
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        alphabet = checked_type(state["alphabet"], Alphabet)
        events = Events(alphabet, check_count(state["others"], "the number of rare symbols"))
        contexts = Contexts(events.kinds, checked_array(state["contexts"], np.int64, [None], low=0))
        is_after_parent = contexts.parents < np.arange(len(contexts))
        if not is_after_parent.all() or (np.diff(contexts.keys) <= 0).any():
            raise ValueError("the contexts do not form a tree")
        shape = [len(contexts), events.count]
        probabilities = checked_array(state["probabilities"], np.float64, shape, 0, 1)
        visits = checked_array(state["visits"], np.float64, [events.kinds], low=0)
        return cls(events, contexts, probabilities, visits)
