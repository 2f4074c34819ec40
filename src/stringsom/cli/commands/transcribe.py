"""stringsom transcribe"""

from pathlib import Path

from stringsom.cli import options
from stringsom.errors import InputError


def transcribe(*audio: Path, jobs: options.Jobs = -1) -> None:
    """Print the phones that pocketsphinx hears in each recording.

    Parameters
    ----------
    audio
        WAV or FLAC files, or folders of them. The name of a subfolder is its recordings' word.
    """
    from stringsom.formats.tables.recordings import read_recordings
    from stringsom.formats.tables.writing import write_table

    if not audio:
        raise InputError("name the recordings, or a folder of them")
    table = read_recordings(audio, jobs)
    write_table(table.header, (rows.columns for rows in table.chunks))
