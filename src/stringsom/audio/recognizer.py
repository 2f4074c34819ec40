"""The recognizer of spoken commands, as a scikit-learn classifier."""

import os
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from stringsom.audio import spotting
from stringsom.audio.acoustic_model import AcousticModel
from stringsom.audio.encoder import load_encoder
from stringsom.audio.lexicon import checked_pronunciations
from stringsom.audio.phones import transcribe
from stringsom.audio.recordings import (
    Recording,
    as_recording,
    as_recordings,
    name_of,
    read_samples,
    stream,
)
from stringsom.audio.settings import MARGIN, TRIAL_COPIES
from stringsom.audio.sound_map import SoundMap
from stringsom.audio.spectra import SPECTRA_A_SECOND, Utterance, cepstral_frames
from stringsom.errors import InputError, check_confidence, check_count, check_limit
from stringsom.maps.estimator import StringEstimator, one_column
from stringsom.recognition.lvq import StringLVQ
from stringsom.recognition.results import Explanation, Ranking
from stringsom.recognition.spotting import Find
from stringsom.recognition.training_set import Dictionary, TrainingSet, listed
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track
from stringsom.storage.atomic import PathLike
from stringsom.storage.model_file import State, checked_type
from stringsom.symbols.columns import Seed, check_labels, random_generator

MAX_SPEECH_SECONDS = 15


class VoiceRecognizer(ClassifierMixin, StringEstimator, saved_as="audio.VoiceRecognizer"):  # type: ignore[misc]
    """Recognize spoken commands in any language from a few takes of each (the extra ``audio``).

    A self-organizing map turns speech into a string of sounds, which a hidden Markov model of each
    word reads. A recording is a path, a pair (samples, rate) or, with `rate`, an array.

    Parameters
    ----------
    encoder : name on Hugging Face or folder, optional
        A pretrained speech model, such as "facebook/wav2vec2-base-960h", whose frames get a second
        map (the extra ``neural``). It is slower, and errs less on new speakers. A saved recognizer
        holds only its name.
    dictionary : mapping from a word to a list of phone strings, optional
        The pronunciations that `pronunciations` starts from. Recognition does not use them.
    rate : float, optional
        The sample rate of arrays that come without one.
    random_state, n_jobs
        `n_jobs` processes transcribe the takes.

    Attributes
    ----------
    classes_ : (words,)
    map_ : SoundMap, the map of spectra
    phones_ : StringLVQ, trained on the phones that pocketsphinx heard in the takes
    held_out_error_ : the error on takes or groups that a trial run left out, or None

    Examples
    --------
    >>> model = VoiceRecognizer().fit(["up/1.wav", "go/1.wav"], ["up", "go"])  # doctest: +SKIP
    >>> model.predict([(samples, 44_100)])  # doctest: +SKIP
    array(['go'], dtype='<U2')
    """

    def __init__(
        self,
        encoder: PathLike | None = None,
        *,
        dictionary: Dictionary | None = None,
        rate: float | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.encoder = encoder
        self.dictionary = dictionary
        self.rate = rate
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Train on the recordings `X`, each of one command, and their words `y`.

        With `groups`, such as speakers, `held_out_error_` is for groups that training has not seen.
        """
        recordings, encoder = as_recordings(X, self.rate), self._checked_encoder()
        data = TrainingSet.of([()] * len(recordings), one_column(y), sample_weight)
        numbers = None if groups is None else check_labels(groups, len(recordings), "groups")[1]
        takes = [_take_in(recordings[row]) for row in track(data.rows, "Reading", len(data.rows))]
        random = random_generator(self.random_state)
        self._model = AcousticModel.train(takes, data.labels, data.weights, encoder, random)
        self.held_out_error_ = _trial_error(takes, data, data.held_out(numbers), encoder, random)

        phones = transcribe(recordings, self.n_jobs)
        words, entries = data.classes.tolist(), listed(self.dictionary) or {}
        taught = {word: entries[word] for word in words if word in entries}
        self.phones_ = StringLVQ(dictionary=taught, random_state=random, n_jobs=self.n_jobs)
        self.phones_.fit(phones, y, sample_weight, groups)
        heard = TrainingSet.of(phones, one_column(y), sample_weight, entries)
        self._lexicon = checked_pronunciations(self.phones_, heard, recordings)
        self.classes_ = data.classes
        return self

    def predict(self, X: Any) -> Array:
        """The likeliest word of each recording, even if that is silence: see `top`."""
        return self.top(X).labels[:, 0]

    def predict_proba(self, X: Any) -> Array:
        """The probability of each of `classes_`, if it is one of them: (recordings, words)."""
        return self._hear(X)[0]

    def top(self, X: Any, k: int = 1, min_confidence: float = 0.0) -> Ranking:
        """The `k` likeliest words of each recording, with the probability that each is right.

        That allows for other words, noise and silence. One below `min_confidence` is not accepted.
        """
        k, min_confidence = check_count(k, "k"), check_confidence(min_confidence)
        probabilities, known = self._hear(X)
        words = np.argsort(-probabilities, axis=1, kind="stable")[:, :k]
        confidences = np.take_along_axis(probabilities, words, axis=1) * known[:, None]
        return Ranking(self.classes_[words], confidences, confidences[:, 0] >= min_confidence)

    def spot(self, recording: Any, min_confidence: float = 0.5) -> list[Find]:
        """The commands within one recording of any length, in their order; times are in seconds.

        The time taken is proportional to the length, and memory does not grow with it.
        """
        self._check_fitted()
        blocks, words = stream(as_recording(recording, self.rate)), self.classes_.tolist()
        finds = spotting.spot(self._model, blocks, check_confidence(min_confidence))
        return [find._replace(prediction=words[find.prediction]) for find in finds]

    def explain(self, recording: Any, label: Any = None) -> Explanation:
        """The decision on one recording, or on `label`, with its phones against that word's."""
        ranking = self.top([recording], len(self.classes_))
        confidences = dict(
            zip(ranking.labels[0].tolist(), ranking.probabilities[0].tolist(), strict=True)
        )
        label = next(iter(confidences)) if label is None else label
        if label not in confidences:
            raise InputError(f"{label!r} is not one of the recognizer's classes")
        by_phones = self.phones_.explain(transcribe([recording], rate=self.rate)[0], label)
        confidence = confidences.pop(label)
        rival = next(iter(confidences.items()), (None, 0.0))
        return Explanation(label, confidence, by_phones.prototype, by_phones.edits, *rival)

    def units(self, recording: Any) -> Array:
        """The speech in one recording as a string of units of `map_`, fifty a second."""
        speech = _speech_in(as_recording(recording, self.rate))
        return np.asarray(self.map_.posteriors(cepstral_frames(speech.powers[None])[0]).argmax(1))

    def pronunciations(self) -> dict[Any, list[tuple[Any, float]]]:
        """A lexicon: all of `dictionary`, and variants that helped pocketsphinx on the takes."""
        self._check_fitted()
        return self._lexicon

    @property
    def map_(self) -> SoundMap:
        self._check_fitted()
        return self._model.spectral_map

    @property
    def unit_votes_(self) -> Array:
        """The probability of each word and, last, of silence at each unit: (units, words + 1)."""
        return np.add.reduceat(self.map_.votes, self._model.word_models.offsets, axis=1)

    def _hear(self, X: Any) -> tuple[Array, Array]:
        self._check_fitted()
        recordings = as_recordings(X, self.rate)
        probabilities = np.empty((len(recordings), len(self.classes_)))
        known = np.empty(len(recordings))
        for row, recording in enumerate(track(recordings, "Recognizing", len(recordings))):
            probabilities[row], known[row] = self._model.hear(_speech_in(recording))
        return probabilities, known

    def _checked_encoder(self) -> str | None:
        if self.encoder is None:
            return None
        folder = Path(self.encoder).expanduser()
        name = os.fspath(folder.resolve() if folder.is_dir() else self.encoder)
        load_encoder(name)
        return name

    def _state(self) -> State:
        params = self._params_state()
        own = {"encoder": self._model.encoder, "dictionary": listed(self.dictionary)}
        return {
            "params": params | own,
            "classes": self.classes_,
            "model": self._model,
            "phones": self.phones_,
            "lexicon": self._lexicon,
            "held_out_error": self.held_out_error_,
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        model = cls(**state["params"])
        model._model = checked_type(state["model"], AcousticModel)
        model.classes_ = checked_type(state["classes"], np.ndarray)
        if model.classes_.shape != model._model.sizes.shape:
            raise ValueError("the classes do not fit the words' models")
        model.phones_ = checked_type(state["phones"], StringLVQ)
        model._lexicon = checked_type(state["lexicon"], dict)
        model.held_out_error_ = state["held_out_error"] and float(state["held_out_error"])
        return model


def _speech_in(recording: Recording) -> Utterance:
    """Speech or noise that goes on for too long is no command, and its start shows that."""
    speech = Utterance.within(read_samples(recording))
    length = min(speech.length, (MAX_SPEECH_SECONDS + 1) * SPECTRA_A_SECOND)
    return speech.cut(MARGIN, MARGIN + length, kept=MARGIN)


def _take_in(recording: Recording) -> Utterance:
    speech, what = _speech_in(recording), f"{name_of(recording)}: the length of its speech in s"
    seconds = speech.length // SPECTRA_A_SECOND
    check_limit(seconds, MAX_SPEECH_SECONDS, f"{what}, at least,", "A take is one command.")
    return speech


def _trial_error(
    takes: list[Utterance],
    data: TrainingSet,
    is_held: Array,
    encoder: str | None,
    random: np.random.Generator,
) -> float | None:
    if not is_held.any():
        return None
    kept, held = np.flatnonzero(~is_held), np.flatnonzero(is_held)
    parts = [takes[row] for row in kept], data.labels[kept], data.weights[kept]
    trial = AcousticModel.train(*parts, encoder, random, TRIAL_COPIES)
    heard = [trial.hear(takes[row]).probabilities.argmax() for row in held]
    return float(np.average(heard != data.labels[held], weights=data.weights[held]))
