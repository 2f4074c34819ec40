"""Copies of a take as other throats, tempos, microphones, rooms and noises would have made it."""

import numpy as np

from stringsom.audio import settings
from stringsom.audio.spectra import cepstral_frames
from stringsom.runtime.arrays import Array

_MEL_KNEE_HZ = 700
_NEPERS_A_DB = np.log(10) / 10
_TINY = 1e-12

# The middles of the bands are evenly spaced in the log of this knee plus the frequency.
_LOW, _HIGH = _MEL_KNEE_HZ + settings.LOWEST_HZ, _MEL_KNEE_HZ + settings.HIGHEST_HZ
_LOG_HZ = np.log(np.geomspace(_LOW, _HIGH, settings.BANDS + 2)[1:-1] - _MEL_KNEE_HZ)
_BANDS = np.arange(settings.BANDS)


def varied_frames(powers: Array, count: int, random: np.random.Generator) -> Array:
    """The frames of a take and of `count` copies, of shape (1 + count, frames, features)."""
    colours = np.exp(settings.COLOUR_DB * _NEPERS_A_DB * _curves(count, 6, random))
    copies = _echoed(_warped(powers, count, random) * colours, random)
    noise = _noise(copies, random)
    # Half of the copies keep their digital silence, as a take does that was cut close.
    noise[::2] *= powers.any(axis=1, keepdims=True)
    tempos = np.exp(np.append(0, random.uniform(-settings.TEMPO, settings.TEMPO, count)))
    return cepstral_frames(np.concatenate([powers[None], copies + noise], dtype=np.float32), tempos)


def noise_frames(count: int, random: np.random.Generator) -> Array:
    """Frames of noise alone between silent margins, from a hum to a hiss."""
    flat = np.ones((count, settings.NOISE_SPECTRA, settings.BANDS))
    noise = _noise(flat, random) * np.exp(_curves(count, settings.BANDS, random) / 2)
    # A hum does not flutter.
    noise[::4] = noise[::4].mean(axis=1, keepdims=True)
    margins = [(0, 0), (settings.MARGIN,) * 2, (0, 0)]
    return cepstral_frames(np.pad(noise, margins).astype(np.float32))


def _curves(count: int, waves: int, random: np.random.Generator) -> Array:
    """Smooth random functions of the band, of shape (count, 1, bands)."""
    orders = np.arange(1, waves + 1)[:, None]
    cosines = np.cos(orders * (_BANDS + 0.5) * np.pi / settings.BANDS) / np.sqrt(orders)
    return np.asarray(random.normal(size=(count, 1, waves)) @ cosines)


def _warped(powers: Array, count: int, random: np.random.Generator) -> Array:
    """Stretch the axis of frequency, as vocal tracts of other lengths do."""
    stretches = random.uniform(-settings.WARP, settings.WARP, (count, 1, 1))
    stretches = stretches + settings.WARP_RIPPLE * _curves(count, 3, random)
    sources = np.interp(_LOG_HZ + stretches, _LOG_HZ, _BANDS)
    interpolation = np.maximum(1 - np.abs(sources - _BANDS[:, None]), 0).astype(np.float32)
    return np.asarray(np.exp(np.log(powers + _TINY) @ interpolation))


def _echoed(copies: Array, random: np.random.Generator) -> Array:
    """Give half of the copies a tail that dies away."""
    shape = (len(copies), 1)
    decays = random.uniform(*settings.ECHO_DECAY, shape)
    strengths = random.uniform(-settings.ECHO, settings.ECHO, shape).clip(0)
    tail = np.zeros_like(copies[:, 0])
    for spectrum in copies.swapaxes(0, 1):
        tail += (1 - decays) * (spectrum - tail)
        spectrum += strengths * tail
    return copies


def _noise(copies: Array, random: np.random.Generator) -> Array:
    """Noise of any colour, mostly dark, that flutters more in the narrow low bands."""
    count, length, _ = copies.shape
    slopes = random.uniform(*settings.NOISE_SLOPES, (count, 1, 1)) * _BANDS / settings.BANDS
    colours = np.exp(settings.NOISE_COLOUR * _curves(count, 6, random) - slopes)
    levels = np.exp(-_NEPERS_A_DB * random.uniform(*settings.NOISE_DB, (count, 1, 1)))
    levels *= copies.mean(axis=(1, 2), keepdims=True) / colours.mean(axis=2, keepdims=True)
    flutter = np.linspace(*settings.FLUTTER, settings.BANDS) * random.normal(size=copies.shape)
    return np.asarray(
        colours * levels * np.exp(flutter + random.normal(0, settings.SWELL, (count, length, 1)))
    )
