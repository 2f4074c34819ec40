"""The word-level map: words that keep the same company share a unit, which becomes their class."""

from collections import Counter, defaultdict

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from stringsom.decoding.windows import count_windows
from stringsom.decoding.words import BOUNDARIES, END, with_own_words, words_of
from stringsom.lm.grammar.class_maps import MapTraining
from stringsom.lm.grammar.grammar_map import Description, GrammarMap
from stringsom.lm.morphology.classes import classes_of, function_words
from stringsom.lm.morphology.corpus import ClassCorpus
from stringsom.lm.morphology.lexicon import ClassLexicon
from stringsom.maps.vectors import VectorMap
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed

# Tuned constants, whose measure is the Polish lists of benchmarks/lm_accuracy.py.
_LONGEST_SIDE = 14
_CONTEXT_WORDS = 150
_ENDINGS = 150
_WEIGHT_OF_AN_ENDING = 0.6
_UNITS_A_REGION = 3
_MOST_WORDS = 1_000_000

_EXAMPLES = 6  # Words in the description of a unit.


def induce_classes(sentences: Packed, settings: MapTraining) -> tuple[ClassCorpus, GrammarMap]:
    """Find word classes in the result of `tokenize`, with the map whose units they are."""
    sentences = _sample(sentences)
    words = words_of(sentences)
    codes = sentences.codes - len(BOUNDARIES)
    counts = np.bincount(codes, minlength=len(words))
    grid = settings.capped(_LONGEST_SIDE).grid
    vectors = _vectors(sentences, counts)
    trained = VectorMap.train(vectors, grid, np.sqrt(counts), settings.random, settings.n_jobs)
    units = trained.match(vectors, settings.n_jobs)[0].tolist()

    # The map keeps like units together, so a region of it is a broader class.
    rows, columns = np.divmod(np.arange(len(grid)), grid.columns)
    regions = zip(columns // _UNITS_A_REGION, rows // _UNITS_A_REGION, strict=True)
    tags = [(f"area {x},{y}", f"unit {unit}") for unit, (x, y) in enumerate(regions)]
    own_classes = function_words(Counter(dict(zip(words, counts.tolist(), strict=True))))
    classes, of_word = classes_of(("Unit",), (tags[unit] for unit in units), words, own_classes)
    keys = zip(words, [""] * len(words), of_word.tolist(), strict=True)
    uses = Counter(dict(zip(keys, counts.tolist(), strict=True)))
    lexicon = ClassLexicon.train(classes, uses)
    corpus = ClassCorpus(lexicon, classes, of_word[codes], sentences.offsets, uses)

    members = defaultdict(list)
    for word in np.argsort(-counts, kind="stable"):
        members[units[word]].append(words[word])
    descriptions = (
        Description(tag[0], ", ".join(members[unit][:_EXAMPLES]), tag[1])
        for unit, tag in enumerate(tags)
    )
    tokens = VectorMap(grid, trained.weights, np.bincount(units, counts, len(grid)))
    return corpus, GrammarMap.describing(tokens, descriptions)


def _sample(sentences: Packed) -> Packed:
    """Evenly spaced sentences of about _MOST_WORDS words in all, with only their own words."""
    if len(sentences.codes) <= _MOST_WORDS:
        return sentences
    count = len(sentences) * _MOST_WORDS // len(sentences.codes)
    return with_own_words(sentences[np.arange(count) * len(sentences) // count])


def _vectors(sentences: Packed, counts: Array) -> csr_array:
    """For each word: the roots of the shares of its neighbours on either side, and its endings.

    A neighbour is one of the commonest words, or else stands for its ending.
    """
    words = words_of(sentences)
    endings = [_commonest([word[-length:] for word in words], _ENDINGS) for length in (1, 2, 3)]
    kinds = np.r_[0, 0, 1 + _CONTEXT_WORDS + endings[1]]
    context_words = np.argsort(-counts, kind="stable")[:_CONTEXT_WORDS]
    kinds[len(BOUNDARIES) + context_words] = 1 + np.arange(len(context_words))
    pairs, pair_counts = count_windows(sentences, 2)
    parts = []
    for word, neighbour in pairs.T, pairs.T[::-1]:
        is_word = word > END
        cells = word[is_word] - len(BOUNDARIES), kinds[neighbour[is_word]]
        shares = diags_array(1 / counts) @ csr_array((pair_counts[is_word], cells))
        parts.append(shares.sqrt())
    # A rare word's few neighbours say less about it than its ending does.
    weights = _WEIGHT_OF_AN_ENDING * (1 + 1 / counts)
    parts += [csr_array((weights, (np.arange(len(words)), ending))) for ending in endings]
    return csr_array(hstack(parts))


def _commonest(texts: list[str], count: int) -> Array:
    """The rank of each text by frequency, with `count` for all that rank lower."""
    ranks = {text: rank for rank, (text, _) in enumerate(Counter(texts).most_common(count))}
    return np.array([ranks.get(text, count) for text in texts])
