"""Prototypes that each have edit costs of their own at every position."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from stringsom.metrics.alignment import Alignment
from stringsom.metrics.edit_model import EditModel
from stringsom.metrics.forward import LANES, Layout, Profiles, log_total_table
from stringsom.metrics.likeliest_path import likeliest_alignment
from stringsom.recognition.samples import Labelled
from stringsom.recognition.scorer import Scorer, best_columns, softmax
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks, slices_by_cost
from stringsom.storage.model_file import State, checked_array, checked_type
from stringsom.symbols.packed import Packed

# A class's prototypes vote with their likelihoods raised to this power. Well below 1, they act as
# a committee rather than leaving the decision to the best, which errs less.
POOLING = 0.25
USUAL_SCALES = np.array([0.65 / POOLING, 0.1])

_CELLS_A_CHUNK = 2**23
_LONGEST_IN_FLOAT32 = 16
_LARGEST = 1e9


class Votes(NamedTuple):
    """The evidence for each class, of shape (classes, strings), and who gave it."""

    pooled: Array  # The log of the prototypes' summed votes.
    length_fit: Array  # The log density of the string's length, but for a constant.
    shares: Array  # (most prototypes a class, classes, strings): each one's part of the sum.


@dataclass(frozen=True, eq=False)
class ProfileScorer(Scorer, saved_as="recognition.ProfileScorer"):
    """A class scores ``scales @ (pooled, length_fit)``; probabilities are the softmax of that.

    The profiles have a row for each symbol of the prototypes' alphabet and one for all others.
    """

    prototypes: Labelled
    metric: EditModel
    profiles: Profiles
    biases: Array  # (prototypes,)
    lengths: Array  # (2, classes): the mean and the deviation of log(1 + length)
    scales: Array  # (2,)

    def votes(self, strings: Packed) -> Votes:
        """Compare a few hundred strings with all prototypes."""
        logs = log_total_table(self.profiles, self._rows(strings.codes), strings.offsets)
        members, is_member = self.members
        votes = logs[members // LANES, :, members % LANES]
        votes *= POOLING
        votes += np.where(is_member, self.biases[members], -np.inf).astype(np.float32)[..., None]
        best = votes.max(axis=0)
        votes -= best
        np.exp(votes, out=votes)
        total = votes.sum(axis=0)
        votes /= total
        means, deviations = self.lengths[..., None].astype(np.float32)
        misfit = (np.log1p(strings.lengths, dtype=np.float32) - means) / deviations
        return Votes(best + np.log(total), -0.5 * misfit**2 - np.log(deviations), votes)

    def scores(self, votes: Votes) -> Array:
        """The score of each class, of shape (classes, strings)."""
        of_votes, of_length = self.scales.astype(np.float32)
        scores: Array = of_votes * votes.pooled + of_length * votes.length_fit
        return scores

    @cached_property
    def members(self) -> tuple[Array, Array]:
        """The prototypes of each class in a column, and which places of that table are taken."""
        ranks = np.arange(self.prototypes.sizes.max())[:, None]
        is_member = ranks < self.prototypes.sizes
        return self.prototypes.offsets[:-1] + ranks * is_member, is_member

    def chunks(self, strings: Packed) -> list[Packed]:
        """Runs of strings that each take some milliseconds."""
        cells = (strings.lengths + 4) * self.profiles.starts[-1] + 16 * self.members[0].size
        return [strings[rows] for rows in slices_by_cost(cells, _CELLS_A_CHUNK)]

    def probabilities(self, strings: Packed, n_jobs: int | None) -> Array:
        chunks = self.chunks(strings)
        return np.concatenate(
            map_chunks(_probabilities, chunks, self, n_jobs=n_jobs, distribute=True)
        )

    def top(self, strings: Packed, k: int, n_jobs: int | None) -> tuple[Array, Array]:
        chunks = self.chunks(strings)
        parts = map_chunks(
            _top, chunks, self, k, n_jobs=n_jobs, description="Recognizing", distribute=True
        )
        classes, probabilities = map(np.concatenate, zip(*parts, strict=True))
        return classes, probabilities

    def align(self, string: Packed, label: int) -> tuple[int, Alignment]:
        winner = int(self.members[0][self.votes(string).shares[:, label, 0].argmax(), label])
        pair = Packed.concatenate([string, self.prototypes.strings[winner : winner + 1]])
        layout = Layout.of(self.prototypes.strings)
        weights = self.profiles.weights[:, layout.slots[layout.owners == winner]]
        return winner, likeliest_alignment(pair, self._rows(string.codes), weights)

    def copy(self) -> "ProfileScorer":
        """A scorer whose learned arrays can change without touching these."""
        profiles = self.profiles._replace(weights=self.profiles.weights.copy())
        return replace(self, profiles=profiles, biases=self.biases.copy())

    def _rows(self, codes: Array) -> Array:
        rows: Array = np.minimum(codes, len(self.prototypes.strings.alphabet))
        return rows

    def _state(self) -> State:
        slots = Layout.of(self.prototypes.strings).slots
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
        layout = Layout.of(prototypes.strings)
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


def profiles_of(layout: Layout, weights: Array) -> Profiles:
    """Profiles in the narrowest float type whose range usually holds their totals."""
    is_short = np.diff(layout.starts).max() <= LANES * _LONGEST_IN_FLOAT32
    return layout.profiles(weights.astype(np.float32 if is_short else np.float64))


def _probabilities(scorer: ProfileScorer, strings: Packed) -> Array:
    return softmax(scorer.scores(scorer.votes(strings)).astype(np.float64), axis=0).T


def _top(scorer: ProfileScorer, k: int, strings: Packed) -> tuple[Array, Array]:
    scores = scorer.scores(scorer.votes(strings)).astype(np.float64)
    classes = best_columns(scores.T, k)
    return classes, np.take_along_axis(softmax(scores, axis=0).T, classes, axis=1)
