"""Short-time spectra, the speech within them, and the cepstral frames that a map is given."""

from typing import NamedTuple, Self

import numpy as np

from stringsom.audio import settings
from stringsom.audio.recordings import RATE
from stringsom.errors import import_extra
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel

SPECTRA_A_SECOND = 100
HOP = RATE // SPECTRA_A_SECOND

_SMOOTHED_SPECTRA = 5
_FAINTEST = 1e-6  # Of the loudest power.
# The orthonormal cosine transform (DCT-II), of shape (bands, cepstra).
_COSINES = np.cos(
    np.pi * np.outer(np.arange(0.5, settings.BANDS), range(settings.CEPSTRA)) / settings.BANDS
)
_COSINES = (_COSINES / np.linalg.norm(_COSINES, axis=0)).astype(np.float32)


class Utterance(NamedTuple):
    """Speech with a margin on both sides, which is silent where the recording has none."""

    samples: Array
    powers: Array  # (spectra, bands)

    @classmethod
    def within(cls, samples: Array) -> Self:
        """The speech in a recording, without the silence and the noise around it."""
        powers = mel_powers(samples)
        start, stop = find_speech(powers)
        return cls(samples, powers).cut(start, stop, settings.MARGIN)

    @property
    def length(self) -> int:
        """The number of spectra between the margins."""
        return len(self.powers) - 2 * settings.MARGIN

    @property
    def contrast(self) -> float:
        """How many times the loudest part is as strong as the quietest: about 1 for a hum."""
        energy = self.powers.sum(axis=1)
        energy = _smoothed(energy[None, energy > 0, None], _SMOOTHED_SPECTRA)
        return (
            float(energy.max() / (energy.min() + _FAINTEST * energy.max())) if energy.any() else 1
        )

    def cut(self, start: int, stop: int, kept: int) -> Self:
        """The spectra from `start` to `stop`, with margins that keep `kept` of those around."""
        first = max(start - kept, 0)
        last = min(stop + kept, len(self.powers))
        before, after = settings.MARGIN + first - start, settings.MARGIN + stop - last
        samples = _in_silence(self.samples[first * HOP : last * HOP], before * HOP, after * HOP)
        return type(self)(samples, _in_silence(self.powers[first:last], before, after))


def mel_powers(samples: Array) -> Array:
    """Kaldi's mel filter bank, of shape (spectra, bands), for samples scaled to a peak of 1."""
    kaldi = import_extra("kaldi_native_fbank", "audio")
    options = kaldi.FbankOptions()
    options.use_log_fbank = options.frame_opts.snip_edges = False
    options.frame_opts.dither = options.frame_opts.preemph_coeff = 0
    options.mel_opts.num_bins = settings.BANDS
    options.mel_opts.low_freq, options.mel_opts.high_freq = settings.LOWEST_HZ, settings.HIGHEST_HZ
    bank = kaldi.OnlineFbank(options)
    bank.accept_waveform(RATE, (samples / (np.abs(samples).max(initial=0) or 1)).tolist())
    bank.input_finished()
    spectra = [bank.get_frame(number) for number in range(bank.num_frames_ready)]
    return np.array(spectra, np.float32).reshape(-1, settings.BANDS)


def find_speech(powers: Array) -> tuple[int, int]:
    """The start and the stop of the spectra that stand out from the noise, clicks aside."""
    if not powers.any():
        return 0, 0
    smooth = _smoothed(powers[None], _SMOOTHED_SPECTRA)[0]
    energy = smooth.sum(axis=1)
    is_heard = energy > _FAINTEST * energy.max()
    quiet = np.sort(energy[is_heard])[int(settings.QUIETEST_SHARE * (is_heard.sum() - 1))]
    noise = smooth[is_heard & (energy <= quiet)].mean(axis=0)
    # In a take that is cut close, even the quietest part is speech.
    noise *= min(1, settings.LOUDEST_NOISE * energy.max() / noise.sum())
    noise = np.maximum(noise, settings.FAINTEST_BAND * noise.mean()) + _FAINTEST * energy.max()
    presence = np.log1p(np.maximum(smooth / noise - settings.TIMES_THE_NOISE, 0)).mean(axis=1)
    is_speech = presence >= min(
        settings.LEAST_PRESENCE, settings.SHARE_OF_PRESENCE * presence.max()
    )
    is_speech &= energy > settings.QUIETEST_SPEECH * energy.max()
    is_speech[energy.argmax()] = True

    speech = np.flatnonzero(is_speech)
    stretches = np.split(speech, np.flatnonzero(np.diff(speech) > settings.LONGEST_GAP) + 1)
    strengths = np.array([presence[stretch].sum() for stretch in stretches])
    strong = np.flatnonzero(strengths >= settings.LEAST_PHRASE * strengths.max())
    return int(stretches[strong[0]][0]), int(stretches[strong[-1]][-1]) + 1


def cepstral_frames(powers: Array, tempos: Array | float = 1) -> Array:
    """From (copies, spectra, bands) to (copies, frames, features): root cepstra, in context.

    `tempos` stretches the context of each copy, as if it were said that much faster.
    """
    powers = _without_noise(powers)
    energy = powers.mean(axis=2, keepdims=True)
    peak = energy.max(axis=1, keepdims=True) + np.finfo(np.float32).tiny
    roots = (powers / peak + _FAINTEST) ** settings.ROOT / settings.ROOT
    cepstra = roots @ _COSINES
    loudness = np.clip(energy / peak / settings.LOUD_ENOUGH, _FAINTEST, 1) ** 2
    means = (cepstra * loudness).sum(axis=1, keepdims=True) / loudness.sum(axis=1, keepdims=True)
    cepstra[..., 1:] -= settings.MEAN_REMOVED * means[..., 1:]
    cepstra = _smoothed(cepstra, settings.SPECTRA_A_FRAME)
    centres = np.arange(0, powers.shape[1], settings.SPECTRA_A_FRAME)
    context = np.rint(np.reshape(tempos, (-1, 1, 1)) * settings.CONTEXT).astype(int)
    places = (centres[:, None] + context).clip(0, powers.shape[1] - 1)
    frames: Array = cepstra[np.arange(len(powers))[:, None, None], places]
    return frames.reshape(len(powers), len(centres), -1)


def _without_noise(powers: Array) -> Array:
    """Spectral subtraction. The noise in a band is the least that was recorded in it."""
    is_recorded = powers.any(axis=2, keepdims=True)
    smooth = _smoothed(powers, _SMOOTHED_SPECTRA)
    noise = smooth.min(axis=1, keepdims=True, where=is_recorded, initial=smooth.max())
    local = np.maximum(
        _smoothed(powers, settings.SPECTRA_A_GAIN), noise + np.finfo(np.float32).tiny
    )
    gains: Array = np.maximum(1 - settings.OVERSUBTRACTION * noise / local, settings.LEAST_GAIN)
    return powers * gains


def _in_silence(values: Array, before: int, after: int) -> Array:
    """`np.pad` with zeros, which would take longer than recognizing a word."""
    padded = np.zeros((before + len(values) + after, *values.shape[1:]), values.dtype)
    padded[before : before + len(values)] = values
    return padded


@kernel
def _smoothed(values: Array, count: int) -> Array:
    """The mean of `count` neighbours in time, mirrored at the ends, in (copies, time, bands)."""
    copies, length, bands = values.shape
    means = np.zeros(values.shape, np.float32)
    share = np.float32(1 / count)
    for copy in range(copies):
        for time in range(length):
            for other in range(time - count // 2, time - count // 2 + count):
                mirrored = min(other % (2 * length), (-1 - other) % (2 * length))
                for band in range(bands):
                    means[copy, time, band] += share * values[copy, mirrored, band]
    return means
