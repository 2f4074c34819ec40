"""stringsom train"""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from stringsom.cli import options
from stringsom.cli.terminal import say
from stringsom.errors import InputError


def train(
    *data: options.DataOrAudio,
    output: options.Output,
    strings: options.Strings = None,
    labels: options.Labels = None,
    weights: options.Weights = None,
    groups: options.Column = None,
    symbols: options.Symbols = None,
    method: Literal["learned", "paper", "dictionary"] = "learned",
    dictionary: Path | None = None,
    start: Annotated[Path | None, Parameter(name="--from", metavar="MAP")] = None,
    max_prototypes: int | None = None,
    rounds: int | None = None,
    shape: options.Shape = None,
    average: options.Average = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    encoding: options.Encoding = None,
) -> None:
    """Learn a recognizer: a dictionary of reference strings.

    Parameters
    ----------
    groups
        The column of speakers or the like, so that confidences hold for new ones.
    method
        learned: reference strings and edit costs together. paper: a map, then LVQ at unit costs.
        dictionary: the dictionary as it is.
    dictionary
        A pronunciation dictionary to start from. Its words need no samples, nor is DATA needed.
    start
        A saved map to start from.
    max_prototypes
        The most reference strings to learn; one for ten samples by default.
    rounds
        Rounds of LVQ; as many as help by default.
    shape
        The size of the paper's map; 9x9 by default.
    """
    from stringsom.cli import inputs
    from stringsom.formats.lexicons.pronunciations import adapt_lexicon
    from stringsom.formats.tables.dataset import Dataset
    from stringsom.recognition.lvq import StringLVQ

    if (shape or average) and (method != "paper" or start):
        raise InputError("--shape and --average are for the map that --method paper trains")
    som = inputs.load_model(start, inputs.MAP) if start else None
    model = StringLVQ(method, som=som, max_prototypes=max_prototypes, rounds=rounds)
    model.set_params(average=average or model.average, random_state=seed, n_jobs=jobs)
    if shape:
        model.shape = options.parse_shape(shape)
    lexicon = inputs.load_lexicon(dictionary, encoding) if dictionary else None

    dataset = Dataset([], labels=[])
    if data or not lexicon:
        layout = inputs.remembered(som, "strings", "labels").override(
            symbols, strings=strings, labels=labels, weights=weights, groups=groups
        )
        dataset = inputs.read_data(data, layout, som, encoding, jobs, needs_labels=True)
    if lexicon:
        like = dataset.strings or ["" if symbols == "chars" else ()]
        model.dictionary = adapt_lexicon(lexicon, dataset.labels or (), like)

    model.fit(dataset.strings, dataset.labels, dataset.weights, dataset.groups)
    dataset.layout.remember(model)
    model.save(output)
    say(
        f"Saved {len(model.prototypes_):,} reference strings for {len(model.classes_):,} classes, "
        f"from {len(dataset.strings):,} samples, as {output}."
    )
