"""Rescore a stream of n-best lists and lattices, in chunks, on threads or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np

from stringsom.decoding.caution import RIVALS, Caution
from stringsom.decoding.decoder import Decoder
from stringsom.decoding.graph import NO_WORD
from stringsom.decoding.lattice import Lattice
from stringsom.decoding.nbest import NBest, Rescored
from stringsom.decoding.sampling import sample_sentences
from stringsom.decoding.words import tokenize
from stringsom.errors import InputError, InputTypeError
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import stream_chunks
from stringsom.runtime.progress import track

T = TypeVar("T")
Utterance: TypeAlias = NBest | Lattice

HYPOTHESES_A_CHUNK = 1 << 16

_COST_OF_A_LIST, _COST_OF_A_LATTICE, _COST_OF_A_LINK = 5, 4000, 4  # In hypotheses.
_WORDS_A_SENTENCE = 10


@dataclass(eq=False)
class RescoredLattice(Rescored):
    """The best sentences of a lattice. Posteriors, when asked for, come from all of its paths."""

    lattice: Lattice = field(repr=False)
    beam: float
    caution: Caution | None
    decoder: Decoder[Any] = field(init=False, repr=False)

    @cached_property
    def posteriors(self) -> Array:
        """The probability of each listed sentence. The rest of the lattice has what is left."""
        return np.array([self._distribution.get(text, 0.0) for text in self.nbest.texts])

    @cached_property
    def _distribution(self) -> dict[str, float]:
        """Sentences drawn under the local scores, weighted by what those leave out."""
        decoder, trust = self.decoder, _trust(self.caution)
        drawn = sample_sentences(decoder.expand(self.lattice, self.beam, trust), self.sharpness)
        sentences = tokenize([*drawn, self.nbest.texts[self.nbest.scores.argmax()]])
        local, costly = decoder.gains(sentences)
        whole = local + decoder.weights[-1] * costly(sentences) if costly else local
        if self.caution:
            chosen, offsets = np.array([len(drawn)]), np.array([0, len(sentences)])
            whole = self.caution.restrain(whole, sentences.lengths, chosen, offsets)
        scores = np.log(list(drawn.values())) + self.sharpness * (whole - trust * local)[:-1]
        odds = np.exp(scores - scores.max())
        return dict(zip(drawn, (odds / odds.sum()).tolist(), strict=True))


def rescore_utterances(
    decoder: Decoder[Any],
    utterances: Iterable[Utterance],
    beam: float,
    count: int,
    n_jobs: int | None,
) -> Iterator[Rescored]:
    """Rescore lists, and lattices by way of their `count` best sentences."""
    for result in _stream(_rescore, utterances, (decoder, beam, count), n_jobs):
        if isinstance(result, RescoredLattice):
            result.decoder = decoder  # Only now, so that a cluster does not send it back.
        yield result


def rescore_lattices(
    decoder: Decoder[Any], lattices: Iterable[Utterance], beam: float, n_jobs: int | None
) -> Iterator[Lattice]:
    """Lattices of the same sentences whose links also carry the local scores."""
    return _stream(_expand, lattices, (decoder, beam), n_jobs)


def _rescore(
    decoder: Decoder[Any], beam: float, count: int, chunk: list[Utterance]
) -> list[Rescored]:
    caution = decoder.caution(u if isinstance(u, NBest) else _first_pass(u) for u in chunk)

    def own(place: int) -> Caution | None:
        return caution.only(place) if caution else None

    lists = [
        item if isinstance(item, NBest) else _candidates(decoder, item, beam, count, own(place))
        for place, item in enumerate(chunk)
    ]
    results = decoder.rescore(lists, caution)
    for place, item in enumerate(chunk):
        if isinstance(item, Lattice):
            found = lists[place], results[place].scores, decoder.sharpness
            results[place] = RescoredLattice(*found, item, beam, own(place))
    return results


def _candidates(
    decoder: Decoder[Any], lattice: Lattice, beam: float, count: int, caution: Caution | None
) -> NBest:
    """The recognizer's own choice, and the best sentences under the local scores."""
    first, best = lattice.nbest(1), decoder.expand(lattice, beam, _trust(caution)).nbest(count)
    scores = np.r_[first.scores, best.scores]
    return NBest(lattice.id, first.texts + best.texts, scores, lattice.reference)


def _expand(decoder: Decoder[Any], beam: float, chunk: list[Utterance]) -> list[Lattice]:
    lattices = [lattice for lattice in chunk if isinstance(lattice, Lattice)]
    if len(lattices) < len(chunk):
        raise InputError("only a lattice can be rescored into a lattice, not an n-best list")
    lists = list(map(_first_pass, lattices))
    if not (caution := decoder.caution(lists)):
        return [decoder.expand(lattice, beam) for lattice in lattices]
    # Links cannot hold a bound on a whole path. Instead each word gets back what one of the
    # recognizer's own costs on average, so that a path gains nothing by being short.
    chosen = tokenize([*(item.texts[0] for item in lists), ""])
    gains, _ = decoder.gains(chosen)
    refunds = np.maximum(gains[-1] - gains, 0) / np.maximum(chosen.lengths, 1)
    for place, trust in enumerate(caution.trust.tolist()):
        lattices[place] = decoder.expand(lattices[place], beam, trust)
        links = lattices[place].links
        links.rescoring[links.labels != NO_WORD] += trust * refunds[place]
    return lattices


def _first_pass(lattice: Lattice) -> NBest:
    """The recognizer's best sentences. A long lattice has more near ties, so its gaps widen."""
    best = lattice.nbest(1 + RIVALS)
    sentences = max(len(best.texts[0].split()) / _WORDS_A_SENTENCE, 1)
    return replace(best, scores=(best.scores - best.scores[0]) * sentences)


def _trust(caution: Caution | None) -> float:
    return float(caution.trust[0]) if caution else 1.0


def _stream(
    work: Callable[..., list[T]],
    utterances: Iterable[Utterance],
    shared: tuple[Any, ...],
    n_jobs: int | None,
) -> Iterator[T]:
    results = stream_chunks(work, _chunks(utterances), *shared, n_jobs=n_jobs, distribute=True)
    for chunk in track(results, "Rescoring"):
        yield from chunk


def _chunks(utterances: Iterable[Utterance]) -> Iterator[list[Utterance]]:
    if not isinstance(utterances, Iterable):
        raise InputTypeError("give a collection of NBest lists or lattices: put one in a list")
    chunk, size = [], 0
    for utterance in utterances:
        if isinstance(utterance, NBest):
            size += len(utterance.texts) + _COST_OF_A_LIST
        elif isinstance(utterance, Lattice):
            size += _COST_OF_A_LINK * len(utterance) + _COST_OF_A_LATTICE
        else:
            found = type(utterance).__name__
            raise InputTypeError(
                f"expected an NBest or a Lattice, as from read_hypotheses: {found}"
            )
        chunk.append(utterance)
        if size >= HYPOTHESES_A_CHUNK:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
