"""Recordings as mono samples at 16 kHz, from files or arrays (the extra ``audio``)."""

import os
from collections.abc import Iterator
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from stringsom.errors import (
    FileError,
    FormatError,
    InputError,
    InputTypeError,
    check_limit,
    import_extra,
)
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices
from stringsom.storage.atomic import PathLike
from stringsom.symbols.columns import as_list

RATE = 16_000
MAX_SECONDS = 600
RATES = (1000, 768_000)

_SAMPLES_A_BLOCK = 1 << 17
_PEAK = 1 << 14


class Samples(NamedTuple):
    """A recording in memory: `values` of shape (samples,) or, either way round, with channels."""

    values: Array
    rate: float


Recording: TypeAlias = Path | Samples


def as_recordings(items: Any, rate: float | None = None) -> list[Recording]:
    """Check a collection of paths, of pairs (samples, rate), or of arrays that all have `rate`."""
    if isinstance(items, os.PathLike):
        raise InputTypeError("recordings must be a collection, not one path: put it in a list")
    if isinstance(items, tuple) and len(items) == 2 and isinstance(items[1], Real):
        raise InputTypeError("recordings must be a collection: put a single recording in a list")
    is_matrix = isinstance(items, np.ndarray) and items.dtype.kind in "iuf"
    rows = list(np.atleast_1d(items)) if is_matrix else as_list(items, "recordings")
    return [as_recording(item, rate) for item in rows]


def as_recording(item: Any, rate: float | None = None) -> Recording:
    """Check a path, a pair (samples, rate), or an array that has `rate`."""
    if isinstance(item, str | os.PathLike):
        return Path(item)
    if isinstance(item, tuple | list) and len(item) == 2 and np.ndim(item[0]):
        item, rate = item
    values = np.asarray(item)
    if values.dtype.kind not in "iuf" or values.ndim not in (1, 2):
        raise InputTypeError(
            f"a recording is a path or an array of samples, not a {type(item).__name__} of shape "
            f"{values.shape}. Where a collection is wanted, put a single recording in a list"
        )
    if not isinstance(rate, Real):
        raise InputError("an array needs its sample rate: pass (samples, rate), or give `rate`")
    values = values[:, None] if values.ndim == 1 else values
    return Samples(values.T if 0 < len(values) < values.shape[1] else values, rate)


def name_of(recording: Recording) -> str:
    """What a message calls a recording."""
    return str(recording) if isinstance(recording, Path) else "an array of samples"


def stream(recording: Recording) -> Iterator[Array]:
    """Yield a recording of any length as float32 samples at `RATE`, some seconds at a time."""
    name, resampler = name_of(recording), None
    for values, rate in _blocks(recording):
        if not RATES[0] <= rate <= RATES[1]:
            raise FormatError(f"the sample rate is {rate}, outside {RATES[0]} to {RATES[1]}", name)
        if not np.isfinite(values).all():
            raise FormatError("the recording has samples that are not numbers", name)
        if rate != RATE and resampler is None:
            resampler = import_extra("soxr", "audio").ResampleStream(rate, RATE, 1)
        yield resampler.resample_chunk(_mono(values)) if resampler else _mono(values)
    if resampler:
        yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


def read_samples(recording: Recording) -> Array:
    """All that `stream` yields, of a recording that is short enough to hold."""
    what = f"{name_of(recording)}: its length in s, so far,"
    blocks, count = [np.empty(0, np.float32)], 0
    for block in stream(recording):
        blocks.append(block)
        count += len(block)
        check_limit(count // RATE, MAX_SECONDS, what, "Only `spot` takes longer ones.")
    return np.concatenate(blocks)


def read_recording(path: PathLike | Samples) -> Array:
    """Return a recording as pocketsphinx takes it: int16, 16 kHz, mono, at a fixed peak level."""
    samples = read_samples(as_recording(path))
    if not samples.any():
        return np.zeros(len(samples), np.int16)
    # Faint noise keeps digital silence, whose spectrum has no logarithm, from the decoder.
    dither = np.random.default_rng(0).normal(size=len(samples))
    scaled: Array = samples / np.abs(samples).max() * _PEAK + dither
    return scaled.astype(np.int16)


def _mono(values: Array) -> Array:
    """The mean of the channels, with any that would cancel the loudest turned over."""
    products = values.T.astype(np.float64) @ values
    signs = np.where(products[products.diagonal().argmax()] < 0, -1, 1).astype(np.float32)
    return np.asarray((values * signs).mean(axis=1))


def _blocks(recording: Recording) -> Iterator[Samples]:
    if isinstance(recording, Path):
        yield from _file_blocks(recording)
    else:
        values, rate = recording
        middle = np.iinfo(values.dtype).max // 2 + 1 if values.dtype.kind == "u" else 0
        for part in slices(len(values), _SAMPLES_A_BLOCK):
            yield Samples(values[part].astype(np.float32) - middle, rate)


def _file_blocks(path: Path) -> Iterator[Samples]:
    soundfile = import_extra("soundfile", "audio")
    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            # soundfile seeks after every read, which fails in a FLAC that states no length.
            sound.seekable = lambda: False
            count = max(1, _SAMPLES_A_BLOCK // sound.channels)
            while len(values := sound.read(count, "float32", always_2d=True)):
                yield Samples(values, sound.samplerate)
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None
    except soundfile.LibsndfileError as error:
        message = (
            f"this is not a WAV, FLAC, Ogg or MP3 recording, or is damaged: {error.error_string}"
        )
        raise FormatError(message, path) from None
