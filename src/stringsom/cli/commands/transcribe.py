"""stringsom transcribe"""

import sys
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
    from stringsom.formats.tables.delimited import write_tsv
    from stringsom.formats.tables.recordings import read_recordings

    if not audio:
        raise InputError("name the recordings, or a folder of them")
    table = read_recordings(audio, jobs)
    write_tsv(sys.stdout, [[name] for name in table.header])
    for rows in table.chunks:
        write_tsv(sys.stdout, rows.columns)
