"""The tuned constants of maps. Those without a note on their choice were set by judgement."""

# The start of a string map: a small grid over the Sammon projection of a sample.
LONGEST_FIRST_SIDE = 4
PROJECTED_STRINGS = 128
SAMMON_STEPS = 20

# The radius in each round. Shrinking this slowly lowered the quantization error by 2% beside a
# quicker schedule, in the same time.
ORDERING_RADII = (1.5, 1.5, 1.0, 1.0, 1.0)
SHRINKING_RADII = (0.7, 0.7, 0.5, 0.5, 0.4, 0.4, 0.35, 0.35)
CLOSING_RADII = (0.3, 0.3)
MOST_FINAL_ROUNDS = 30

# While a map is being ordered, a sample of this size shows as much as all the data.
STRINGS_A_UNIT, FEWEST_STRINGS = 24, 1500
WIDE_LIST, OWN_LIST = 160, 2048  # The most strings in a list: with neighbours, and without.
# Before the final radius the lists will change again. Stopping short of their optimum halved the
# time on long strings.
ROUGH_SWEEPS = 4

# Added in a tie for each neighbour that a unit lacks, since an average of few is more often the
# lowest. Without it the edges won twice their share of hits, and the corners three times.
EDGE_HANDICAP = 0.125

# A map of vectors.
VECTOR_ROUNDS = 12
VECTOR_LAST_RADIUS = 0.35
