"""Fit the weights by which `cluster` chooses its threshold, and print them for its settings.

It uses the development lists of benchmarks/name_lists.py, whole and in parts of many sizes.

    PYTHONPATH=benchmarks python scripts/fit_cluster_threshold.py
"""

import numpy as np
from name_lists import development, long_lists
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from stringsom.clustering.names.grouping import partitions_at
from stringsom.clustering.names.spaces import space_of_names, space_under
from stringsom.clustering.names.threshold import LEVELS, open_levels, signs
from stringsom.metrics.choice import resolve_metric
from stringsom.symbols.distinct import distinct
from stringsom.symbols.packing import pack

COLUMNS = [None], ["levenshtein", "relative-osa", "tfidf", "feature"]


def parts(names, generator):
    """Yield how much a part counts, and its rows."""
    rows, count = np.arange(len(names.strings)), names.entities.max() + 1

    def of_entities(size):
        return rows[np.isin(names.entities, generator.choice(count, size, replace=False))]

    yield 4, rows
    for size in (2, 3, 4, 6, 6, 10, 20, 20, 60, 60, 200, 500):
        if size < 0.7 * count:
            yield (0.5 if size <= 20 else 1), of_entities(size)
    if names.are_distinct:
        return
    for size in (100, 400, 1200):
        if size < 0.7 * len(rows):
            yield 1, generator.choice(rows, size, replace=False)
    if len(spelled_once := np.unique(names.strings, return_index=True)[1]) < 0.9 * len(rows):
        yield 1, spelled_once
    if 50 < count < 0.8 * len(rows):
        one_each = np.unique(names.entities, return_index=True)[1]
        yield 1, one_each
        for size in (4, 10, 30):
            yield 0.5, generator.choice(one_each, size, replace=False)
        yield 1, np.union1d(one_each, of_entities(count // 12))


def example(names, metric):
    """The signs at each level, and by how much each falls short of the best: inf if barred."""
    spellings = distinct(pack(names.strings))
    if metric:
        space = space_under(resolve_metric(metric, spellings.strings), spellings, 1)
    else:
        space = space_of_names(spellings, 1)
    partitions = partitions_at(space, LEVELS * space.scale, 1)
    scores = np.array([names.score(roots[space.points][spellings.inverse]) for roots in partitions])
    scores **= 3 if names.are_distinct else 1  # There, every merge is a loss for nothing.
    scores[~open_levels(space, metric is None)] = -np.inf
    return signs(partitions, space.weights, len(spellings.strings)), scores.max() - scores


def fit(values, regrets, counts):
    """The weights with the least expected regret. A little cross-entropy keeps that smooth."""
    targets, is_barred = softmax(-regrets / 0.025, axis=1), np.isinf(regrets)
    regrets = regrets.clip(max=1)

    def loss(weights):
        logs = log_softmax(values @ weights - 1000 * is_barred, axis=1)
        losses = (100 * np.exp(logs) * regrets - targets * logs).sum(axis=1)
        return np.average(losses, weights=counts) + 2e-4 * weights @ weights

    return minimize(loss, np.zeros(values.shape[2])).x


def main():
    generator = np.random.default_rng(0)
    lists = [
        (count, names.take(rows))
        for names in development().values()
        for count, rows in parts(names, generator)
    ]
    lists += [(8, names) for names in long_lists().values()]
    columns = []
    for metrics in COLUMNS:
        examples = [example(names, metric) for metric in metrics for _, names in lists]
        values = np.array([np.column_stack(list(found.values())) for found, _ in examples])
        regrets = np.array([regret for _, regret in examples])
        counts = [count for count, _ in lists] * len(metrics)
        columns.append(fit(values, regrets, counts).round(1))
    for name, default, other in zip(examples[0][0], *columns, strict=True):
        print(f'    "{name}": ({default}, {other}),')


if __name__ == "__main__":
    main()
