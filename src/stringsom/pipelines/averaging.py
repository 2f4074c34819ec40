"""The average of each group of a data set, by the method that suits its strings."""

from functools import partial
from typing import Any, NamedTuple

from stringsom.averages.consensus import ConsensusReport, consensus_report
from stringsom.averages.generalized import mean, median, set_mean, set_median
from stringsom.averages.lengths import Length
from stringsom.averages.sentences import are_sentences, words_of, written
from stringsom.errors import InputError, check_choice
from stringsom.formats.tables.dataset import Dataset
from stringsom.metrics.choice import MetricLike
from stringsom.runtime.chunks import map_chunks
from stringsom.symbols.nucleotides import nucleic_acid
from stringsom.symbols.packing import pack

_BY_METRIC = {"median": median, "mean": mean, "set-median": set_median, "set-mean": set_mean}


class GroupAverages(NamedTuple):
    """Each group's average, and how they were taken. A consensus comes with its `report`."""

    averages: dict[str, Any]
    method: str
    words: bool
    report: ConsensusReport | None


def average_groups(
    data: Dataset,
    method: str | None = None,
    metric: MetricLike | None = None,
    length: Length = None,
    words: bool | None = None,
    n_jobs: int | None = -1,
) -> GroupAverages:
    """What ``stringsom average`` does. By default, sentences are averaged as `words`.

    The default `method` is the consensus for nucleotides and sentences, and with groups, sources
    or a `length`. Otherwise, with a `metric`, and for a wide table's sequences, it is the median.
    That of a wide table's equally long sequences has their length, unless `length` is another.

    >>> average_groups(Dataset(["helsnki", "hellsinki", "elsinki"]))[:2]
    ({'': 'helsinki'}, 'median')
    """
    groups = data.by_group()
    copies = [group.strings for group in groups.values()]
    number = None if length == "any" else length
    if words is None:
        words = not metric and number is None and are_sentences(copies)
    if not method:
        method = "consensus" if not metric and _are_copies(data, number, words) else "median"
    check_choice(method, ("consensus", *_BY_METRIC), "the method")
    if method == "consensus" and metric:
        raise InputError("the consensus learns its own costs, so it takes no metric")
    if method != "consensus" and data.sources:
        raise InputError("sources are for the consensus, which takes no metric")
    if method.startswith("set-") and number is not None:
        raise InputError(f"the {method} is one of the strings, so it takes no length")
    if method == "consensus":
        weights = [group.weights for group in groups.values()] if data.weights else None
        sources = [group.sources for group in groups.values()] if data.sources else None
        report = consensus_report(
            copies, number, n_jobs, weights=weights, sources=sources, words=words
        )
        strings = report.strings
    else:
        if length is None and data.layout.steps and len(set(map(len, data.strings))) == 1:
            length = len(data.strings[0])
        report = None
        of_group = partial(_average, method, metric or "levenshtein", length, words)
        strings = map_chunks(
            of_group, groups.values(), n_jobs=n_jobs, description="Averaging", distribute=True
        )
    return GroupAverages(dict(zip(groups, strings, strict=True)), method, words, report)


def _are_copies(data: Dataset, length: int | None, words: bool) -> bool:
    """Whether the strings seem to be noisy copies of originals."""
    if data.sources or data.layout.steps:
        return bool(data.sources)
    return bool(length is not None or data.groups or words or nucleic_acid(pack(data.strings)))


def _average(method: str, metric: MetricLike, length: Length, words: bool, group: Dataset) -> Any:
    function: Any = _BY_METRIC[method]
    if not method.startswith("set-"):
        function = partial(function, length=length)
    if not words:
        return function(group.strings, group.weights, metric)
    split = list(map(words_of, group.strings))
    average = function(split, group.weights, metric)
    if method.startswith("set-"):
        return group.strings[split.index(average)]
    return written(average, group.strings, group.weights)
