"""stringsom average"""

from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from stringsom.cli import options
from stringsom.cli.scheduler import dask_cluster
from stringsom.cli.terminal import say

if TYPE_CHECKING:
    from stringsom.averages.consensus import ConsensusReport

_SOURCES_NAMED = 3  # At each end of the ranking.


def average(
    *data: options.DataOrAudio,
    output: options.TableOutput = None,
    strings: options.Strings = None,
    groups: options.Column = None,
    sources: options.Column = None,
    weights: options.Weights = None,
    symbols: options.Symbols = None,
    method: Literal["median", "mean", "set-median", "set-mean", "consensus"] | None = None,
    metric: options.Metric = None,
    length: Annotated[int | Literal["any"] | None, Parameter(metavar="N|any")] = None,
    jobs: options.Jobs = -1,
    encoding: options.Encoding = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Print the average of the strings, or of each group of them.

    Parameters
    ----------
    groups
        The column that says which strings belong together.
    sources
        The column that says who or what made each copy. The consensus learns how far to trust each.
    method
        consensus is the likeliest original under errors learned from the data. It is the default
        for nucleotides and sentences, and with --groups, --sources or --length. Otherwise, with
        --metric, and for a wide table, the default is the median.
    length
        The length that the averages are to have, or "any". Without it, a median or mean of equally
        long sequences of states has their length.
    """
    from stringsom.cli import inputs
    from stringsom.formats.tables.layout import Layout
    from stringsom.formats.tables.rows import join_headers
    from stringsom.formats.tables.splitting import as_cell
    from stringsom.formats.tables.writing import write_table
    from stringsom.pipelines.averaging import average_groups

    distance = inputs.load_metric(metric) if metric else None
    layout = Layout(strings, weights=weights, groups=groups, symbols=symbols, sources=sources)
    dataset = inputs.read_data(data, layout, distance, encoding, jobs)
    with dask_cluster(scheduler):
        found = average_groups(dataset, method, distance, length, False if symbols else None, jobs)
    manner = ", word by word (--symbols chars is by letters)" if found.words else ""
    say(f"Took the {found.method}{manner}.")
    remarks = _remarks(found.report, None if length == "any" else length) if found.report else {}
    names = [dataset.layout.groups] if dataset.layout.groups else []
    columns = [list(found.averages)] * len(names) + [list(map(as_cell, found.averages.values()))]
    header = join_headers(names, ["average", *remarks])
    write_table(header, [[*columns, *remarks.values()]], output, list(remarks))


def _remarks(report: "ConsensusReport", length: int | None) -> dict[str, list[str]]:
    """Say what stands out, and return the columns that follow the consensus."""
    ranked = [
        f"{name} {source.error_rate:.1%}"
        for name, source in sorted(report.sources.items(), key=lambda item: item[1].error_rate)
    ]
    if len(ranked) > 2 * _SOURCES_NAMED:
        ranked[_SOURCES_NAMED:-_SOURCES_NAMED] = ["..."]
    if ranked:
        say(f"Estimated error rates of {len(report.sources):,} sources: {', '.join(ranked)}.")
    groups = f"of {len(report.strings):,} groups"
    if mixed := (2 * report.agreeing <= report.copies).sum():
        say(f"In {mixed:,} {groups}, no more than half of the copies agree with the consensus.")
    if misfits := (~report.has_length).sum():
        say(f"In {misfits:,} {groups}, the copies rule out a length of {length:,}.")
    columns = {
        "copies": list(map(str, report.copies)),
        "agreeing": list(map(str, report.agreeing)),
        "confidence": [f"{confidence:.4f}" for confidence in report.confidences],
    }
    if length is not None:
        columns["has_length"] = [str(int(fits)) for fits in report.has_length]
    return columns
