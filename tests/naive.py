"""Slow and obvious versions of the distances, to check the kernels against."""

from collections import Counter


def edit_distance(a, b, metric=None, transpositions=False):
    """`metric` is a WeightedLevenshtein; without it every edit costs 1."""

    def insertion(y):
        return metric.insertions.get(y, metric.insertion) if metric else 1

    def deletion(x):
        return metric.deletions.get(x, metric.deletion) if metric else 1

    def substitution(x, y):
        if x == y:
            return 0
        return metric.substitutions.get((x, y), metric.substitution) if metric else 1

    table, pieces = {}, {}
    if metric:
        pieces = {("", new): cost for new, cost in metric.insertions.items()}
        pieces |= {(old, ""): cost for old, cost in metric.deletions.items()} | metric.substitutions
        pieces = {pair: cost for pair, cost in pieces.items() if max(map(len, pair)) > 1}
    for i in range(len(a) + 1):
        for j in range(len(b) + 1):
            ways = [0] if i == j == 0 else []
            if i:
                ways.append(table[i - 1, j] + deletion(a[i - 1]))
            if j:
                ways.append(table[i, j - 1] + insertion(b[j - 1]))
            if i and j:
                ways.append(table[i - 1, j - 1] + substitution(a[i - 1], b[j - 1]))
            if transpositions and i > 1 and j > 1 and (a[i - 2], a[i - 1]) == (b[j - 1], b[j - 2]):
                ways.append(table[i - 2, j - 2] + 1)
            for (old, new), cost in pieces.items():
                if a[:i].endswith(old) and b[:j].endswith(new):
                    ways.append(table[i - len(old), j - len(new)] + cost)
            table[i, j] = min(ways)
    return table[len(a), len(b)]


def feature_distance(a, b, n=2):
    first, second = (Counter(tuple(s[i : i + n]) for i in range(len(s) - n + 1)) for s in (a, b))
    return max(first.total(), second.total()) - (first & second).total()


def single_edits(string, symbols, transpositions=False):
    for i in range(len(string) + 1):
        yield string[:i] + string[i + 1 :]
        for symbol in symbols:
            yield string[:i] + symbol + string[i:]
            yield string[:i] + symbol + string[i + 1 :]
        if transpositions:
            yield string[:i] + string[i : i + 2][::-1] + string[i + 2 :]
