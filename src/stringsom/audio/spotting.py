"""Keyword spotting in a recording of any length.

The forward algorithm, with a free start, proposes where words end. Each proposal is then cut out
and recognized as a recording of its own would be.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from stringsom.audio import settings
from stringsom.audio.acoustic_model import AcousticModel
from stringsom.audio.spectra import HOP, SPECTRA_A_SECOND, Utterance, cepstral_frames, mel_powers
from stringsom.audio.word_models import start_of
from stringsom.recognition.spotting import Find, without_overlaps
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track


def spot(model: AcousticModel, blocks: Iterable[Array], min_confidence: float) -> list[Find]:
    """The finds in a stream of samples. Their predictions are the numbers of words."""
    longest = int(settings.SLOWEST * settings.SPECTRA_A_STATE * model.sizes.max())
    finds = []
    for first, samples, ends in track(_windows(blocks, longest), "Listening"):
        window = Utterance(samples, mel_powers(samples))
        energy = np.pad(window.powers.sum(axis=1), settings.EDGE_REACH)
        for start, stop in _proposals(model, window, ends):
            probabilities, known = model.hear(window.cut(start, stop, kept=0))
            known /= known + (1 - known) * _abruptness(energy, start, stop)
            if (confidence := known * float(probabilities.max())) >= min_confidence:
                times = (first + start) / SPECTRA_A_SECOND, (first + stop) / SPECTRA_A_SECOND
                finds.append(Find(*times, int(probabilities.argmax()), confidence))
    return without_overlaps(finds, settings.OVERLAP_SECONDS)


def _abruptness(energy: Array, start: int, stop: int) -> float:
    """The odds against a span, from 1 up, for being cut out of the middle of a loud sound."""
    reach = 2 * settings.EDGE_REACH
    edge = max(energy[start : start + reach].min(), energy[stop : stop + reach].min())
    loudness = edge / (energy[start : stop + reach].max() or 1)
    return float((1 + loudness / settings.QUIET_EDGE) ** settings.EDGE_POWER)


def _windows(blocks: Iterable[Array], longest: int) -> Iterator[tuple[int, Array, range]]:
    """Each window's first spectrum, its samples, and the ends of words that it answers for.

    Windows are short because frames are relative to the loudest and the quietest in theirs.
    """
    step, after = settings.WINDOW_STEP, 2 * settings.MARGIN
    size = longest + step + after
    held = np.empty(0, np.float32)
    first = 0
    answered = 0
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) > size * HOP:
            yield first, held[: size * HOP], range(answered, size - after)
            held = held[step * HOP :]
            first += step
            answered = longest
    yield first, held, range(answered, size + 1)


def _proposals(model: AcousticModel, window: Utterance, ends: range) -> set[tuple[int, int]]:
    """The spans, in spectra, that fit a word better than those that end near them fit any."""
    from scipy.ndimage import maximum_filter1d

    if not window.powers.any():
        return set()
    length = len(window.powers)
    padded = window.cut(0, length, kept=0)
    odds = model.spectral_map.odds(cepstral_frames(padded.powers[None])[0])
    scores = model.word_models.end_scores(odds)
    spectra = (np.arange(len(scores)) * settings.SPECTRA_A_FRAME - settings.MARGIN).clip(0, length)
    rates = scores / model.sizes
    is_peak = rates == maximum_filter1d(rates, settings.PEAK_FRAMES, axis=0)
    is_peak &= rates >= settings.LEAST_PROPOSED
    spans = set()
    for end, word in zip(*np.nonzero(is_peak), strict=True):
        if spectra[end] in ends:
            start = start_of(odds[:end, model.word_models.states(word)])
            spans.add((int(spectra[start]), int(spectra[end])))
    return {(start, stop) for start, stop in spans if start < stop}
