"""Running text to be corrected: plain, in subtitles, in Whisper's JSON or in a table."""
