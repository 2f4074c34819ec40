"""A small neural network that judges each plausible change by all of its features."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from stringsom.correction import settings
from stringsom.runtime.arrays import Array
from stringsom.runtime.probabilities import logistic
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type

_FURTHEST = 6.0  # In standard deviations.


@dataclass(frozen=True, eq=False)
class Ranker(Saveable):
    """One hidden layer, whose two outputs correct given log odds of a change and of none."""

    names: list[str]
    scaling: Array
    inner: Array
    outer: Array

    @classmethod
    def fit(
        cls,
        features: Mapping[str, Array],
        targets: Array,
        priors: Array,
        units: int = settings.UNITS,
        decay: float = settings.DECAY,
        steps: int = settings.STEPS,
    ) -> Self:
        """Learn what to add to the (changes, 2) log odds `priors`, to predict such `targets`."""
        from scipy.optimize import minimize

        table = np.column_stack([*features.values()]).astype(np.float32)
        scaling = np.array([table.mean(0), table.std(0).clip(0.1)])
        inputs = _standardised(table, scaling)
        priors, width = priors.astype(np.float32), inputs.shape[1]
        random = np.random.default_rng(0)

        def unpack(flat: Array) -> tuple[Array, Array]:
            inner, outer = np.split(flat.astype(np.float32), [width * units])
            return inner.reshape(width, units), outer.reshape(width + units, -1)

        def loss(flat: Array) -> tuple[float, Array]:
            inner, outer = unpack(flat)
            hidden = np.tanh(inputs @ inner)
            odds = priors + inputs @ outer[:width] + hidden @ outer[width:]
            excess = logistic(odds) - targets
            back = inputs.T @ (excess @ outer[width:].T * (1 - hidden**2))
            slopes = np.r_[back.ravel(), (inputs.T @ excess).ravel(), (hidden.T @ excess).ravel()]
            surprise = (np.logaddexp(0, odds) - targets * odds).sum(dtype=np.float64)
            return surprise + decay * flat @ flat, slopes + 2 * decay * flat

        start = np.r_[random.normal(0, width**-0.5, width * units), np.zeros((width + units) * 2)]
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": steps})
        return cls(list(features), scaling, *unpack(found.x))

    def log_odds(self, features: Mapping[str, Array], priors: Array) -> Array:
        """(changes, 2): that each is right, and that the heard words are."""
        table = np.column_stack([features.get(name, np.zeros(len(priors))) for name in self.names])
        inputs = _standardised(table, self.scaling)
        return np.asarray(priors + np.c_[inputs, np.tanh(inputs @ self.inner)] @ self.outer)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        width = len([checked_type(name, str) for name in state["names"]])
        checked_array(state["scaling"], np.float32, [2, width])
        units = checked_array(state["inner"], np.float32, [width + 1, None]).shape[1]
        checked_array(state["outer"], np.float32, [width + 1 + units, 2])
        return cls(**state)


def _standardised(table: Array, scaling: Array) -> Array:
    scaled = ((table - scaling[0]) / scaling[1]).clip(-_FURTHEST, _FURTHEST)
    return np.column_stack([scaled, np.ones(len(table), scaled.dtype)])
