"""The tuned constants of clustering names.

All were chosen on the development lists that docs/clusters.md names, for their mean pairwise F1.
"""

# The distance between names.
NUMBER_WEIGHT = 2.0  # How many times as much a number weighs.
LEAST_LIKENESS = 0.56  # Words with less of their letters in common are different words.
ABBREVIATION_LIKENESS = 0.6
FIRST_LETTER_EDITS = 0.5  # Slips are rare there, so another first letter counts this much more.
HABIT_COST = 0.5  # How much dearer edits get, for each factor e by which both words recur.
FULLER_NAME_SHARE = 0.25  # The say of the name that has more words left over.
VARIANTS_WITHIN = 0.3  # Names this near count once towards the rarity of their words.

# A short list says too little for a high level to be safe. The highest, by the number of names:
SHORT_LISTS, HIGHEST_LEVELS = (30, 100, 400), (0.3, 0.5, 0.9)
# Where this share of the near pairs differ only in their endings or numbers, those are no slips.
INFLECTED_SHARE = 0.6

# What each of `threshold.signs` adds to a level's score, under the default distance and under a
# given metric. scripts/fit_cluster_threshold.py fits them.
SIGN_WEIGHTS = {
    "level": (16.3, 8.0),
    "level, by length of the list": (-27.5, -20.5),
    "level, by dirt": (8.4, 9.9),
    "level 0, by dirt": (-16.9, -11.1),
    "merging around": (0.1, 2.7),
    "leap in pairs": (-8.3, -2.3),
    "entropy lost behind": (-1.4, -6.1),
    "entropy lost ahead": (-15.2, -8.2),
    "lone names": (-3.8, -13.0),
    "slips taken in": (14.2, 22.7),
    "groups that collided": (-17.7, -15.0),
}
