"""The default recognizer: prototypes, their number and their costs, learned together."""

from dataclasses import replace
from itertools import islice

import numpy as np

from stringsom.recognition.calibration import Calibration, calibrate
from stringsom.recognition.discriminative import descend
from stringsom.recognition.mixture import error_rate, fit_mixture, respell
from stringsom.recognition.nearest import NearestScorer
from stringsom.recognition.paper import fine_tune
from stringsom.recognition.profiles import ProfileScorer
from stringsom.recognition.rejection.verification import Trial
from stringsom.recognition.results import History
from stringsom.recognition.samples import Labelled
from stringsom.recognition.scorer import PrototypeScorer
from stringsom.recognition.seeding import UNIT_COSTS, allowances, seed_prototypes
from stringsom.recognition.settings import (
    CLEAR_LEAD,
    CLEAR_SHARE,
    DOUBT_OF_SCALES,
    FEWEST_TO_STOP_BY,
    LONG_COPIES,
    LONG_STRINGS,
    MOST_EDITS_IN_COPIES,
    MOST_ROUNDS,
    PATIENCE,
    ROUNDS_FOR_FEW,
)
from stringsom.recognition.shared_costs import medians, shared_costs
from stringsom.recognition.training_set import Plan
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import map_chunks
from stringsom.runtime.progress import track
from stringsom.search.scan import cdist
from stringsom.symbols.packed import Packed

# Past any of these, prototypes have no costs of their own: all share one edit model.
MAX_OWN_WEIGHTS = 2**23
MAX_OWN_ALPHABET = 1024
MAX_OWN_LENGTH = 1000

_MOST_HELD_OUT, _MOST_EVIDENCE = 5000, 2**21
_MOST_TRIED = 2000


def learn(
    training: Labelled, held: Labelled, plan: Plan
) -> tuple[PrototypeScorer, History, Trial | None]:
    """Choose the settings by training on `training` and testing on `held`; then train on both."""
    training = _without_outliers(training)
    held = held[held.strings.lengths <= max(MAX_OWN_LENGTH, 2 * training.strings.longest)]
    # A word's dictionary entries count as samples too, so that one outlier cannot undo them.
    training += plan.dictionary[training.sizes[plan.dictionary.labels] > 0]
    samples = training + held
    seeds = _seeds(samples, plan)
    enough = np.clip(_MOST_EVIDENCE // held.class_count, 2 * FEWEST_TO_STOP_BY, _MOST_HELD_OUT)
    held = held[:: 1 + len(held) // enough]
    is_clear = _is_clear_at_unit_costs(samples, seeds, plan.n_jobs)
    if is_clear or _are_long_copies(samples, seeds) or not _can_have_own_costs(samples, seeds):
        nearest, history = _nearest_median(samples, seeds, plan, is_clear)
        if not len(held):
            return nearest, history, None
        tried, _ = _nearest_median(training, _seeds(training, plan), plan, is_clear)
        tried = tried.calibrated(held)
        return replace(nearest, scale=tried.scale), history, Trial(tried, training, held)

    scorer = fit_mixture(samples, seeds, plan.n_jobs)
    trial = None
    if len(held):
        training_scales, best, history = _try_out(training, held, plan)
        final_scales = best.scales
        trial = Trial(best, training, held)
    else:
        training_scales = final_scales = scorer.scales
        history = History(rounds=ROUNDS_FOR_FEW if plan.rounds is None else plan.rounds)
    descent = descend(replace(scorer, scales=training_scales), samples, plan.random)
    errors = []
    for _ in track(range(history.rounds), "Training", history.rounds):
        scorer, error = next(descent)
        errors.append(error)
    scorer = replace(respell(scorer, samples, plan.n_jobs), scales=final_scales)
    return scorer, history if trial else replace(history, training_error=np.array(errors)), trial


def _nearest_median(
    samples: Labelled, seeds: Labelled, plan: Plan, at_unit_costs: bool
) -> tuple[NearestScorer, History]:
    """The fall-back: the nearest prototype under one metric. Any LVQ is at unit costs."""
    prototypes = medians(samples, seeds, plan.n_jobs)
    history = History()
    if plan.rounds:
        prototypes, history = fine_tune(samples, prototypes, 1, plan.rounds, plan.n_jobs)
    metric = UNIT_COSTS if at_unit_costs else shared_costs(samples, prototypes)
    return NearestScorer(prototypes, metric, 1.0), history


def _is_clear_at_unit_costs(samples: Labelled, seeds: Labelled, n_jobs: int | None) -> bool:
    """Whether the strings are long, and their classes so far apart that no costs need learning."""
    if samples.strings.lengths.mean() < LONG_STRINGS:
        return False
    some = samples[:: 1 + len(samples) // _MOST_TRIED]
    distances = cdist(some.strings, seeds.strings, UNIT_COSTS, np.float32, n_jobs)
    is_own = some.labels[:, None] == seeds.labels
    own, rival = (distances.min(1, initial=np.inf, where=side) for side in (is_own, ~is_own))
    is_clear = rival - own >= CLEAR_LEAD * some.strings.lengths
    # Each class on its own, or a few that are alike would go unnoticed among the rest.
    return bool((some.class_sums(is_clear) >= CLEAR_SHARE * some.sizes).all())


def _are_long_copies(samples: Labelled, seeds: Labelled) -> bool:
    is_long = samples.strings.lengths.mean() > LONG_COPIES
    return bool(is_long and error_rate(samples, seeds) <= MOST_EDITS_IN_COPIES)


def _without_outliers(samples: Labelled) -> Labelled:
    """Leave out the few overlong strings of a class, which would rule out costs for each column."""
    is_long = samples.strings.lengths > MAX_OWN_LENGTH
    is_minority = 2 * samples.class_sums(is_long) < samples.sizes
    return samples[~(is_long & is_minority[samples.labels])]


def _seeds(samples: Labelled, plan: Plan) -> Labelled:
    allowed = allowances(samples, plan.most_prototypes)
    units = plan.units
    room = allowed - plan.dictionary.sizes
    given = plan.dictionary + units[units.ranks < room[units.labels]]
    seeds = seed_prototypes(samples, given, allowed).merged()
    return replace(seeds, weights=np.ones(len(seeds)))


def _can_have_own_costs(samples: Labelled, seeds: Labelled) -> bool:
    symbols = len(seeds.strings.alphabet)
    columns = len(seeds.strings.codes) + len(seeds)
    return (
        2 * symbols * columns <= MAX_OWN_WEIGHTS
        and symbols <= MAX_OWN_ALPHABET
        and max(samples.strings.longest, seeds.strings.longest) <= MAX_OWN_LENGTH
    )


def _try_out(
    training: Labelled, held: Labelled, plan: Plan
) -> tuple[Array, ProfileScorer, History]:
    """The scales to train at, the trial's calibrated scorer at its best, and how it got there."""
    may_stop = plan.rounds is None and len(held) >= FEWEST_TO_STOP_BY
    most = plan.rounds if plan.rounds is not None else MOST_ROUNDS if may_stop else ROUNDS_FOR_FEW

    scorer = fit_mixture(training, _seeds(training, plan), plan.n_jobs)
    trials = [_calibrate(scorer, held, scorer.scales, plan.n_jobs)]
    errors = []
    best = 0
    kept = replace(scorer, scales=trials[0].scales)
    descent = descend(kept, training, plan.random)
    for trained, error in track(islice(descent, most), "Choosing settings", most):
        trials.append(_calibrate(trained, held, scorer.scales, plan.n_jobs))
        errors.append(error)
        if not may_stop or not best or trials[-1].loss < trials[best].loss:
            best = len(errors)
            kept = replace(trained, scales=trials[-1].scales)
        elif len(errors) == best + PATIENCE:
            break
    history = History(np.array(errors), np.array([trial.error_rate for trial in trials[1:]]), best)
    return trials[0].scales, kept, history


def _calibrate(
    scorer: ProfileScorer, held: Labelled, guess: Array, n_jobs: int | None
) -> Calibration:
    parts = map_chunks(_evidence, scorer.chunks(held.strings), scorer, n_jobs=n_jobs)
    evidence = np.concatenate(parts, axis=2)
    return calibrate(evidence, held.labels, held.weights, guess, DOUBT_OF_SCALES)


def _evidence(scorer: ProfileScorer, strings: Packed) -> Array:
    return np.array(scorer.evidence(strings)[:2])
