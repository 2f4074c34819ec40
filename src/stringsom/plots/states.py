"""Long strings of tokens as coloured strips: when that suits them, and which state is which."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Self

import numpy as np

from stringsom.plots.drawing import colours
from stringsom.plots.spelling import alphabet_names, names, spell, symbols
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed
from stringsom.symbols.packing import pack
from stringsom.symbols.states import MISSING

ENDED = -1
"""In place of a colour, for the steps after a sequence's last."""

_LONGEST_READABLE_TEXT = 40
_FEWEST_STEPS = 6


@dataclass(frozen=True)
class States:
    """The states that have colours of their own. The last of `colours` is for all the others."""

    symbols: tuple[Any, ...]
    colours: tuple[str, ...]
    others: int
    steps: tuple[str, ...] = ()

    @classmethod
    def of(cls, strings: Packed, steps: Sequence[object] = ()) -> Self:
        """Colour an alphabet: a small one in its own order, a larger one from its commonest."""
        known = strings.alphabet.symbols
        codes = [code for code, symbol in enumerate(known) if symbol != MISSING]
        if len(codes) > colours.CLEAREST:
            counts = np.bincount(strings.codes, minlength=len(known))
            codes.sort(key=lambda code: -counts[code])
        coloured = dict(zip((known[code] for code in codes), colours.CATEGORIES, strict=False))
        if MISSING in known:
            coloured[MISSING] = colours.NO_STATE
        palette = (*coloured.values(), colours.OTHER_STATES)
        return cls(tuple(coloured), palette, len(known) - len(coloured), tuple(names(steps)))

    @property
    def names(self) -> list[str]:
        """What each of `colours` stands for."""
        own = ["* (missing)" if name == MISSING else name for name in names(self.symbols)]
        return [*own, f"{self.others:,} others" if self.others > 1 else "other"]

    def table(self, strings: Packed, steps: Array) -> Array:
        """The index in `colours` of each string's state at these steps, or ENDED."""
        places = {symbol: index for index, symbol in enumerate(self.symbols)}
        indices = [places.get(symbol, len(places)) for symbol in strings.alphabet.symbols]
        has_state = steps < strings.lengths[:, None]
        table = np.full(has_state.shape, ENDED, np.int8)
        codes = strings.codes[(strings.offsets[:-1, None] + steps)[has_state]]
        table[has_state] = np.array(indices, np.int8)[codes]
        return table


def suit_strips(strings: Packed) -> bool:
    """Whether these are tokens that say more as colours than as text.

    They do if they are too long to read or mostly repeat, and most of them can have a colour.
    """
    if strings.alphabet.kind != "tokens" or len(strings.codes) < _FEWEST_STEPS * len(strings):
        return False
    counts = np.bincount(strings.codes, minlength=len(strings.alphabet))
    letters = counts @ [len(name) + 1 for name in alphabet_names(strings.alphabet)]
    is_long = letters > _LONGEST_READABLE_TEXT * len(strings)
    do_repeat = 2 * np.count_nonzero(np.diff(strings.codes)) < len(strings.codes)
    coloured = np.sort(counts)[-len(colours.CATEGORIES) :].sum()
    return bool(do_repeat or (is_long and 3 * coloured > 2 * counts.sum()))


def states_of(model: Any) -> States | None:
    """The colours of a map's or a recognizer's states, if its prototypes suit strips."""
    prototypes = pack(model.prototypes_, model.alphabet_)
    steps = model.metadata.get("steps", ())
    return States.of(prototypes, steps) if suit_strips(prototypes) else None


def spell_all(strings: Sequence[Any], as_spells: object) -> list[str]:
    """Strings as lines of text: if `as_spells`, each state once with the steps that it lasts.

    >>> spell_all([["school", "school", "work"]], True)
    ['school×2 work×1']
    """
    return list(map(_spells if as_spells else spell, strings))


def shown_length(lengths: Array) -> int:
    """The steps to show: all, unless a few strings are so long that they would squeeze the rest."""
    return max(int(min(lengths.max(), 2 * np.quantile(lengths, 0.99, method="lower"))), 1)


def spread_steps(length: int, most: int) -> Array:
    """Every step, or `most` of them at even intervals."""
    count = min(length, most)
    return (np.arange(count) * 2 + 1) * length // (2 * count)


def _spells(string: Any) -> str:
    runs = [(state, len(list(run))) for state, run in groupby(string)]
    named = zip(symbols([state for state, _ in runs]), runs, strict=True)
    return " ".join(f"{name}×{length}" for name, (_, length) in named)
