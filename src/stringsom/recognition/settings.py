"""The tuned constants of the default recognizer.

They were chosen on splits of four of the five speech folds and of one chromosome file
(see `benchmarks/recognition_accuracy.py`).
"""

import numpy as np

# Seeding.
MOST_A_CLASS = 32
PROTOTYPES_A_CUBE_ROOT = 1.2
# A symbol that a sample lacks costs less than one that its prototype lacks, which would have to be
# guessed. At equal costs, fragments of words would win.
LENGTH_BONUS = 0.15

# Learned costs are hundreds of times as slow as unit costs on long strings. They are done without
# if this share of each class leads its rivals by so many edits a symbol. Not tuned.
LONG_STRINGS, CLEAR_SHARE, CLEAR_LEAD = 150, 0.85, 0.1
# Longer samples within so many edits a symbol of a prototype are copies, and share their costs.
# On simulated reads of close classes, costs for each column took ten times as long and overfitted.
LONG_COPIES, MOST_EDITS_IN_COPIES = 250, 0.4

# Expectation-maximisation of each class's mixture.
MIXTURE_ROUNDS = 3
# Below 1, a sample is shared among more prototypes than its likelihoods alone would say.
SHARING = 0.6
# What a prototype's present spelling counts for, in samples.
INERTIA = 0.5
FEWEST_SAMPLES = 4.0

# Smoothing. What the estimates of all prototypes together count for, in samples:
SHARED_SYMBOLS, SHARED_RATES, SHARED_SPREAD = 16.0, 8.0, 30.0
# How much of the shared estimate of a column's symbols follows what was seen there.
FOLLOWING = 0.8

# Scoring.
# A class's prototypes vote with their likelihoods raised to this power. Well below 1, they act as
# a committee rather than leaving the decision to the best, which errs less.
POOLING = 0.25

# Discriminative training.
LARGEST_STEP = 0.3  # In the log of a weight.
FIRST_SQUARE = 0.5
# A sample goes on teaching until its class leads by about this much, in log odds. A rare class
# needs more, or the many samples of the others would crowd it out.
MARGIN, MARGIN_FOR_RARITY = 2.5, 0.6
SLIGHTEST_PULL = 5e-3
# With up to so many symbols a class, these shares of strings are cut short and of symbols swapped.
SCARCE, CUT_STRINGS, SWAPPED_SYMBOLS = 50, 0.3, 0.15

# Early stopping and calibration.
MOST_ROUNDS, PATIENCE = 6, 2
# So few samples cannot tell when to stop, and their rounds are short.
FEWEST_TO_STOP_BY, ROUNDS_FOR_FEW = 200, 16
DOUBT_OF_SCALES = np.array([0.5, 0.3])

# Rejection. These were chosen with a third of the classes held out, on two thirds of the speakers
# of the four speech sets and on one chromosome file (see `benchmarks/rejection_accuracy.py`).
UNKNOWN_PRIOR = 0.25  # The share of inputs that are taken to be of no known class.
MOST_EXEMPLARS, EXEMPLAR_SYMBOLS = 128, 2**13  # For each class.
KERNEL_WIDTH, KERNEL_POWER = 0.1, 6
# The log odds of a known class: for a standard deviation of fit, and midway between both kinds.
USUAL_LOG_ODDS, DOUBT_OF_LOG_ODDS = np.array([4.0, 0.0]), np.array([0.1, 0.1])
JUNK_SHARE = 0.03  # What random strings count for, beside the samples of other classes.
SIMULATED_SAMPLES, SIMULATED_WEIGHT = 128, 8.0  # They count for so many held-out samples in all.
USUAL_NOISE, NOISE_RANGE = 0.3, (0.2, 0.7)  # Edits a symbol.

# Junk, checked on the same data against blanks, foreign text, and random and repeated symbols.
JUNK_LOG_ODDS = -3.0  # Before a string is read.
UNSEEN_IN_JUNK = 0.5  # The share of its symbols that no sample has.
LEAST_LOG_RATIO = -5.0  # So that one odd symbol does not condemn a good string.
LENGTH_SPREAD = 0.4  # In the log of a string's length over that of its class's longest.

# A variant for a lexicon, judged on strings alone. These were chosen by decoding unseen speakers
# of the digits and the Arabic commands with pocketsphinx (see `benchmarks/lexicon_accuracy.py`).
SUPPORT_RADIUS = 0.5  # A sample supports it within so many edits a symbol.
LEAST_SUPPORT = 3.0  # In samples.
# The share of its word's samples that it needs. Beside the user's entries, less harms the decoder.
SUPPORT_ALONE, SUPPORT_BESIDE_ENTRIES = 0.1, 0.5
MOST_CONFUSIONS = 0.5  # The samples of other words that it attracts, for each that supports it.
