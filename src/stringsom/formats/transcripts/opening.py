"""Open a transcript of any supported format."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from stringsom.errors import FormatError, check_choice
from stringsom.formats import kinds
from stringsom.formats.tables.opening import is_table
from stringsom.formats.text import WORKBOOK, InputFile, Source, open_input
from stringsom.formats.transcripts.passages import Transcript
from stringsom.formats.transcripts.running_text import PlainText
from stringsom.formats.transcripts.subtitles import TIMING, SubRip, WebVTT
from stringsom.formats.transcripts.tables import NBestTranscript, TableTranscript
from stringsom.formats.transcripts.whisper import WhisperJson

_READERS: dict[str, Callable[[InputFile], Transcript]] = {
    "text": PlainText,
    "srt": SubRip,
    "vtt": WebVTT,
    "whisper": WhisperJson,
    "nbest": NBestTranscript,
}
FORMATS = (*_READERS, "table")

_STARTS = {
    "vtt": re.compile(r"\s*WEBVTT"),
    "srt": re.compile(rf"\s*(?:\d+\s*\n)?{TIMING.pattern}"),
    "nbest": re.compile(r'\s*\{.*"hypotheses"\s*:'),
    # Unlike JSON Lines, a document either has Whisper's lists or goes on past its first line.
    "whisper": re.compile(
        r'\s*(?:\[\s*\{\s*"|\{ *\n\s*"|\{(?=.*+\s*+\Z).*"(?:segments|chunks|transcription)"\s*:)'
    ),
}
_JSON_LINES = re.compile(r"\s*\{.*+\s*\{")
_SUFFIXES = {".srt": "srt", ".vtt": "vtt", ".json": "whisper"}
# The words in these are not all speech, so correcting them as plain text would damage the file.
_NOT_SPEECH = (kinds.ARPA, kinds.CONLLU, kinds.KALDI_LATTICE, kinds.MARKUP, kinds.SLF)


@contextmanager
def open_transcript(
    source: Source,
    strings: str | Sequence[str] = (),
    references: str | None = None,
    terms: str | None = None,
    *,
    format: str | None = None,
    encoding: str | None = None,
    optional: Collection[str] = (),
) -> Iterator[Transcript]:
    r"""Open plain text, subtitles, Whisper's JSON, n-best lists or a table, to be corrected.

    Parameters
    ----------
    source : path, or "-" for standard input
    strings : str or list of str, optional
        A table's column of text, or several that hold one utterance from several recognizers.
    references : str, optional
        Its column of what was really said.
    terms : str, optional
        Its column of each row's own vocabulary: a JSON list, or terms between semicolons.
    format : "text", "srt", "vtt", "whisper", "nbest" or "table", optional
        By default the content decides.
    encoding : str, optional
        For text that is neither UTF-8 nor has a byte-order mark.
    optional : collection of "strings", "references" and "terms"
        The columns that are used only if the file is a table that has them.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "talk.srt"
    >>> _ = path.write_text("1\n00:00:01,000 --> 00:00:02,000\nGood\nmorning.\n")
    >>> with open_transcript(path) as transcript:
    ...     transcript.description, [passage.heard for passage in transcript.passages()]
    ('SRT subtitles', ['Good\nmorning.'])
    """
    strings = [strings] if isinstance(strings, str) else list(strings)
    columns = {"strings": strings, "references": references, "terms": terms}
    required = [role for role, name in columns.items() if name and role not in optional]
    with open_input(source, encoding) as file:
        format = format or _format_of(file, has_columns=bool(required))
        check_choice(format, FORMATS, "the format")
        if format == "table":
            yield TableTranscript(file, strings, references, terms, frozenset(optional))
            return
        transcript = _READERS[format](file)
        if required and (required, format) != (["references"], "nbest"):
            message = f"this is {transcript.description}, and has no column for --{required[0]}"
            raise FormatError(message, file.name)
        yield transcript


def _format_of(file: InputFile, has_columns: bool) -> str:
    if file.binary_kind == WORKBOOK:
        return "table"
    if file.binary_kind:
        raise kinds.wrong_kind(file, "the text that a recognizer wrote")
    for format, start in _STARTS.items():
        if start.match(file.first_block):
            return format
    if has_columns:
        return "table"
    if file.suffix in _SUFFIXES and not _JSON_LINES.match(file.first_block):
        return _SUFFIXES[file.suffix]
    if file.first_block.lstrip().startswith("[Script Info]"):
        raise FormatError("these are SubStation subtitles; convert them to SRT first", file.name)
    if (kind := kinds.text_kind(file.head)) in _NOT_SPEECH:
        message = f"this looks like {kind}; to correct all of its words, give --format text"
        raise FormatError(message, file.name)
    return "table" if is_table(file) else "text"
