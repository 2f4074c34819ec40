"""The tuned constants of clustering reads.

They were chosen on the even clusters of the nanopore reads and on simulated reads of 50 to 5,000
bases with 1% to 15% of errors (see `benchmarks/reads_accuracy.py`).
"""

from typing import NamedTuple


class Search(NamedTuple):
    """How hard a round looks for the nearest string."""

    seeds: float  # A string of n bases has so many times √n seeds, if it has that many k-mers.
    extra_bases: int  # In a k-mer, beyond those that make it about unique among all the strings.
    holders: int  # A seed leads to so many of the first strings that have it: the time is linear.
    tries: int  # The most candidates whose distance is measured.
    takes_parts: bool = False  # Whether a short string may be linked to the start or end of one.


# The first round has all the reads. The others have far fewer strings, and can afford more.
ROUNDS = (
    Search(3, 1, 8, 3),
    Search(12, 0, 16, 6),
    Search(12, -1, 32, 12),
    Search(12, -2, 64, 24),
    Search(12, -3, 128, 48),
)
# The rounds end when one joins no more than this share of the clusters.
FEW_JOINED = 0.002
# A candidate needs one shared seed, and one more for so many seeds of the string.
SEEDS_A_HIT = 150

# Random DNA is this many edits a base apart, and a stretch with more than the second is unrelated.
RANDOM_DISTANCE, LEAST_UNRELATED = 0.53, 0.45
# Random pairs of reads tell the distance by chance if this share of them has unrelated middles.
FEWEST_UNRELATED = 1 / 3
# A link has at most this share of the edits between unrelated strings, and is nearer than their
# mean by so many times its root, which is about six standard deviations.
SHARE_OF_CHANCE, ROOTS_BELOW_CHANCE = 0.75, 2.4
# A close link has at most the edits of a median one, and so many times their root more.
ROOTS_ABOVE_USUAL = 3.0
# The draft of so many reads is too good to be further from its original than a close link.
SOLID_READS = 3
# The originals are a family if this share of the solid drafts has a relative within chance.
FEWEST_RELATIVES = 0.2
