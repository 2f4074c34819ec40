"""The colours of every figure, of the page and of the terminal."""

import numpy as np
from numpy.typing import ArrayLike

from stringsom.runtime.arrays import Array

# Okabe and Ito's seven, then each time the colour farthest from all before it, as seen with normal
# vision and with each kind of dichromacy. Figures also name what they colour.
CATEGORIES = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#772255"),
    *("#88eedd", "#555500", "#224488", "#995577", "#99bb99", "#8888dd", "#bbccff", "#ffbb77"),
    *("#778844", "#774444", "#aa9944", "#88dd99", "#776633", "#555588", "#bb99cc", "#33ddcc"),
)
BLUE, ORANGE, _, PINK, SKY, VERMILION = CATEGORIES[:6]
CLEAREST = 7
NO_STATE, OTHER_STATES = "#d9d9d9", "#6b6b6b"
CAPTIONS = ("#003f85", "#cfeaff")  # on light, on dark

# Each ramp moves steadily away from the lightness of the page, so it reads the same in grey.
RAMPS = {
    "light": {
        "greys": ("#ffffff", "#e4e4e4", "#b4b4b4", "#6c6c6c", "#141414"),
        "blues": ("#f5f9fc", "#bfe0e6", "#63aed1", "#2a69ac", "#15275e"),
        "oranges": ("#fff8ec", "#fdd9a0", "#f39a45", "#c9500e", "#6e2305"),
    },
    "dark": {
        "greys": ("#1d2026", "#32363e", "#5a606b", "#a2a8b2", "#ffffff"),
        "blues": ("#182130", "#1b3a5e", "#24659b", "#55a6cf", "#c8eef2"),
        "oranges": ("#2a2119", "#5a3212", "#9e4f10", "#e88a35", "#ffe0ac"),
    },
}

_LUMA = np.array([0.299, 0.587, 0.114])


def rgb(colours: tuple[str, ...]) -> Array:
    """Hexadecimal colours as red, green and blue from 0 to 1, of shape (colours, 3)."""
    return np.array([[byte / 255 for byte in bytes.fromhex(colour[1:])] for colour in colours])


def categories(indices: ArrayLike) -> Array:
    """The colour of each class or cluster. Past the last colour they repeat."""
    return rgb(CATEGORIES).take(np.asarray(indices, int), axis=0, mode="wrap")


def shades(ramp: tuple[str, ...], levels: Array) -> Array:
    """The colour at each level from 0 to 1."""
    stops = np.linspace(0, 1, len(ramp))
    return np.stack([np.interp(levels, stops, channel) for channel in rgb(ramp).T], axis=-1)


def blend(colours: Array, background: ArrayLike, strength: ArrayLike) -> Array:
    """`colours` thinned toward the background, by one strength or by one for each."""
    share = np.asarray(strength)[..., None]
    return np.asarray(share * colours + (1 - share) * np.asarray(background))


def is_dark(backgrounds: Array) -> Array:
    """Whether white text reads better than black on each background."""
    return np.asarray(backgrounds[..., :3] @ _LUMA < 0.52)


def inks(backgrounds: Array) -> Array:
    """Black or white, whichever reads better on each background."""
    return np.where(is_dark(backgrounds)[..., None], 1.0, np.full(3, 0.08))
