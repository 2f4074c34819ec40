"""The maximisation step that all the models share: probabilities from expected counts.

Each estimate is the mean of a Dirichlet posterior, whose prior is the estimate of something more
general: a shorter context, all symbols together, or all prototypes together.
"""

import numpy as np

from stringsom.runtime.arrays import Array

_ROWS_TO_JUDGE_BY = 400
_STRENGTHS = 2.0 ** np.arange(0, 15)


def normalised(counts: Array, axis: int = -1) -> Array:
    """Shares that add up to 1 along `axis`, or are all 0."""
    shares: Array = counts / np.maximum(counts.sum(axis, keepdims=True), 1e-30)
    return shares


def smoothed(counts: Array, prior: Array, strength: float | None = None, axis: int = -1) -> Array:
    """Probabilities along `axis`, where those of `prior` count as `strength` observations.

    Without a strength it takes the one under which the counts are likeliest (empirical Bayes), so
    the prior prevails unless the counts really differ from it.
    """
    if strength is None:
        rows = (
            np.moveaxis(table, axis, -1).reshape(-1, counts.shape[axis])
            for table in (counts, prior)
        )
        strength = _likeliest_strength(*rows) if counts.any() else 1.0
    return normalised(counts + strength * prior, axis)


def _likeliest_strength(counts: Array, prior: Array) -> float:
    from scipy.special import gammaln

    some = slice(None, None, 1 + len(counts) // _ROWS_TO_JUDGE_BY)
    is_seen = (counts[some] > 0.01) & (prior[some] > 0)
    seen, expected = counts[some][is_seen], prior[some][is_seen]
    seen_totals = np.where(is_seen, counts[some], 0).sum(axis=1)

    def evidence(strength: float) -> float:
        events = gammaln(seen + strength * expected) - gammaln(strength * expected)
        return float(events.sum() - (gammaln(seen_totals + strength) - gammaln(strength)).sum())

    return float(max(_STRENGTHS, key=evidence))
