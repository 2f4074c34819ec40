"""A pair hidden Markov model: the probability of each edit, given its place in the reference."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stringsom.hmm.contexts import Contexts
from stringsom.hmm.events import Events, Sites
from stringsom.hmm.forward import ProfileLayout, Profiles
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed


@dataclass(frozen=True, eq=False, repr=False)
class PairHMM:
    """The parameters, which turn any reference into a profile hidden Markov model."""

    events: Events
    contexts: Contexts
    probabilities: Array  # (contexts, events)
    visits: Array  # (kinds of symbol,): how many events each had in training

    def profile(self, references: Packed, symbols: Array) -> Array:
        """The probability of each edit at each column of `references`, as `forward` has them.

        `symbols` are the R codes, in the references' alphabet, that may be observed. The result
        has the shape (2R + 1, columns).
        """
        layout = ProfileLayout.of(references)
        classes = self.events.classes(references.alphabet)
        profiles = self.profiles(self.sites(layout, classes), classes, symbols)
        return profiles.weights[:, layout.slots]

    def sites(self, layout: ProfileLayout, classes: Array) -> Sites:
        """The context and the symbol of each slot."""
        contexts = layout.spread(self.contexts.of(classes[layout.symbols]), len(self.contexts))
        return Sites(layout.starts, contexts, layout.spread(layout.symbols, -2), layout.size)

    @cached_property
    def weights(self) -> Array:
        """The weight of each event for one symbol, flat, with a last context for padding."""
        padding = np.arange(self.events.count) == self.events.deleted
        return np.vstack([self.probabilities / self.events.members, padding]).ravel()

    def profiles(self, sites: Sites, classes: Array, symbols: Array) -> Profiles:
        """The profiles of the references at `sites`, with rows for the codes `symbols`."""
        weights = self.weights.take(self.events.at(sites, symbols[:, None], classes))
        return Profiles(weights, sites.starts, sites.size)
