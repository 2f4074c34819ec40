"""The learned part of matching a vocabulary: how terms are misheard, and when to believe one."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from stringsom.correction.ranker import Ranker
from stringsom.correction.vocabulary import settings
from stringsom.correction.vocabulary.features import company_of, context_of, features_of
from stringsom.correction.vocabulary.search import Near, TermSearch
from stringsom.metrics.weighted import WeightedLevenshtein
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_type, load

DEFAULTS = Path(__file__).with_name("defaults.model")


class Candidates(NamedTuple):
    """Near matches, their features, and the log odds of each of their two `outcomes`."""

    near: Near
    features: dict[str, Array]
    odds: Array

    def take(self, rows: Array) -> "Candidates":
        """Those at some positions."""
        features = {name: column[rows] for name, column in self.features.items()}
        return Candidates(self.near.take(rows), features, self.odds[rows])

    def judged(self, judge: Ranker) -> "Candidates":
        """With odds that a judge has amended."""
        return self._replace(odds=judge.log_odds(self.features, self.odds))


@dataclass(frozen=True, eq=False)
class TermModel(Saveable):
    """The costs of mishearing each kind of `Speech`, and the networks that judge near matches.

    The `screen` drops the hopeless ones before their context is scored. Each of the `judges`
    amends the odds that the one before it gave.
    """

    mishearing: dict[str, WeightedLevenshtein]
    screen: Ranker
    judges: list[Ranker]

    def candidates(self, search: TermSearch) -> Candidates:
        """The near matches that pass the screen, as all the judges see them."""
        near = search.near(self.mishearing[search.speech.name])
        found = Candidates(near, features_of(search, near), np.zeros((len(near.costs), 2)))
        found = found.judged(self.screen)
        found = found.take(np.flatnonzero(found.odds[:, 0] > settings.LEAST_SCREENED))
        if search.speech.inflects:
            found = found.take(np.flatnonzero(~found.near.are_inflections()))
        found.features.update(context_of(search, found.near))
        found.features.update(company_of(search, found.near, found.odds[:, 0]))
        for judge in self.judges:
            found = found.judged(judge)
        return found

    @classmethod
    def _from_state(cls, state: State) -> Self:
        for name in "letters", "phones":
            checked_type(state["mishearing"][name], WeightedLevenshtein)
        for judge in state["screen"], *state["judges"]:
            checked_type(judge, Ranker)
        return cls(**state)


@cache
def default_model() -> TermModel:
    """The one that comes with the package, as scripts/train_vocabulary.py makes it."""
    model: TermModel = load(DEFAULTS)
    return model
