"""The tuned constants of consensus. Those of its error model are in `hmm.channel`.

Unless said otherwise, they were chosen on the even clusters of the nanopore reads
(see `benchmarks/consensus_accuracy.py`).
"""

from typing import NamedTuple

# Learning.
# With fewer reads, a consensus is mostly one of them, and so hides that one's errors.
FEWEST_READS_TO_LEARN = 3
# The sample covers so many symbols of originals, but no more than this share. Given lengths correct
# the originals, so there is more to learn. Its reads' symbols are kept within the last two.
PLACES_TO_LEARN = 16_000
SHARE_TO_LEARN = 1 / 3
MORE_WITH_LENGTH = 2
FEWEST_TO_LEARN, MOST_TO_LEARN = 45_000, 300_000
# So few symbols get one round, and none unless their share of errors is above the first guess's.
TOO_FEW_TO_LEARN, GUESSED_ERRORS = 10_000, 0.12
# The prior probability that a read has nothing to do with its cluster. It bounds what one can do.
OUTLIER = 1e-3

# Strands and fragments: set by hand, and checked on those reads turned round or cut short.
# A read is turned round if it then shares so many k-mers, and so many times more.
FEWEST_SHARED_KMERS, STRAND_LEAD = 4, 1.5
# Lengths that differ by less than this share, or this many symbols, differ by errors.
LENGTH_NOISE, SHORTEST_OVERHANG = 0.09, 3
# In an overlap a match scores 1 and an error loses this. A true one keeps this share of its length.
OVERLAP_PENALTY, LEAST_OVERLAP_SCORE = 2, 0.25

# A given length is forced at a loss in log likelihood of up to this, plus so much for each read,
# less so much for each symbol that it adds or removes. Reads share some errors, so it is generous.
MOST_LOSS, LOSS_A_READ, LOSS_A_SYMBOL = 20.0, 2.0, 3.0

# Confidence. The gains of mutations are scaled by this, again because reads share errors.
SHARPNESS, SHARPNESS_WITH_LENGTH = 0.5, 0.75
# A read agrees if it has at most this share of errors, or only so few. The median of unrelated DNA
# reads is further than that from each.
MOST_ERRORS, FEW_ERRORS = 0.3, 4

# Sources, chosen on the crowd's even tasks, the Polish recognizers' tuning set and simulations.
# A source starts as an average one with so many errors, and an error is one of so many rivals.
SOURCE_PRIOR, SOURCE_RIVALS = 15.0, 20.0
# Accuracy counts to this power for each copy in an average cluster. Among few copies, a high power
# would let one good source overrule two that agree.
POWER_A_COPY = 0.25

# Drafts. The first is voted on by so many reads, against the most central of the first few.
FIRST_VOTERS, CONTENDERS, SYMBOLS_TO_CONTEND = 9, 5, 48
# All the reads vote again, up to so many times, while more than this share of the symbols changes.
MOST_POLLS, SETTLED = 3, 0.02
# Unrelated strings of A symbols agree in under this share over √A, for A from 4 to 16. A read that
# does, and has so many times the errors of most, has no vote.
CHANCE_AGREEMENT, OUTLIER_LEAD = 1.15, 2.0

# Windows. A symbol is in doubt if this share of the reads differs there, or this share differs
# there or next to it, or if those that agree lead by less than this.
DOUBT, NEARBY_DOUBT, SURE_MARGIN = 0.25, 0.5, 2.0
# Reads often shorten a run, so a few that lengthen it raise a doubt: if their number times its
# length comes to this share of the reads, and to this.
RUN_DOUBT, FEWEST_FOR_A_RUN = 0.3, 3.0


class Cutting(NamedTuple):
    """Where a window may end."""

    shortest: int
    clearance: int  # From any symbol in doubt.
    most_dissent: float  # The share of the reads that differ on either side.


# A given length can call for an edit that few reads back, which needs more of its surroundings.
CUTTING, CUTTING_WITH_LENGTH = Cutting(5, 3, 0.2), Cutting(12, 5, 0.1)
# Hopeful guesses at what an edit gains by a vote and loses by one against, and polishing adds.
GAIN_A_VOTE, LOSS_A_VOTE, GAIN_OF_POLISHING = 4.0, 1.0, 2.0

# The search.
PROPOSALS = 6
LEAST_SUPPORT = 0.12  # Of a cluster's weight. A symbol with fewer votes is not worth scoring.
SPACINGS = (3, 12)  # The gains of edits this far apart nearly add up.
DEAREST_DETOUR = 6.0
DETOURS = 2
