"""Gather the candidates for some utterances, each with all that speaks for it or against it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from stringsom.correction.channel import Channel
from stringsom.correction.lexicon import LISTED, MODELLED, Lexicon
from stringsom.correction.proposals import Proposals
from stringsom.correction.respelling import respell
from stringsom.correction.transcripts import Utterances
from stringsom.correction.trie import letters_of
from stringsom.correction.words import BARRIER, HYPHEN, PAUSE, Words
from stringsom.decoding.words import BOUNDARIES
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_type
from stringsom.symbols.alphabet import Alphabet
from stringsom.symbols.packed import Packed
from stringsom.symbols.tokens import split_tokens

_LONGEST_RESPELLED_STRETCH = 3
_UNRELATED = 25.0  # The channel's cost, past which one text says nothing of the other's letters.
_BELOW_THE_LAST = 1.0


@dataclass(frozen=True, eq=False)
class Knowledge(Saveable, saved_as="correction.Knowledge"):
    """The words that can be meant, and how they are misheard.

    There is one channel for all transcripts, or one for each in its position. `habits` counts how
    often each phrase was written for each other one, as "heard>meant".
    """

    lexicon: Lexicon
    channels: Sequence[Channel]
    habits: dict[str, int] = field(default_factory=dict)

    def channel(self, position: int) -> Channel:
        """That of the transcript in a position."""
        return self.channels[position if len(self.channels) > 1 else 0]

    def propose(
        self, utterances: Utterances, has_context: bool, edits_strays: bool = False
    ) -> Proposals:
        """The candidates from the lexicon and from other transcripts, with their features."""
        base = utterances.base
        if utterances.kind == "text":
            everything = np.ones(len(base), np.bool_)
            found = respell(
                base, everything, self.lexicon, self.channel(0), has_context, edits_strays
            )
            phrases = phrases_of(found.texts)
            heard = {}
        else:
            found = self._from_transcripts(utterances, has_context)
            phrases = phrases_of(found.texts)
            heard = self._votes(utterances, found, phrases)
        features = {**found.features, **heard, **self._features(base, found, phrases)}
        return replace(found, features=features)

    def _from_transcripts(self, utterances: Utterances, has_context: bool) -> Proposals:
        base, spans = utterances.base, dict[tuple[int, int, str], None]()
        for position, transcript in enumerate(utterances.transcripts):
            forms = transcript.other.forms
            for start, stop, low, high in transcript.differences.tolist():
                spans[start, stop, " ".join(forms[low:high])] = None
            spans |= dict.fromkeys(self._respelled(utterances, position, has_context))
        barriers = np.cumsum(base.gaps == BARRIER).tolist()
        trimmed = (_trimmed(base.forms, *span) for span in spans)
        rows = sorted({r for r in trimmed if r and barriers[r[0]] == barriers[r[1] - 1]})
        starts, stops = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2).T
        return Proposals(starts, stops, [row[2] for row in rows], np.zeros(len(rows)))

    def _respelled(
        self, utterances: Utterances, position: int, has_context: bool
    ) -> Iterator[tuple[int, int, str]]:
        """The lexicon's candidates for the words of one transcript, as spans of the base."""
        transcript = utterances.transcripts[position]
        words, stretches = transcript.other, transcript.stretches
        if not self.lexicon or not len(stretches):
            return
        homes = (
            stretches[:, 3]
            .searchsorted(np.arange(len(words)), "right")
            .clip(max=len(stretches) - 1)
        )
        is_short = stretches[:, 3] - stretches[:, 2] <= _LONGEST_RESPELLED_STRETCH
        suspects = ~self.lexicon.knows(words.forms)
        if len(self.channels) > 1:
            is_disputed = (
                utterances.disputes[stretches[:, 1]] > utterances.disputes[stretches[:, 0]]
            )
            suspects |= is_disputed[homes]
        suspects &= is_short[homes] & np.isfinite(utterances.scores[words.owners, position])
        found = respell(words, suspects, self.lexicon, self.channel(position), has_context)
        firsts, lasts = stretches[homes[found.starts]], stretches[homes[found.stops - 1]]
        rows = np.c_[
            firsts[:, 0], lasts[:, 1], firsts[:, 2], found.starts, found.stops, lasts[:, 3]
        ]
        for (start, stop, low, left, right, high), text in zip(
            rows.tolist(), found.texts, strict=True
        ):
            yield (
                start,
                stop,
                " ".join([*words.forms[low:left], *text.split(), *words.forms[right:high]]),
            )

    def _votes(self, utterances: Utterances, found: Proposals, phrases: Packed) -> dict[str, Array]:
        """How much nearer each candidate is to the transcripts than the base is."""
        base, starts, stops = utterances.base, found.starts, found.stops
        heard = phrases_of(base.forms)
        every = np.arange(len(base))
        letters = letters_of("".join(f" {text} \n" if text else " \n" for text in found.texts))
        ends = np.flatnonzero(letters == ord("\n"))
        spelled = np.c_[np.r_[0, ends + 1][:-1], ends]
        keys, spans = np.unique(starts * (len(base) + 1) + stops, return_inverse=True)
        lows, highs = np.divmod(keys, len(base) + 1)
        unchanged = np.c_[base.places[lows] - 1, base.ends[highs - 1]]
        columns = np.zeros((6, len(found), len(utterances.transcripts)))
        votes, has_new, has_old, channel, near, distance = columns
        for position, transcript in enumerate(utterances.transcripts):
            new = transcript.errors(starts, stops, phrases)
            old = _over_spans(transcript.errors(every, every + 1, heard), found)
            votes[:, position], has_new[:, position], has_old[:, position] = (
                old - new,
                new == 0,
                old == 0,
            )
            if utterances.kind == "nbest" and position:
                continue
            costs, other = self.channel(position).costs, transcript.other.letters
            there = np.c_[
                transcript.letter_spans[0][lows] - 1, transcript.letter_spans[1][highs - 1]
            ]
            old, new = (
                costs(other, there, base.letters, unchanged)[spans],
                costs(other, there[spans], letters, spelled),
            )
            channel[:, position], distance[:, position] = old - new, np.minimum(new, _UNRELATED)
            near[:, position] = np.minimum(old, _UNRELATED) - distance[:, position]
        scores, shares = (
            table[base.owners[starts]] for table in (utterances.scores, utterances.shares)
        )
        is_there = np.isfinite(scores)
        columns *= is_there
        last = np.where(is_there, scores, np.inf).min(1, keepdims=True) - _BELOW_THE_LAST
        best_new, best_old = (np.where(has, scores, last).max(1) for has in (has_new, has_old))
        count = is_there.sum(1)
        features = {
            "votes": votes.sum(1),
            "mean votes": votes.sum(1) / count,
            "weighted votes": (votes * shares).sum(1),
            "witnesses": np.log1p(has_new.sum(1)) - np.log1p(has_old.sum(1)),
            "share": np.log((has_new * shares).sum(1) + 0.01)
            - np.log((has_old * shares).sum(1) + 0.01),
            "heard witnesses": has_old.sum(1) / count,
            "unheard": ~has_new.any(1),
            "score": best_new - best_old,
            "channel": (channel * shares).sum(1),
            "near channel": near.sum(1) / np.sqrt(count),
            "distance": (distance * shares).sum(1),
        }
        for position in range(len(self.channels) if len(self.channels) > 1 else 0):
            features[f"votes {position}"] = votes[:, position]
            features[f"witness {position}"] = has_new[:, position] - has_old[:, position]
            features[f"channel {position}"] = channel[:, position]
            features[f"near channel {position}"] = near[:, position]
        return features

    def _features(self, base: Words, found: Proposals, phrases: Packed) -> dict[str, Array]:
        """What the lexicon says of the new words beside the heard ones, and of those alone."""
        heard = phrases_of(base.forms)
        old, new = self._word_features(heard), self._word_features(phrases)
        features = {}
        for name, column in old.items():
            features[f"heard {name}"] = before = _over_spans(column, found)
            features[name] = np.diff(np.r_[0, new[name].cumsum()][phrases.offsets]) - before
        starts, stops, gaps = found.starts, found.stops, np.append(base.gaps, BARRIER)
        heard_texts = (
            [
                " ".join(base.forms[i:j])
                for i, j in zip(starts.tolist(), stops.tolist(), strict=True)
            ]
            if self.habits
            else []
        )
        if self.habits:
            features["habit"] = np.log1p(
                [
                    self.habits.get(f"{h}>{t}", 0)
                    for h, t in zip(heard_texts, found.texts, strict=True)
                ]
            )
            features["heard habit"] = np.log1p([self.habits.get(f"{h}>", 0) for h in heard_texts])
        return features | {
            "change": np.ones(len(found)),
            "split": phrases.lengths > stops - starts,
            "join": phrases.lengths < stops - starts,
            "heard known": features["heard unknown"] == 0,
            "heard capital": _over_spans(base.is_capitalised & ~base.opens_sentence, found) > 0,
            "heard first": base.opens_sentence[starts],
            "heard last": np.append(base.opens_sentence, True)[stops],
            "heard pause": _over_spans(base.gaps >= PAUSE, found) > (gaps[starts] >= PAUSE),
            "heard hyphen": (gaps[starts] == HYPHEN) | (gaps[starts + 1] == HYPHEN),
        }

    def _word_features(self, phrases: Packed) -> dict[str, Array]:
        """Features of each word, which add up over a phrase."""
        forms = phrases.alphabet.symbols[len(BOUNDARIES) :]
        facts = self.lexicon.facts(forms)
        lengths, is_unknown = np.fromiter(map(len, forms), np.int64, len(forms)), facts.marks == 0
        columns = {
            "prior": facts.prior,
            "unknown": is_unknown,
            "unknown prior": is_unknown * facts.prior,
            "listed": facts.marks & LISTED > 0,
            "modelled": facts.marks & MODELLED > 0,
            "family": facts.family,
            "spelling": facts.spelling,
            "taught": facts.taught,
            "words": np.ones(len(forms)),
            "letters": lengths,
            "one letter": lengths == 1,
            "digits": np.array([not form.isalpha() and form[0].isdigit() for form in forms]),
        }
        codes = phrases.codes - len(BOUNDARIES)
        return {name: column.astype(np.float64)[codes] for name, column in columns.items()}

    def _state(self) -> State:
        return {"lexicon": self.lexicon, "channels": list(self.channels), "habits": self.habits}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        channels = [checked_type(channel, Channel) for channel in state["channels"]]
        habits = {key: abs(checked_type(count, int)) for key, count in state["habits"].items()}
        return cls(checked_type(state["lexicon"], Lexicon), [channels[0], *channels[1:]], habits)


def phrases_of(texts: Sequence[str]) -> Packed:
    """Folded words that are parted by spaces, numbered after the BOUNDARIES."""
    codes, offsets, words = split_tokens(texts, len(BOUNDARIES))
    return Packed(codes, offsets, Alphabet("list", (*BOUNDARIES, *words.split("\n")[:-1])))


def _over_spans(column: Array, spans: Proposals) -> Array:
    totals = np.r_[0, column.cumsum()]
    return np.asarray(totals[spans.stops] - totals[spans.starts])


def _trimmed(forms: list[str], start: int, stop: int, text: str) -> tuple[int, int, str] | None:
    """The same change without unchanged words at its ends, but for one that a span needs."""
    words = text.split()
    if words == forms[start:stop]:
        return None
    while stop - start > 1 and words[:1] == [forms[start]]:
        start, words = start + 1, words[1:]
    while stop - start > 1 and words[-1:] == [forms[stop - 1]]:
        stop, words = stop - 1, words[:-1]
    return start, stop, " ".join(words)
