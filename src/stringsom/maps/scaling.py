"""Classical scaling on landmarks: vectors for many things, from their distances to a few."""

from typing import NamedTuple

import numpy as np

from stringsom.runtime.arrays import Array

_TINY = 1e-6


class Scaling(NamedTuple):
    """The linear map from squared distances to the landmarks, to coordinates."""

    means: Array  # (landmarks,)
    axes: Array  # (landmarks, dimensions), the one with the widest spread first

    @classmethod
    def of(cls, squares: Array, dimensions: int) -> "Scaling":
        """From the squared distances among the landmarks."""
        products = squares - squares.mean(0)
        products = -0.5 * (products - products.mean(1, keepdims=True))
        spreads, axes = np.linalg.eigh((products + products.T) / 2)
        spreads, axes = spreads[::-1][:dimensions], axes[:, ::-1][:, :dimensions]
        lengths = np.sqrt(np.where(spreads > _TINY, spreads, np.inf))
        return cls(squares.mean(0), -0.5 * (axes - axes.mean(0)) / lengths)

    def place(self, squares: Array) -> Array:
        """A vector for each row of squared distances to the landmarks."""
        return np.asarray((squares - self.means) @ self.axes)
