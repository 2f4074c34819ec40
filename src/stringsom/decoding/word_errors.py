"""Count word errors, and say how sure it is that one system makes fewer than another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.decoding.nbest import NBest, Rescored
from stringsom.decoding.words import tokenize
from stringsom.errors import InputError, check_limit
from stringsom.metrics.unit.band import bounded_distance
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.symbols.columns import as_list

MAX_ERRORS_A_SENTENCE = 5000


@dataclass(frozen=True)
class Evaluation:
    """Word error rates, from 0 to 1: rescored, of the recognizer's choice, and of the best one.

    `gain` is ``first_wer - wer``. The intervals hold 95%, with utterances as the samples; that of
    the gain is paired. One utterance gives no interval.
    """

    wer: float
    first_wer: float
    oracle_wer: float
    gain: float
    wer_interval: tuple[float, float] | None
    gain_interval: tuple[float, float] | None
    utterances: int
    words: int

    @classmethod
    def of(cls, results: Iterable[Rescored], median: bool = False) -> Self:
        """Measure rescored lists, which need references; with `median`, by their medians."""
        rows = []
        for result in results:
            chosen = [result.median()] if median else []
            texts = [*result.nbest.texts, *chosen]
            errors, words = word_errors([reference_of(result.nbest)], texts, [len(texts)])
            after = errors[-1 if median else result.scores.argmax()]
            oracle = errors[: len(result.nbest)].min()
            rows.append((after, errors[result.nbest.scores.argmax()], oracle, words[0]))
        after, first, oracle, words = np.array(rows, float).reshape(-1, 4).T
        wer, first_wer, oracle_wer = (_rate(errors, words) for errors in (after, first, oracle))
        intervals = rate_interval(after, words), rate_interval(first - after, words)
        return cls(
            wer, first_wer, oracle_wer, first_wer - wer, *intervals, len(rows), int(words.sum())
        )


def word_error_rate(references: Sequence[str], hypotheses: Sequence[str]) -> float:
    """Substituted, inserted and deleted words over reference words. Case and punctuation aside.

    >>> word_error_rate(["Ala ma kota.", "Kot ma Alę."], ["ala ma kot", "kot ma alę i"])
    0.3333333333333333
    """
    references, hypotheses = as_list(references, "references"), as_list(hypotheses, "hypotheses")
    if len(references) != len(hypotheses):
        raise InputError(f"there are {len(references)} references but {len(hypotheses)} hypotheses")
    return _rate(*word_errors(references, hypotheses, [1] * len(references)))


def word_errors(
    references: Sequence[str], hypotheses: Sequence[str], counts: Sequence[int]
) -> tuple[Array, Array]:
    """The errors of each hypothesis and the words of each reference, which has `counts` of them."""
    packed = tokenize([*references, *hypotheses])
    owners = np.repeat(np.arange(len(references)), np.array(counts, np.int64))
    errors = _distances(
        packed.codes, packed.offsets, owners, min(packed.longest, MAX_ERRORS_A_SENTENCE)
    )
    check_limit(int(errors.max(initial=0)), MAX_ERRORS_A_SENTENCE, "a sentence's number of errors")
    return errors, packed.lengths[: len(references)]


def rate_interval(errors: Array, words: Array) -> tuple[float, float] | None:
    """Student's 95% interval of Σ errors / Σ words. Differences in errors give a paired one."""
    from scipy.special import stdtrit

    if len(errors) < 2:
        return None
    rate = _rate(errors, words)
    spread = np.std(errors - rate * words, ddof=1) * len(errors) ** 0.5 / words.sum()
    margin = float(stdtrit(len(errors) - 1, 0.975) * spread)
    return rate - margin, rate + margin


def reference_of(nbest: NBest) -> str:
    """What was really said."""
    if nbest.reference is None:
        raise InputError(f"{nbest.id} has no reference: counting errors needs what was really said")
    return nbest.reference


def _rate(errors: Array, words: Array) -> float:
    if not words.sum():
        raise InputError("there are no reference words to count errors against")
    return float(errors.sum() / words.sum())


@kernel
def _distances(codes: Array, offsets: Array, owners: Array, limit: int) -> Array:
    """From each of the last sentences to its owner among the first."""
    distances = np.empty(len(owners), np.int64)
    for index in range(len(owners)):
        own = len(offsets) - 1 - len(owners) + index
        hypothesis = codes[offsets[own] : offsets[own + 1]]
        reference = codes[offsets[owners[index]] : offsets[owners[index] + 1]]
        distances[index] = bounded_distance(hypothesis, reference, limit, False)
    return distances
