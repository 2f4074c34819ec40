"""stringsom transcribe"""

from pathlib import Path

from stringsom.cli import options
from stringsom.cli.terminal import say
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
    recordings = list_recordings(audio)
    say(f"Reading {recordings.name}: {recordings.format}, {len(recordings.sample[0]):,} in all.")
    table = with_phones(recordings, 0, jobs)
    write_table(table.header, (rows.columns for rows in table.chunks), output)
