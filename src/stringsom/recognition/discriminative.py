"""Move all costs so that each sample's own class outscores the others: LVQ, by gradient."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from stringsom.hmm.forward import LANES, Comparisons, ProfileLayout, expected_counts
from stringsom.recognition.profiles import ProfileScorer
from stringsom.recognition.reach import prefixes
from stringsom.recognition.samples import Labelled
from stringsom.recognition.settings import (
    CUT_STRINGS,
    FIRST_SQUARE,
    LARGEST_STEP,
    MARGIN,
    MARGIN_FOR_RARITY,
    SCARCE,
    SLIGHTEST_PULL,
    SWAPPED_SYMBOLS,
)
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.runtime.jit import leaf
from stringsom.runtime.probabilities import softmax

_SAMPLES_A_BATCH, _CELLS_A_BATCH = 192, 2e8
_SAMPLES_A_ROUND, _CELLS_A_ROUND = 20_000, 4e9
_FEWEST_A_ROUND = 96


def descend(
    scorer: ProfileScorer, samples: Labelled, random: np.random.Generator
) -> Iterator[tuple[ProfileScorer, float]]:
    """Yield the scorer after each round, with the share of its samples that it got wrong.

    The loss is the cross-entropy of the classes' probabilities, and the steps are Adagrad's.
    """
    descent = _Descent(scorer.copy(), samples)
    cells = scorer.profiles.starts[-1] * (samples.strings.lengths.mean() + 1)
    fewest = min(_FEWEST_A_ROUND, _CELLS_A_BATCH / cells)  # Long samples are too dear to repeat.
    count = int(min(max(len(samples), fewest), _SAMPLES_A_ROUND, 1 + _CELLS_A_ROUND / cells))
    batches = slices(count, int(min(_SAMPLES_A_BATCH, 1 + _CELLS_A_BATCH / cells)))
    symbols_a_class = len(samples.strings.codes) / np.count_nonzero(samples.sizes)
    scarcity = float(SCARCE / max(SCARCE, symbols_a_class)) ** 2
    ends = np.cumsum(samples.weights)
    while True:
        # Evenly spaced draws take each sample in proportion to its weight, with little noise.
        drawn = ends.searchsorted((random.random() + np.arange(count)) * (ends[-1] / count))
        drawn = random.permutation(np.minimum(drawn, len(samples) - 1))
        parts = (samples[np.sort(drawn[batch])] for batch in batches)
        errors = sum(descent.step(_distorted(part, scarcity, random)) for part in parts)
        yield descent.scorer.copy(), errors / count


def _distorted(batch: Labelled, scarcity: float, random: np.random.Generator) -> Labelled:
    """Damage some samples, so that a class with few does not come to rely on all of each."""
    codes, lengths = batch.strings.codes, batch.strings.lengths
    is_swapped = random.random(len(codes)) < scarcity * SWAPPED_SYMBOLS
    codes = np.where(is_swapped, random.permutation(codes), codes)
    is_cut = random.random(len(batch)) < scarcity * CUT_STRINGS
    kept = np.where(is_cut, np.ceil(random.random(len(batch)) * lengths), lengths).astype(np.int64)
    return replace(batch, strings=prefixes(replace(batch.strings, codes=codes), kept))


class _Descent:
    """A scorer that changes in place, and the summed squares of its gradients so far."""

    def __init__(self, scorer: ProfileScorer, samples: Labelled) -> None:
        self.scorer = scorer
        # A word with no samples would only ever lose, so it stays out of the contest.
        self.handicaps = np.where(samples.sizes > 0, 0, -np.inf).astype(np.float32)[:, None]
        self.margins = MARGIN - MARGIN_FOR_RARITY * samples.log_priors
        layout = ProfileLayout.of(scorer.prototypes.strings)
        self.largest_steps = layout.spread(np.full(len(layout.slots), LARGEST_STEP, np.float32), 0)
        self.squares = np.full_like(scorer.profiles.weights, FIRST_SQUARE)

    def step(self, batch: Labelled) -> int:
        """Learn from a batch; return how many of its samples were wrong before."""
        scorer = self.scorer
        truth = (batch.labels, np.arange(len(batch)))
        evidence = scorer.evidence(batch.strings)
        scores = scorer.scores(evidence) + self.handicaps
        errors = int(np.count_nonzero(scores.argmax(axis=0) != batch.labels))
        scores[truth] -= self.margins[batch.labels]
        class_pulls = -softmax(scores, axis=0)
        class_pulls[truth] += 1
        pulls = evidence.shares * class_pulls[scorer.prototypes.labels]

        weights = scorer.profiles.weights
        gradient = self._gradient(batch, pulls)
        _move(weights, gradient, self.squares, self.largest_steps)
        return errors

    def _gradient(self, batch: Labelled, pulls: Array) -> Array:
        """From how hard each sample pulls at each prototype, of shape (prototypes, samples)."""
        by_block = np.pad(pulls, [(0, -len(pulls) % LANES), (0, 0)]).reshape(-1, LANES, len(batch))
        blocks, rows = np.nonzero(np.abs(by_block).sum(axis=1) > SLIGHTEST_PULL)
        comparisons = Comparisons(
            batch.strings.codes, batch.strings.offsets, rows.copy(), blocks.copy()
        )
        return expected_counts(self.scorer.profiles, comparisons, by_block[blocks, :, rows])


@leaf
def _move(weights: Array, gradient: Array, squares: Array, largest_steps: Array) -> None:
    """Take a step in the logs of the weights."""
    for row in range(len(weights)):
        for slot in range(len(largest_steps)):
            slope = gradient[row, slot]
            squares[row, slot] += slope * slope
            step = largest_steps[slot] * slope / np.sqrt(squares[row, slot])
            # Near enough to the exponential, for a small step.
            weights[row, slot] *= np.float32(1) + step * (np.float32(1) + np.float32(0.5) * step)
