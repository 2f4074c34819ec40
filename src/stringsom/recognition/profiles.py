"""Prototypes that each have edit costs of their own at every position."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from stringsom.hmm.edit_model import EditModel
from stringsom.hmm.forward import LANES, ProfileLayout, Profiles, log_total_table
from stringsom.hmm.viterbi import viterbi
from stringsom.metrics.alignment import Alignment
from stringsom.recognition.samples import Labelled
from stringsom.recognition.scorer import PrototypeScorer
from stringsom.recognition.settings import POOLING
from stringsom.runtime import lanes
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices_by_cost
from stringsom.runtime.exponentials import exp
from stringsom.runtime.intrinsics import aligned_zeros
from stringsom.runtime.jit import leaf
from stringsom.storage.model_file import State, checked_array, checked_type
from stringsom.symbols.packed import Packed

_CELLS_A_CHUNK = 2**23
_LONGEST_IN_FLOAT32 = 16
_LARGEST = 1e9


class Evidence(NamedTuple):
    """The evidence for each class, of shape (classes, strings), and who gave it."""

    pooled: Array  # The log of the prototypes' summed votes.
    length_fit: Array  # The log density of the string's length, but for a constant.
    shares: Array  # (prototypes, strings): each one's part of its class's sum.


@dataclass(frozen=True, eq=False)
class ProfileScorer(PrototypeScorer):
    """A class scores ``scales @ (pooled, length_fit)``; probabilities are the softmax of that.

    The profiles have a row for each symbol of the prototypes' alphabet and one for all others.
    """

    prototypes: Labelled
    metric: EditModel
    profiles: Profiles
    biases: Array  # (prototypes,)
    lengths: Array  # (2, classes): the mean and the deviation of log(1 + length)
    scales: Array  # (2,)

    def evidence(self, strings: Packed) -> Evidence:
        """Compare a few hundred strings with all prototypes."""
        logs = log_total_table(self.profiles, self._rows(strings.codes), strings.offsets)
        width = len(strings) + -len(strings) % LANES
        shares = np.zeros((len(self.prototypes), width), np.float32)
        best, totals = np.empty((2, self.prototypes.class_count, width), np.float32)
        _pool(logs, self.biases.astype(np.float32), self.prototypes.offsets, shares, best, totals)
        pooled = (best + np.log(totals))[:, : len(strings)]
        means, deviations = self.lengths[..., None].astype(np.float32)
        misfit = (np.log1p(strings.lengths, dtype=np.float32) - means) / deviations
        return Evidence(pooled, -0.5 * misfit**2 - np.log(deviations), shares[:, : len(strings)])

    def scores(self, evidence: Evidence) -> Array:
        """The score of each class, of shape (classes, strings)."""
        of_votes, of_length = self.scales.astype(np.float32)
        scores: Array = of_votes * evidence.pooled + of_length * evidence.length_fit
        return scores

    def chunks(self, strings: Packed) -> list[Packed]:
        cells = (strings.lengths + 4) * self.profiles.starts[-1]
        return [strings[rows] for rows in slices_by_cost(cells, _CELLS_A_CHUNK)]

    def class_scores(self, strings: Packed) -> Array:
        return self.scores(self.evidence(strings)).T

    def scores_and_fits(self, strings: Packed) -> tuple[Array, Array]:
        evidence = self.evidence(strings)
        return self.scores(evidence).T, evidence.pooled.T

    def align(self, string: Packed, label: int) -> tuple[int, Alignment]:
        first, stop = self.prototypes.offsets[label : label + 2].tolist()
        winner = first + int(self.evidence(string).shares[first:stop].argmax())
        pair = Packed.concatenate([string, self.prototypes.strings[winner : winner + 1]])
        layout = ProfileLayout.of(self.prototypes.strings)
        weights = self.profiles.weights[:, layout.slots[layout.owners == winner]]
        return winner, Alignment.along(viterbi(weights, self._rows(string.codes)), *pair.unpack())

    def copy(self) -> "ProfileScorer":
        """A scorer whose weights can change without touching these."""
        weights = aligned_zeros(self.profiles.weights.shape, self.profiles.weights.dtype)
        weights[:] = self.profiles.weights
        return replace(self, profiles=self.profiles._replace(weights=weights))

    def _rows(self, codes: Array) -> Array:
        rows: Array = np.minimum(codes, len(self.prototypes.strings.alphabet))
        return rows

    def _state(self) -> State:
        slots = ProfileLayout.of(self.prototypes.strings).slots
        return {
            "prototypes": self.prototypes,
            "metric": self.metric,
            "weights": self.profiles.weights.take(slots, axis=1),
            "biases": self.biases,
            "lengths": self.lengths,
            "scales": self.scales,
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        prototypes = checked_type(state["prototypes"], Labelled)
        layout = ProfileLayout.of(prototypes.strings)
        shape = [2 * len(prototypes.strings.alphabet) + 3, len(layout.slots)]
        dtype = np.float32 if state["weights"].dtype == np.float32 else np.float64
        lengths = checked_array(state["lengths"], np.float64, [2, prototypes.class_count], 0, 100)
        checked_array(lengths[1], np.float64, [None], low=1e-3)
        return cls(
            prototypes,
            checked_type(state["metric"], EditModel),
            layout.profiles(checked_array(state["weights"], dtype, shape, 0, 1e30)),
            checked_array(state["biases"], np.float64, [len(prototypes)], -_LARGEST, _LARGEST),
            lengths,
            checked_array(state["scales"], np.float64, [2], -_LARGEST, _LARGEST),
        )


def profiles_of(layout: ProfileLayout, weights: Array) -> Profiles:
    """Profiles in the narrowest float type whose range usually holds their totals."""
    is_short = np.diff(layout.starts).max() <= LANES * _LONGEST_IN_FLOAT32
    return layout.profiles(weights.astype(np.float32 if is_short else np.float64))


@leaf
def _pool(
    logs: Array, biases: Array, offsets: Array, shares: Array, best: Array, totals: Array
) -> None:
    """Each class's best vote, the sum of its votes relative to that, and their shares of it."""
    width = shares.shape[1]
    for prototype in range(len(shares)):
        block = prototype // LANES
        lane = prototype % LANES
        bias = biases[prototype]
        for string in range(logs.shape[1]):
            shares[prototype, string] = np.float32(POOLING) * logs[block, string, lane] + bias
    for label in range(len(best)):
        for start in range(0, width, LANES):
            places = range(offsets[label] * width + start, offsets[label + 1] * width, width)
            highest = lanes.load_n(shares, places.start, LANES)
            for place in places:
                highest = lanes.maximum(highest, lanes.load_n(shares, place, LANES))
            total = lanes.splat(0, highest)
            for place in places:
                vote = exp(lanes.load_n(shares, place, LANES) - highest)
                lanes.store(shares, place, vote)
                total += vote
            inverse = 1.0 / total
            for place in places:
                lanes.store(shares, place, lanes.load_n(shares, place, LANES) * inverse)
            lanes.store(best, label * width + start, highest)
            lanes.store(totals, label * width + start, total)
