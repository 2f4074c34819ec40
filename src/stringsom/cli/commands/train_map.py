"""stringsom map"""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from stringsom.cli import options
from stringsom.cli.scheduler import dask_cluster
from stringsom.cli.terminal import say
from stringsom.errors import InputError

_COMPARISONS_OF_A_LONG_RUN = 10**8


def train_map(
    *data: options.DataOrAudio,
    output: options.Output,
    strings: options.Strings = None,
    labels: options.Labels = None,
    weights: options.Weights = None,
    symbols: options.Symbols = None,
    shape: options.Shape = None,
    average: options.Average = None,
    metric: Annotated[str | None, Parameter(metavar="NAME|FILE")] = None,
    method: Literal["ordered", "paper"] | None = None,
    order: float | None = None,
    length: Annotated[int | Literal["any"] | None, Parameter(metavar="N|any")] = None,
    topology: Literal["hexagonal", "rectangular"] | None = None,
    radius: float | None = None,
    start: Annotated[Path | None, options.UPDATED, Parameter(name="--from", metavar="MAP")] = None,
    checkpoint: Annotated[Path | None, options.WRITTEN] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    encoding: options.Encoding = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a self-organizing map of strings. Labels, if given, name its units.

    Parameters
    ----------
    shape
        The size of the map; 13x9 by default.
    metric
        learned, to learn edit costs from the strings and their labels; levenshtein (the default);
        the name of any other metric; or a file with learned costs.
    method
        ordered (the default), or paper for Kohonen and Somervuo's growing batch map.
    order
        How much order counts beside fit: 0.8 by default, and 0 for the best fit.
    length
        The length of the prototypes. By default, equally long sequences keep theirs.
    topology
        The kind of grid; hexagonal by default.
    radius
        Above 0, the width of the neighbourhood that each prototype ends as the average of.
    start
        A saved map to go on from, with its settings and columns.
    checkpoint
        A file from which the same command resumes if it is stopped. A long run has one anyway.
    """
    from stringsom.cli import inputs
    from stringsom.maps.grid import Grid
    from stringsom.maps.string_som import LEARNED, StringSOM

    earlier = inputs.load_model(start, inputs.MAP) if start else None
    if earlier and (shape or topology or metric):
        raise InputError("a map that goes on --from another keeps its shape, topology and metric")
    advice = f". A map also takes {LEARNED!r}"
    distance = LEARNED if metric == LEARNED else inputs.load_metric(metric, advice)
    som = earlier or StringSOM(metric=distance)
    settings = {
        "average": average,
        "method": method,
        "order": order,
        "length": length,
        "topology": topology,
        "radius": radius,
    }
    som.set_params(**{name: value for name, value in settings.items() if value is not None})
    if shape:
        som.shape = options.parse_shape(shape)
    units = len(Grid(*som.shape))

    layout = inputs.remembered(earlier, "strings", "labels", "weights")
    layout = layout.override(symbols, strings=strings, labels=labels, weights=weights)
    dataset = inputs.read_data(data, layout, earlier or som.metric, encoding, jobs)
    is_long = len(dataset.strings) * units >= _COMPARISONS_OF_A_LONG_RUN
    if not checkpoint and is_long and not output.is_char_device():
        checkpoint = output.with_name(f"{output.name}.checkpoint")
    if checkpoint:
        say(
            f"{'Resuming from' if checkpoint.exists() else 'Keeping a checkpoint in'} {checkpoint}."
        )

    som.set_params(checkpoint=checkpoint, random_state=seed, n_jobs=jobs)
    with dask_cluster(scheduler):
        som.partial_fit(dataset.strings, dataset.labels, dataset.weights)
    dataset.layout.remember(som)
    som.save(output)
    say(
        f"Saved a map of {units:,} units as {output}. Quantization error "
        f"{som.quantization_error_:.3f}, topographic error {som.topographic_error_:.1%}."
    )
