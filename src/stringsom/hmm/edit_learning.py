"""Learn an edit model from pairs of strings, by expectation-maximisation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from stringsom.hmm.contexts import Contexts
from stringsom.hmm.estimation import normalised, smoothed
from stringsom.hmm.events import Events, Sites
from stringsom.hmm.forward import LANES, Comparisons, ProfileLayout, Profiles, expected_counts
from stringsom.hmm.pair import PairHMM
from stringsom.metrics.levenshtein import Levenshtein
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost
from stringsom.runtime.progress import track
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed

# The commonest symbols get costs of their own. The rest still match themselves alone.
MAX_OWN_SYMBOLS = 512

_MOST_CELLS = 20_000_000
_MOST_PROBABILITIES = 2**20
_CELLS_A_BATCH = 2**16
_LONGEST_PIECE = 256
_MOST_REPETITIONS = 1e6
_LEAST_SHARE = 0.02  # Of a string at a block of references, for their edits to be counted.

# The estimator's settings.
_ROUNDS = 6
# What the first guess counts for among all symbols' events, and those among one symbol's.
_FIRST_WEIGHT = 100.0
_POOLED_WEIGHT = 32.0
_SLOPE_FLOOR = 1.0  # In edits. Ascent trusts a smaller slope less.


class _Batch(NamedTuple):
    """Pairs of about the same size, one in each lane. A row is a position of their observations."""

    sites: Sites
    observed: Array  # (rows, lanes), padded with -1
    shares: Array  # (blocks, LANES)


@dataclass(frozen=True)
class EditEstimator:
    """Turns the expected counts of edits into edit models, for strings over one alphabet."""

    events: Events
    classes: Array
    background: Array  # The frequency of each class of symbols.
    error_rate: float

    @classmethod
    def of(cls, strings: Packed, error_rate: float = 0.3) -> Self:
        """For the symbols that occur in `strings`, and a guess at the edits for each symbol."""
        alphabet = strings.alphabet
        occurrences = np.bincount(strings.codes, minlength=len(alphabet))
        commonest = np.argsort(-occurrences, kind="stable")[:MAX_OWN_SYMBOLS]
        own = np.sort(commonest[occurrences[commonest] > 0])
        symbols = Alphabet(alphabet.form, tuple(alphabet.symbols[code] for code in own))
        events = Events(symbols, int(np.count_nonzero(occurrences)) - len(own) + 1)
        classes = events.classes(alphabet)
        background = np.bincount(classes[:-1], occurrences, events.kinds - 1) + 0.5
        return cls(events, classes, normalised(background), error_rate)

    def first_guess(self, references: Packed, depth: int) -> PairHMM:
        """A model that has seen no edits, with the contexts that are common in `references`."""
        columns = self.classes[ProfileLayout.of(references).symbols]
        most = _MOST_PROBABILITIES
        contexts = Contexts.grow(columns, self.events.kinds, depth, most // self.events.count)
        return self.estimate(contexts, np.zeros((len(contexts), self.events.count)))

    def update(self, model: PairHMM, counted: Iterable[tuple[Array, Array]]) -> PairHMM:
        """The next model, from pairs of `Events.at` and the expected counts of those events."""
        return self.estimate(model.contexts, _by_context(model, counted))

    def estimate(self, contexts: Contexts, counts: Array) -> PairHMM:
        """The model for `counts` of shape (contexts, events).

        Each context borrows from its parent, and each symbol from all symbols together.
        """
        counts = _with_descendants(contexts, counts)
        alone = counts[: contexts.kinds]
        probabilities = np.empty_like(counts)
        probabilities[: contexts.kinds] = smoothed(alone, self._pooled(alone), _POOLED_WEIGHT)
        for level in contexts.levels:
            probabilities[level] = smoothed(counts[level], probabilities[contexts.parents[level]])
        return PairHMM(self.events, contexts, probabilities, alone.sum(axis=1))

    def _pooled(self, counts: Array) -> Array:
        """The probabilities that each kind of column would have if all behaved alike."""
        events, background = self.events, self.background
        rate = np.clip(self.error_rate / 3, 0.05, 0.2)
        guess = np.concatenate([rate * background, rate * background, [rate, 1 - 3 * rate]])
        pooled = counts[:-1].sum(axis=0) + _FIRST_WEIGHT * guess
        for kind in (events.replaced, events.inserted):
            pooled[kind] = pooled[kind].sum() * smoothed(pooled[kind], background, len(background))
        table = pooled * events.is_possible
        table[-1, events.deleted] = pooled.sum() - pooled[events.inserted].sum()
        return normalised(table)


class Ascent:
    """Gradient ascent on a model's probabilities, by RMSProp.

    The log odds in a context are the sum of its own and its ancestors', so what is learned in one
    context carries over to its like.
    """

    def __init__(self, model: PairHMM) -> None:
        self.model = model
        self._squares = np.zeros(1)
        self._steps = 0

    def step(self, counts: Array, rate: float) -> None:
        """Go up the gradient that `count_edits` gives."""
        contexts, probabilities = self.model.contexts, self.model.probabilities
        slopes = _with_descendants(contexts, counts - probabilities * counts.sum(1, keepdims=True))
        self._steps += 1
        self._squares = self._squares + (slopes**2 - self._squares) / self._steps
        changes = rate * slopes / (np.sqrt(self._squares) + _SLOPE_FLOOR)
        for level in contexts.levels:
            changes[level] += changes[contexts.parents[level]]
        self.model = replace(self.model, probabilities=normalised(probabilities * np.exp(changes)))


def count_edits(model: PairHMM, observed: Packed, references: Packed, shares: Array) -> Array:
    """The expected counts (contexts, events) of the edits that turn references into strings.

    `shares` (strings, references) says how much each pair counts, and may be negative.
    """
    classes = model.events.classes(observed.alphabet)
    sites = model.sites(ProfileLayout.of(references), classes)
    symbols, codes = np.unique(observed.codes, return_inverse=True)
    events = model.events.at(sites, symbols[:, None], classes)
    padded = np.pad(shares, [(0, 0), (0, -len(references) % LANES)])
    by_block = padded.reshape(len(shares), -1, LANES)
    blocks, strings = map(np.copy, np.nonzero(np.abs(by_block).sum(2).T > _LEAST_SHARE))
    comparisons = Comparisons(codes.astype(np.int32), observed.offsets, strings, blocks)
    profiles = Profiles(model.weights.take(events), sites.starts, sites.size)
    expected = expected_counts(profiles, comparisons, by_block[strings, blocks])
    return _by_context(model, [(events, expected)])


def _by_context(model: PairHMM, counted: Iterable[tuple[Array, Array]]) -> Array:
    counts = np.zeros(len(model.weights))
    for events, expected in counted:
        np.add.at(counts, events.ravel(), expected.ravel())
    return counts.reshape(-1, model.events.count)[:-1]


def _with_descendants(contexts: Contexts, counts: Array) -> Array:
    """For each context, its own counts and those of all the contexts that extend it."""
    counts = counts.copy()
    for level in reversed(contexts.levels):
        parents, firsts = np.unique(contexts.parents[level], return_index=True)
        counts[parents] += np.add.reduceat(counts[level], firsts)
    return counts


def learn_from_pairs(observed: Packed, references: Packed, weights: Array, depth: int) -> PairHMM:
    """Learn from pairs that share one alphabet, with contexts of up to `depth` neighbours."""
    observed, references, weights = _manageable(observed, references, weights)
    estimator = EditEstimator.of(Packed.concatenate([observed, references]))
    model = estimator.first_guess(references, depth)
    classes = estimator.classes
    batches = _batches(model, classes, observed, references, weights)
    for _ in track(range(_ROUNDS), "Learning costs", _ROUNDS):
        model = estimator.update(model, (_count(model, classes, batch) for batch in batches))
    return model


def as_repetitions(weights: Array) -> Array:
    """Positive weights as counts: those that average under 1 are shares, and are scaled up."""
    mean = weights.mean() if len(weights) else 1.0
    return np.asarray(weights / mean * np.clip(mean, 1, _MOST_REPETITIONS))


def _manageable(
    observed: Packed, references: Packed, weights: Array
) -> tuple[Packed, Packed, Array]:
    """An even sample of the pairs that count, with long ones cut into pieces."""
    rows = np.flatnonzero(weights)
    longer = np.maximum(observed.lengths, references.lengths) + 1
    cells = (longer * np.minimum(longer, _LONGEST_PIECE))[rows].sum()
    rows = rows[:: int(np.ceil(cells / _MOST_CELLS))]
    observed = observed[rows]
    references = references[rows]
    weights = as_repetitions(weights[rows])
    is_long = longer[rows] > _LONGEST_PIECE
    short = np.flatnonzero(~is_long)
    parts = [(observed[short], references[short], weights[short])]
    for row in np.flatnonzero(is_long).tolist():
        pair = Packed.from_rows([observed.row(row), references.row(row)], observed.alphabet)
        first, second = _pieces(pair)
        parts.append((first, second, np.full(len(first), weights[row])))
    firsts, seconds, part_weights = zip(*parts, strict=True)
    return Packed.concatenate(firsts), Packed.concatenate(seconds), np.concatenate(part_weights)


def _pieces(pair: Packed) -> tuple[Packed, Packed]:
    """Cut both strings of a pair where their cheapest alignment has them meet."""
    steps = Levenshtein().align(pair).steps[:: _LONGEST_PIECE // 2]
    cuts = np.array([(step.source_position, step.target_position) for step in steps])
    first, second = (
        Packed(pair.row(side), np.append(cuts[:, side], pair.lengths[side]), pair.alphabet)
        for side in range(2)
    )
    return first, second


def _batches(
    model: PairHMM, classes: Array, observed: Packed, references: Packed, weights: Array
) -> list[_Batch]:
    order = np.lexsort((references.lengths, observed.lengths))
    cells = ((observed.lengths + 1) * (references.lengths + 1))[order]
    blocks = slices_by_cost(np.add.reduceat(cells, range(0, len(cells), LANES)), _CELLS_A_BATCH)
    batches = []
    for run in blocks:
        pairs = order[run.start * LANES : run.stop * LANES]
        strings = observed[pairs]
        shares = np.zeros((run.stop - run.start, LANES))
        shares.flat[: len(pairs)] = weights[pairs]
        padded = np.full((shares.size, strings.longest), -1, np.int32)
        padded[: len(pairs)][np.arange(strings.longest) < strings.lengths[:, None]] = strings.codes
        sites = model.sites(ProfileLayout.of(references[pairs]), classes)
        batches.append(_Batch(sites, np.ascontiguousarray(padded.T), shares))
    return batches


def _count(model: PairHMM, classes: Array, batch: _Batch) -> tuple[Array, Array]:
    events = model.events.at(batch.sites, batch.observed, classes)
    positions, blocks = np.arange(len(batch.observed), dtype=np.int32), np.arange(len(batch.shares))
    comparisons = Comparisons(
        positions, np.array([0, len(positions)]), np.zeros_like(blocks), blocks
    )
    profiles = Profiles(model.weights.take(events), batch.sites.starts, batch.sites.size)
    return events, expected_counts(profiles, comparisons, batch.shares)
