"""CKYSOM: a map for dependents on the left and one for those on the right, applied in a chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from stringsom.errors import InputError
from stringsom.lm.component import Component
from stringsom.lm.grammar.chart import LEFT, RIGHT, Grammar, find_trees, sentence_scores
from stringsom.lm.grammar.class_maps import MapTraining, Wording
from stringsom.lm.grammar.grammar_map import GrammarMap, checked_maps
from stringsom.lm.grammar.pair_tables import MOST_RATIO, as_ratios, learn_pairs
from stringsom.lm.morphology.classes import PART
from stringsom.lm.morphology.corpus import ClassCorpus, count_pairs
from stringsom.lm.morphology.lexicon import Analysis
from stringsom.lm.morphology.sentences import ROOT, Sentence
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import State, checked_array
from stringsom.symbols.packed import Packed

_SIDES = {
    LEFT: ("left-dependents", "with a preceding"),
    RIGHT: ("right-dependents", "with a following"),
}
# Universal Dependencies hangs these below the words that they govern; the chart needs them above.
_GOVERNORS = frozenset({"case", "mark"})

# Tuned constants, whose measure is the Polish lists of benchmarks/lm_accuracy.py.
_ROUNDS_WITHOUT_TREES = 4
_PART_PSEUDOCOUNT = 8  # Of a part of speech, in the probability that one of its classes stops.
_ROOT_PSEUDOCOUNT = 30  # Of all words, in the probability that a class is the root.


class Tree(NamedTuple):
    """A sentence's words, their classes, and the position of each one's head or else ROOT."""

    words: list[str]
    classes: list[str]
    heads: list[int]

    def __str__(self) -> str:
        lines = []
        pending = [(word, 0) for word in self._dependents(ROOT)]
        while pending:
            word, depth = pending.pop()
            lines.append(f"{'  ' * depth}{self.words[word]}  {self.classes[word]}")
            pending += [(dependent, depth + 1) for dependent in self._dependents(word)]
        return "\n".join(lines)

    def _dependents(self, head: int) -> list[int]:
        return list(np.flatnonzero(np.equal(self.heads, head))[::-1].tolist())


@dataclass(frozen=True, eq=False)
class ChartScorer(Component):
    """How well a sentence's words attach to one another, over all its trees."""

    grammar: Grammar
    trained: dict[str, GrammarMap]

    names = ("chart",)

    @classmethod
    def train(cls, corpus: ClassCorpus, settings: MapTraining, trees: Sequence[Sentence]) -> Self:
        """Learn from the arcs of `trees`, the corpus's sentences, or by itself without any."""
        starts = np.repeat(corpus.offsets[:-1], np.diff(corpus.offsets))
        heads = np.array([head for sentence in trees for head in _governed_heads(sentence)])
        if (heads > ROOT).any():
            return cls._from_arcs(corpus, settings, np.where(heads > ROOT, heads + starts, heads))
        # Start with each word on one of its neighbours, then draw trees from what was learned.
        words = np.arange(len(starts))
        heads = words + settings.random.choice([-2, -1, -1, 1, 1, 2], len(words))
        is_inside = starts[heads.clip(0, len(words) - 1)] == starts
        heads = np.where(is_inside & (heads >= 0) & (heads < len(words)), heads, ROOT)
        analysis = Analysis.of_classes(len(corpus.classes))
        for _ in range(_ROUNDS_WITHOUT_TREES - 1):
            grammar = cls._from_arcs(corpus, settings, heads).grammar
            heads, _ = find_trees(grammar, analysis, corpus.codes, corpus.offsets, settings.random)
        return cls._from_arcs(corpus, settings, heads)

    @classmethod
    def _from_arcs(cls, corpus: ClassCorpus, settings: MapTraining, heads: Array) -> Self:
        """`heads` has each word's head by its place in the corpus; ROOT; or less for unknown."""
        size = len(corpus.classes)
        codes = corpus.codes
        words = np.arange(len(heads))
        arcs = []
        stops = []
        maps = dict[str, GrammarMap]()
        for side, (name, link) in _SIDES.items():
            dependents = words[(heads > ROOT) & (np.sign(words - heads) == 2 * side - 1)]
            counts = count_pairs(codes[heads[dependents]], codes[dependents], size)
            wording = Wording(corpus.commonest_words, link, is_backwards=side == LEFT)
            table, trained = learn_pairs(counts, corpus.classes, settings, wording)
            maps |= {name: trained} if trained else {}
            arcs.append(as_ratios(table, corpus.prior))
            taken = np.bincount(heads[dependents], minlength=len(heads))
            stops.append(_stopping(corpus, taken, heads >= ROOT))
        roots = _ROOT_PSEUDOCOUNT * corpus.prior
        roots += np.bincount(codes[heads == ROOT], minlength=size)
        roots = as_ratios(roots / roots.sum(), corpus.prior)
        both_sides = np.dstack([arcs[LEFT].T, arcs[RIGHT]]).copy()
        return cls(Grammar(both_sides, roots, np.array(stops, np.float32)), maps)

    @property
    def class_count(self) -> int:
        return len(self.grammar.roots)

    @property
    def maps(self) -> dict[str, GrammarMap]:
        return self.trained

    def score(self, sentences: Packed, analysis: Analysis) -> Array:
        """The log score of each sentence, in time cubic in its length up to LONGEST_PIECE."""
        return sentence_scores(self.grammar, analysis, sentences.codes, sentences.offsets)

    def parse(self, sentence: Packed, analysis: Analysis) -> tuple[Array, Array]:
        """The head and the class of each word in the best tree."""
        return find_trees(self.grammar, analysis, sentence.codes, sentence.offsets)

    def _state(self) -> State:
        return {**self.grammar._asdict(), "trained": self.trained}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        size = len(checked_array(state["roots"], np.float32, [None], 0, MOST_RATIO))
        checked_array(state["arcs"], np.float32, [size, size, 2], 0, MOST_RATIO)
        checked_array(state["stops"], np.float32, [2, 2, size], 0, 1)
        checked_maps(trained := state.pop("trained"))
        return cls(Grammar(**state), trained)


def _stopping(corpus: ClassCorpus, taken: Array, is_known: Array) -> Array:
    """P(no further dependent) by class, before the first and after it, given how many each took."""
    size = len(corpus.classes)
    codes = corpus.codes[is_known]
    taken = taken[is_known]
    parts = corpus.classes.codes[:, PART]
    rows = []
    for stops, trials in (taken == 0, np.ones(len(taken))), (taken > 0, taken):
        stopped, asked = np.bincount(codes, stops, size), np.bincount(codes, trials, size)
        of_part = (np.bincount(parts, stopped) + 0.5) / (np.bincount(parts, asked) + 1)
        rows.append((stopped + _PART_PSEUDOCOUNT * of_part[parts]) / (asked + _PART_PSEUDOCOUNT))
    return np.asarray(np.clip(rows, 1e-4, 1 - 1e-4))


def _governed_heads(sentence: Sentence) -> list[int]:
    """Each word's head once adpositions and subordinators head their phrases."""
    heads = [word.head for word in sentence if word.head is not None]
    if len(heads) < len(sentence):
        return [ROOT - 1] * len(sentence)
    if not all(ROOT <= head < len(heads) for head in heads):
        raise InputError(f"a head is outside its sentence: {' '.join(w.form for w in sentence)}")
    governors: dict[int, int] = {}
    for word, head in enumerate(heads):
        if sentence[word].relation.partition(":")[0] in _GOVERNORS and head != ROOT:
            governors.setdefault(head, word)
    raised = list(heads)
    for word, head in enumerate(heads):
        governor = governors.get(head, word)
        if min(word, head) < governor < max(word, head):  # The arc would cross the governor's.
            raised[word] = governor
    # A governor takes its phrase's place, wherever that has moved.
    for head, governor in governors.items():
        raised[governor], raised[head] = raised[head], governor
    return raised
