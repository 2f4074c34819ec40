"""Decode takes of single words with pocketsphinx, against pronunciations that are given."""

from collections.abc import Sequence
from itertools import count, islice
from typing import TypeAlias

import numpy as np

from stringsom.audio.phones import decode
from stringsom.errors import import_extra
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track

Phones: TypeAlias = Sequence[str]

_MOST_HYPOTHESES = 600
PHONES = {  # Those of the acoustic model, which are CMUdict's.
    *("AA", "AE", "AH", "AO", "AW", "AY", "EH", "ER", "EY", "IH", "IY", "OW", "OY", "UH", "UW"),
    *("CH", "DH", "HH", "JH", "NG", "SH", "TH", "ZH", *"BDFGKLMNPRSTVWYZ"),
}


class WordDecoder:
    """pocketsphinx at its default settings, with grammars of one word."""

    def __init__(self) -> None:
        pocketsphinx = import_extra("pocketsphinx", "audio")
        self._decoder = pocketsphinx.Decoder(lm=None, dict=None, loglevel="FATAL")
        self._names = map("w{}".format, count())

    def scores(self, pronunciations: list[Phones], audio: list[Array]) -> Array:
        """The score of each pronunciation below the best, of shape (takes, pronunciations)."""
        columns = {self._add([phones])[0]: column for column, phones in enumerate(pronunciations)}
        # Each has a state of its own, since only the best path into a state reaches the lattice.
        states = list(enumerate(columns, 2))
        arcs = [arc for state, name in states for arc in ((0, state, 1.0, name), (state, 1, 1.0))]
        self._decoder.add_fsg("candidates", self._decoder.create_fsg("candidates", 0, 1, arcs))
        self._decoder.activate_search("candidates")
        likelihoods = np.full((len(audio), len(columns)), np.finfo(float).tiny)
        for row, samples in enumerate(track(audio, "Trying variants", len(audio))):
            decode(self._decoder, samples)
            for hypothesis in filter(None, islice(self._decoder.nbest() or (), _MOST_HYPOTHESES)):
                if (column := columns.get(hypothesis.hypstr)) is not None:
                    likelihoods[row, column] = max(likelihoods[row, column], hypothesis.score)
        logs = np.log(likelihoods)
        return np.asarray(logs - logs.max(axis=1, keepdims=True))

    def winners(self, words: Array, pronunciations: list[Phones], audio: list[Array]) -> Array:
        """The pronunciation that each take is decoded as, or -1."""
        places: dict[str, int] = {}
        for word in np.unique(words):
            own = np.flatnonzero(words == word).tolist()
            places.update(zip(self._add([pronunciations[i] for i in own]), own, strict=True))
        search = next(self._names)
        choices = " | ".join(name for name in places if "(" not in name)
        self._decoder.add_jsgf_string(search, f"#JSGF V1.0; grammar g; public <word> = {choices};")
        self._decoder.activate_search(search)
        found = np.full(len(audio), -1)
        for row, samples in enumerate(track(audio, "Checking the lexicon", len(audio))):
            decode(self._decoder, samples)
            for segment in self._decoder.seg() or ():
                found[row] = places.get(segment.word, found[row])
        return found

    def _add(self, pronunciations: list[Phones]) -> list[str]:
        """Add a new word, and return the names of its entries."""
        word = next(self._names)
        names = [word, *(f"{word}({number})" for number in range(2, len(pronunciations) + 1))]
        for name, phones in zip(names, pronunciations, strict=True):
            self._decoder.add_word(name, " ".join(phones), update=False)
        return names
