"""How likely each word is, whether or not any list has it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from stringsom.correction import settings
from stringsom.correction.candidates.new_words import NewWords
from stringsom.correction.candidates.trie import Trie
from stringsom.correction.text.letters import BLANK, Spelled, letters_of, text_of
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_array, checked_type

FREQUENT, MODELLED, LISTED, IN_DOMAIN = 1, 2, 4, 8  # Marks: where a word is known from.

_NOT_LETTERS = re.compile(r"[\d!-@\[-`{-~«»„“”]")
_LONGEST_ENDING, _SHORTEST_STEM = 2, 4
_NEVER = 1e-9  # Rarer than any known word.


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
        return text_of(self.letters[is_taken.repeat(np.diff(ends))]).split(" ")[:-1]

    @property
    def marks(self) -> Array:
        """The mark, for each word."""
        return np.full(len(self.probabilities), self.mark, np.int32)


class Facts(NamedTuple):
    """What a lexicon says of some words. All but the marks are natural-log probabilities.

    `family` is that of the likeliest word with the same stem; `in_domain`, that in the user's text.
    """

    prior: Array
    marks: Array
    family: Array
    in_domain: Array


@dataclass(frozen=True, eq=False)
class Lexicon(Saveable):
    """Known words in tries, and a model of all others, which are the share `unknown` of a text.

    `alphabet` has the letters that its language uses, and `sources` all the marks of its words.
    """

    tries: Sequence[Trie] = ()
    new_words: NewWords | None = None
    unknown: float = 1.0
    alphabet: str = ""
    sources: int = 0

    @classmethod
    def of(cls, sources: Sequence[WordSource], unknown: float) -> Self:
        """From sources whose probabilities add up to about 1 together."""
        sample = [word for source in sources for word in source.sample(settings.SPELLED_WORDS)]
        if not sample:
            return cls()
        parts = [(source.letters, source.probabilities, source.marks) for source in sources]
        trie = Trie.of(*map(np.concatenate, zip(*parts, strict=True)))
        counts = Counter("".join(sample))
        least = settings.RAREST_LETTER * counts.total()
        alphabet = [sign for sign in sorted(counts) if counts[sign] >= least and _is_letter(sign)]
        marks = sum(source.mark for source in sources)
        return cls([trie], NewWords.train(sample, trie), unknown, "".join(alphabet), marks)

    def with_words(self, words: Sequence[str], probabilities: Array) -> Self:
        """With the words of the user's own texts, which are few."""
        source = WordSource.of("\n".join(words), probabilities, IN_DOMAIN)
        if not self:
            return self.of([source], settings.UNKNOWN_SHARE_OF_FEW)
        trie = Trie.of(source.letters, source.probabilities, source.marks)
        return replace(self, tries=[*self.tries, trie], sources=self.sources | IN_DOMAIN)

    def out_of_domain(self) -> Self:
        """As it was before `with_words`."""
        sources = self.sources & ~IN_DOMAIN
        return replace(self, tries=self.tries[:1], sources=sources) if sources else type(self)()

    def __bool__(self) -> bool:
        return bool(self.tries)

    @property
    def has_frequencies(self) -> bool:
        """Whether it knows the language's common words from its rare ones."""
        return bool(self.sources & (FREQUENT | MODELLED))

    def is_doubtful(self, marks: Array) -> Array:
        """Whether words with these marks are unknown or, if there is a list, are not in it."""
        trusted = LISTED | IN_DOMAIN if self.sources & LISTED else self.sources
        return np.asarray(marks & trusted == 0)

    def facts(self, words: Sequence[str]) -> Facts:
        """Look up folded words."""
        facts = self._look_up(words)
        # A word with digits or marks, such as "mp3" or "Culp's", is about as likely as its parts.
        odd = [i for i in np.flatnonzero(facts.marks == 0).tolist() if not words[i].isalpha()]
        pieces = [_NOT_LETTERS.split(words[i]) for i in odd]
        parts = list(dict.fromkeys(part for piece in pieces for part in piece if part))
        priors = dict(zip(parts, self._look_up(parts).prior.tolist(), strict=True))
        for index, piece in zip(odd, pieces, strict=True):
            rarest = min(priors.get(part, 0) for part in piece)
            facts.prior[index] = rarest - settings.COST_OF_A_MARK * (len(piece) - 1)
        return facts

    def _look_up(self, words: Sequence[str]) -> Facts:
        prior, family, in_domain = np.zeros((3, len(words)))
        marks = np.zeros(len(words), np.int32)
        if not self.new_words or not words:
            return Facts(prior, marks, family, in_domain)
        letters, starts, stops = Spelled.of(words)
        stems = np.maximum(stops - _LONGEST_ENDING, np.minimum(starts + _SHORTEST_STEM, stops))
        for trie in self.tries:
            found = trie.find(letters, starts, stops)
            prior, marks = prior + found.words, marks | found.marks
            in_domain += found.words * (found.marks == IN_DOMAIN)
            family = np.maximum(family, trie.find(letters, starts, stems).likeliest)
        new = np.flatnonzero(marks & ~IN_DOMAIN == 0)
        spelled = Spelled.of([words[index] for index in new.tolist()])
        prior[new] += self.unknown * self.new_words.probabilities(spelled, self.tries[0])
        prior = prior.clip(np.finfo(float).tiny)
        return Facts(np.log(prior), marks, np.log(family + _NEVER), np.log(in_domain + _NEVER))

    @classmethod
    def _from_state(cls, state: State) -> Self:
        lexicon = cls(**state)
        for trie in lexicon.tries:
            checked_type(trie, Trie)
        checked_type(lexicon.new_words, NewWords if lexicon.tries else type(None))
        checked_type(lexicon.alphabet, str)
        checked_type(lexicon.sources, int)
        checked_array(np.array([lexicon.unknown]), np.float64, [1], 0, 1)
        return lexicon


def _is_letter(sign: str) -> bool:
    """Accents and the apostrophe are letters here."""
    return sign == "'" or (f"a{sign}".isidentifier() and not _NOT_LETTERS.match(sign))
