"""A trained recognizer of spoken commands: what it hears in recordings."""

from typing import Any, Self

import numpy as np

from stringsom.audio import spotting
from stringsom.audio.acoustic_model import AcousticModel
from stringsom.audio.phones import transcribe
from stringsom.audio.recordings import (
    Recording,
    as_recording,
    as_recordings,
    read_samples,
    stream,
)
from stringsom.audio.settings import MARGIN
from stringsom.audio.sound_map import SoundMap
from stringsom.audio.spectra import SPECTRA_A_SECOND, Utterance, cepstral_frames
from stringsom.errors import InputError, check_confidence, check_count
from stringsom.recognition.recognizer import Recognizer
from stringsom.recognition.results import Explanation, Ranking
from stringsom.recognition.spotting import Find
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track
from stringsom.storage.model_file import State, checked_type
from stringsom.storage.trained import Trained

MAX_SPEECH_SECONDS = 15


class Listener(Trained):
    """All that a `VoiceRecognizer` does once it is trained."""

    rate: float | None = None
    classes_: Array
    phones_: Recognizer
    held_out_error_: float | None
    _model: AcousticModel
    _lexicon: dict[Any, list[tuple[Any, float]]]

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
        k = check_count(k, "k")
        min_confidence = check_confidence(min_confidence)
        probabilities, known = self._hear(X)
        words = np.argsort(-probabilities, axis=1, kind="stable")[:, :k]
        confidences = np.take_along_axis(probabilities, words, axis=1) * known[:, None]
        return Ranking(self.classes_[words], confidences, confidences[:, 0] >= min_confidence)

    def spot(self, recording: Any, min_confidence: float = 0.5) -> list[Find]:
        """The commands within one recording of any length, in their order; times are in seconds.

        The time taken is proportional to the length, and memory does not grow with it.
        """
        self._check_fitted()
        blocks = stream(as_recording(recording, self.rate))
        words = self.classes_.tolist()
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
        speech = speech_in(as_recording(recording, self.rate))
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
            probabilities[row], known[row] = self._model.hear(speech_in(recording))
        return probabilities, known

    @classmethod
    def _from_state(cls, state: State) -> Self:
        model = cls._with_params(state["params"])
        model._model = checked_type(state["model"], AcousticModel)
        model.classes_ = checked_type(state["classes"], np.ndarray)
        if model.classes_.shape != model._model.sizes.shape:
            raise ValueError("the classes do not fit the words' models")
        model.phones_ = checked_type(state["phones"], Recognizer)
        model._lexicon = checked_type(state["lexicon"], dict)
        model.held_out_error_ = state["held_out_error"] and float(state["held_out_error"])
        return model


def speech_in(recording: Recording) -> Utterance:
    """Speech or noise that goes on for too long is no command, and its start shows that."""
    speech = Utterance.within(read_samples(recording))
    length = min(speech.length, (MAX_SPEECH_SECONDS + 1) * SPECTRA_A_SECOND)
    return speech.cut(MARGIN, MARGIN + length, kept=MARGIN)
