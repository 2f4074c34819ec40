"""The words' hidden Markov models, and the maps that tell them what each frame sounds like."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from stringsom.audio import settings
from stringsom.audio.augmentation import noise_frames, varied_frames
from stringsom.audio.encoder import encode, encode_varied
from stringsom.audio.segmentation import Takes
from stringsom.audio.sound_map import SoundMap
from stringsom.audio.spectra import Utterance, cepstral_frames
from stringsom.audio.word_models import SILENCE, WordModels, align
from stringsom.errors import InputError, check_limit
from stringsom.recognition.rejection.rejector import Rejector
from stringsom.runtime.arrays import Array
from stringsom.runtime.probabilities import softmax
from stringsom.runtime.progress import track
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type

MAX_STATES = 20_000

_REJECTOR = Rejector(settings.KNOWN_SLOPES, settings.KNOWN_INTERCEPT)


class Hearing(NamedTuple):
    """The probability of each word if the speech is one of them, and the probability that it is."""

    probabilities: Array
    known: float


@dataclass(frozen=True, eq=False)
class AcousticModel(Saveable):
    """A map of spectra and, with an `encoder`, a second map of that model's frames."""

    sizes: Array  # (words,): the number of states of each
    spectral_map: SoundMap
    encoder: str | None = None
    encoder_map: SoundMap | None = None

    @classmethod
    def train(
        cls,
        utterances: list[Utterance],
        words: Array,
        weights: Array,
        encoder: str | None,
        random: np.random.Generator,
        most_copies: int = settings.MOST_COPIES,
    ) -> Self:
        """`words` are numbers from 0, each of which has a take."""
        lengths = np.array([utterance.length for utterance in utterances])
        usual = np.array([np.median(lengths[words == word]) for word in range(words.max() + 1)])
        sizes = np.maximum(np.rint(usual / settings.SPECTRA_A_STATE), settings.FEWEST_STATES)
        models = WordModels(sizes.astype(np.int64))
        check_limit(
            models.state_count, MAX_STATES, "the number of states, 33 a second of each word"
        )

        count = min(settings.COPIES_IN_ALL // len(words), most_copies)
        copies = max(count, settings.FEWEST_COPIES)
        frames = [varied_frames(utterance.powers, copies, random) for utterance in utterances]
        frames.append(noise_frames(settings.NOISES + len(words) // 2, random))
        takes = Takes(frames, np.append(words, SILENCE), np.append(weights, weights.mean()))
        spectral_map = SoundMap.train(takes, models, settings.SPECTRAL_MAP, random)
        if encoder is None:
            return cls(models.sizes, spectral_map)
        frames = [
            encode_varied(encoder, utterance.samples, count)
            for utterance in track(utterances, "Encoding", len(utterances))
        ]
        takes = Takes(frames, words, weights)
        encoder_map = SoundMap.train(takes, models, settings.ENCODER_MAP, random)
        return cls(models.sizes, spectral_map, encoder, encoder_map)

    @cached_property
    def word_models(self) -> WordModels:
        return WordModels(self.sizes)

    def hear(self, utterance: Utterance) -> Hearing:
        """Weigh the words against one another, and the best against speech of no known word."""
        scores, measures = self.measure(utterance)
        known = _REJECTOR.known_probability(measures[None])[0] if utterance.length else 0
        return Hearing(softmax(settings.ODDS_A_FRAME * scores, axis=0), float(known))

    def measure(self, utterance: Utterance) -> tuple[Array, Array]:
        """Each word's log odds a frame, and the measures of fit of the best word."""
        frames = cepstral_frames(utterance.powers[None])[0]
        count = max(utterance.length / settings.SPECTRA_A_FRAME, 4)
        odds = self.spectral_map.odds(frames)
        scores = self._scores(odds) / count
        if self.encoder and self.encoder_map:
            encoded = encode(self.encoder, utterance.samples)
            if encoded.shape[1] != len(self.encoder_map.origin):
                raise InputError(f"{self.encoder!r} is no longer the encoder that training had")
            second = self._scores(self.encoder_map.odds(encoded)) / count
            scores += settings.ENCODER_SHARE * (second - scores)

        best = int(scores[:-1].argmax())
        lead = max(scores[best] - np.delete(scores, best).max(), 0)
        states = self.word_models.states(best)
        states = states[align(odds[:, states])]
        is_speech = (states != SILENCE) | (states == SILENCE).all()
        nearness = self.spectral_map.log_densities(frames[is_speech], states[is_speech]).mean()
        # A piece of another word often sounds like the whole of a known one, said too quickly.
        usual = settings.SPECTRA_A_STATE * self.sizes[best] / settings.SPECTRA_A_FRAME
        pace = np.log(min(count / usual, settings.SLOWEST_PACE))
        contrast = np.log(min(utterance.contrast, settings.ENOUGH_CONTRAST))
        return scores[:-1], np.array([scores[best], nearness, np.sqrt(lead), pace, contrast])

    def _scores(self, odds: Array) -> Array:
        """The log odds of each word and, last, of silence throughout."""
        silence = np.log(odds[:, SILENCE]).sum()
        return np.append(self.word_models.scores(odds), silence).astype(np.float64)

    @classmethod
    def _from_state(cls, state: State) -> Self:
        model = cls(**state)
        checked_array(model.sizes, np.int64, [None], 1, MAX_STATES)
        maps = [checked_type(model.spectral_map, SoundMap)]
        checked_array(maps[0].origin, np.float32, [settings.CEPSTRA * len(settings.CONTEXT)])
        if model.encoder is not None:
            checked_type(model.encoder, str)
            maps.append(checked_type(model.encoder_map, SoundMap))
        if not len(model.sizes) or {len(each.priors) for each in maps} != {model.sizes.sum() + 1}:
            raise ValueError("the maps do not fit the words' states")
        return model
