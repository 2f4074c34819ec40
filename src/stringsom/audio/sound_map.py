"""A self-organizing map of short-time sounds, whose units vote for the states of the words."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from stringsom.audio import settings
from stringsom.audio.segmentation import Segmentation, Takes, segment, sums_by_state
from stringsom.audio.word_models import WordModels
from stringsom.hmm.estimation import normalised
from stringsom.maps.grid import Grid
from stringsom.maps.vectors import VectorMap
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.runtime.probabilities import softmax
from stringsom.runtime.progress import track
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type

_FRAMES_A_UNIT = 12
_FRAMES_A_STEP = 256
_ROUNDS = 8
_FEWEST_A_ROUND, _MOST_A_ROUND = 2048, 1 << 18
_LEAST_LOG = -40  # Smaller posteriors would make subnormal products, which are slow.
_LARGEST = 1e12


@dataclass(frozen=True, eq=False)
class SoundMap(Saveable):
    """A frame is the point ``(features - origin) @ axes``, and the units are Gaussians there."""

    origin: Array
    axes: Array
    units: VectorMap
    biases: Array  # (units,)
    votes: Array  # (units, states): the probability of each state at each unit
    priors: Array  # (states,)

    @classmethod
    def train(
        cls,
        takes: Takes,
        models: WordModels,
        chosen: settings.MapSettings,
        random: np.random.Generator,
    ) -> Self:
        """Order the units with the batch map, and then fine-tune them by soft LVQ."""
        frames = segment(takes, models, chosen)
        scale = np.float32(np.sqrt(chosen.sharpness))
        frames = frames._replace(points=frames.points * scale, means=frames.means * scale)
        side = int(np.clip(np.sqrt(settings.UNITS_A_STATE * models.state_count), *settings.SIDES))
        rows = _draw(frames, _FRAMES_A_UNIT * side**2, random)
        points, states = frames.points[rows], frames.states[rows]
        # Drawn toward their states, the frames spend the units on the sounds, not on their spread.
        pull = np.where(states < models.state_count - 1, settings.TOWARD_STATE, 0)[:, None]
        points += pull * (frames.means[states] - points)
        units = VectorMap.train(points, Grid(side, side), random_state=random, n_jobs=1)

        # In the first votes, the nearest unit takes nearly all.
        shares = _posteriors(points / scale, units.weights / scale, np.float32(0))
        counts = sums_by_state(shares, states, np.ones(len(rows), np.float32), models.state_count)
        priors = normalised(np.bincount(frames.states, frames.weights, models.state_count) + 1)
        biases = np.log(counts.sum(axis=0) + 1)
        first = cls(frames.origin, frames.axes * scale, units, biases, _votes(counts), priors)
        return first._fine_tuned(frames, chosen, random)

    def points(self, features: Array) -> Array:
        """Where frames lie in the space of the units."""
        return np.asarray((features - self.origin) @ self.axes)

    def posteriors(self, features: Array) -> Array:
        """The probability of each unit at each frame, of shape (frames, units)."""
        return _posteriors(self.points(features), self.units.weights, self.biases)

    def odds(self, features: Array) -> Array:
        """How many times likelier each state is at each frame than at any: (frames, states)."""
        return np.asarray(self.posteriors(features) @ self._odds)

    def log_densities(self, features: Array, states: Array) -> Array:
        """How near each frame lies to the units of its state, however far the others are."""
        points, weights = self.points(features), self.units.weights
        halves = np.square(weights).sum(axis=1) / 2 - points @ weights.T
        halves = halves + np.square(points, dtype=np.float64).sum(axis=1, keepdims=True) / 2
        shares = self._units_of_states[states]
        least = halves.min(axis=1)
        return np.asarray(np.log((shares * np.exp(least[:, None] - halves)).sum(axis=1)) - least)

    @cached_property
    def _units_of_states(self) -> Array:
        return _shares(np.log(self.votes.T, order="C") + self.biases)

    @cached_property
    def _odds(self) -> Array:
        return (self.votes / self.priors).astype(np.float32)

    def _fine_tuned(
        self, frames: Segmentation, chosen: settings.MapSettings, random: np.random.Generator
    ) -> Self:
        """Raise the probability of each frame's own state (Seo and Obermayer's robust soft LVQ).

        A unit is drawn to a frame by as much as knowing the state would add to its posterior. The
        steps are Adagrad's, and after each round the votes are counted again.
        """
        count = np.clip(
            chosen.passes * len(frames.points) // _ROUNDS, _FEWEST_A_ROUND, _MOST_A_ROUND
        )
        jitter = np.float32(chosen.jitter * np.sqrt(chosen.sharpness))
        weights, votes = self.units.weights, self.votes
        # The log of a posterior is linear in the point with a 1 appended, but for a constant.
        linear = np.column_stack([weights, self.biases - np.square(weights).sum(axis=1) / 2])
        squares = np.full_like(linear, 1e-3)
        counts = np.zeros_like(votes.T, order="C")
        for _ in track(range(_ROUNDS), "Fine-tuning the map", _ROUNDS):
            rows = _draw(frames, count, random)
            points, states = frames.points[rows], frames.states[rows]
            points += jitter * random.standard_normal(points.shape, np.float32)
            points = np.pad(points, [(0, 0), (0, 1)], constant_values=1)
            by_state = np.ascontiguousarray(votes.T)
            counts *= settings.MEMORY
            for step in slices(count, _FRAMES_A_STEP):
                shares = _shares(points[step] @ linear.T)
                informed = normalised(shares * by_state[states[step]])
                gradient = (informed - shares).T @ points[step]
                squares += np.square(gradient)
                linear += settings.STEP * gradient / np.sqrt(squares)
                present, numbers = np.unique(states[step], return_inverse=True)
                counts[present] += sums_by_state(informed, numbers, points[step, -1], len(present))
            votes = _votes(counts)
        weights = np.ascontiguousarray(linear[:, :-1])
        biases = linear[:, -1] + np.square(weights).sum(axis=1) / 2
        return replace(self, units=replace(self.units, weights=weights), biases=biases, votes=votes)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        units, dimensions = checked_type(state["units"], VectorMap).weights.shape
        origin = checked_array(state["origin"], np.float32, [None], -_LARGEST, _LARGEST)
        checked_array(state["axes"], np.float32, [len(origin), dimensions], -_LARGEST, _LARGEST)
        checked_array(state["biases"], np.float32, [units], -_LARGEST, _LARGEST)
        priors = checked_array(state["priors"], np.float64, [None], 1 / _LARGEST, 1)
        checked_array(state["votes"], np.float32, [units, len(priors)], 0, 1)
        return cls(**state)


def _draw(frames: Segmentation, count: int, random: np.random.Generator) -> Array:
    return random.choice(len(frames.weights), count, p=normalised(frames.weights.astype(float)))


def _votes(counts: Array) -> Array:
    """From counts of shape (states, units)."""
    return np.ascontiguousarray(normalised(counts.T + settings.SMOOTHING * counts.mean()))


def _posteriors(points: Array, weights: Array, biases: Array | np.float32) -> Array:
    return _shares(points @ weights.T + (biases - np.square(weights).sum(axis=1) / 2))


def _shares(logs: Array) -> Array:
    return softmax(np.maximum(logs, logs.max(axis=1, keepdims=True) + _LEAST_LOG), axis=1)
