"""What a source of candidates offers the decoder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from stringsom.correction.text.letters import letters_of
from stringsom.correction.text.words import phrases_of
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed


@dataclass(frozen=True, eq=False)
class Proposals:
    """Replacements: ``texts[i]`` for the words ``starts[i]:stops[i]``, which are at least one.

    `odds` are natural-log odds against the words as heard, whatever their context.
    """

    starts: Array
    stops: Array
    texts: list[str]
    odds: Array
    features: Mapping[str, Array] = field(default_factory=dict)

    @classmethod
    def concatenate(cls, parts: Sequence["Proposals"]) -> "Proposals":
        """Those of several sources. A feature that a source lacks is 0."""
        names = dict.fromkeys(name for part in parts for name in part.features)
        nothing = np.zeros(0, np.int64)
        return cls(
            np.concatenate([nothing, *(part.starts for part in parts)]),
            np.concatenate([nothing, *(part.stops for part in parts)]),
            [text for part in parts for text in part.texts],
            np.concatenate([np.zeros(0), *(part.odds for part in parts)]),
            {
                name: np.concatenate([p.features.get(name, np.zeros(len(p))) for p in parts])
                for name in names
            },
        )

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def phrases(self) -> Packed:
        """The words of the texts, as numbers."""
        return phrases_of(self.texts)

    @cached_property
    def spelled(self) -> tuple[Array, Array]:
        """The letters of the texts, and the (start, stop) of each with a space on either side."""
        letters = letters_of("".join(f" {text} \n" if text else " \n" for text in self.texts))
        stops = np.flatnonzero(letters == ord("\n"))
        return letters, np.column_stack([np.r_[0, stops + 1][:-1], stops])

    @cached_property
    def distinct_spans(self) -> tuple[Array, Array]:
        """One proposal for each distinct span, and the number among those of each one's span."""
        keys = self.starts * (self.stops.max(initial=0) + 1) + self.stops
        return np.unique(keys, return_index=True, return_inverse=True)[1:]

    def sums(self, values: Array) -> Array:
        """Add up a value for each word over the span of each proposal."""
        totals = np.r_[0, values.cumsum()]
        return np.asarray(totals[self.stops] - totals[self.starts])

    def take(self, rows: Array) -> "Proposals":
        """Those at some positions."""
        texts = list(map(self.texts.__getitem__, rows.tolist()))
        features = {name: column[rows] for name, column in self.features.items()}
        return Proposals(self.starts[rows], self.stops[rows], texts, self.odds[rows], features)
