"""stringsom train"""

from dataclasses import replace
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
    encoder: Annotated[str | None, Parameter(metavar="NAME|FOLDER")] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    encoding: options.Encoding = None,
) -> None:
    """Learn a recognizer: a dictionary of reference strings or, from recordings, a map of sounds.

    With --symbols tokens, or an option for strings, recordings are learned by their phones.

    Parameters
    ----------
    groups
        The column of speakers or the like, so that confidences hold for new ones.
    method
        learned: reference strings and edit costs together. paper: a map, then LVQ at unit costs.
        dictionary: the dictionary as it is.
    dictionary
        A pronunciation dictionary to start from. Its words need no samples, nor is DATA needed.
        With recordings it serves only `export`.
    start
        A saved map to start from.
    max_prototypes
        The most reference strings to learn; one for ten samples by default.
    rounds
        Rounds of LVQ; as many as help by default.
    shape
        The size of the paper's map; 9x9 by default.
    encoder
        A pretrained speech model for recordings, such as facebook/wav2vec2-base-960h.
    """
    from stringsom.cli import inputs
    from stringsom.formats.tables.dataset import Dataset
    from stringsom.formats.tables.layout import Layout
    from stringsom.pipelines.training import train_recognizer
    from stringsom.recognition.lvq import StringLVQ

    if (shape or average) and (method != "paper" or start):
        raise InputError("--shape and --average are for the map that --method paper trains")
    is_for_strings = method != "learned" or (start, max_prototypes, rounds) != (None,) * 3
    if encoder and (is_for_strings or symbols or not data):
        raise InputError("--encoder needs recordings, and none of the options for strings")
    som = inputs.load_model(start, inputs.MAP) if start else None
    model = StringLVQ(method, som=som, max_prototypes=max_prototypes, rounds=rounds)
    model.set_params(average=average or model.average, random_state=seed, n_jobs=jobs)
    if shape:
        model.shape = options.parse_shape(shape)
    lexicon = inputs.load_lexicon(dictionary, encoding) if dictionary else None

    dataset = Dataset([], labels=[], layout=Layout(symbols=symbols))
    if data or not lexicon:
        layout = inputs.remembered(som, "strings", "labels").override(
            symbols, strings=strings, labels=labels, weights=weights, groups=groups
        )
        if not is_for_strings:
            layout = replace(layout, recordings="require" if encoder else "keep")
        dataset = inputs.read_data(data, layout, som, encoding, jobs, needs_labels=True)

    trained = train_recognizer(dataset, model, lexicon, encoder)
    trained.save(output)
    classes, count = len(trained.classes_), len(dataset.strings)
    if isinstance(trained, StringLVQ):
        what = f"{len(trained.prototypes_):,} reference strings for {classes:,} classes"
        error = trained.history_.held_out_error
    else:
        what = f"a map of {len(trained.map_.units.grid):,} sounds for {classes:,} classes"
        error = trained.held_out_error_
    say(f"Saved {what}, from {count:,} samples, as {output}.")
    if error is not None:
        say(f"Held-out error{' on other groups' if groups else ''}: {error:.1%}.")
