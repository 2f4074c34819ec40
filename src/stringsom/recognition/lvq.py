"""The recognizer, as a scikit-learn classifier."""

import math
from dataclasses import astuple, replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, clone

from stringsom.averages.generalized import POWERS
from stringsom.errors import (
    InputError,
    InputTypeError,
    check_choice,
    check_count,
)
from stringsom.maps.estimator import StringEstimator, one_column
from stringsom.maps.string_som import StringSOM
from stringsom.recognition.learned import learn
from stringsom.recognition.lexicon import Pronunciations, as_pronunciations, select_by_strings
from stringsom.recognition.nearest import ODDS_AN_EDIT, NearestScorer
from stringsom.recognition.paper import train_like_the_paper
from stringsom.recognition.reach import reach_of
from stringsom.recognition.recognizer import Recognizer
from stringsom.recognition.rejection.verification import Trial, Verifier
from stringsom.recognition.results import History
from stringsom.recognition.samples import Labelled
from stringsom.recognition.scorer import PrototypeScorer
from stringsom.recognition.seeding import UNIT_COSTS, units_of
from stringsom.recognition.training_set import Dictionary, Plan, TrainingSet, listed
from stringsom.storage.model_file import State
from stringsom.symbols.columns import Seed, check_labels, random_generator
from stringsom.symbols.packing import Strings, pack
from stringsom.symbols.states import step_names

METHODS = ("learned", "paper", "dictionary")

_SAMPLES_A_PROTOTYPE = 10
_MOST_UNITS = 600
_MOST_TESTED = 5000


class StringLVQ(ClassifierMixin, StringEstimator, Recognizer):  # type: ignore[misc]
    """Recognize strings by a small dictionary of readable reference strings.

    Training and recognition take time in proportion to strings × prototypes × both their lengths.

    Parameters
    ----------
    method : "learned", "paper" or "dictionary"
        "learned" learns the prototypes, their number and their edit costs together. "paper" trains
        and labels a map, and fine-tunes its prototypes by LVQ at unit costs. "dictionary" uses
        `dictionary` as it is, at unit costs.
    dictionary : mapping from a label to a list of strings, optional
        Prototypes to start from. Its words need no samples.
    som : StringSOM, optional
        A map to start from. If it is not trained yet, a copy of it is.
    max_prototypes : int, optional
        For "learned"; by default one for ten samples. Each class gets one, and training starts
        from all of a dictionary's entries, whatever this says.
    rounds : int, optional
        Rounds of LVQ, by default as many as help. With 0, "paper" is the labelled map itself.
    average, shape
        The map of "paper", as in `StringSOM`.
    random_state, n_jobs
        The same seed gives the same recognizer on any number of threads.

    Attributes
    ----------
    classes_ : (classes,)
    prototypes_ : list of strings, class by class
    prototype_labels_, prototype_weights_ : (prototypes,), its class and its share of that class
    metric_ : the `EditModel` of the errors that all prototypes share, or unit costs
    som_ : the map that training started from, or None
    history_ : History

    Examples
    --------
    >>> from stringsom import garble
    >>> strings = garble("HELSINKI", 8, 0.3) + garble("TAMPERE", 8, 0.3)
    >>> lvq = StringLVQ().fit(strings, ["Helsinki"] * 8 + ["Tampere"] * 8)
    >>> lvq.prototypes_, lvq.predict(["HLSNK", "TMPR"]).tolist()
    (['HELSINKI', 'TAMPERE'], ['Helsinki', 'Tampere'])
    """

    def __init__(
        self,
        method: str = "learned",
        *,
        dictionary: Dictionary | None = None,
        som: StringSOM | None = None,
        max_prototypes: int | None = None,
        rounds: int | None = None,
        average: str = "median",
        shape: tuple[int, int] = (9, 9),
        random_state: Seed = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.method = method
        self.dictionary = dictionary
        self.som = som
        self.max_prototypes = max_prototypes
        self.rounds = rounds
        self.average = average
        self.shape = shape
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def from_dictionary(cls, dictionary: Dictionary, n_jobs: int | None = -1) -> Self:
        """A conventional dictionary as a recognizer: the nearest entry wins, at unit costs."""
        return cls("dictionary", dictionary=dictionary, n_jobs=n_jobs).fit([], [])

    def fit(self, X: Strings, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Train on the strings `X` and their labels `y`.

        Weights count as repetitions. With `groups`, such as speakers, the settings and the
        probabilities are fitted for groups that training has not seen.
        """
        self._check_settings()
        strings = pack(X)
        if steps := step_names(X):
            self.metadata["steps"] = steps
        is_trained = hasattr(self.som, "grid_")
        alphabet = self.som.alphabet_ if self.som is not None and is_trained else None
        data = TrainingSet.of(strings, one_column(y), sample_weight, self.dictionary, alphabet)
        if groups is not None:
            groups = check_labels(groups, len(strings), "groups")[1]
        if self.method == "dictionary" or not strings:
            return self._fit_dictionary(data)
        has_own_seeds = self.method == "learned" and self.som is None
        reach = reach_of(data.samples() + data.dictionary) if has_own_seeds else None
        data = data.within(reach)
        som = self.som if is_trained else self._train_map(data)
        samples, is_held = data.samples(), data.held_out(groups)
        units = samples[:0] if som is None else units_of(som, samples).merged()
        most = self.max_prototypes or len(samples) // _SAMPLES_A_PROTOTYPE
        random = random_generator(self.random_state)
        plan = Plan(data.dictionary, units, most, self.rounds, random, self.n_jobs)
        split = data.samples(~is_held), data.samples(is_held)
        scorer: PrototypeScorer
        trial: Trial | None
        if som is not None and self.method == "paper":
            scorer, history, trial = train_like_the_paper(samples, *split, plan, som)
        else:
            scorer, history, trial = learn(*split, plan)
        verifier, error = Verifier.fit(scorer, samples, trial, som)
        history = replace(history, held_out_error=error)
        return self._set_fitted(data.classes, scorer, verifier, som, history, reach)

    def pronunciations(self) -> Pronunciations:
        """A lexicon for another decoder: each label's strings and their probabilities.

        It has all of `dictionary`, the likeliest prototype of each other label, and those further
        prototypes that are well supported and not confusable. An empty string is left out.
        """
        self._check_fitted()
        samples = self._verifier.exemplars if self._verifier.has_samples else None
        entries = select_by_strings(self._entries(), self._scorer.prototypes, samples)
        return as_pronunciations(entries, self.classes_)

    def to_map(self) -> StringSOM:
        """The map that training started from, or else a new one of the labelled prototypes."""
        self._check_fitted()
        if isinstance(self.som_, StringSOM):
            return self.som_
        units = min(len(self.prototypes_), _MOST_UNITS)
        columns = math.ceil(math.sqrt(1.3 * units))
        som = StringSOM((columns, math.ceil(units / columns)), n_jobs=self.n_jobs)
        return som.fit(self.prototypes_, self.prototype_labels_)

    def _entries(self) -> Labelled:
        """The user's dictionary, with the model's numbers for its symbols and words."""
        entries = listed(self.dictionary) or {}
        numbers = {word: number for number, word in enumerate(self.classes_.tolist())}
        strings = self._pack([string for each in entries.values() for string in each])
        labels = np.array([numbers[word] for word, each in entries.items() for _ in each], np.int64)
        return Labelled.by_class(strings, labels, np.ones(len(labels)), len(numbers))

    def _check_settings(self) -> None:
        check_choice(self.method, METHODS, "method")
        check_choice(self.average, tuple(POWERS), "average")
        if self.max_prototypes is not None:
            check_count(self.max_prototypes, "max_prototypes")
        if self.rounds is not None:
            check_count(self.rounds, "rounds", minimum=0)
        if not isinstance(self.som, StringSOM | None):
            raise InputTypeError(f"som must be a StringSOM, not {type(self.som).__name__}")
        if self.method == "dictionary" and not self.dictionary:
            raise InputError("the method 'dictionary' needs a dictionary with some words")

    def _train_map(self, data: TrainingSet) -> StringSOM | None:
        if self.som is not None:
            som: StringSOM = clone(self.som)
        elif self.method == "paper":
            som = StringSOM(self.shape, self.average, method="paper")
            som.set_params(random_state=self.random_state, n_jobs=self.n_jobs)
        else:
            return None
        return som.fit(data.strings, data.classes[data.labels], data.weights)

    def _fit_dictionary(self, data: TrainingSet) -> Self:
        """Samples of the dictionary's words, if there are any, only calibrate the probabilities."""
        is_word = data.dictionary.sizes > 0
        numbers, count = np.cumsum(is_word) - 1, int(is_word.sum())
        entries, samples = (
            replace(rows, labels=numbers[rows.labels], class_count=count)
            for rows in (data.dictionary, data.samples(is_word[data.labels]))
        )
        held = samples[:: 1 + len(samples) // _MOST_TESTED]
        scorer = NearestScorer(entries, UNIT_COSTS, ODDS_AN_EDIT).calibrated(held)
        verifier, error = Verifier.fit(scorer, held[:0], Trial(scorer, held[:0], held), None)
        history = History(held_out_error=error)
        return self._set_fitted(data.classes[is_word], scorer, verifier, None, history)

    def _state(self) -> State:
        return {
            "params": {
                **self._params_state(),
                "dictionary": listed(self.dictionary),
                "som": self.som is not None,
            },
            "classes": self.classes_,
            "scorer": self._scorer,
            "verifier": self._verifier,
            "som": self.som_,
            "reach": self._reach,
            "history": astuple(self.history_),
        }
