"""Whether a string really is of the class that it was recognized as, or of none.

This is utterance verification, on two measures: the class's own score, and its density at the
string. The first generalises; the second tells a common spelling of a word from another word that
its model would also explain.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from stringsom.hmm.edit_model import EditModel
from stringsom.maps.string_map import StringMap
from stringsom.recognition.rejection.density import Densities, exemplars_of
from stringsom.recognition.rejection.junk import JunkFilter
from stringsom.recognition.rejection.rejector import Rejector
from stringsom.recognition.samples import Labelled
from stringsom.recognition.scorer import PrototypeScorer, Ranked
from stringsom.recognition.settings import (
    JUNK_SHARE,
    NOISE_RANGE,
    SIMULATED_SAMPLES,
    SIMULATED_WEIGHT,
    USUAL_NOISE,
)
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.garble import garbled
from stringsom.symbols.packed import Packed, offsets_of

_MOST_SIMULATED_SYMBOLS = 2**12


class Trial(NamedTuple):
    """A recognizer, the samples that it learned from, and others that were held out."""

    scorer: PrototypeScorer
    training: Labelled
    held: Labelled


@dataclass(frozen=True, eq=False)
class Verifier(Saveable):
    """Each class's commonest strings, and what the two measures of fit mean."""

    exemplars: Labelled
    has_samples: bool  # If not, the exemplars are the prototypes.
    rejector: Rejector

    @classmethod
    def fit(
        cls, scorer: PrototypeScorer, samples: Labelled, trial: Trial | None, som: StringMap | None
    ) -> tuple[Self, float | None]:
        """The verifier of a scorer that learned from `samples`, and the trial's error rate.

        Garbled prototypes make up for a lack of held-out samples. `som` tells how much to garble.
        """
        exemplars = exemplars_of(scorer.prototypes, samples)
        random = np.random.default_rng(0)
        densities = Densities(exemplars)
        simulated = _simulated(scorer.prototypes, _noise(scorer, som), random)
        tests = [_test(scorer, densities, simulated)]
        error_rate = None
        if trial is not None and len(trial.held):
            seen = Densities(exemplars_of(trial.scorer.prototypes, trial.training))
            tests.append(_test(trial.scorer, seen, trial.held))
            error_rate = tests[-1].error_rate
        known, rivals, weights = map(np.concatenate, zip(*(t[:3] for t in tests), strict=True))
        junk = _test(scorer, densities, _junk(simulated, random)).winners
        junk_weights = np.full(len(junk), JUNK_SHARE * weights.sum() / len(junk))
        weights = np.r_[weights, weights * (exemplars.class_count > 1), junk_weights]
        rejector = Rejector.fit(known, np.r_[rivals, junk], weights)
        return cls(exemplars, len(samples) > 0, rejector), error_rate

    def known_probability(self, strings: Packed, ranked: Ranked, n_jobs: int | None) -> Array:
        """For each string, the probability that it is of any known class."""
        measures = _measures(self._densities, strings, ranked, 0, n_jobs)
        is_no_junk = self._junk_filter.pass_probability(strings, ranked.classes[:, 0])
        # The two see much the same faults, so a product would count those twice.
        return np.asarray(np.minimum(self.rejector.known_probability(measures), is_no_junk))

    @cached_property
    def _densities(self) -> Densities:
        return Densities(self.exemplars)

    @cached_property
    def _junk_filter(self) -> JunkFilter:
        return JunkFilter.of(self.exemplars)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        rejector = checked_type(state["rejector"], Rejector)
        checked_array(rejector.slopes, np.float64, [2])
        return cls(checked_type(state["exemplars"], Labelled), bool(state["has_samples"]), rejector)


class _Test(NamedTuple):
    """The measures of some samples for their best class, and for the best but their own."""

    winners: Array
    rivals: Array
    weights: Array
    error_rate: float


def _test(scorer: PrototypeScorer, densities: Densities, samples: Labelled) -> _Test:
    ranked = scorer.top(samples.strings, min(2, samples.class_count), 1)
    winners, seconds = (_measures(densities, samples.strings, ranked, rank, 1) for rank in (0, -1))
    is_right = ranked.classes[:, 0] == samples.labels
    rivals = np.where(is_right[:, None], seconds, winners)
    return _Test(winners, rivals, samples.weights, np.average(~is_right, 0, samples.weights).item())


def _measures(
    densities: Densities, strings: Packed, ranked: Ranked, rank: int, n_jobs: int | None
) -> Array:
    """How well each string fits the class of this rank: (strings, 2)."""
    fits = ranked.fits[:, rank] / np.sqrt(strings.lengths + 1)
    return np.column_stack([fits, densities.logs(strings, ranked.classes[:, rank], n_jobs)])


def _simulated(prototypes: Labelled, noise: float, random: np.random.Generator) -> Labelled:
    """Copies of the prototypes, from clean ones to some with twice the usual noise."""
    affordable = _MOST_SIMULATED_SYMBOLS // (prototypes.strings.lengths.mean() + 1)
    count = int(np.clip(affordable, 4, SIMULATED_SAMPLES))
    copies = prototypes[np.arange(count) * len(prototypes) // count]
    rates = np.repeat(random.uniform(0, min(2 * noise, 1), count), copies.strings.lengths)
    strings = garbled(copies.strings, rates, np.arange(len(copies.strings.alphabet)), random)
    return replace(copies, strings=strings, weights=np.full(count, SIMULATED_WEIGHT / count))


def _junk(like: Labelled, random: np.random.Generator) -> Labelled:
    """Random strings of up to twice these lengths, which are all that a lone class can reject."""
    alphabet = like.strings.alphabet.extended([object()])
    lengths = random.integers(0, 2 * like.strings.lengths + 2)
    codes = random.integers(0, len(alphabet), lengths.sum(), np.int32)
    return replace(like, strings=Packed(codes, offsets_of(lengths), alphabet))


def _noise(scorer: PrototypeScorer, som: StringMap | None) -> float:
    """About how many edits a symbol meets, as far as a trained model tells."""
    metric, noise = scorer.metric, USUAL_NOISE
    if isinstance(metric, EditModel):
        kept = metric.probabilities[: len(metric.visits), metric.events.kept]
        noise = 1 - (kept * metric.visits).sum() / max(metric.visits[:-1].sum(), 1)
    elif som is not None:
        noise = som.quantization_error_ / max(scorer.prototypes.strings.lengths.mean(), 1)
    return float(np.clip(noise, *NOISE_RANGE))
