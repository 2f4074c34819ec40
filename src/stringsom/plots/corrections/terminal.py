"""Changes as a coloured diff of words."""

from rich.text import Text

from stringsom.correction.results import Correction
from stringsom.plots.corrections.runs import percent, place, runs
from stringsom.plots.spelling import ELLIPSIS, visible

_CONTEXT_CHARS = 50
_PLACE_CHARS = 7


def text_diff(correction: Correction, colour: bool = True) -> Text:
    """A correction's changes, with their confidences and the words around them, for Rich to print.

    Without `colour` they are marked as ``git diff --word-diff`` does it. Changes that lie far apart
    get a line each, and a text without changes gives nothing.

    >>> from stringsom.correction import Change
    >>> change = Change(0, 4, "Tlie", "The", 0.9, (), "lexicon")
    >>> text_diff(Correction.of("Tlie end.", [change]), colour=False).plain
    '[-Tlie-]{+The+} (90%) end.'
    """
    diff, where = Text(), place(correction)
    if not correction.changes:
        return diff
    gutter = where and f"{where:>{_PLACE_CHARS}}  "
    diff.append(gutter, "cyan")
    for number, (kept, change) in enumerate(runs(correction)):
        pieces = _shortened(kept, keeps_start=number > 0, keeps_end=change is not None)
        diff.append(f"\n{' ' * len(gutter)}".join(pieces))
        if change:
            heard, written = visible(change.heard), visible(change.written)
            diff.append(heard if colour else f"[-{heard}-]", "red strike")
            diff.append(f" {written}" if colour else f"{{+{written}+}}", "bold green")
            diff.append(f" ({percent(change.confidence)})", "dim")
    return diff


def _shortened(text: str, keeps_start: bool, keeps_end: bool) -> list[str]:
    """The text on one line or, if it is long, those of its ends that lie beside a change."""
    text = visible(text.replace("\r\n", " ").replace("\n", " "))
    if len(text) <= _CONTEXT_CHARS * (keeps_start + keeps_end):
        return [text]
    start = f"{text[:_CONTEXT_CHARS].rsplit(' ', 1)[0]} {ELLIPSIS}"
    end = f"{ELLIPSIS} {text[-_CONTEXT_CHARS:].split(' ', 1)[-1]}"
    return [start] * keeps_start + [end] * keeps_end
