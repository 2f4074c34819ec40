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

# What each of `threshold.signs` adds to a level's score, under the default distance and under a
# given metric. scripts/fit_cluster_threshold.py fits them.
SIGN_WEIGHTS = {
    "level": (14.3, 7.7),
    "level, by length of the list": (-24.8, -22.7),
    "level, by dirt": (9.2, 9.4),
    "level 0, by dirt": (-18.6, -10.9),
    "merging around": (0.7, 2.7),
    "leap in pairs": (-9.6, -2.3),
    "entropy lost behind": (-4.3, -7.7),
    "entropy lost ahead": (-11.8, -8.1),
    "lone names": (-4.1, -13.8),
    "slips taken in": (13.9, 21.3),
    "groups that collided": (-15.9, -13.1),
}
