"""The commands that make a language model, and lists to try it on."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from stringsom.cli.commands.lm.files import (
    Reading,
    Text,
    read_sentences,
    read_texts,
    read_utterances,
    warnings_as_notes,
    write_text,
)
from stringsom.cli.options import (
    UPDATED,
    Column,
    Encoding,
    Jobs,
    Model,
    Output,
    Scheduler,
    Seed,
    Strings,
    parse_shape,
)
from stringsom.cli.scheduler import dask_cluster
from stringsom.cli.terminal import say
from stringsom.lm.morphology.sentences import Sentence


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


def train(
    *files: str,
    output: Output,
    text: Annotated[tuple[str, ...], Parameter(show_default=False)] = (),
    arpa: Path | None = None,
    strings: Strings = None,
    design: Design | None = None,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    encoding: Encoding = None,
) -> None:
    """Train a language model on treebanks or plain text.

    Parameters
    ----------
    files
        CoNLL-U treebanks, text with one sentence a line, or tables; compressed or not.
    text
        Further untagged text, for the word models.
    arpa
        Your own word n-gram, in place of the built-in one.
    """
    from stringsom.formats.corpora.arpa import read_arpa
    from stringsom.lm.model import LanguageModel

    settings = asdict(design or Design())
    settings |= {"shape": parse_shape(settings["shape"]), "use_trees": not settings.pop("no_trees")}
    ngram = read_arpa(arpa, encoding) if arpa else None
    if ngram:
        say(f"Read {arpa}: an ARPA model of order {ngram.order}, with {len(ngram.words):,} words.")
    model = LanguageModel(**settings, random_state=seed, n_jobs=jobs)
    with dask_cluster(scheduler):
        model.fit(_counted(read_sentences(files + text, strings, encoding)), ngram=ngram)
    model.save(output)
    facts = model.describe()
    say(f"Saved {output}: {facts['words']:,} words and {facts['word classes']:,} classes.")


def _counted(sentences: Iterator[Sentence | str]) -> Iterator[Sentence | str]:
    """Pass sentences through, and then say how many there were."""
    annotated = plain = 0
    for sentence in sentences:
        if isinstance(sentence, str):
            plain += bool(sentence.strip())
        else:
            annotated += 1
        yield sentence
    say(f"Read {annotated:,} sentences of treebanks and {plain:,} of plain text.")


@warnings_as_notes()
def tune(
    model: Annotated[Model, UPDATED],
    /,
    *files: str,
    output: Output,
    reading: Reading = None,
    jobs: Jobs = -1,
) -> None:
    """Fit the weights of the scores for the fewest word errors.

    Parameters
    ----------
    files
        N-best lists or lattices, with references.
    """
    from stringsom.cli.inputs import LANGUAGE_MODEL, load_model

    loaded = load_model(model, LANGUAGE_MODEL).set_params(n_jobs=jobs)
    utterances = list(read_utterances(files, reading, output))
    before = loaded.evaluate(utterances)
    after = loaded.tune(utterances).evaluate(utterances)
    loaded.save(output)
    say(
        f"Saved {output}. Word errors on these {after.utterances:,} utterances: "
        f"{after.first_wer:.2%} from the recognizer, {before.wer:.2%} before tuning, "
        f"{after.wer:.2%} after."
    )
    for name, weight in loaded.decoder_.extra_weights.items():
        say(f"The extra score {name!r} has the weight {weight:.4g}.")


def simulate(
    text: Text,
    /,
    *,
    output: Output | None = None,
    strings: Strings = None,
    lexicon: str | None = None,
    lexicon_column: Column = None,
    error_rate: float = 0.02,
    nbest: int = 20,
    seed: Seed = 0,
    encoding: Encoding = None,
) -> None:
    """Make n-best lists with the paper's simulated recognizer.

    Parameters
    ----------
    lexicon
        A list of the words that it knows; by default those of the text.
    lexicon_column
        Their column, if the list is a table.
    error_rate
        The probability that a letter is changed.
    nbest
        The most hypotheses in a list.
    """
    from stringsom.cli.inputs import read_words
    from stringsom.decoding import simulation
    from stringsom.formats.hypotheses.nbest import format_list

    known = (
        read_words(lexicon, lexicon_column, encoding, "lexicon-column").strings if lexicon else None
    )
    lists = simulation.simulate(read_texts(text, strings, encoding), known, error_rate, nbest, seed)
    write_text(map(format_list, lists), output)
