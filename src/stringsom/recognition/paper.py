"""Kohonen and Somervuo's recognizer: a map's labelled prototypes, fine-tuned by string LVQ."""

from dataclasses import replace

import numpy as np

from stringsom.averages.generalized import POWERS
from stringsom.averages.lists import Lists, Objective, improve
from stringsom.errors import check_limit
from stringsom.maps.string_som import StringSOM
from stringsom.recognition.nearest import ODDS_AN_EDIT, NearestScorer, precedence
from stringsom.recognition.rejection.verification import Trial
from stringsom.recognition.results import History
from stringsom.recognition.samples import Labelled
from stringsom.recognition.seeding import UNIT_COSTS, seed_prototypes, units_of
from stringsom.recognition.training_set import Plan
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track
from stringsom.search.scan import cdist
from stringsom.symbols.packed import Packed, offsets_of

MAX_LVQ_DISTANCES = 2**28

_MOST_ROUNDS = 12
_MOST_DISTANCES = 2**25
_SWEEPS = 2
_TRIFLE = 1e-12
# In turn, the most that other classes' samples may weigh against a prototype's own. At 1 or more
# the best prototype could be an endless string, as far from everything as can be.
_REPULSIONS = (0.5, 0.8, 0.25)


def train_like_the_paper(
    samples: Labelled, training: Labelled, held: Labelled, plan: Plan, som: StringSOM
) -> tuple[NearestScorer, History, Trial]:
    """Label the units of a map and fine-tune them: on all `samples`, and for a trial on some."""
    settings = POWERS[som.average], plan.rounds, plan.n_jobs
    prototypes, history = fine_tune(samples, plan.dictionary + units_of(som, samples), *settings)
    trial = NearestScorer(prototypes, UNIT_COSTS, ODDS_AN_EDIT)
    if len(held):
        units = units_of(som, training)
        units = units[units.weights > 1]  # One with no hits may be a held-out string itself.
        tried = fine_tune(training, plan.dictionary + units, *settings)[0]
        trial = replace(trial, prototypes=tried).calibrated(held)
    return replace(trial, prototypes=prototypes), history, Trial(trial, training, held)


def fine_tune(
    samples: Labelled, given: Labelled, power: int, rounds: int | None, n_jobs: int | None
) -> tuple[Labelled, History]:
    """Run LVQ at unit costs, on distances (`power` 1) or their squares (2).

    A class that `given` lacks gets its set median. A prototype takes its new string only if that
    loses no training samples on balance, so the training error never rises.
    """
    prototypes = seed_prototypes(samples, given, np.ones(samples.class_count, np.int64))
    samples = samples.thinned(1 + _MOST_DISTANCES // (len(prototypes) * samples.class_count))
    advice = "Leave out rounds, or use the default method"
    check_limit(len(prototypes) * len(samples), MAX_LVQ_DISTANCES, "prototypes × samples", advice)
    # Distinct weights settle all ties, however the lengths change.
    trifles = 1 - _TRIFLE * precedence(prototypes).argsort()
    prototypes = replace(prototypes, weights=prototypes.weights * trifles)
    contest = _Contest(samples.merged(), prototypes, n_jobs)
    errors, idle_rounds = [], 0
    count = _MOST_ROUNDS if rounds is None else rounds
    for number in track(range(count), "Fine-tuning", count):
        lists = contest.lists(_REPULSIONS[number % len(_REPULSIONS)])
        start, strings = contest.strings(), contest.samples.strings
        proposed = improve(start, strings, lists, Objective(UNIT_COSTS, power), _SWEEPS, n_jobs)
        idle_rounds = 0 if contest.try_each(proposed) else idle_rounds + 1
        errors.append(contest.error_rate())
        if idle_rounds == len(_REPULSIONS):
            break
    history = History(np.array(errors), rounds=len(errors))
    return replace(prototypes, strings=contest.strings()), history


class _Contest:
    """Which prototype wins each sample, kept up to date as prototypes change one by one."""

    def __init__(self, samples: Labelled, prototypes: Labelled, n_jobs: int | None) -> None:
        self.samples, self.labels, self.n_jobs = samples, prototypes.labels, n_jobs
        self.rows = [prototypes.strings.row(index) for index in range(len(prototypes))]
        self.ranks = precedence(prototypes).argsort()
        self.keys = self._keys(prototypes.strings, np.arange(len(prototypes)))
        self.winners = self.keys.argmin(axis=0)

    def strings(self) -> Packed:
        return Packed.from_rows(self.rows, self.samples.strings.alphabet)

    def error_rate(self) -> float:
        is_wrong = self.labels[self.winners] != self.samples.labels
        return float(np.average(is_wrong, weights=self.samples.weights))

    def lists(self, repulsion: float) -> Lists:
        """A sample pulls at the nearest prototype of its class, and pushes a wrong winner away."""
        samples, count = self.samples, len(self.rows)
        is_own = self.labels[:, None] == samples.labels
        nearest_own = np.where(is_own, self.keys, np.iinfo(np.int64).max).argmin(axis=0)
        wrong = np.flatnonzero(self.winners != nearest_own)
        pull = np.bincount(nearest_own, samples.weights, count)
        push = np.bincount(self.winners[wrong], samples.weights[wrong], count)
        restraint = np.minimum(1, repulsion * pull / np.maximum(push, 1e-300))
        pushes = -samples.weights[wrong] * restraint[self.winners[wrong]]
        owners = np.concatenate([nearest_own, self.winners[wrong]])
        members, weights = np.r_[np.arange(len(samples)), wrong], np.r_[samples.weights, pushes]
        order = np.argsort(owners, kind="stable")
        return Lists(members[order], weights[order], offsets_of(np.bincount(owners, None, count)))

    def try_each(self, proposed: Packed) -> bool:
        """Adopt each new string that does no harm; return whether any did good."""
        changed = [i for i, row in enumerate(self.rows) if not np.array_equal(row, proposed.row(i))]
        before = self.error_rate()
        columns = np.arange(len(self.samples))
        for index, keys in zip(changed, self._keys(proposed[changed], changed), strict=True):
            is_at_stake = (self.winners == index) | (keys < self.keys[self.winners, columns])
            at_stake = np.flatnonzero(is_at_stake)
            table = self.keys[:, at_stake]
            table[index] = keys[at_stake]
            winners = table.argmin(axis=0)
            truth = self.samples.labels[at_stake]
            is_right, was_right = (
                self.labels[w] == truth for w in (winners, self.winners[at_stake])
            )
            if (self.samples.weights[at_stake] * (1.0 * is_right - was_right)).sum() >= 0:
                self.rows[index], self.keys[index] = proposed.row(index), keys
                self.winners[at_stake] = winners
        return self.error_rate() < before

    def _keys(self, strings: Packed, indices: Array | list[int]) -> Array:
        """Distances of shape (prototypes, samples), in which the heavier prototype wins a tie."""
        distances = cdist(strings, self.samples.strings, UNIT_COSTS, np.int64, self.n_jobs)
        keys: Array = distances * len(self.rows) + self.ranks[indices, None]
        return keys
