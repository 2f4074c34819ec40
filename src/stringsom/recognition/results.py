"""What a recognizer tells about its training and its decisions."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from stringsom.metrics.alignment import Alignment
from stringsom.runtime.arrays import Array


@dataclass(frozen=True, eq=False)
class History:
    """Error rates from 0 to 1 in each round of LVQ, from the first, and how many rounds were kept.

    Where samples were held out to choose that number, both curves are of that trial run. The
    default method distorts a very small training set as it goes, which raises its training error.
    `held_out_error` is the trial's in the end, or None if no samples could be held out.
    """

    training_error: Array = field(default_factory=lambda: np.empty(0))
    validation_error: Array = field(default_factory=lambda: np.empty(0))
    rounds: int = 0
    held_out_error: float | None = None


@dataclass(frozen=True, eq=False)
class Ranking:
    """The likeliest classes of each string, best first, and the probability that each is right.

    What the probabilities of all classes leave of 1 is that of an unknown class.
    """

    labels: Array  # (strings, k)
    probabilities: Array  # (strings, k)
    accepted: Array  # (strings,): whether the best reaches the least confidence that was asked for


@dataclass(frozen=True)
class Explanation:
    """Why a string is taken for `label`: the prototype that fits it best, and the edits between.

    `rival` is the likeliest other class, or None if there is no other.
    """

    label: Any
    probability: float
    prototype: Any
    edits: Alignment
    rival: Any
    rival_probability: float

    def __str__(self) -> str:
        heading = f"{self.label} ({self.probability:.1%})"
        if self.rival is not None:
            heading += f", against {self.rival} ({self.rival_probability:.1%})"
        names = ("observed ", "         ", "prototype")
        rows = zip(names, str(self.edits).split("\n", 2), strict=True)
        return "\n".join([heading, *(f"{name}  {row}".rstrip() for name, row in rows)])
