"""Changes as a page on which to read and check them."""

import json
from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from html import escape

from stringsom.correction.results import Change, Correction, CorrectionReport
from stringsom.pipelines.correction import CorrectionSummary
from stringsom.plots.corrections.runs import percent, place, runs
from stringsom.plots.offline import offline_page
from stringsom.plots.spelling import visible
from stringsom.storage.atomic import PathLike, atomic_write

MAX_PAGE_CHANGES = 20_000
MAX_PAGE_CHARS = 2_000_000
MAX_UNCHANGED_LINES = 10_000

_COMMONEST = 15
_UNSURE = 0.8
_SOURCES = {
    "lexicon": "the words of the language",
    "transcripts": "the other transcripts",
    "vocabulary": "your vocabulary",
}


class CorrectionPage:
    """One HTML file, which needs no server and loads nothing, with texts and their changes.

    Anyone who has the file can read the texts. It holds up to 20,000 changes, 10,000 unchanged
    lines and 2 million characters, and says how much it left out.

    >>> from stringsom.correction import Change
    >>> change = Change(0, 4, "Tlie", "The", 0.9, (), "lexicon")
    >>> "1 change in 1 line" in CorrectionPage([Correction.of("Tlie end.", [change])]).html()
    True
    """

    def __init__(self, corrections: Iterable[Correction] = (), title: str = "Corrections") -> None:
        self.title = title
        self._rows: list[str] = []
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._lines = self._changes = self._chars = self._shown_changes = self._unchanged = 0
        for correction in corrections:
            self.add(correction)

    def add(self, correction: Correction) -> None:
        """Put a text below those already on the page."""
        changes = correction.changes
        size = self._chars + len(correction.original)
        self._lines += 1
        self._changes += len(changes)
        self._unchanged += not changes
        if changes:
            fits = self._shown_changes < MAX_PAGE_CHANGES and self._chars < MAX_PAGE_CHARS
        else:  # These leave room for changed lines that come later.
            fits = self._unchanged <= MAX_UNCHANGED_LINES and size < MAX_PAGE_CHARS // 2
        if fits:
            self._chars = size
            self._shown_changes += len(changes)
            self._pairs.update((change.heard, change.written) for change in changes)
            self._rows.append(_row(correction, place(correction) or str(self._lines)))

    def html(self, report: CorrectionReport | None = None) -> str:
        """The page. A `report` adds the word errors before and after."""
        summary = str(CorrectionSummary(self._lines, self._changes, report))
        if len(self._rows) < self._lines:
            summary += (
                f" The page has room for {len(self._rows):,} of the lines"
                f" and {self._shown_changes:,} of the changes."
            )
        commonest = [
            f"<li><button>{_pair(*pair)}<span>{count:,}×</span></button></li>"
            for pair, count in self._pairs.most_common(_COMMONEST)
            if count > 1
        ]
        return offline_page(
            "stringsom.plots.corrections",
            ["script.js"],
            title=_text(self.title),
            summary=summary,
            rows="\n".join(self._rows),
            commonest="".join(commonest),
        )

    def save(self, path: PathLike, report: CorrectionReport | None = None) -> None:
        """Write the page to a file."""
        with atomic_write(path) as stream:
            stream.write(self.html(report).encode())


def _row(correction: Correction, where: str) -> str:
    text = "".join(_text(kept) + _change(change) for kept, change in runs(correction))
    return f'<div class="line"><span class="place">{where}</span><p dir="auto">{text}</p></div>'


def _change(change: Change | None) -> str:
    if change is None:
        return ""
    readings = [(change.written, change.confidence), *change.alternatives]
    details = {
        "confidence": change.confidence,
        "source": _SOURCES[change.source],
        "readings": [(visible(text), round(share, 3), percent(share)) for text, share in readings],
    }
    kind = "change unsure" if change.confidence < _UNSURE else "change"
    return (
        f'<span class="{kind}" tabindex="0" role="button" '
        f'data-details="{escape(json.dumps(details, ensure_ascii=False))}">'
        f"{_pair(change.heard, change.written)}</span>"
    )


def _pair(heard: str, written: str) -> str:
    """Both spellings, with the letters in which they differ picked out."""
    old = new = ""
    for edit, start, stop, first, last in SequenceMatcher(None, heard, written).get_opcodes():
        form = "{}" if edit == "equal" else "<b>{}</b>"
        old += form.format(_text(heard[start:stop]))
        new += form.format(_text(written[first:last]))
    return f"<del>{old}</del><ins>{new}</ins>".replace("<b></b>", "")


def _text(text: str) -> str:
    return "\n".join(escape(visible(line)) for line in text.replace("\r\n", "\n").split("\n"))
