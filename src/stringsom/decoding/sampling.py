"""Spread a lattice's probability over a manageable number of its sentences."""

from collections import defaultdict

import numpy as np

from stringsom.decoding.graph import NO_WORD
from stringsom.decoding.lattice import Lattice

_PATHS = 4000
_LINKS_IN_MEMORY = 2_000_000  # A very long lattice gets fewer paths.
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # Any run of its multiples lies evenly between whole numbers.


def sample_sentences(lattice: Lattice, sharpness: float) -> dict[str, float]:
    """Sentences with weights that add up to 1, each in expectation its posterior over all paths.

    Paths grow from the end, a link at a time. A lattice of few paths is listed exactly. Once they
    are too many, each draws one link, and those at one node draw evenly among its links.
    """
    graph = lattice.links.graph
    graph = graph._replace(scores=sharpness * graph.scores)
    totals = graph.forward()
    # A path that has reached the start stays there, on a link of its own that comes first.
    shares = np.r_[1, np.exp(totals[graph.sources] + graph.scores - totals[graph.targets])]
    sources, labels = np.r_[0, graph.sources], np.r_[NO_WORD, graph.labels]
    counts = np.bincount(np.r_[0, graph.targets])
    stops, bounds = counts.cumsum(), shares.cumsum()
    most = min(_PATHS, 1 + _LINKS_IN_MEMORY // (1 + int(lattice.depths[-1])))

    random, steps = np.random.default_rng(0), []
    nodes, weights = np.array([len(counts) - 1]), np.ones(1)
    while nodes.any():
        if counts[nodes].sum() <= most:
            parents = np.arange(len(nodes)).repeat(counts[nodes])
            links = np.arange(len(parents)) + (stops[nodes] - counts[nodes].cumsum())[parents]
            weights = weights[parents] * shares[links]
        else:
            copies = weights.cumsum().searchsorted((np.arange(most) + 0.5) / most)
            parents = copies[np.lexsort((random.random(most), nodes[copies]))]
            nodes, weights = nodes[parents], np.full(most, 1 / most)
            draws = (random.random() + _GOLDEN_RATIO * np.arange(most)) % 1
            links = bounds.searchsorted(nodes + draws)
            links = links.clip(stops[nodes] - counts[nodes], stops[nodes] - 1)
        steps.append((parents, labels[links]))
        nodes = sources[links]

    rows = np.arange(len(weights))
    paths = np.empty((len(weights), len(steps)), np.int32)
    for column, (parents, words) in enumerate(reversed(steps)):
        paths[:, column], rows = words[rows], parents[rows]
    sentences: dict[str, float] = defaultdict(float)
    spellings = np.array(lattice.words, object)
    for path, weight in zip(paths[weights > 0], weights[weights > 0].tolist(), strict=True):
        sentences[" ".join(spellings[path[path != NO_WORD]])] += weight
    return sentences
