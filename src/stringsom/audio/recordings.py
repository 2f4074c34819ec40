"""Recordings as samples (the extra ``audio``)."""

import os
from pathlib import Path

import numpy as np

from stringsom.errors import FileError, FormatError, check_limit, import_extra
from stringsom.runtime.arrays import Array
from stringsom.storage.atomic import PathLike

MAX_SECONDS = 600
MAX_SAMPLES = 1 << 28

_RATE = 16_000
_PEAK = 1 << 14


def read_recording(path: PathLike) -> Array:
    """Return a recording as pocketsphinx takes it: int16, 16 kHz, mono, at a fixed peak level."""
    samples, rate = _read_mono(os.fspath(path))
    if not np.isfinite(samples).all():
        raise FormatError("the recording has samples that are not numbers", path)
    if rate != _RATE:
        samples = import_extra("soxr", "audio").resample(samples, rate, _RATE)
    if not samples.any():
        return np.zeros(len(samples), np.int16)
    # Faint noise keeps digital silence, whose spectrum has no logarithm, from the decoder.
    dither = np.random.default_rng(0).normal(size=len(samples))
    scaled: Array = samples / np.abs(samples).max() * _PEAK + dither
    return scaled.astype(np.int16)


def _read_mono(path: str) -> tuple[Array, int]:
    soundfile = import_extra("soundfile", "audio")
    try:
        with Path(path).open("rb") as stream, soundfile.SoundFile(stream) as sound:
            check_limit(sound.frames // sound.samplerate, MAX_SECONDS, f"{path}: its length in s")
            check_limit(sound.frames * sound.channels, MAX_SAMPLES, f"{path}: its sample count")
            return sound.read(dtype="float32", always_2d=True).mean(axis=1), sound.samplerate
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None
    except soundfile.LibsndfileError as error:
        message = f"this is not a WAV, FLAC, Ogg or MP3 recording: {error.error_string}"
        raise FormatError(message, path) from None
