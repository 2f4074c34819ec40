"""Ask the Morfeusz analyser which classes a Polish word may have."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, Self

import numpy as np

from stringsom.errors import InputError, MissingExtraError, import_extra
from stringsom.lm.morphology.sentences import Word
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_type
from stringsom.symbols.packed import offsets_of

# Releases of the tagset differ in the other fields, and in how finely they divide the genders.
_CASES = ("nom", "gen", "dat", "acc", "inst", "loc", "voc")
_FIELDS = {field: field for field in ("sg", "pl", *_CASES, "pri", "sec", "f", "n")}
_FIELDS |= {"m": "m", "m1": "m", "m2": "m", "m3": "m", "n1": "n", "n2": "n"}
_PARTS = {"cond": "praet", "qub": "part"}
_PERSONS = {"Person=1": ":pri", "Person=2": ":sec"}

_lock = threading.Lock()


@dataclass(frozen=True)
class Morfeusz(Saveable):
    """The edition of the dictionary, and the weight of each class under each of its tags."""

    edition: str
    weights: dict[str, dict[int, float]]

    @classmethod
    def train(cls, words: Iterable[Word], classes: Iterable[int]) -> Self:
        """Learn from a treebank's XPOS tags which of its classes each of Morfeusz's tags means."""
        weights: dict[str, Counter[int]] = defaultdict(Counter)
        for word, index in zip(words, classes, strict=True):
            clitic = "".join(field for feat, field in _PERSONS.items() if feat in word.feats)
            weights[_key((word.xpos + clitic).split(":"))][index] += 1
        if not any(key.startswith("subst ") for key in weights):
            raise InputError("Morfeusz needs a Polish treebank with XPOS tags like subst:sg:nom:f")
        roots = {key: {i: n**0.5 for i, n in counts.items()} for key, counts in weights.items()}
        return cls(_analyser().dict_id(), roots)

    @property
    def classes(self) -> int:
        """How many classes there must at least be."""
        return 1 + max(max(weights) for weights in self.weights.values())

    def propose(self, words: Sequence[str]) -> tuple[Array, Array, Array]:
        """Offsets, classes and shares: a sparse row for each word, empty if Morfeusz lacks it."""
        rows = [self._row(word) for word in words]
        shares = [
            weight / total
            for row in rows
            for total in [sum(row.values())]
            for weight in row.values()
        ]
        classes = np.array([index for row in rows for index in row], np.int32)
        return offsets_of(np.array(list(map(len, rows)))), classes, np.array(shares, np.float32)

    def _row(self, word: str) -> dict[int, float]:
        with _lock:
            segments = _analyser().analyse(word) if word.isalpha() else []
        keys = {key for start, _, reading in segments if not start for key in _keys(reading[2])}
        return {
            i: weight for key in sorted(keys) for i, weight in self.weights.get(key, {}).items()
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        if (installed := _analyser().dict_id()) != state["edition"]:
            raise MissingExtraError(
                f"this model was trained with Morfeusz's dictionary {state['edition']}, but "
                f"{installed} is installed: install the morfeusz2 that has it, or train again"
            )
        for weights in state["weights"].values():
            if not all(checked_type(i, int) >= 0 and weight > 0 for i, weight in weights.items()):
                raise ValueError("one of Morfeusz's tags has an impossible class")
        return cls(**state)


@cache
def _analyser() -> Any:
    morfeusz2 = import_extra("morfeusz2", "polish")
    return morfeusz2.Morfeusz(
        generate=False, praet="composite", case_handling=morfeusz2.IGNORE_CASE
    )


@cache
def _keys(tag: str) -> set[str]:
    """The keys of a tag with alternatives, like ``adj:sg:nom.voc:f:pos``."""
    return {_key(fields) for fields in product(*(field.split(".") for field in tag.split(":")))}


def _key(fields: Sequence[str]) -> str:
    kept = sorted({_FIELDS[field] for field in fields[1:] if field in _FIELDS})
    return " ".join([_PARTS.get(fields[0], fields[0]), *kept])
