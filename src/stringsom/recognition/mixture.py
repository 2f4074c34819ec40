"""Fit each class's prototypes to its own samples, as a mixture, by expectation-maximisation."""

from dataclasses import replace

import numpy as np

from stringsom.hmm.edit_learning import EditEstimator
from stringsom.hmm.edit_model import EditModel
from stringsom.hmm.forward import (
    LANES,
    Comparisons,
    ProfileLayout,
    Profiles,
    expected_counts,
    log_totals,
)
from stringsom.hmm.pair import PairHMM
from stringsom.recognition.profiles import ProfileScorer, profiles_of
from stringsom.recognition.samples import Labelled
from stringsom.recognition.seeding import nearest_own
from stringsom.recognition.settings import FEWEST_SAMPLES, INERTIA, MIXTURE_ROUNDS, POOLING, SHARING
from stringsom.recognition.smoothing import length_model, own_probabilities, shared_probabilities
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost, stream_chunks
from stringsom.runtime.progress import track
from stringsom.symbols.packed import Packed, offsets_of

_SAMPLES_A_CLASS = 3000
_CELLS_A_CHUNK = 2**24


def fit_mixture(samples: Labelled, seeds: Labelled, n_jobs: int | None) -> ProfileScorer:
    """Improve `seeds`, first as strings under shared costs, then with costs of their own."""
    lengths = length_model(samples, seeds)
    samples = samples.thinned(_SAMPLES_A_CLASS).merged()
    estimator = EditEstimator.of((samples + seeds).strings, error_rate(samples, seeds))
    model = estimator.first_guess(seeds.strings, depth=0)
    prototypes = seeds
    profiles = _relative(shared_probabilities(model, seeds.strings), prototypes, samples)
    for number in track(range(MIXTURE_ROUNDS), "Fitting prototypes", MIXTURE_ROUNDS):
        prototypes, counts = _expect(samples, prototypes, profiles, n_jobs)
        model = _updated(estimator, model, prototypes, counts)
        if number:
            probabilities = own_probabilities(prototypes, counts, model)
        else:
            prototypes = _edited(prototypes, counts)
            probabilities = shared_probabilities(model, prototypes.strings)
        profiles = _relative(probabilities, prototypes, samples)
    biases = np.log(prototypes.shares) + POOLING * samples.log_priors[prototypes.labels]
    return ProfileScorer(
        prototypes, EditModel.of(model), profiles, biases, lengths, _usual_scales(samples)
    )


def respell(scorer: ProfileScorer, samples: Labelled, n_jobs: int | None) -> ProfileScorer:
    """Write each column as the symbol that the trained costs align to it most often.

    A class keeps its spellings if two of them would become the same.
    """
    samples = samples.thinned(_SAMPLES_A_CLASS).merged()
    old = scorer.prototypes
    _, counts = _expect(samples, old, scorer.profiles, n_jobs)
    symbols = ProfileLayout.of(old.strings).symbols
    codes = _commonest(counts[: len(counts) // 2], symbols)[symbols >= 0]
    new = replace(old, strings=replace(old.strings, codes=codes))
    may_change = np.repeat((new.merged().sizes == old.sizes)[old.labels], old.strings.lengths)
    strings = replace(old.strings, codes=np.where(may_change, codes, old.strings.codes))
    return replace(scorer, prototypes=replace(old, strings=strings))


def _relative(probabilities: Array, prototypes: Labelled, samples: Labelled) -> Profiles:
    """Profiles whose weights are relative to the symbols' frequencies, so totals stay near 1."""
    strings = samples.strings
    weights = np.repeat(samples.weights, strings.lengths)
    counts = np.bincount(strings.codes, weights, len(strings.alphabet) + 1) + 0.5
    frequencies = np.concatenate([counts, counts, [counts.sum()]]) / counts.sum()
    return profiles_of(ProfileLayout.of(prototypes.strings), probabilities / frequencies[:, None])


def _usual_scales(samples: Labelled) -> Array:
    """Likelihoods overstate the odds, and the more so the fewer samples they come from."""
    size = samples.class_weights[samples.sizes > 0].mean()
    return np.array([0.7 / POOLING * size / (size + 1.5), 0.0])


def error_rate(samples: Labelled, seeds: Labelled) -> float:
    """Edits a symbol, among some samples that are not prototypes themselves."""
    some = samples.thinned(32)
    _, distances = nearest_own(some, seeds)
    return float((distances.sum() + 1) / (some.strings.lengths[distances > 0].sum() + 3))


def _expect(
    samples: Labelled, prototypes: Labelled, profiles: Profiles, n_jobs: int | None
) -> tuple[Labelled, Array]:
    """Share each sample among its class's prototypes; count their samples and their edits."""
    layout = ProfileLayout.of(prototypes.strings)
    columns = prototypes.class_sums(prototypes.strings.lengths + 1) + LANES
    runs = slices_by_cost((samples.strings.lengths + 1) * columns[samples.labels], _CELLS_A_CHUNK)
    chunks = [samples[run] for run in runs]
    counts = np.zeros(profiles.weights.shape)
    for part in stream_chunks(_count, chunks, prototypes, profiles, n_jobs=n_jobs):
        counts += part
    counts = counts[:, layout.slots]
    return replace(prototypes, weights=counts[-1, layout.symbols < 0] + INERTIA), counts


def _count(prototypes: Labelled, profiles: Profiles, samples: Labelled) -> Array:
    # Each sample is compared with the run of blocks that holds its class.
    first_blocks = prototypes.offsets[samples.labels] // LANES
    block_counts = (prototypes.offsets[samples.labels + 1] - 1) // LANES - first_blocks + 1
    starts = offsets_of(block_counts)[:-1]
    rows = np.repeat(np.arange(len(samples)), block_counts)
    blocks = first_blocks[rows] + np.arange(len(rows)) - starts[rows]
    comparisons = Comparisons(samples.strings.codes, samples.strings.offsets, rows, blocks)

    idle = (0, -len(prototypes) % LANES)
    labels = np.pad(prototypes.labels, idle, constant_values=-1).reshape(-1, LANES)
    priors = np.pad(np.log(prototypes.shares), idle).astype(np.float32).reshape(-1, LANES)
    logs = SHARING * (log_totals(profiles, comparisons) + priors[blocks])
    logs[labels[blocks] != samples.labels[rows, None]] = -np.inf
    shares = np.exp(logs - np.maximum.reduceat(logs.ravel(), starts * LANES)[rows, None])
    scales = samples.weights / np.add.reduceat(shares.ravel(), starts * LANES)
    return expected_counts(profiles, comparisons, shares * scales[rows, None])


def _updated(
    estimator: EditEstimator, model: PairHMM, prototypes: Labelled, counts: Array
) -> PairHMM:
    """The shared costs, from the edits of all prototypes together."""
    layout = ProfileLayout.of(prototypes.strings)
    seen = len(prototypes.strings.alphabet)
    sites = model.sites(layout, estimator.classes)
    events = model.events.at(sites, np.arange(seen)[:, None], estimator.classes)
    of_seen_symbols = np.delete(counts, [seen, -2], axis=0)
    return estimator.update(model, [(events[:, layout.slots], of_seen_symbols)])


def _commonest(counts: Array, present: Array) -> Array:
    """The symbol with the greatest count in each column; in doubt, the one that is there."""
    is_present = np.arange(len(counts))[:, None] == present
    return np.asarray((counts + INERTIA * is_present).argmax(axis=0), np.int32)


def _edited(prototypes: Labelled, counts: Array) -> Labelled:
    """Make the edits that most of a prototype's samples make, and drop those that few need."""
    layout = ProfileLayout.of(prototypes.strings)
    paired, inserted = np.split(counts[:-1], 2)
    half = prototypes.weights[layout.owners] / 2
    is_symbol = layout.symbols >= 0
    symbols = np.stack([inserted.argmax(axis=0), _commonest(paired, layout.symbols)], axis=1)
    is_kept = np.stack([inserted.max(axis=0) > half, is_symbol & (counts[-1] <= half)], axis=1)
    lengths = np.bincount(layout.owners, is_kept.sum(axis=1)).astype(np.int64)
    strings = Packed(
        symbols[is_kept].astype(np.int32), offsets_of(lengths), prototypes.strings.alphabet
    )
    edited = replace(prototypes, strings=strings).merged()
    # A class with few samples has no grounds to drop any.
    needed = np.minimum(edited.class_weights / edited.sizes / 3, FEWEST_SAMPLES)
    return edited[edited.weights >= needed[edited.labels]]
