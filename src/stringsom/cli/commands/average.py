"""stringsom average"""

from typing import Literal

from stringsom.cli import options
from stringsom.cli.scheduler import dask_cluster
from stringsom.cli.terminal import say
from stringsom.errors import InputError


def average(
    *data: options.DataOrAudio,
    strings: options.Strings = None,
    groups: options.Column = None,
    weights: options.Weights = None,
    symbols: options.Symbols = None,
    method: Literal["median", "mean", "set-median", "set-mean", "consensus"] | None = None,
    metric: options.Metric = None,
    length: int | None = None,
    jobs: options.Jobs = -1,
    encoding: options.Encoding = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Print the average of the strings, or of each group of them.

    Parameters
    ----------
    groups
        The column that says which strings belong together.
    method
        consensus is the likeliest original under errors learned from the data, and the default
        with --groups or --length. Otherwise, and with --metric, the default is the median.
    length
        The length of the originals, if it is known.
    """
    import stringsom
    from stringsom.cli import inputs
    from stringsom.formats.tables.layout import Layout
    from stringsom.formats.tables.rows import join_headers
    from stringsom.formats.tables.splitting import as_cell
    from stringsom.formats.tables.writing import write_table
    from stringsom.runtime.chunks import map_chunks

    method = method or ("consensus" if (groups or length is not None) and not metric else "median")
    if metric if method == "consensus" else length is not None:
        raise InputError("--length is for the consensus, and --metric for the other methods")
    distance = inputs.load_metric(metric)
    layout = Layout(strings=strings, weights=weights, groups=groups, symbols=symbols)
    dataset = inputs.read_data(data, layout, distance, encoding, jobs)
    clusters = dataset.by_group()
    say(f"Taking the {method}.")
    with dask_cluster(scheduler):
        if method == "consensus":
            copies = [members.strings for members in clusters.values()]
            counts = [members.weights for members in clusters.values()] if weights else None
            averages = stringsom.consensus(copies, length, jobs, weights=counts)
        else:
            function = getattr(stringsom, method.replace("-", "_"))
            averages = map_chunks(
                lambda members: function(members.strings, members.weights, distance),
                clusters.values(),
                n_jobs=jobs,
                description="Averaging",
                distribute=True,
            )
    names = [dataset.layout.groups] if dataset.layout.groups else []
    columns = [list(clusters)] * len(names) + [list(map(as_cell, averages))]
    header = join_headers(names, ["average"])
    write_table(header, [columns])
