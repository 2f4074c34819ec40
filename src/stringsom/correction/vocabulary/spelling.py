"""Write an entry as its user spells it, in the place of the words that were heard."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from stringsom.correction.text.words import PAUSE, Words, capitals, fold
from stringsom.correction.vocabulary import settings
from stringsom.correction.vocabulary.endings import kept_ending
from stringsom.correction.vocabulary.search import TermSearch
from stringsom.correction.vocabulary.terms import PART, READING

_INITIALS = re.compile(r"[B-DF-HJ-NP-TV-XZ\d]+|\w")
_NAME = re.compile(r"(MC|[OD]['’])?(.)(.*)")


class _Span(NamedTuple):
    """Some words of one text, or of one term."""

    words: Words
    start: int
    stop: int

    @property
    def written(self) -> str:
        return self.words.written(self.start, self.stop)

    @property
    def forms(self) -> list[str]:
        return self.words.forms[self.start : self.stop]

    @property
    def pauses(self) -> int:
        return int((self.words.gaps[self.start + 1 : self.stop] >= PAUSE).sum())

    @property
    def has_name(self) -> bool:
        """Whether a capital stands where no sentence opens."""
        own = slice(self.start, self.stop)
        return bool((self.words.is_capitalised[own] > self.words.opens_sentence[own]).any())

    @property
    def text(self) -> str:
        return self.words.texts[int(self.words.owners[self.start])]

    @property
    def bounds(self) -> tuple[int, int]:
        """Its place among the characters of its `text`."""
        return self.words.starts[self.start], self.words.stops[self.stop - 1]

    def each_word(self) -> list["_Span"]:
        return [_Span(self.words, word, word + 1) for word in range(self.start, self.stop)]


@dataclass(frozen=True, eq=False)
class Speller:
    """Spells the entries of a search for spans of its texts."""

    search: TermSearch
    language: str | None

    def misheard(self, start: int, stop: int, entry: int) -> str:
        """The entry, in the place of other words than its own."""
        heard = self._heard(start, stop)
        term = self._term(entry)
        entries = self.search.entries
        spelled = term.written
        if entries.shouts[entries.lists[entry]] and self._case(heard) != "upper":
            spelled = self._without_shouting(heard, term)
        if (
            spelled.islower()
            and heard.words.opens_sentence[start]
            and heard.words.is_capitalised[start]
        ):
            spelled = capitals(spelled[0], self.language) + spelled[1:]
        if entries.kinds[entry] != PART:
            spelled = _with_marks(spelled, heard, term)
        return spelled + self._ending(heard, term)

    def heard_right(self, start: int, stop: int, entry: int) -> str:
        """The entry, in the place of its own words: as heard, unless its capitals are wanted."""
        heard = self._heard(start, stop)
        term = self._term(entry)
        entries = self.search.entries
        spelled, own = term.written, entries.lists[entry]
        if entries.kinds[entry] == READING and heard.pauses <= term.pauses:
            return self.misheard(start, stop, entry)
        if heard.written == spelled or spelled.islower() or entries.shouts[own]:
            return heard.written
        ending = self._ending(heard, term)
        is_same = " ".join(heard.forms) == " ".join(term.forms) + fold(ending)
        if not is_same or heard.pauses > term.pauses or self._case(heard) == "upper":
            return heard.written
        # "Grace" in a list does not make a name of all grace, least of all where a recognizer
        # that writes capitals chose none.
        commonest = settings.COMMON if self._case(heard) == "lower" else settings.RARE
        is_rare = entries.phrases.priors[entry] < commonest * len(term.forms) ** 0.7
        is_odd = len(term.forms) == 1 and not spelled.istitle() and not spelled.isupper()
        is_listed = entries.is_listed(own, heard.written)
        is_wanted = (is_rare or is_odd or heard.has_name) and not is_listed
        return spelled + ending if is_wanted else heard.written

    def _without_shouting(self, heard: _Span, term: _Span) -> str:
        """The list says nothing of case, so follow the text, and the usual rules for names."""
        glossary = self.search.entries.phrases.glossary
        has_case = self._case(heard) != "lower"
        as_heard = {word.forms[0]: word.written for word in heard.each_word()}
        is_spelled_out = heard.written.isupper() or max(map(len, as_heard)) == 1
        pieces, done = [], term.bounds[0]
        for word in term.each_word():
            loud, (low, high) = word.written, word.bounds
            is_initials = _INITIALS.fullmatch(loud) or "&" in term.text[max(low - 1, 0) : high + 1]
            is_rare = glossary.priors[glossary.codes[word.start]] < settings.COMMON
            if word.forms[0] in as_heard:
                quiet = as_heard[word.forms[0]]
            elif has_case and (is_spelled_out or is_initials):
                quiet = loud
            elif has_case and (is_rare or (heard.has_name and len(loud) > 2)):
                quiet = _NAME.sub(
                    lambda name: (name[1] or "").title() + name[2] + self._lower(name[3]), loud
                )
            else:
                quiet = self._lower(loud)
            pieces += [term.text[done:low], quiet]
            done = high
        return "".join(pieces)

    def _lower(self, text: str) -> str:
        if capitals("i", self.language) == "İ":
            text = text.replace("I", "ı")
        return text.replace("İ", "i").lower()

    def _heard(self, start: int, stop: int) -> _Span:
        return _Span(self.search.heard.words, start, stop)

    def _term(self, entry: int) -> _Span:
        entries = self.search.entries
        words = entries.phrases.glossary.words
        origin = entries.origins[entry]
        if entries.kinds[entry] == PART:
            return _Span(words, entries.phrases.starts[entry], entries.phrases.stops[entry])
        return _Span(words, words.offsets[origin], words.offsets[origin + 1])

    def _ending(self, heard: _Span, term: _Span) -> str:
        """The `kept_ending`, in the heard characters."""
        is_known = self.search.heard.is_known[self.search.heard.codes[heard.stop - 1]]
        ending = kept_ending(heard.forms[-1], term.forms[-1], is_known)
        return heard.written[-len(ending) :] if ending else ""

    def _case(self, heard: _Span) -> str:
        return self._cases[int(heard.words.owners[heard.start])]

    @cached_property
    def _cases(self) -> list[str]:
        texts = self.search.heard.words.texts
        return ["upper" if t.isupper() else "lower" if t.islower() else "mixed" for t in texts]


def _with_marks(spelled: str, heard: _Span, term: _Span) -> str:
    """With those at the ends of a term such as ".NET" or "C++" that the text does not have."""
    before, after = term.text[: term.bounds[0]].strip(), term.text[term.bounds[1] :].strip()
    has_before = heard.text.endswith(before, 0, heard.bounds[0])
    has_after = heard.text.startswith(after, heard.bounds[1])
    return ("" if has_before else before) + spelled + ("" if has_after else after)
