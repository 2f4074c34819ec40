"""How likely each word is, whether or not any list has it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np

from stringsom.correction import settings
from stringsom.correction.trie import BLANK, MOST_COUNTED, NATS, ROOT, Trie, child_of, letters_of
from stringsom.decoding.windows import windows_of
from stringsom.decoding.words import as_sentences
from stringsom.lm.ngram.model import UNKNOWN, NGram
from stringsom.runtime.arrays import Array
from stringsom.runtime.jit import kernel, leaf
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type
from stringsom.symbols.packed import Packed

FREQUENT, MODELLED, LISTED, TAUGHT = 1, 2, 4, 8  # Marks: where a word is known from.

_NOT_LETTERS = re.compile(r"[\d!-@\[-`{-~«»„“”]")


class WordSource(NamedTuple):
    """Words with a space after each, the probability of each, and the mark that they get."""

    letters: Array
    probabilities: Array
    mark: int

    @classmethod
    def of(cls, lines: str, probabilities: Array, mark: int) -> Self:
        """From folded words, a line each. Any with a space or a digit is left out."""
        letters = letters_of(lines + "\n" * bool(len(probabilities)))
        is_end = letters == ord("\n")
        starts = np.r_[0, np.flatnonzero(is_end) + 1]
        is_bad = ((letters <= BLANK) & ~is_end) | ((letters >= ord("0")) & (letters <= ord("9")))
        is_kept = np.diff(starts) > 1
        is_kept[starts.searchsorted(np.flatnonzero(is_bad), "right") - 1] = False
        letters[is_end] = BLANK
        return cls(letters[is_kept.repeat(np.diff(starts))], probabilities[is_kept], mark)

    def sample(self, count: int) -> list[str]:
        """At most so many of the words, evenly spaced."""
        ends = np.r_[0, np.flatnonzero(self.letters == BLANK) + 1]
        is_taken = np.arange(len(ends) - 1) % -(-len(ends) // count) == 0
        taken = self.letters[is_taken.repeat(np.diff(ends))]
        return "".join(map(chr, taken.tolist())).split(" ")[:-1]


class Facts(NamedTuple):
    """What a lexicon says of some words. All but the marks are natural-log probabilities.

    `spelling` is that of a new word with these letters, and `family` that of the likeliest word
    with the same stem.
    """

    prior: Array
    marks: Array
    spelling: Array
    family: Array
    taught: Array


@dataclass(frozen=True, eq=False)
class Lexicon(Saveable, saved_as="correction.Lexicon"):
    """Known words in tries, and a model of the letters of all others.

    `unknown` is the share of running words that it lacks, and `compounds` the share of those
    that are two known words in one. `alphabet` has the letters that its language uses.
    """

    tries: Sequence[Trie] = ()
    letters: NGram | None = None
    alphabet: str = ""
    unknown: float = 1.0
    compounds: float = 0.0
    has_frequencies: bool = False

    @classmethod
    def of(cls, sources: Sequence[WordSource], unknown: float) -> Self:
        """From sources whose probabilities add up to about 1 together."""
        sample = [word for source in sources for word in source.sample(settings.SPELLED_WORDS)]
        if not sample:
            return cls()
        trie = Trie.of(
            np.concatenate([source.letters for source in sources]),
            np.concatenate([source.probabilities for source in sources]),
            np.concatenate([np.full(len(s.probabilities), s.mark, np.int32) for s in sources]),
        )
        spelled, _ = _spell(sample)
        counts = np.bincount(spelled.codes, minlength=len(spelled.alphabet))
        usual = compress(spelled.alphabet.symbols, counts >= settings.RAREST_LETTER * counts.sum())
        alphabet = "".join(letter for letter in usual if letter == "'" or _is_letters(letter))
        letters = NGram.train(spelled, settings.LETTER_ORDER)
        has_frequencies = any(source.mark & (FREQUENT | MODELLED) for source in sources)
        lexicon = cls([trie], letters, alphabet, unknown, 0.0, has_frequencies)
        return replace(lexicon, compounds=lexicon._share_of_compounds(sample))

    def with_words(self, words: Sequence[str], probabilities: Array) -> Self:
        """With the words of the user's own texts, which are few."""
        source = WordSource.of("\n".join(words), probabilities, TAUGHT)
        if not self:
            return self.of([source], settings.UNKNOWN_SHARE_OF_FEW)
        marks = np.full(len(source.probabilities), TAUGHT, np.int32)
        tries = [*self.tries, Trie.of(source.letters, source.probabilities, marks)]
        return replace(self, tries=tries)

    def __bool__(self) -> bool:
        return bool(self.tries)

    def log_probabilities(self, words: Sequence[str]) -> Array:
        """The natural-log probability of each folded word, out of context."""
        return self.facts(words).prior

    def knows(self, words: Sequence[str]) -> Array:
        """Whether each folded word is in any of the lexicon's sources."""
        return np.asarray(self.facts(words).marks != 0)

    def facts(self, words: Sequence[str]) -> Facts:
        """Look up folded words."""
        facts = self._look_up(words)
        # A word with digits or marks, such as "mp3" or "Culp's", is about as likely as its parts.
        odd = [i for i in np.flatnonzero(facts.marks == 0).tolist() if not words[i].isalpha()]
        pieces = [_NOT_LETTERS.split(words[i]) for i in odd]
        parts = list({part for piece in pieces for part in piece if part})
        priors = dict(zip(parts, self._look_up(parts).prior.tolist(), strict=True))
        for index, piece in zip(odd, pieces, strict=True):
            rarest = min(priors.get(part, 0) for part in piece)
            facts.prior[index] = rarest - settings.COST_OF_A_MARK * (len(piece) - 1)
        return facts

    def _look_up(self, words: Sequence[str]) -> Facts:
        columns = np.zeros((_COLUMNS, len(words)))
        marks = np.zeros(len(words), np.int32)
        if not self or not words:
            return Facts(columns[0], marks, *columns[1:4])
        letters, of_letters = self._letter_probabilities(words)
        for trie in self.tries:
            _walk(trie.nodes, letters, of_letters, trie is self.tries[0], marks, columns)
        known, spelling, compound, family, taught = columns
        spelling = np.log(spelling + 1e-300)
        new = np.logaddexp(spelling, np.log(self.compounds * compound + 1e-300))
        # The letters of a known word would only find themselves in the trie.
        prior = np.where(marks & ~TAUGHT, 0, self.unknown * np.exp(new)) + known
        floor = settings.LEAST_PROBABILITY
        return Facts(
            np.log(prior + 1e-300), marks, spelling, np.log(family + floor), np.log(taught + floor)
        )

    def _letter_probabilities(self, words: Sequence[str]) -> tuple[Array, Array]:
        """The words with a space after each, and each letter's probability after those before."""
        assert self.letters
        spelled, letters = _spell(words)
        windows = windows_of(spelled, self.letters.order)
        symbols = spelled.alphabet.symbols
        numbers = np.array([self._numbers.get(symbol, UNKNOWN) for symbol in symbols], np.int32)
        scores = self.letters.log_probabilities(numbers, windows.rows)
        return letters, np.exp(scores)[windows.places]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        assert self.letters
        return {letter: number for number, letter in enumerate(self.letters.words)}

    def _share_of_compounds(self, sample: Sequence[str]) -> float:
        """Among the rarest words, which are the most like the unknown ones."""
        columns, marks = np.zeros((_COLUMNS, len(sample))), np.zeros(len(sample), np.int32)
        letters = letters_of(" ".join([*sample, ""]))
        _walk(self.tries[0].nodes, letters, np.ones(len(letters), np.float32), True, marks, columns)
        is_rare = columns[_KNOWN] <= np.quantile(columns[_KNOWN], 0.3)
        explained = (
            columns[_COMPOUND, is_rare] > settings.LEAST_SHARE_EXPLAINED * columns[_KNOWN, is_rare]
        )
        return float(explained.mean())

    def _state(self) -> State:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        for trie in state["tries"]:
            checked_type(trie, Trie)
            checked_type(state["letters"], NGram)
        checked_type(state["alphabet"], str)
        checked_array(np.array([state["unknown"], state["compounds"]]), np.float64, [2], 0, 1)
        return cls(**state)


def _is_letters(text: str) -> bool:
    return len(text) == 1 and not _NOT_LETTERS.match(text) and f"a{text}".isidentifier()


def _spell(words: Sequence[str]) -> tuple[Packed, Array]:
    """The words as sentences of letters, and as code units with a space after each."""
    letters = letters_of(" ".join([*words, ""]))
    is_letter = letters != BLANK
    is_used = np.bincount(letters[is_letter]) > 0
    codes = (is_used.cumsum(dtype=np.int32) - 1)[letters[is_letter]]
    offsets = np.r_[0, np.flatnonzero(~is_letter) - np.arange(len(words))]
    symbols = list(map(chr, np.flatnonzero(is_used).tolist()))
    return as_sentences(symbols, codes, offsets), letters


_KNOWN, _SPELLING, _COMPOUND, _FAMILY, _TAUGHT, _COLUMNS = range(6)
_SHORTEST_PART, _LONGEST_ENDING, _SHORTEST_STEM = 3, 2, 4


@kernel
def _walk(
    nodes: Array, letters: Array, of_letters: Array, is_main: bool, marks: Array, columns: Array
) -> None:
    stop = -1
    for word in range(len(marks)):
        start = stop = stop + 1
        while letters[stop] != BLANK:
            stop += 1
        node, spelling = ROOT, 1.0
        for place in range(start, stop + 1):
            if node < 0:
                spelling *= of_letters[place]
                continue
            depth = place - start
            if depth == max(stop - start - _LONGEST_ENDING, min(_SHORTEST_STEM, stop - start)):
                columns[_FAMILY, word] = max(columns[_FAMILY, word], _probability(nodes, node))
            if is_main and _SHORTEST_PART <= depth <= stop - start - _SHORTEST_PART:
                columns[_COMPOUND, word] += _compound(nodes, node, letters, place)
            # Witten and Bell's mixture of the words that begin so, and the n-gram of letters.
            child, words, kinds = (
                child_of(nodes, node, letters[place]),
                nodes[node].words,
                nodes[node].children,
            )
            seen = nodes[child].words if child >= 0 else 0
            if words < MOST_COUNTED:
                spelling *= (seen + kinds * of_letters[place]) / max(words + kinds, 1)
            else:
                spelling *= of_letters[place]
            node = child
        if is_main:
            columns[_SPELLING, word] = spelling
        if node >= 0:
            marks[word] |= nodes[node].first
            columns[_KNOWN, word] += _probability(nodes, node)
            if nodes[node].first & TAUGHT:
                columns[_TAUGHT, word] = _probability(nodes, node)


@leaf
def _compound(nodes: Array, node: int, letters: Array, place: int) -> Any:
    """P(first) P(second), if a word ends at `node` and another follows, at most a letter on."""
    first, both = child_of(nodes, node, BLANK), 0.0
    for link in range(2 if first >= 0 else 0):
        second, end = ROOT, place + link - 1
        while second >= 0 and (end < place + link or letters[end] != BLANK):
            end += 1
            second = child_of(nodes, second, letters[end])
        if second >= 0 and end - place - link >= _SHORTEST_PART:
            both += _probability(nodes, first) * _probability(nodes, second) * (0.1 if link else 1)
    return both


@leaf
def _probability(nodes: Array, node: int) -> Any:
    return np.exp(-NATS * nodes[node].cost)
