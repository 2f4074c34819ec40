"""The recognizer of spoken commands, as a scikit-learn classifier."""

import os
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from stringsom.audio.acoustic_model import AcousticModel
from stringsom.audio.encoder import load_encoder
from stringsom.audio.lexicon import checked_pronunciations
from stringsom.audio.listener import MAX_SPEECH_SECONDS, Listener, speech_in
from stringsom.audio.phones import transcribe
from stringsom.audio.recordings import (
    Recording,
    as_recordings,
    name_of,
)
from stringsom.audio.settings import TRIAL_COPIES
from stringsom.audio.spectra import SPECTRA_A_SECOND, Utterance
from stringsom.errors import check_limit
from stringsom.maps.estimator import StringEstimator, one_column
from stringsom.recognition.lvq import StringLVQ
from stringsom.recognition.training_set import Dictionary, TrainingSet, listed
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track
from stringsom.storage.atomic import PathLike
from stringsom.storage.model_file import State
from stringsom.symbols.columns import Seed, check_labels, random_generator


class VoiceRecognizer(ClassifierMixin, StringEstimator, Listener):  # type: ignore[misc]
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
        recordings = as_recordings(X, self.rate)
        encoder = self._checked_encoder()
        data = TrainingSet.of([()] * len(recordings), one_column(y), sample_weight)
        numbers = None if groups is None else check_labels(groups, len(recordings), "groups")[1]
        takes = [_take_in(recordings[row]) for row in track(data.rows, "Reading", len(data.rows))]
        random = random_generator(self.random_state)
        self._model = AcousticModel.train(takes, data.labels, data.weights, encoder, random)
        self.held_out_error_ = _trial_error(takes, data, data.held_out(numbers), encoder, random)

        phones = transcribe(recordings, self.n_jobs)
        words = data.classes.tolist()
        entries = listed(self.dictionary) or {}
        taught = {word: entries[word] for word in words if word in entries}
        of_phones = StringLVQ(dictionary=taught, random_state=random, n_jobs=self.n_jobs)
        self.phones_ = of_phones.fit(phones, y, sample_weight, groups)
        heard = TrainingSet.of(phones, one_column(y), sample_weight, entries)
        self._lexicon = checked_pronunciations(of_phones, heard, recordings)
        self.classes_ = data.classes
        return self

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


def _take_in(recording: Recording) -> Utterance:
    speech = speech_in(recording)
    what = f"{name_of(recording)}: the length of its speech in s"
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
