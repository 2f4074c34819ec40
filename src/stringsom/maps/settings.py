"""The tuned constants of maps. Those without a note on their choice were set by judgement."""

# The default method's were chosen on the lives, the misspellings and the speech strings without
# the speakers of fold 1, who served as the held-out strings.

# The layout. Twice the landmarks and dimensions gave no better maps.
LANDMARKS, DIMENSIONS = 128, 32
VECTORS_A_UNIT = 48  # On the grids before the last.
LAYOUT_RADII = (1.5, 1.2, 1.0, 0.85, 0.7, 0.7)  # Ending at 1 cost the lives 0.01 of their fit.
SPELLING_RADIUS = 0.4

# Refinement. Fifteen rounds, or three times the strings, each lowered the topographic error by a
# further 0.02, and took over twice as long.
REFINING_ROUNDS = 6
REFINED_A_UNIT, REFINED_SHARE = (32, 200), 1 / 6  # The fewest and the most; of the data.
MOST_IN_REACH = 48  # Units, for each string on average.
PULLING_STRINGS = 128
STRING_STARTS = 0.4  # The share of other starts that are strings rather than prototypes.
# How much a unit's neighbours draw it, beside its strings, for each unit of `order`. It brought
# neighbours a tenth closer at no cost in fit.
TENSION = 0.3
# Above this topographic error, `order` is scaled down in proportion. At its full price, a map of
# 100 words gave up a tenth of them, and still had an error of 0.19. Lowering it for
# well-ordered maps too gave the lives 0.003 more fit, and 0.014 more error on unseen ones.
WITHIN_REACH = 0.115
LONG_SPELL = 3  # Strings whose runs of one symbol average more are sequences of states.
LEAST_SWAP = 0.2  # Of a unit's mean hits. Swaps that gain less only scattered the words.

# Samples shrink for strings that are longer than this on average.
SHORT, FEWEST_A_UNIT = 32, 8

# Learned costs.
CLASS_CODE = 1.0  # Beside the length of a string's vector. At 0.5, 40 words lay in 55 regions.
SMALLEST_CLASS = 0.1  # That is sure of a unit, as a share of a unit's mean hits.
OTHER_CLASSES = 0.2  # What a string counts for at a neighbour of another class.
RESPELLING_RADII = (0.6, 0.6)
LEARNING_RADII, CONTEXT = (0.7, 0.7), 3
FEWEST_FOR_COSTS, SHORT_FOR_COSTS = 12_000, 8
TUNING_RADII, TUNING_RATE = (1.0, 0.6, 0.3, 0.12), 0.25
TUNING_STEPS, TUNING_BATCH = 14, 1024
TEMPERATURE = 1.5
# Beside 1 for the odds of the class. More order costs accuracy: twice as much, 2 points on Arabic.
LIKELIHOOD_WEIGHT, ORDER_WEIGHT = 0.3, 1.8
ORDER_MARGIN = 2.0  # By which a neighbour is to beat the other units. It helps on unseen strings.

# The start of the paper's map: a small grid over the Sammon projection of a sample.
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
