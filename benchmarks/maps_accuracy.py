"""The order and fit of maps on real strings, beside a relational SOM.

*Topographic error* breaks ties for second place at random. *Explained* is the share of the
discrepancy, the mean distance between two strings, that lies between units rather than within them
(Studer and others' pseudo-R²). A *region* is a connected group of units with one commonest word.
Each figure is a mean over five folds, each with its own seed. Speech is split by speakers.

``python benchmarks/maps_accuracy.py [DATA ...]`` runs only some, such as lives or arabic-phones.
"""

import csv
import sys
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from harness import DATA
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

import stringsom as ss
from stringsom.formats import Layout, read_dataset
from stringsom.maps.grid import Grid

FOLDS = 5
MOST_PAIRED = 3000  # The strings of the relational SOM, and those whose discrepancy is measured.
MAPS = {
    "default": {},
    "order=0": {"order": 0},
    "order=10": {"order": 10},
    "paper": {"method": "paper"},
    "learned": {"metric": "learned"},
}
SPEECH = ["english-phones", "english-letters", "arabic-phones", "arabic-letters"]


class Data(NamedTuple):
    strings: np.ndarray
    folds: np.ndarray
    words: np.ndarray | None = None


class RelationalSOM:
    """Hasenfuss and Hammer's batch map, whose units are weighted mixtures of the strings.

    Its last radius is the one that gives the lives a topographic error of 0.08.
    """

    def __init__(self, shape, random_state, last_radius=0.55, rounds=30):
        self.grid_, self.random_state = Grid(*shape), random_state
        self.radii = np.geomspace(max(shape) / 2, last_radius, rounds)

    def fit(self, strings):
        self.strings = strings[:MOST_PAIRED]
        between, units = ss.cdist(self.strings, self.strings, dtype=np.float32), len(self.grid_)
        winners = np.random.default_rng(self.random_state).integers(units, size=len(between))
        for radius in self.radii:
            strengths, members = (
                np.exp(-0.5 * (gaps(self.grid_) / radius) ** 2),
                one_hot(winners, units),
            )
            shares = strengths / (strengths @ members.sum(1) + 1e-300)[:, None]
            self.mixtures, means = shares[:, winners], shares @ (members @ between)
            self.spreads = (means * self.mixtures).sum(1) / 2
            winners = (means.T - self.spreads).argmin(1)
        return self

    def transform(self, strings):
        return ss.cdist(strings, self.strings, dtype=np.float32) @ self.mixtures.T - self.spreads

    def predict(self, strings):
        return self.transform(strings).argmin(1)


def gaps(grid):
    return np.linalg.norm(grid.positions[:, None] - grid.positions, axis=2)


def one_hot(winners, count):
    entries = np.ones(len(winners), np.float32), (winners, np.arange(len(winners)))
    return csr_array(entries, shape=(count, len(winners)))


def topographic_error(som, strings, whole=False):
    table, winners = som.transform(strings).astype(float), som.predict(strings)
    table = table.round() if whole else table
    table[np.arange(len(table)), winners] = np.inf
    is_second = table == table.min(1, keepdims=True)
    return (is_second & (gaps(som.grid_)[winners] > 1.5)).sum(1).dot(1 / is_second.sum(1)) / len(
        table
    )


def explained(between, winners):
    members = one_hot(winners, winners.max() + 1)
    within = (members @ between)[winners, np.arange(len(winners))] / members.sum(1)[winners]
    return 1 - within.sum() / between.mean(dtype=float) / len(winners)


def word_measures(som, winners, words, held_strings, held_words):
    names, indices = np.unique(words, return_inverse=True)
    votes = (one_hot(winners, len(som.grid_)) @ one_hot(indices, len(names)).T).toarray()
    commonest = np.where(votes.any(1), votes.argmax(1), -1)
    first, second = som.grid_.edges.T
    _, regions = connected_components(som.grid_.adjacency(commonest[first] == commonest[second]))
    unit_words = getattr(som, "unit_labels_", names[commonest])
    errors = unit_words[som.predict(held_strings)] != held_words
    return {"regions": len(set(regions[commonest >= 0])), "word error %": 100 * errors.mean()}


def measure(data, shape, fold):
    order = np.random.default_rng(fold).permutation(len(data.folds))
    training, held = order[data.folds[order] != fold], order[data.folds[order] == fold]
    strings, held_strings = list(data.strings[training]), list(data.strings[held][:MOST_PAIRED])
    words = None if data.words is None else data.words[training]
    between = ss.cdist(strings[:MOST_PAIRED], strings[:MOST_PAIRED], dtype=np.float32)
    maps = {
        name: ss.StringSOM(shape, random_state=fold, **settings).fit(strings, words)
        for name, settings in MAPS.items()
    }
    for name, som in {**maps, "relational": RelationalSOM(shape, fold).fit(strings)}.items():
        winners = som.predict(strings[: 4 * MOST_PAIRED])
        figures = {
            "topographic error": topographic_error(som, strings[:MOST_PAIRED]),
            "held out": topographic_error(som, held_strings),
            "explained": explained(between, winners[:MOST_PAIRED]),
            "dead units": len(som.grid_) - len(set(winners)),
        }
        if name == "relational":
            figures["in whole edits"] = topographic_error(som, held_strings, whole=True)
        if words is not None:
            held_words = data.words[held][:MOST_PAIRED]
            figures |= word_measures(som, winners, words, held_strings, held_words)
        yield name, figures


def as_column(strings):
    return np.fromiter(strings, object, len(strings))


def unlabelled(strings):
    return Data(as_column(strings), np.arange(len(strings)) % FOLDS)


def speech(name):
    with (DATA / f"speech/{name}.tsv").open(encoding="utf-8") as file:
        speakers, words, heard = zip(*list(csv.reader(file, delimiter="\t"))[1:], strict=True)
    strings = [tuple(cell.split()) if "phones" in name else cell for cell in heard]
    ranks = np.unique(speakers, return_inverse=True)[1]
    return Data(as_column(strings), ranks % FOLDS, np.array(words))


def cases():
    lives = unlabelled(read_dataset(DATA / "sequences/lives.tsv").strings)
    yield from (("lives", lives, shape) for shape in [(7, 7), (10, 8)])
    misspellings = read_dataset(DATA / "spelling/misspellings.tsv", Layout(strings="misspelling"))
    yield "misspellings", unlabelled(misspellings.strings), (13, 9)
    yield from ((name, speech(name), (13, 9)) for name in SPEECH)
    yield from ((name, speech(name), (7, 7)) for name in SPEECH[:2])


def main(wanted):
    for name, data, shape in cases():
        if wanted and name not in wanted:
            continue
        by_map = defaultdict(list)
        for fold in range(FOLDS):
            for kind, figures in measure(data, shape, fold):
                by_map[kind].append(figures)
        for kind, folds in by_map.items():
            means = (f"{key} {np.mean([fold[key] for fold in folds]):.3g}" for key in folds[0])
            print(f"{name} {shape[0]}×{shape[1]}, {kind}: {', '.join(means)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
