"""Learn an edit model from pairs of strings, by expectation-maximisation."""

from typing import NamedTuple

import numpy as np

from stringsom.metrics.contexts import Contexts, shrink
from stringsom.metrics.edit_events import Events, Sites
from stringsom.metrics.edit_model import EditModel
from stringsom.metrics.forward import LANES, Layout, Meetings, Profiles, expected_counts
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
_ROUNDS = 6
# The first guess at the rates of substitution, insertion and deletion, and its worth in events.
_FIRST_RATE = 0.1
_FIRST_WEIGHT = 10.0


class _Batch(NamedTuple):
    """Pairs of about the same size, one in each lane. A row is a position of their observations."""

    sites: Sites
    observed: Array  # (rows, lanes), padded with -1
    shares: Array  # (blocks, LANES)


def learn_from_pairs(observed: Packed, references: Packed, weights: Array, depth: int) -> EditModel:
    """Learn from pairs that share one alphabet, with contexts of up to `depth` neighbours."""
    observed, references, weights = _manageable(observed, references, weights)
    occurrences = np.bincount(
        np.concatenate([observed.codes, references.codes]), minlength=len(observed.alphabet)
    )
    events = _events_for(observed.alphabet, occurrences)
    classes = events.classes(observed.alphabet)
    background = np.bincount(classes[:-1], occurrences, events.kinds - 1) + 0.5
    background /= background.sum()
    columns = classes[Layout.of(references).symbols]
    contexts = Contexts.grow(columns, events.kinds, depth, _MOST_PROBABILITIES // events.count)
    model = _estimate(events, contexts, np.zeros((len(contexts), events.count)), background)
    batches = _batches(model, classes, observed, references, weights)
    for _ in track(range(_ROUNDS), "Learning costs", _ROUNDS):
        counts = np.zeros(len(model.weights))
        for batch in batches:
            _count(model, classes, batch, counts)
        model = _estimate(events, contexts, counts.reshape(-1, events.count)[:-1], background)
    return model


def _manageable(
    observed: Packed, references: Packed, weights: Array
) -> tuple[Packed, Packed, Array]:
    """An even sample of the pairs that count, with long ones cut into pieces."""
    rows = np.flatnonzero(weights)
    longer = np.maximum(observed.lengths, references.lengths) + 1
    cells = (longer * np.minimum(longer, _LONGEST_PIECE))[rows].sum()
    rows = rows[:: int(np.ceil(cells / _MOST_CELLS))]
    # Weights below 1 are shares rather than repetitions.
    weights = weights / min(1.0, weights[rows].mean())
    is_long = longer[rows] > _LONGEST_PIECE
    parts = [(observed[rows[~is_long]], references[rows[~is_long]], weights[rows[~is_long]])]
    for row in rows[is_long]:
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


def _events_for(alphabet: Alphabet, occurrences: Array) -> Events:
    commonest = np.argsort(-occurrences, kind="stable")[:MAX_OWN_SYMBOLS]
    own = np.sort(commonest[occurrences[commonest] > 0])
    symbols = tuple(alphabet.symbols[code] for code in own)
    rare = int(np.count_nonzero(occurrences)) - len(own)
    return Events(Alphabet(alphabet.form, symbols), rare + 1)


def _batches(
    model: EditModel, classes: Array, observed: Packed, references: Packed, weights: Array
) -> list[_Batch]:
    order = np.lexsort((references.lengths, observed.lengths))
    cells = ((observed.lengths + 1) * (references.lengths + 1))[order]
    blocks = slices_by_cost(np.add.reduceat(cells, range(0, len(cells), LANES)), _CELLS_A_BATCH)
    batches = []
    for run in blocks:
        pairs = order[run.start * LANES : run.stop * LANES]
        strings, shares = observed[pairs], np.zeros((run.stop - run.start, LANES))
        shares.flat[: len(pairs)] = weights[pairs]
        padded = np.full((shares.size, strings.longest), -1, np.int32)
        padded[: len(pairs)][np.arange(strings.longest) < strings.lengths[:, None]] = strings.codes
        sites = model.sites(Layout.of(references[pairs]), classes)

        batches.append(_Batch(sites, np.ascontiguousarray(padded.T), shares))
    return batches


def _count(model: EditModel, classes: Array, batch: _Batch, counts: Array) -> None:
    events = model.events.at(batch.sites, batch.observed, classes)
    positions, blocks = np.arange(len(batch.observed), dtype=np.int32), np.arange(len(batch.shares))
    meetings = Meetings(positions, np.array([0, len(positions)]), np.zeros_like(blocks), blocks)
    profiles = Profiles(model.weights.take(events), batch.sites.starts, batch.sites.size)
    np.add.at(counts, events.ravel(), expected_counts(profiles, meetings, batch.shares).ravel())


def _estimate(events: Events, contexts: Contexts, counts: Array, background: Array) -> EditModel:
    """Each context borrows from its parent, and each symbol from all symbols together."""
    for level in reversed(contexts.levels):
        np.add.at(counts, contexts.parents[level], counts[level].copy())
    alone = counts[: events.kinds]
    guess = _FIRST_RATE * np.concatenate([background, background, [1, 1 / _FIRST_RATE - 3]])
    pooled = alone[:-1].sum(axis=0) + _FIRST_WEIGHT * guess
    for kind in (events.replaced, events.inserted):
        rate = pooled[kind].sum()
        pooled[kind] = (
            rate * (pooled[kind] + len(background) * background) / (rate + len(background))
        )
    prior = pooled * events.is_possible
    prior[-1, events.deleted] = pooled.sum() - pooled[events.inserted].sum()
    probabilities = np.empty_like(counts)
    probabilities[: events.kinds] = shrink(alone, prior / prior.sum(axis=1, keepdims=True))
    for level in contexts.levels:
        probabilities[level] = shrink(counts[level], probabilities[contexts.parents[level]])
    return EditModel(events, contexts, probabilities, alone.sum(axis=1))
