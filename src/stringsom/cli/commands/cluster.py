"""stringsom cluster"""

from typing import Annotated

from cyclopts import Parameter

from stringsom.cli import options
from stringsom.cli.terminal import say
from stringsom.runtime.wording import counted


def cluster(
    *data: options.DataOrAudio,
    output: options.TableOutput = None,
    strings: Annotated[tuple[str, ...], Parameter(metavar="COLUMN", show_default=False)] = (),
    weights: options.Weights = None,
    symbols: options.Symbols = None,
    metric: Annotated[str | None, Parameter(metavar="NAME|FILE")] = None,
    max_distance: float | None = None,
    length: int | None = None,
    jobs: options.Jobs = -1,
    encoding: options.Encoding = None,
) -> None:
    """Print the input's columns with each row's cluster and the string that stands for it.

    That is the commonest spelling of a name, or the consensus of DNA or RNA reads.

    Parameters
    ----------
    strings
        The column of the strings, or a range of columns with one for each time step. Repeat it to
        compare several together, such as a name and an address.
    metric
        By default names are compared word by word, from 0 to 1. Or any metric of lookup, such as
        tfidf or relative-osa, or a file with learned costs.
    max_distance
        Clusters merge while they are no further apart than this; by default the data decide.
        Without --metric, 1 or more is a number of edits.
    length
        The length of the strands that were read, if it is known.
    """
    from stringsom.cli import inputs
    from stringsom.formats.tables.layout import Layout
    from stringsom.pipelines.clustering import write_clusters

    distance = inputs.load_metric(metric) if metric else None
    layout = Layout(strings[0] if strings else None, weights=weights, symbols=symbols)
    with inputs.open_data(data, layout, distance, encoding, jobs) as reader:
        found = write_clusters(reader, output, distance, max_distance, length, jobs, strings[1:])
    members = counted(len(found.labels), "read" if found.kind == "reads" else "string")
    say(f"Put {members} in {counted(len(found), 'cluster')}.")
    if max_distance is None:
        say(f"Chose --max-distance {found.max_distance:.3g}; a lower one keeps more apart.")
