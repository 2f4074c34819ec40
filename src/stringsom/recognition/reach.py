"""How much of a string a recognizer reads, where a few samples are far longer than the rest.

Every string is compared with every prototype, so one long prototype would slow all of them.
"""

from dataclasses import replace

import numpy as np

from stringsom.recognition.samples import Labelled
from stringsom.recognition.seeding import UNIT_COSTS
from stringsom.runtime.arrays import Array
from stringsom.symbols.packed import Packed, offsets_of

_USUAL_QUANTILE = 0.9
_SHORTEST_REACH, _TIMES_THE_USUAL = 64, 3
_MOST_COMPARED_SYMBOLS = 2**18


def reach_of(samples: Labelled) -> int | None:
    """A length past that of nearly all samples, at which the others are still easily told apart.

    It is None unless reading no further saves much.
    """
    lengths = samples.strings.lengths
    usual = int(np.quantile(lengths, _USUAL_QUANTILE, method="lower"))
    reach = max(_SHORTEST_REACH, _TIMES_THE_USUAL * usual)
    while 2 * reach <= samples.strings.longest:
        long = cut(samples[lengths > reach // 2], reach).merged()
        if len(long.strings.codes) > _MOST_COMPARED_SYMBOLS:
            break
        full = long[long.strings.lengths == reach]
        distances = UNIT_COSTS.table(full.strings, long.strings)
        # Only strings that have nothing in common are so far apart.
        if (distances[full.labels[:, None] != long.labels] >= reach // 2).all():
            return reach
        reach *= 2
    return None


def cut(samples: Labelled, reach: int | None) -> Labelled:
    """The same samples, each of at most `reach` symbols."""
    return replace(samples, strings=prefixes(samples.strings, reach))


def prefixes(strings: Packed, most: Array | int | None) -> Packed:
    """The first symbols of each string; with None, all of them."""
    if most is None:
        return strings
    kept = np.minimum(strings.lengths, most)
    ends = np.repeat(strings.offsets[:-1] + kept, strings.lengths)
    return replace(
        strings, codes=strings.codes[np.arange(len(ends)) < ends], offsets=offsets_of(kept)
    )
