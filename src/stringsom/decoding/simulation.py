"""The paper's simulated recognizer: change letters at random, then match words in a lexicon."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from stringsom.decoding.lattice import Lattice, Links
from stringsom.decoding.nbest import NBest
from stringsom.decoding.words import BOUNDARIES, tokenize, words_of
from stringsom.errors import InputError, check_count
from stringsom.runtime.arrays import Array
from stringsom.search.index import Index
from stringsom.symbols.columns import Seed, as_list, random_generator
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import pack

_RIVALS = 8
_FURTHER_THAN_THE_NEAREST = 1


def simulate(
    sentences: Iterable[str],
    lexicon: Iterable[str] | None = None,
    error_rate: float = 0.02,
    nbest: int = 20,
    random_state: Seed = 0,
) -> Iterator[NBest]:
    """Yield an n-best list, with its reference, for each sentence.

    Each letter is changed with probability `error_rate`. The candidates for a word are the entries
    of `lexicon`, by default the words of the sentences, that are nearest to what came of it; their
    scores are the log odds of that many changes. As in the paper, alphabetical order breaks ties.

    >>> heard, = simulate(["Kot ma kota."], ["kot", "kota", "koty", "ma"], error_rate=0.001)
    >>> heard.reference, heard.texts[:2]
    ('kot ma kota', ['kot ma kota', 'kota ma kota'])
    """
    if not 0 < error_rate < 0.5:
        raise InputError(f"the error rate must be between 0 and 0.5, not {error_rate}")
    check_count(nbest, "the length of a list")
    said = tokenize(as_list(sentences, "sentences"))
    known = said if lexicon is None else tokenize(as_list(lexicon, "the lexicon"))
    entries = sorted(words_of(known))
    if not entries:
        raise InputError("the lexicon has no words")
    spoken = pack(list(words_of(said)), pack(entries).alphabet)
    heard = _garbled(
        spoken[said.codes - len(BOUNDARIES)], error_rate, random_generator(random_state)
    )
    matches = Index(entries).query(heard, k=min(_RIVALS, len(entries)))
    change = math.log(error_rate / (1 - error_rate) / max(len(heard.alphabet) - 1, 1))
    for number, words in enumerate(said.unpack()):
        rows = slice(*said.offsets[number : number + 2])
        lattice = _sausage(entries, matches.indices[rows], matches.distances[rows], change)
        found = lattice.nbest(nbest)
        yield NBest(f"s{number + 1}", found.texts, found.scores, " ".join(words))


def _garbled(words: Packed, error_rate: float, random: np.random.Generator) -> Packed:
    letters, count = len(words.alphabet), len(words.codes)
    steps = random.integers(1, max(letters, 2), count) * (random.random(count) < error_rate)
    return Packed(((words.codes + steps) % letters).astype(np.int32), words.offsets, words.alphabet)


def _sausage(entries: list[str], candidates: Array, distances: Array, change: float) -> Lattice:
    """A lattice with one node between each word's candidates and the next one's."""
    is_near = distances <= distances[:, :1] + _FURTHER_THAN_THE_NEAREST
    places = is_near.nonzero()[0]
    zeros = np.zeros(len(places))
    links = Links(
        places, places + 1, candidates[is_near], change * distances[is_near], zeros, zeros
    )
    return Lattice.connect(
        "", entries, links, np.full(len(candidates) + 1, np.nan), (0, len(candidates))
    )
