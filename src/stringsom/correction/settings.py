"""The corrector's tuned constants. Costs, odds and margins are natural logarithms.

They were chosen on the `tune` halves of the Polish transcripts, the scanned pages and the n-best
lists, and on every other utterance of the crowd's. Those for text with no training were then
checked on right text in other languages.
"""

# The lexicon. A list's words share a little probability, and leave fewer words unknown.
SHARE_OF_A_LIST, UNKNOWN_SHARE_BESIDE_A_LIST = 0.02, 0.3
UNKNOWN_SHARE_OF_A_MODEL, UNKNOWN_SHARE_OF_FEW = 0.03, 0.2
WORDS_WORTH_A_LEXICON = 200_000  # A text of so many words counts as much as the lexicon.
RAREST_LETTER = 1e-4
COST_OF_A_MARK = 3.0  # A digit or a punctuation mark inside a word.

# New words, learned from so many words of each source, and from the rarest share of those.
SPELLED_WORDS, RARE_SHARE = 60_000, 0.3
LETTER_ORDER = 5
CHANCE_PREFIXES = 3
COMMONEST_PART, SHARE_OF_PARTS, SHARE_OF_LINKS = 2e-5, 0.3, 0.1

# The usual channel: P(heard | meant) for each chance. GENERAL_EDITS are a given letter in place
# of another, a given letter inserted, and a letter dropped.
SPACE_DROPPED, SPACE_INSERTED, ACCENT, SWAPPED = 3e-3, 4e-4, 4e-3, 5e-4
DOUBLE_AS_SINGLE, SINGLE_AS_DOUBLE = 1e-2, 5e-4
GENERAL_EDITS = 1e-4, 1e-4, 1e-3

# Learning the channel. Each estimate starts as if from so many chances.
DISCOUNTS = 0.5, 1.0  # Of a rule without context, and with it.
CHANCES_OF_A_NEW_RULE, CHANCES_OF_A_USUAL_RULE, CHANCES_OF_GENERAL_EDITS = 8, 200, 2000

# Learning it from the heard text alone.
ADAPTATION_ROUNDS, FEWEST_TEACHING_WORDS = 2, 100
RARE_PRIOR, LEAST_TEACHING_POSTERIOR = -12.0, 0.3

# The search for candidates, which may be so much less likely than the heard word. See `Effort`.
NARROW_MARGIN, WIDE_MARGIN, MARGIN_OF_DOUBT, MARGIN_OF_MISSPELLINGS = 1.0, 7.0, 6.0, 3.5
PAIR_MARGIN = 0.8  # As a share of the margin for one word.
NARROW_EFFORT = 4, 3.5, 3.0, 4.0, 1.0, 15.0, 2_000
WIDE_EFFORT = 12, 9.0, 4.5, 4.0, 0.8, 13.0, 10_000

# Features.
STRANGE_PRIOR = -15.0
SHORTEST_MISSPELLING, LEAD_OVER_A_MISSPELLING = 7, 3.5

# Several transcripts. The first is the base unless it is an OUTLIER, in errors a word.
MOST_HYPOTHESES, MOST_POSITIONS = 20, 5
OUTLIER, SHARPNESS_OF_AGREEMENT = 0.25, 8.0

# The search of the lattices, and the closer look with so many words of CONTEXT on each side.
LEAST_ODDS, BEAM, HISTORIES, LONGEST_SENTENCE = -10.0, 12.0, 8, 80
LEAST_POSTERIOR, CONTEXT = 0.005, 7
LEAST_GAIN = 0.05  # By how much a change must be likelier than the heard words.

# Training.
FOLDS, MOST_TUNING_CHARACTERS = 5, 400_000
STIFFNESS = 2.0
UNITS, DECAY, STEPS = 8, 15.0, 100

# With no training: the weights for each kind of text, and what turns their odds into confidence.
WEIGHTS = {
    "text": {
        "context": 0.8,
        "channel": 1.0,
        "prior": 1.0,
        "change": -0.3,
        "listed": 1.5,
        "misspelling": 2.0,
        "heard known": -1.3,
        "heard capital": -3.0,
        "heard strangers": -9.0,
    },
    "transcripts": {
        "context": 0.4,
        "prior": 0.3,
        "words": 1.0,
        "listed": 1.0,
        "unknown": -1.0,
        "votes": 0.6,
        "weighted votes": 1.5,
        "channel": 0.25,
        "unheard": -2.0,
    },
    "nbest": {
        "context": 0.3,
        "prior": 0.2,
        "words": 1.2,
        "score": 1.0,
        "unheard": -3.0,
        "weighted channel": 0.1,
    },
}
UNTRAINED_CALIBRATION = 0.7, 0.92
