"""A corrector applied to a file, or fitted on one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict, dataclass
from itertools import chain, tee
from typing import TYPE_CHECKING, Any

from stringsom.correction.results import Correction, CorrectionReport
from stringsom.errors import InputError
from stringsom.formats.text import Source
from stringsom.formats.transcripts.changes import open_change_list
from stringsom.formats.transcripts.opening import open_transcript
from stringsom.formats.transcripts.passages import CorrectedLine, Line, Passage, Transcript
from stringsom.runtime.wording import counted
from stringsom.storage.atomic import PathLike, check_writable

if TYPE_CHECKING:
    from stringsom.correction.corrector import Corrector
    from stringsom.correction.proofreader import Proofreader

_LINES_A_REPORT = 1000


@dataclass
class CorrectionSummary:
    """The lines of speech in a file and their changes; with references, also a `report`."""

    lines: int = 0
    changes: int = 0
    report: CorrectionReport | None = None

    def as_dict(self) -> dict[str, float]:
        """All the figures side by side, as ``--json`` prints them."""
        figures: dict[str, float] = {"lines": self.lines, "changes": self.changes}
        if report := self.report:
            return {"wer": report.wer, "heard_wer": report.heard_wer} | asdict(report) | figures
        return figures

    def __str__(self) -> str:
        text = f"{counted(self.changes, 'change')} in {counted(self.lines, 'line')}."
        if report := self.report:
            text += (
                f" Word errors went from {report.heard_wer:.2%} to {report.wer:.2%}:"
                f" {report.fixed:,} fixed and {report.broken:,} broken, of {report.words:,} words."
            )
        return text


def correct_file(
    corrector: "Proofreader",
    source: Source,
    output: PathLike,
    vocabulary: Sequence[str] | None = None,
    changes: PathLike | None = None,
    **options: Any,
) -> CorrectionSummary:
    """Correct the file `source` as ``stringsom correct`` does, and write it to `output`.

    This is `correct_transcript` on what `open_transcript` opens with the `options`.
    """
    for path in filter(None, (output, changes)):
        check_writable(path, [source])
    with open_for(corrector, source, **options) as transcript:
        return correct_transcript(corrector, transcript, output, vocabulary, changes)


def open_for(
    corrector: "Proofreader", source: Source, **options: Any
) -> AbstractContextManager[Transcript]:
    """`open_transcript`, by default with the columns that the corrector was fitted on."""
    if not options.get("strings"):
        options["strings"] = corrector.metadata.get("columns", ())
        options["optional"] = {"strings", *options.get("optional", ())}
    return open_transcript(source, **options)


def correct_transcript(
    corrector: "Proofreader",
    transcript: Transcript,
    output: PathLike | None = None,
    vocabulary: Sequence[str] | None = None,
    changes: PathLike | None = None,
    watchers: Iterable[Callable[[CorrectedLine], object]] = (),
) -> CorrectionSummary:
    """Correct an open transcript. Memory does not grow with it.

    Parameters
    ----------
    output : path or "-", optional
        Where to write it: in its own format or, for a table, with the column ``corrected``.
    vocabulary : list of str, optional
        Names and terms to look out for, unless a column of the transcript has them.
    changes : path or "-", optional
        Where to list the changes, as a table.
    watchers : functions
        Each is called with every line of speech, as a `CorrectedLine`.
    """
    tally = _Tally()
    watchers = [tally.add, *watchers]

    def watched() -> Iterator[CorrectedLine]:
        for item in _corrected_lines(corrector, transcript, vocabulary):
            if item.original or item.line.reference:
                for watch in watchers:
                    watch(item)
            yield item

    with ExitStack() as stack:
        if changes is not None:
            watchers.append(stack.enter_context(open_change_list(changes, transcript.unit)))
        if output is None:
            deque(watched(), maxlen=0)
        else:
            transcript.write(watched(), output)
    return tally.summary()


def fit_transcript(
    corrector: "Corrector", transcript: Transcript, vocabulary: Sequence[str] | None = None
) -> int:
    """Fit a corrector on a table or on n-best lists, and return the number of texts used.

    Rows whose reference is empty have not been corrected yet, and are left out.
    """
    if not transcript.has_references:
        raise InputError(
            "training needs what was really said: a table's column that --references names, "
            "or n-best lists with the key 'reference'"
        )
    passages = [passage for passage in transcript.passages() if _reference(passage.lines[0])]
    terms = _vocabulary(transcript, passages, vocabulary)
    corrector.fit(
        [passage.heard for passage in passages],
        [_reference(passage.lines[0]) for passage in passages],
        terms and list(terms),
    )
    corrector.metadata["columns"] = list(transcript.columns)
    return len(passages)


def _corrected_lines(
    corrector: "Proofreader", transcript: Transcript, vocabulary: Sequence[str] | None
) -> Iterator[CorrectedLine]:
    # The copies keep only the passages that the corrector has read ahead.
    passages, ahead, *for_terms = tee(transcript.passages(), 2 + transcript.has_terms)
    terms = _vocabulary(transcript, chain(*for_terms), vocabulary)
    corrections = corrector.review_stream((passage.heard for passage in ahead), terms)
    for correction, passage in zip(corrections, passages, strict=True):
        possible = [change for change in correction.changes if transcript.can_hold(change.written)]
        if len(possible) < len(correction.changes):
            correction = Correction.of(correction.original, possible)
        yield from passage.corrected_lines(correction)


def _vocabulary(
    transcript: Transcript, passages: Iterable[Passage], common: Sequence[str] | None
) -> Any:
    if not transcript.has_terms:
        return common
    if common is not None:
        raise InputError("give a vocabulary or a column of terms, not both")
    return (passage.terms for passage in passages)


def _reference(line: Line) -> str:
    return (line.reference or "").strip()


class _Tally:
    def __init__(self) -> None:
        self._summary = CorrectionSummary()
        self._unscored: list[CorrectedLine] = []

    def add(self, item: CorrectedLine) -> None:
        self._summary.lines += 1
        self._summary.changes += len(item.changes)
        if _reference(item.line):
            self._unscored.append(item)
            if len(self._unscored) == _LINES_A_REPORT:
                self.summary()

    def summary(self) -> CorrectionSummary:
        if self._unscored:
            references = [_reference(item.line) for item in self._unscored]
            report = CorrectionReport.of(self._unscored, references)
            earlier = self._summary.report
            self._summary.report = earlier + report if earlier else report
            self._unscored = []
        return self._summary
