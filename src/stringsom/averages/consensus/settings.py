"""The tuned constants of consensus. Those of its error model are in `hmm.channel`.

They were chosen on the even clusters of the nanopore reads
(see `benchmarks/consensus_accuracy.py`).
"""

# Learning.
# With fewer reads, a consensus is mostly one of them, and so hides that one's errors.
FEWEST_READS_TO_LEARN = 3
SYMBOLS_TO_LEARN = 150_000
# The prior probability that a read has nothing to do with its cluster. It bounds what one can do.
OUTLIER = 1e-3

# The search.
CONTENDERS = 5
PROPOSALS = 6
LEAST_SUPPORT = 0.12  # Of a cluster's weight. A symbol with fewer votes is not worth scoring.
SPACINGS = (3, 12)  # The gains of edits this far apart nearly add up.
DEAREST_DETOUR = 6.0
DETOURS = 2
