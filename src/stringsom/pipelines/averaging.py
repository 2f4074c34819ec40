"""The average of each group of a data set, by the method that suits its strings."""

from functools import partial
from typing import Any, NamedTuple

from stringsom.averages.consensus import ConsensusReport, consensus_report
from stringsom.averages.generalized import mean, median, set_mean, set_median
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
    length: int | None = None,
    words: bool | None = None,
    n_jobs: int | None = -1,
) -> GroupAverages:
    """What ``stringsom average`` does. By default, sentences are averaged as `words`.

    The default `method` is the consensus for nucleotides and sentences, and with groups, sources
    or a `length`. Otherwise, with a `metric`, and for a wide table's sequences, it is the median.

    >>> average_groups(Dataset(["helsnki", "hellsinki", "elsinki"]))[:2]
    ({'': 'helsinki'}, 'median')
    """
    needs_consensus = method == "consensus" or length is not None or data.sources
    if needs_consensus and (metric or method not in (None, "consensus")):
        raise InputError("a length and sources are for the consensus, and a metric for the others")
    groups = data.by_group()
    copies = [group.strings for group in groups.values()]
    if words is None:
        words = not metric and length is None and are_sentences(copies)
    if not method:
        are_copies = data.groups or words or nucleic_acid(pack(data.strings))
        suits = needs_consensus or (are_copies and not data.layout.steps)
        method = "consensus" if suits and not metric else "median"
    check_choice(method, ("consensus", *_BY_METRIC), "the method")
    if method == "consensus":
        weights = [group.weights for group in groups.values()] if data.weights else None
        sources = [group.sources for group in groups.values()] if data.sources else None
        report = consensus_report(
            copies, length, n_jobs, weights=weights, sources=sources, words=words
        )
        strings = report.strings
    else:
        report, of_group = None, partial(_average, method, metric or "levenshtein", words)
        strings = map_chunks(
            of_group, groups.values(), n_jobs=n_jobs, description="Averaging", distribute=True
        )
    return GroupAverages(dict(zip(groups, strings, strict=True)), method, words, report)


def _average(method: str, metric: MetricLike, words: bool, group: Dataset) -> Any:
    function: Any = _BY_METRIC[method]
    if not words:
        return function(group.strings, group.weights, metric)
    split = list(map(words_of, group.strings))
    average = function(split, group.weights, metric)
    if method.startswith("set-"):
        return group.strings[split.index(average)]
    return written(average, group.strings, group.weights)
