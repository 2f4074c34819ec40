"""Audio files: WAV, FLAC, Ogg and MP3 (the extra ``audio``)."""

from stringsom.audio.phones import transcribe
from stringsom.audio.recordings import read_recording

__all__ = ["read_recording", "transcribe"]
