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
    "level": (16.1, 11.6),
    "level, by length of the list": (-12.2, -18.4),
    "level squared, by dirt": (9.2, 10.6),
    "level 0, by repeats": (-12.9, -6.8),
    "merging around": (2.7, 5.1),
    "merging ahead": (-1.5, -1.7),
    "leap in pairs behind": (-10.8, -2.0),
    "leap in pairs ahead": (-8.2, 5.6),
    "entropy lost behind": (-11.6, -8.0),
    "entropy lost ahead": (-0.7, -12.0),
    "lone names": (-2.4, -13.8),
    "slips taken in": (13.7, 23.7),
    "groups that collided": (-11.5, -17.3),
}
