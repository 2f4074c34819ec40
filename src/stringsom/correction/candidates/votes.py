"""Candidates from other transcripts of the same utterance, and all the transcripts' votes."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from stringsom.correction.candidates.channel import UNRELATED, Channel
from stringsom.correction.candidates.lexicon import Lexicon
from stringsom.correction.candidates.proposals import Proposals
from stringsom.correction.candidates.respelling import Respeller
from stringsom.correction.text.transcripts import Utterances
from stringsom.correction.text.words import BARRIER, phrases_of
from stringsom.runtime.arrays import Array

_Span: TypeAlias = tuple[int, int, str]  # A start and a stop in the base, and the new words.

_LONGEST_RESPELLED_STRETCH = 3
_BELOW_THE_LAST = 1.0  # What an n-best list says of the score of words that it does not have.
_NO_SHARE = 0.01


def variants(utterances: Utterances, lexicon: Lexicon, channels: Sequence[Channel]) -> Proposals:
    """What each transcript has in place of the base's words, and other spellings of that."""
    base, spans = utterances.base, set[_Span]()
    for position, transcript in enumerate(utterances.transcripts):
        for start, stop, low, high in transcript.differences.tolist():
            spans.add((start, stop, " ".join(transcript.other.forms[low:high])))
        respeller = Respeller(lexicon, channels[position % len(channels)], len(channels) > 1)
        spans |= set(_respelled(utterances, position, respeller))
    barriers = np.cumsum(base.gaps == BARRIER).tolist()
    rows = sorted({trimmed for span in spans if (trimmed := _trimmed(base.forms, *span))})
    rows = [row for row in rows if barriers[row[0]] == barriers[row[1] - 1]]
    starts, stops = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2).T
    return Proposals(starts, stops, [row[2] for row in rows], np.zeros(len(rows)))


def votes(
    utterances: Utterances, found: Proposals, channels: Sequence[Channel]
) -> dict[str, Array]:
    """How much nearer each proposal is to the transcripts than the base is, by several measures."""
    base = utterances.base
    owners = utterances.base.owners[found.starts]
    scores, shares = utterances.scores[owners], utterances.shares[owners]
    is_there = np.isfinite(scores)
    every = np.arange(len(base))
    heard = phrases_of(base.forms)
    others = utterances.transcripts
    old = np.stack([found.sums(other.errors(every, every + 1, heard)) for other in others], 1)
    new = np.stack([other.errors(found.starts, found.stops, found.phrases) for other in others], 1)
    gains, has_old, has_new = (is_there * table for table in (old - new, old == 0, new == 0))
    before, after = _channel_costs(utterances, found, channels)
    nearer = is_there * (before - after)
    last = np.where(is_there, scores, np.inf).min(1, keepdims=True) - _BELOW_THE_LAST
    share_before, share_after = ((has * shares).sum(1) + _NO_SHARE for has in (has_old, has_new))
    features = {
        "votes": gains.sum(1),
        "mean votes": gains.sum(1) / is_there.sum(1),
        "weighted votes": (gains * shares).sum(1),
        "agreeing": np.log1p(has_new.sum(1)) - np.log1p(has_old.sum(1)),
        "heard agreeing": has_old.sum(1) / is_there.sum(1),
        "unheard": ~has_new.any(1),
        "share": np.log(share_after / share_before),
        "score": np.where(has_new, scores, last).max(1) - np.where(has_old, scores, last).max(1),
        "channel": nearer.sum(1) / is_there.sum(1),
        "weighted channel": (nearer * shares).sum(1),
        "distance": (after * shares).sum(1),
    }
    for position in range(len(channels) if len(channels) > 1 else 0):
        features[f"votes {position}"] = gains[:, position]
        features[f"agrees {position}"] = 1 * has_new[:, position] - has_old[:, position]
        features[f"channel {position}"] = nearer[:, position]
    return features


def _channel_costs(utterances: Utterances, found: Proposals, channels: Sequence[Channel]) -> Array:
    """(2, proposals, transcripts): what each would cost as the source of each, before and after."""
    base = utterances.base
    starts, stops = found.starts, found.stops
    distinct, spans = found.distinct_spans
    unchanged = np.c_[base.places[starts] - 1, base.ends[stops - 1]][distinct]
    costs = np.full((2, len(found), len(utterances.transcripts)), UNRELATED)
    # The hypotheses of one recognizer are not separate evidence about the letters.
    measured = utterances.transcripts[: 1 if utterances.kind == "nbest" else None]
    for position, other in enumerate(measured):
        measure, letters = channels[position % len(channels)].costs, other.other.letters
        there = np.c_[other.letter_spans[0][starts] - 1, other.letter_spans[1][stops - 1]]
        costs[0, :, position] = measure(letters, there[distinct], base.letters, unchanged)[spans]
        costs[1, :, position] = measure(letters, there, *found.spelled)
    return costs


def _respelled(utterances: Utterances, position: int, respeller: Respeller) -> Iterator[_Span]:
    """The lexicon's candidates for the doubtful words of one transcript, as spans of the base."""
    transcript = utterances.transcripts[position]
    lexicon = respeller.lexicon
    words, stretches = transcript.other, transcript.stretches
    if not len(stretches) or not len(words):
        return
    homes = stretches[:-1, 3].searchsorted(np.arange(len(words)), "right")
    starts, stops, lows, highs = stretches[homes].T
    facts = lexicon.facts(words.distinct[0])
    suspects = lexicon.is_doubtful(facts.marks)[words.distinct[1]]
    is_disputed = utterances.disputes[stops] > utterances.disputes[starts]
    if respeller.is_wide:
        suspects |= is_disputed
    elif position:  # The first transcript has answered for the words that all have.
        suspects &= is_disputed
    suspects &= highs - lows <= _LONGEST_RESPELLED_STRETCH
    suspects &= np.isfinite(utterances.scores[words.owners, position])
    found = respeller.propose(words, facts, suspects)
    first, last = found.starts, found.stops - 1
    rows = np.c_[starts[first], stops[last], lows[first], first, last + 1, highs[last]].tolist()
    for (start, stop, low, left, right, high), text in zip(rows, found.texts, strict=True):
        yield start, stop, " ".join([*words.forms[low:left], text, *words.forms[right:high]])


def _trimmed(forms: list[str], start: int, stop: int, text: str) -> _Span | None:
    """The same change without unchanged words at its ends, but for one that a span needs."""
    words = text.split()
    if words == forms[start:stop]:
        return None
    while stop - start > 1 and words[:1] == [forms[start]]:
        start, words = start + 1, words[1:]
    while stop - start > 1 and words[-1:] == [forms[stop - 1]]:
        stop, words = stop - 1, words[:-1]
    return start, stop, " ".join(words)
