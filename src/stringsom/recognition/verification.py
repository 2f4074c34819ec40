"""Whether a string really is of the class that it was recognized as, or of none.

This is utterance verification, on two measures: the class's own score, and how near the string is
to that class's samples. The first generalises; the second tells a common spelling of a word from
another word that its model would also explain.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from stringsom.recognition.junk import JunkFilter
from stringsom.recognition.rejection import Rejector
from stringsom.recognition.samples import Labelled
from stringsom.recognition.scorer import PrototypeScorer, Ranked
from stringsom.recognition.seeding import UNIT_COSTS
from stringsom.recognition.settings import (
    EXEMPLAR_SYMBOLS,
    JUNK_SHARE,
    KERNEL_POWER,
    KERNEL_WIDTH,
    MOST_EXEMPLARS,
    SIMULATED_SAMPLES,
    SIMULATED_WEIGHT,
)
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices_by_cost
from stringsom.runtime.jit import leaf
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.garble import garbled
from stringsom.symbols.packed import Packed, offsets_of

_MOST_SIMULATED_SYMBOLS = 2**14
_SIDE_OF_A_TABLE, _SYMBOLS_A_TABLE = 128, 2**15


class Trial(NamedTuple):
    """A recognizer, the samples that it learned from, and others that were held out."""

    scorer: PrototypeScorer
    training: Labelled
    held: Labelled


@dataclass(frozen=True, eq=False)
class Verifier(Saveable, saved_as="recognition.Verifier"):
    """Each class's commonest strings, and what the two measures of fit mean."""

    exemplars: Labelled
    rejector: Rejector

    @classmethod
    def fit(
        cls, scorer: PrototypeScorer, samples: Labelled, trial: Trial | None, noise: float
    ) -> tuple[Self, float | None]:
        """The verifier of a scorer that learned from `samples`, and the trial's error rate.

        Prototypes garbled at about the rate `noise` stand in for held-out samples that are lacking.
        """
        exemplars, random = _exemplars(scorer.prototypes, samples), np.random.default_rng(0)
        simulated = _simulated(scorer.prototypes, noise, random)
        tests, error_rate = [_test(scorer, exemplars, simulated)], None
        if trial is not None and len(trial.held):
            seen = _exemplars(trial.scorer.prototypes, trial.training)
            tests.append(_test(trial.scorer, seen, trial.held))
            error_rate = tests[-1].error_rate
        known, rivals, weights = map(
            np.concatenate, zip(*(test[:3] for test in tests), strict=True)
        )
        junk = _test(scorer, exemplars, _junk(simulated, random)).winners
        junk_weights = np.full(len(junk), JUNK_SHARE * weights.sum() / len(junk))
        rival_weights = weights * (exemplars.class_count > 1)
        rejector = Rejector.fit(
            known, np.r_[rivals, junk], np.r_[weights, rival_weights, junk_weights]
        )
        return cls(exemplars, rejector), error_rate

    def known_probability(self, strings: Packed, ranked: Ranked, n_jobs: int | None) -> Array:
        """For each string, the probability that it is of any known class."""
        winners, fits = ranked.classes[:, 0], ranked.fits[:, 0]
        measures = _measures(self.exemplars, strings, winners, fits, n_jobs)
        is_no_junk = self._junk_filter.pass_probability(strings, winners)
        return np.asarray(np.minimum(self.rejector.known_probability(measures), is_no_junk))

    @cached_property
    def _junk_filter(self) -> JunkFilter:
        return JunkFilter.of(self.exemplars)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        rejector = checked_type(state["rejector"], Rejector)
        checked_array(rejector.slopes, np.float64, [2])
        return cls(checked_type(state["exemplars"], Labelled), rejector)


class _Test(NamedTuple):
    """The measures of some samples for their best class, and for the best but their own."""

    winners: Array
    rivals: Array
    weights: Array
    error_rate: float


def _test(scorer: PrototypeScorer, exemplars: Labelled, samples: Labelled) -> _Test:
    classes, _, fits = scorer.top(samples.strings, min(2, samples.class_count), 1)
    is_right = classes[:, 0] == samples.labels
    winners, seconds = (
        _measures(exemplars, samples.strings, classes[:, rank], fits[:, rank], 1)
        for rank in (0, -1)
    )
    error_rate = float(np.average(~is_right, weights=samples.weights))
    return _Test(
        winners, np.where(is_right[:, None], seconds, winners), samples.weights, error_rate
    )


def _exemplars(prototypes: Labelled, samples: Labelled) -> Labelled:
    if not len(samples):
        return prototypes
    strings = (replace(prototypes, weights=np.ones(len(prototypes))) + samples).merged()
    strings = strings[np.lexsort((-strings.weights, strings.labels))]
    most = np.clip(EXEMPLAR_SYMBOLS // (strings.strings.lengths.mean() + 1), 1, MOST_EXEMPLARS)
    return strings[strings.ranks < most]


def _simulated(prototypes: Labelled, noise: float, random: np.random.Generator) -> Labelled:
    """Copies of the prototypes, from clean ones to some with twice the usual noise."""
    affordable = _MOST_SIMULATED_SYMBOLS // (prototypes.strings.lengths.mean() + 1)
    count = int(np.clip(affordable, 4, SIMULATED_SAMPLES))
    copies = prototypes[np.arange(count) * len(prototypes) // count]
    rates = np.repeat(random.uniform(0, min(2 * noise, 1), count), copies.strings.lengths)
    strings = garbled(copies.strings, rates, np.arange(len(copies.strings.alphabet)), random)
    return replace(copies, strings=strings, weights=np.full(count, SIMULATED_WEIGHT / count))


def _junk(like: Labelled, random: np.random.Generator) -> Labelled:
    """Random strings of up to twice these lengths, which are all that one class has to reject."""
    alphabet = like.strings.alphabet.extended([object()])
    lengths = random.integers(0, 2 * like.strings.lengths + 2)
    codes = random.integers(0, len(alphabet), lengths.sum(), np.int32)
    return replace(like, strings=Packed(codes, offsets_of(lengths), alphabet))


def _measures(
    exemplars: Labelled, strings: Packed, classes: Array, fits: Array, n_jobs: int | None
) -> Array:
    """How well each string fits the one of `classes` that gave it its fit: (strings, 2)."""
    order, densities = np.argsort(classes, kind="stable"), np.empty(len(strings))
    by_class = Labelled(strings[order], classes[order], densities, exemplars.class_count)
    parts = map_chunks(_densities, _tables(by_class, exemplars), exemplars, n_jobs=n_jobs)
    densities[order] = np.concatenate(parts)
    return np.column_stack([fits / np.sqrt(strings.lengths + 1), np.log(densities)])


def _tables(strings: Labelled, exemplars: Labelled) -> list[Labelled]:
    """Runs of strings to compare at once: part of a large class, or several small classes."""
    present = np.flatnonzero(strings.sizes)
    groups = slices_by_cost(strings.sizes[present] + exemplars.sizes[present], _SIDE_OF_A_TABLE)
    runs = slices_by_cost(strings.strings.lengths + 4, _SYMBOLS_A_TABLE)
    cuts = {*(strings.offsets[present[g.start]] for g in groups), *(run.start for run in runs)}
    return [strings[start:stop] for start, stop in pairwise([*sorted(cuts), len(strings)])]


def _densities(exemplars: Labelled, run: Labelled) -> Array:
    """A kernel estimate of the density of each string's class at that string."""
    classes, places = np.unique(run.labels, return_inverse=True)
    sizes = exemplars.sizes[classes]
    starts = offsets_of(sizes)
    rows = np.arange(starts[-1]) + np.repeat(exemplars.offsets[classes] - starts[:-1], sizes)
    own, densities = exemplars.strings[rows], np.empty(len(run))
    table, lengths = UNIT_COSTS.table(run.strings, own), (run.strings.lengths, own.lengths)
    _add_kernels(table, lengths, exemplars.shares[rows], starts, places, densities)
    return densities


@leaf
def _add_kernels(
    distances: Array,
    lengths: tuple[Array, Array],
    shares: Array,
    starts: Array,
    places: Array,
    densities: Array,
) -> None:
    """Each row sums its own run of columns, as a falling power of the edits a symbol."""
    for row, place in enumerate(places):
        total = 0.0
        for column in range(np.uint64(starts[place]), np.uint64(starts[place + 1])):
            longer = max(lengths[0][row], lengths[1][column], 1)
            nearness = longer / (distances[row, column] + KERNEL_WIDTH * longer)
            total += shares[column] * nearness**KERNEL_POWER
        densities[row] = total
