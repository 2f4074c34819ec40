"""stringsom correct"""

import json
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter, validators

from stringsom.cli import options
from stringsom.cli.scheduler import dask_cluster
from stringsom.cli.terminal import say
from stringsom.errors import InputError

if TYPE_CHECKING:
    from stringsom.correction import Correction

_DATA = Parameter(
    help="Plain text, SRT or WebVTT subtitles or Whisper's JSON, which keep their format; or a "
    "table or n-best lists, which get the column 'corrected'. - is standard input."
)
_KNOWLEDGE = Parameter(group=Group("What to correct by", sort_key=1), metavar="FILE")
_RESULTS = Parameter(group=Group("What to write", sort_key=2), show_default=False)
_COLUMNS = Parameter(
    group=Group("The columns of a table", sort_key=3), metavar="COLUMN", show_default=False
)
_TRAINING = Parameter(group=Group("Training", sort_key=4), metavar="FILE")
_FILE = Parameter(metavar="FILE", allow_leading_hyphen=True)


def correct(
    data: Annotated[str | None, _DATA] = None,
    /,
    *,
    language: Annotated[str | None, _KNOWLEDGE, Parameter(metavar="CODE")] = None,
    vocabulary: Annotated[str | None, _KNOWLEDGE] = None,
    language_model: Annotated[Path | None, _KNOWLEDGE, Parameter(alias="--lm")] = None,
    words: Annotated[str | None, _KNOWLEDGE] = None,
    model: Annotated[Path | None, _KNOWLEDGE] = None,
    output: Annotated[Path | None, _RESULTS, _FILE, Parameter(alias="-o")] = None,
    min_confidence: Annotated[
        float | None, _RESULTS, Parameter(validator=validators.Number(gte=0, lte=1))
    ] = None,
    diff: Annotated[bool, _RESULTS] = False,
    changes: Annotated[Path | None, _RESULTS, _FILE, options.WRITTEN] = None,
    page: Annotated[Path | None, _RESULTS, Parameter(metavar="FILE"), options.WRITTEN] = None,
    as_json: Annotated[bool, _RESULTS, Parameter(name="--json")] = False,
    strings: Annotated[tuple[str, ...], _COLUMNS] = (),
    references: Annotated[str | None, _COLUMNS] = None,
    terms: Annotated[str | None, _COLUMNS] = None,
    vocabulary_column: Annotated[str | None, _COLUMNS] = None,
    words_column: Annotated[str | None, _COLUMNS] = None,
    train: Annotated[str | None, _TRAINING] = None,
    save: Annotated[Path | None, _TRAINING, options.WRITTEN] = None,
    format: Literal["text", "srt", "vtt", "whisper", "nbest", "table"] | None = None,
    encoding: options.Encoding = None,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
) -> None:
    """Correct a recognizer's text. All but the changed words comes out as it went in.

    Parameters
    ----------
    language
        The text's language, such as pl or en, for its word frequencies.
    vocabulary
        Your own names and terms, one a line.
    language_model
        A model from 'lm train'.
    words
        A list of valid word forms.
    model
        A corrector that --save wrote.
    output
        Write the corrected text here instead of to standard output.
    min_confidence
        Make only the changes that are at least this likely to be right, from 0 to 1.
    diff
        Print the changes in their context instead of the text.
    changes
        List the changes in this .tsv, .csv or .xlsx file; - prints them instead of the text.
    page
        Write an HTML page on which to check the changes. It holds the text.
    as_json
        Print the numbers of changes and errors instead of the text.
    strings
        The text. Repeat it to combine several recognizers' transcripts of each utterance.
    references
        What was really said: to count the words fixed and broken, and to train.
    terms
        Each row's own vocabulary: a JSON list, or terms between semicolons.
    vocabulary_column
        The terms, if the file of --vocabulary is a table that does not show which they are.
    words_column
        The same for --words.
    train
        First learn the recognizer's errors from this table, or these n-best lists, with references.
    save
        Save the corrector for --model. DATA may then be left out.
    format
        What DATA is, where its content does not show.
    encoding
        That of DATA and --train, if it is not UTF-8. Lists of words and terms are always UTF-8.
    """
    from stringsom.formats.transcripts.opening import open_transcript
    from stringsom.pipelines.correction import correct_transcript, fit_transcript, open_for

    printed = diff + as_json + (str(changes) == "-")
    if printed + (str(output) == "-") > 1:
        raise InputError("only one of --diff, --json, --changes - and -o - can be printed")
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the page is HTML, so its name should end in .html, not {page.name}")
    if data is None and save is None:
        raise InputError("name the DATA to correct, or - for standard input")
    if [data, train, vocabulary, words].count("-") > 1:
        raise InputError("only one file can come from standard input")
    if not any([language, vocabulary, terms, language_model, words, model, train, strings[1:]]):
        raise InputError(
            "say what to correct by: --language, such as --language en; your own --vocabulary; "
            "or --language-model, --words or --model"
        )
    forms = _entries(words, words_column, "words-column")
    listed = _entries(vocabulary, vocabulary_column, "vocabulary-column")
    corrector = _corrector(model, language, language_model, forms, for_use=not (train or save))
    corrector.n_jobs = jobs
    if min_confidence is not None:
        corrector.min_confidence = min_confidence
    columns: dict[str, Any] = {"strings": strings, "references": references, "terms": terms}

    with ExitStack() as stack:
        if data is not None:  # Before the training, so that a mistake in it shows at once.
            # The columns that training takes need not be in DATA, which may be subtitles.
            reading = {"format": format, "encoding": encoding, "optional": columns if train else ()}
            transcript = stack.enter_context(open_for(corrector, data, **columns, **reading))
        if train:
            with open_transcript(train, **columns, encoding=encoding) as examples:
                say(f"Reading {examples.name}: {examples.description}.")
                say(f"Learned from {fit_transcript(corrector, examples, listed):,} texts.")
        if save:
            corrector.save(save)
            say(f"Saved the corrector{', without the vocabulary,' if listed else ''} as {save}.")
        if data is None:
            return
        say(f"Reading {transcript.name}: {transcript.description}.")
        watchers = [_diff_printer(goes_on=bool(output or changes or page))] if diff else []
        if page:
            from stringsom.plots import CorrectionPage

            shown = CorrectionPage(title=Path(transcript.name).name)
            watchers.append(shown.add)
        target = output or (None if printed else "-")
        with dask_cluster(scheduler):
            summary = correct_transcript(corrector, transcript, target, listed, changes, watchers)
    if page:
        shown.save(page, summary.report)
    if as_json:
        print(json.dumps(summary.as_dict(), indent=2))
    say(str(summary))


def _corrector(
    model: Path | None,
    language: str | None,
    language_model: Path | None,
    words: list[str] | None,
    for_use: bool,
) -> Any:
    from stringsom.cli import inputs

    if model is not None:
        if language or language_model or words:
            message = "a saved corrector keeps its language, its language model and its words"
            raise InputError(message)
        return inputs.load_model(model, inputs.CORRECTOR, for_use=for_use)
    scorer = None
    if language_model:
        scorer = inputs.load_model(language_model, inputs.LANGUAGE_MODEL, for_use=for_use)
    if for_use:
        from stringsom.correction.proofreader import Proofreader

        return Proofreader(language, scorer, words)
    from stringsom.correction.corrector import Corrector

    return Corrector(language, scorer, words)


def _entries(path: str | None, column: str | None, option: str) -> list[str] | None:
    from stringsom.cli import inputs

    if path is None:
        return None
    counts = option == "words-column"  # In a term, such as "route 66", a number is part of it.
    # Old subtitles often come with a new list, which their --encoding would garble unnoticed.
    return inputs.read_words(path, column, None, option, counts=counts).strings


def _diff_printer(goes_on: bool) -> Callable[["Correction"], None]:
    """If the reader, such as head, has had enough, the run `goes_on` only to finish its files."""
    from rich.console import Console

    from stringsom.plots import text_diff

    console = Console(soft_wrap=True)
    has_colour = bool(console.color_system) and not console.no_color

    def show(correction: "Correction") -> None:
        if correction.changes:
            with console.capture() as diff:
                console.print(text_diff(correction, has_colour))
            with suppress(BrokenPipeError) if goes_on else nullcontext():
                print(diff.get(), end="")

    return show
