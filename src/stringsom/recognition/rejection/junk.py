"""Tell strings of the kind that a recognizer was trained on from junk, whatever their class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.recognition.samples import Labelled
from stringsom.recognition.settings import (
    JUNK_LOG_ODDS,
    LEAST_LOG_RATIO,
    LENGTH_SPREAD,
    UNSEEN_IN_JUNK,
)
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel
from stringsom.runtime.probabilities import logistic
from stringsom.symbols.packed import Packed

_MOST_KINDS = 256  # The symbols of a larger alphabet share their statistics.


@dataclass(frozen=True, eq=False)
class JunkFilter:
    """A likelihood ratio of the samples' bigrams and lengths against random symbols."""

    kinds: Array  # (symbols + 1,): the row of each symbol, and last that of any unseen one
    log_ratios: Array  # (kinds, kinds): of a symbol, after the one before it
    longest: Array  # (classes,)
    # A blank is what any failure gives, so it tells of a class only as far as that has blanks.
    blanks: Array  # (classes,): their share

    @classmethod
    def of(cls, samples: Labelled) -> Self:
        """Count the bigrams, with Witten and Bell's smoothing."""
        strings = samples.strings
        symbols = len(samples.strings.alphabet)
        unseen = min(symbols, _MOST_KINDS)
        kinds = np.append(np.arange(symbols) % _MOST_KINDS, unseen)
        # The start of a string has the row of unseen symbols, which is otherwise empty.
        after = kinds[strings.codes]
        before = np.roll(after, 1)
        before[strings.offsets[:-1][strings.lengths > 0]] = unseen
        pairs = np.bincount(before * (unseen + 1) + after, minlength=(unseen + 1) ** 2)
        pairs = pairs.reshape(unseen + 1, -1)

        counts = pairs.sum(axis=0) + 1
        counts[unseen] += np.count_nonzero(np.bincount(strings.codes) == 1)  # Good and Turing.
        backoff = np.count_nonzero(pairs, axis=1)[:, None] + 1
        bigrams = (pairs + backoff * counts / counts.sum()) / (pairs.sum(axis=1)[:, None] + backoff)
        bigrams[:, unseen] = counts[unseen] / counts.sum()
        junk = np.append(np.full(unseen, (1 - UNSEEN_IN_JUNK) / max(unseen, 1)), UNSEEN_IN_JUNK)
        longest = np.maximum.reduceat(strings.lengths, samples.offsets[:-1])
        blanks = samples.class_sums(samples.shares * (strings.lengths == 0))
        return cls(kinds, np.maximum(np.log(bigrams / junk), LEAST_LOG_RATIO), longest, blanks)

    def pass_probability(self, strings: Packed, classes: Array) -> Array:
        """The probability that each string is no junk, given the class that fits it best."""
        by_symbols = _sum_ratios(strings.codes, strings.offsets, self.kinds, self.log_ratios)
        overlength = np.log((strings.lengths + 1) / (self.longest[classes] + 1)).clip(0)
        by_length = np.exp(-0.5 * (overlength / LENGTH_SPREAD) ** 2)
        by_length *= np.where(strings.lengths > 0, 1, self.blanks[classes])
        return np.asarray(logistic(by_symbols - JUNK_LOG_ODDS) * by_length)


@kernel
def _sum_ratios(codes: Array, offsets: Array, kinds: Array, log_ratios: Array) -> Array:
    sums = np.zeros(len(offsets) - 1)
    for string in range(len(sums)):
        before = kinds[-1]
        for code in codes[offsets[string] : offsets[string + 1]]:
            kind = kinds[min(code, len(kinds) - 1)]
            sums[string] += log_ratios[before, kind]
            before = kind
    return sums
