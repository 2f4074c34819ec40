"""The ``stringsom lm`` commands."""

import json
import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter

from stringsom.cli.options import Encoding, Jobs, Json, Model, Output, Scheduler, Seed, parse_shape
from stringsom.cli.scheduler import dask_cluster
from stringsom.cli.terminal import print_table, printable, say
from stringsom.errors import InputError
from stringsom.formats.hypotheses.read_options import ReadOptions

if TYPE_CHECKING:
    from stringsom.decoding.lattice import Lattice
    from stringsom.decoding.nbest import NBest
    from stringsom.lm.model import LanguageModel

app = App(name="lm", help="Train language models and rescore a recognizer's hypotheses.")

Reading = Annotated[ReadOptions | None, Parameter(name="*", group="Reading")]
Text = Annotated[str, Parameter(help="Text with one sentence a line; - is standard input.")]
Mbr = Annotated[
    bool, Parameter(help="Choose the median of each list, which has the fewest expected errors.")
]

_LINES_A_CHUNK = 1 << 15


@Parameter(name="*", group="The model")
@dataclass(frozen=True)
class Design:
    """The arguments of `LanguageModel`.

    Parameters
    ----------
    architecture
        The default is the most accurate.
    reading
        How a map scores a pair of classes; counts uses no map.
    shape
        The columns and rows of each map.
    order
        The order of the word n-gram.
    tagset
        Take classes from UPOS and FEATS, or from positional XPOS tags.
    morfeusz
        Ask Morfeusz about Polish words; this needs the extra 'polish'.
    no_trees
        Train the chart without the treebank's arcs, as the paper does.
    """

    architecture: Literal[
        "default",
        "simple",
        "window",
        "distance",
        "order-free",
        "triples",
        "word-map",
        "cky",
        "ngram",
    ] = "default"
    reading: Literal["mixture", "hits", "error", "backoff", "counts"] | None = None
    shape: str = "28x28"
    order: int = 3
    tagset: Literal["universal", "positional"] = "universal"
    morfeusz: bool = False
    no_trees: bool = False


@app.command(sort_key=0)
def train(
    *files: str,
    output: Output,
    text: tuple[str, ...] = (),
    arpa: Path | None = None,
    design: Design | None = None,
    seed: Seed = 0,
    jobs: Jobs = -1,
    encoding: Encoding = None,
) -> None:
    """Train a language model on treebanks or plain text.

    Parameters
    ----------
    files
        CoNLL-U treebanks, or text with one sentence a line; compressed or not.
    text
        Further untagged text, for the word models.
    arpa
        Your own word n-gram, in place of the built-in one.
    """
    from stringsom.formats.corpora.arpa import read_arpa
    from stringsom.formats.corpora.conllu import read_training_text
    from stringsom.lm.model import LanguageModel
    from stringsom.storage.atomic import check_writable

    check_writable(output, [*files, *text, *filter(None, [arpa])])
    settings = asdict(design or Design())
    settings |= {"shape": parse_shape(settings["shape"]), "use_trees": not settings.pop("no_trees")}
    sentences = [
        item for file in _given(files + text) for item in read_training_text(file, encoding)
    ]
    plain = sum(isinstance(sentence, str) and bool(sentence.strip()) for sentence in sentences)
    annotated = sum(not isinstance(sentence, str) for sentence in sentences)
    say(f"Read {annotated:,} sentences of treebanks and {plain:,} of plain text.")
    model = LanguageModel(**settings, random_state=seed, n_jobs=jobs)
    model.fit(sentences, ngram=read_arpa(arpa, encoding) if arpa else None).save(output)
    facts = model.describe()
    say(f"Saved {output}: {facts['words']:,} words and {facts['word classes']:,} classes.")


@app.command(sort_key=1)
def tune(
    model: Model, /, *files: str, output: Output, reading: Reading = None, jobs: Jobs = -1
) -> None:
    """Fit the weights of the scores for the fewest word errors.

    Parameters
    ----------
    files
        N-best lists or lattices, with references.
    """
    from stringsom.storage.atomic import check_writable

    check_writable(output, _inputs(files, reading))
    loaded, utterances = _load(model, jobs), list(_read(files, reading))
    before = loaded.evaluate(utterances)
    after = loaded.tune(utterances).evaluate(utterances)
    loaded.save(output)
    say(
        f"Saved {output}. Word errors on these {after.utterances:,} utterances: "
        f"{after.first_wer:.2%} from the recognizer, {before.wer:.2%} before tuning, "
        f"{after.wer:.2%} after."
    )


@app.command(sort_key=2)
def rescore(
    model: Model,
    /,
    *files: str,
    output: Output | None = None,
    format: Literal["text", "confidence", "nbest", "slf"] = "text",
    mbr: Mbr = False,
    beam: float = 15.0,
    nbest: int = 50,
    reading: Reading = None,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
) -> None:
    """Choose the best sentence of each n-best list or lattice.

    Parameters
    ----------
    files
        N-best lists (JSON Lines, Kaldi) or lattices (SLF, Kaldi text); - is standard input.
    format
        Write "id text" lines, a table with confidences, rescored lists, or rescored lattices.
    beam
        How far behind the best a path in a lattice may fall; inf is exact.
    nbest
        How many distinct sentences of a lattice to rescore in full.
    """
    from stringsom.formats.hypotheses.results import format_results
    from stringsom.formats.hypotheses.slf import format_slf
    from stringsom.storage.atomic import check_writable

    if mbr and format != "text":
        raise InputError("--mbr chooses a sentence, so it goes only with --format text")
    if output:
        check_writable(output, [model, *_inputs(files, reading)])
    loaded, utterances = _load(model, jobs), _read(files, reading)
    with dask_cluster(scheduler):
        if format == "slf":
            lattices = loaded.rescore_lattices(utterances, beam)
            _write(chain.from_iterable(map(format_slf, lattices)), output)
        else:
            results = loaded.rescore_stream(utterances, beam, nbest)
            _write(format_results(results, "median" if mbr else format), output)


@app.command(sort_key=3)
def evaluate(
    model: Model,
    /,
    *files: str,
    as_json: Json = False,
    mbr: Mbr = False,
    reading: Reading = None,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
) -> None:
    """Measure the word error rate before rescoring, after it and at best.

    Parameters
    ----------
    files
        N-best lists or lattices, with references.
    """
    with dask_cluster(scheduler):
        result = _load(model, jobs).evaluate(_read(files, reading), mbr)
    if as_json:
        print(json.dumps(asdict(result)))
        return
    rows = [
        ("The recognizer's choice", result.first_wer, None),
        ("Rescored", result.wer, result.wer_interval),
        ("Gain", result.gain, result.gain_interval),
        ("Best in the list", result.oracle_wer, None),
    ]
    print_table(
        f"{result.utterances:,} utterances, {result.words:,} words",
        ["", "Word errors", "95% interval"],
        [
            (name, f"{rate:.2%}", "{:.2%} to {:.2%}".format(*ends) if ends else "")
            for name, rate, ends in rows
        ],
    )


@app.command(sort_key=4)
def score(model: Model, text: Text, /, *, jobs: Jobs = -1, encoding: Encoding = None) -> None:
    """Print the score of each sentence, and the parts that it is the weighted sum of."""
    from stringsom.formats.tables.delimited import write_tsv

    loaded, lines = _load(model, jobs), _lines(text, encoding)
    header = [[name] for name in ("text", "score", *loaded.weights_)]
    while (texts := list(islice(lines, _LINES_A_CHUNK))) or header:
        parts = loaded.measure(texts)
        columns = [
            list(map("{:.6g}".format, c.tolist())) for c in (loaded.combine(parts), *parts.values())
        ]
        write_tsv(sys.stdout, header)
        write_tsv(sys.stdout, [texts, *columns])
        header = []


@app.command(sort_key=5)
def simulate(
    text: Text,
    /,
    *,
    output: Output | None = None,
    lexicon: str | None = None,
    error_rate: float = 0.02,
    nbest: int = 20,
    seed: Seed = 0,
    encoding: Encoding = None,
) -> None:
    """Make n-best lists with the paper's simulated recognizer.

    Parameters
    ----------
    lexicon
        The words that it knows; by default those of the text.
    error_rate
        The probability that a letter is changed.
    nbest
        The most hypotheses in a list.
    """
    from stringsom.formats.corpora.conllu import read_training_text
    from stringsom.formats.hypotheses.nbest import format_list
    from stringsom.lm import simulation
    from stringsom.lm.morphology.sentences import text_of
    from stringsom.storage.atomic import check_writable

    def sentences(source: str) -> list[str]:
        return list(map(text_of, read_training_text(source, encoding)))

    if output:
        check_writable(output, filter(None, [text, lexicon]))
    known = sentences(lexicon) if lexicon else None
    lists = simulation.simulate(sentences(text), known, error_rate, nbest, seed)
    _write(map(format_list, lists), output)


@app.command(sort_key=6)
def rules(model: Model, /, *, top: int = 20) -> None:
    """List the commonest rules that each map learned.

    Parameters
    ----------
    top
        How many to list for each map.
    """
    from stringsom.formats.tables.delimited import write_tsv

    rows = [
        (name, f"{rule.share:.4f}", str(rule.unit), rule.text, rule.detail)
        for name, found in _load(model).maps_.items()
        for rule in found.top_rules(top)
    ]
    write_tsv(
        sys.stdout, list(zip(("map", "share", "unit", "rule", "example"), *rows, strict=True))
    )


@app.command(sort_key=7)
def parse(model: Model, text: Text, /, *, encoding: Encoding = None) -> None:
    """Show the tree that the chart finds for each sentence."""
    loaded = _load(model)
    for line in _lines(text, encoding):
        print(*map(printable, str(loaded.parse(line)).splitlines()), "", sep="\n")


@app.command(sort_key=8, name="arpa")
def export_arpa(model: Model, /, *, output: Output) -> None:
    """Write the word n-gram as an ARPA file."""
    from stringsom.formats.corpora.arpa import write_arpa
    from stringsom.storage.atomic import check_writable

    check_writable(output, [model])
    write_arpa(_load(model).ngram_, output)


def _load(path: Path, jobs: int = -1) -> "LanguageModel":
    from stringsom.cli.inputs import kind_of
    from stringsom.lm.model import LanguageModel
    from stringsom.storage.model_file import load

    model = load(path)
    if not isinstance(model, LanguageModel):
        raise InputError(f"{path} is {kind_of(model)}, not a language model")
    model.n_jobs = jobs
    return model


def _given(files: tuple[str, ...]) -> tuple[str, ...]:
    if not files:
        raise InputError("name at least one input file, or - for standard input")
    return files


def _inputs(files: tuple[str, ...], reading: ReadOptions | None) -> list[str | Path]:
    return [
        *files,
        *(path for path in asdict(reading or ReadOptions()).values() if isinstance(path, Path)),
    ]


def _read(files: tuple[str, ...], reading: ReadOptions | None) -> Iterator["NBest | Lattice"]:
    from stringsom.formats.hypotheses.reading import read_hypotheses

    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"note: {message}")
        yield from read_hypotheses(*_given(files), options=reading)


def _lines(source: str, encoding: str | None) -> Iterator[str]:
    from stringsom.formats.kinds import text_kind, wrong_kind
    from stringsom.formats.text import open_input

    with open_input(source, encoding) as file:
        if text_kind(file.head):
            raise wrong_kind(file, "text with one sentence a line")
        yield from file


def _write(blocks: Iterable[str], output: Path | None) -> None:
    from stringsom.storage.atomic import atomic_write

    if output is None:
        sys.stdout.writelines(blocks)
    else:
        with atomic_write(output) as stream:
            stream.writelines(map(str.encode, blocks))
