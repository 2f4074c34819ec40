"""stringsom transcribe"""

from pathlib import Path

from stringsom.cli import options
from stringsom.errors import InputError


def transcribe(*audio: Path, output: options.TableOutput = None, jobs: options.Jobs = -1) -> None:
    """Print the phones that pocketsphinx hears in each recording.

    Parameters
    ----------
    audio
        WAV or FLAC files, or folders of them. The name of a subfolder is its recordings' word.
    """
    from stringsom.formats.tables.recordings import list_recordings, with_phones
    from stringsom.formats.tables.writing import write_table

    if not audio:
        raise InputError("name the recordings, or a folder of them")
    table = with_phones(list_recordings(audio), 0, jobs)
    write_table(table.header, (rows.columns for rows in table.chunks), output)
