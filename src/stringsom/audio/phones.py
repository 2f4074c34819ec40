"""Recordings as phone strings, heard by pocketsphinx (the extra ``audio``).

Its English phone models need not suit the language spoken: they only have to mishear a word in
much the same way each time.
"""

from pathlib import Path
from typing import Any

from stringsom.audio.recordings import Recording, as_recordings, read_recording
from stringsom.errors import import_extra
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices, thread_count
from stringsom.runtime.progress import track

_FILES_A_CHUNK = 8
_CHUNKS_A_PROCESS = 4  # With fewer, starting a process takes longer than it saves.


def transcribe(
    recordings: Any, n_jobs: int | None = -1, *, rate: float | None = None
) -> list[tuple[str, ...]]:
    """Return the phones heard in each recording, without silence and noise.

    A recording's phones depend on neither its loudness nor the other recordings. The time is
    proportional to the length of the audio.

    Parameters
    ----------
    recordings : collection of paths, of pairs (samples, rate), or of arrays
        WAV, FLAC, Ogg or MP3 files, or samples, at any rate and with any number of channels.
    n_jobs : int
        Processes to use; -1 is one for each core.
    rate : float, optional
        The sample rate of arrays that come without one.

    Examples
    --------
    >>> transcribe(["left/1.wav", "up/1.flac"])  # doctest: +SKIP
    [('L', 'EH', 'F'), ('AH', 'P')]
    """
    from joblib import Parallel, delayed

    # Worker processes outlive a change of folder, so they get absolute paths.
    items = [
        item.absolute() if isinstance(item, Path) else item
        for item in as_recordings(recordings, rate)
    ]
    chunks = [items[part] for part in slices(len(items), _FILES_A_CHUNK)]
    processes = max(1, min(thread_count(n_jobs), len(chunks) // _CHUNKS_A_PROCESS))
    # The decoder holds the GIL, so threads would gain nothing.
    heard = Parallel(processes, return_as="generator")(map(delayed(_transcribe_chunk), chunks))
    return [phones for chunk in track(heard, "Transcribing", len(chunks)) for phones in chunk]


def _transcribe_chunk(recordings: list[Recording]) -> list[tuple[str, ...]]:
    pocketsphinx = import_extra("pocketsphinx", "audio")
    decoder = pocketsphinx.Decoder(
        allphone=pocketsphinx.get_model_path("en-us/en-us-phone.lm.bin"),
        allphone_ci=True,
        lm=None,
        dict=None,
        lw=2.0,
        beam=1e-20,
        pbeam=1e-20,
        cmn="batch",
        loglevel="FATAL",
    )
    return [_phones(decoder, read_recording(recording)) for recording in recordings]


def decode(decoder: Any, samples: Array) -> None:
    """Take one whole recording, as `read_recording` gives it, through a pocketsphinx decoder."""
    decoder.reinit_feat()  # Otherwise the noise estimate carries over from the last recording.
    decoder.start_utt()
    if len(samples):
        decoder.process_raw(samples.tobytes(), full_utt=True)
    decoder.end_utt()


def _phones(decoder: Any, samples: Array) -> tuple[str, ...]:
    if not samples.any():
        return ()
    decode(decoder, samples)
    heard = (segment.word for segment in decoder.seg() or ())
    return tuple(phone for phone in heard if phone != "SIL" and not phone.startswith("+"))
