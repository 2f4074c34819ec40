"""The corrector's tuned constants. Costs, odds, priors and margins are natural logarithms.

They were chosen on the `tune` halves of the Polish transcripts, the scanned pages and the n-best
lists, and on every other utterance of the crowd's. Those that serve without training were then
checked on right text in thirteen other languages.
"""

from typing import NamedTuple

# The lexicon.
SHARE_OF_A_LIST = 0.02  # The probability that a word list's forms share, beside frequencies.
UNKNOWN_SHARE_OF_A_MODEL = 0.03  # Of running words, those that a language model lacks.
UNKNOWN_SHARE_OF_FEW = 0.2  # The same where the corrected texts are the only source of words.
UNKNOWN_SHARE_BESIDE_A_LIST = 0.3  # Of either, those that a word list lacks too.
WORDS_WORTH_A_LEXICON = 200_000  # The user's text counts as much as the lexicon at this length.
RAREST_LETTER = 1e-4  # A rarer one is foreign, and changes only by a learned rule.
COST_OF_A_MARK = 3.0  # Of a digit or a punctuation mark inside a word.

# New words.
SPELLED_WORDS, LETTER_ORDER = 60_000, 5  # The sample of each source for the n-gram of letters.
RARE_SHARE = 0.3  # The part of that sample that shows how words are put together.
PREFIX_DISCOUNT = 3  # So many words may seem to have a prefix by accident.
COMMONEST_PART = 2e-5  # A commoner word is no likelier to be part of a new one.
SHARE_OF_PARTS = 0.3  # About what words' probabilities add up to under that cap.
SHARE_OF_LINKS = 0.1  # Compounds with a letter between their parts.

# The default channel: P(heard | meant) at each place where the error could happen.
SPACE_DROPPED, SPACE_INSERTED = 3e-3, 4e-4
DOUBLE_AS_SINGLE, SINGLE_AS_DOUBLE = 1e-2, 5e-4
ACCENT, SWAPPED = 4e-3, 5e-4
GENERAL_EDITS = 1e-4, 1e-4, 1e-3  # A given letter for another; a given one inserted; one dropped.

# Learning the channel. A prior is the number of occurrences that the estimate starts from.
DISCOUNTS = 0.5, 1.0  # From the count of a rule without context, and of one with it.
NEW_RULE_PRIOR, DEFAULT_RULE_PRIOR, GENERAL_EDIT_PRIOR = 8, 200, 2000

# Learning it from the heard text alone.
ADAPTATION_ROUNDS, FEWEST_WORDS_TO_ADAPT = 2, 100
GARBLED_FOR_EACH_ERROR = 2.0  # Words past mending, for each unknown one that an error explains.
RARE_PRIOR = -12.0  # Only the errors in rarer words are counted,
LEAST_COUNTED_POSTERIOR = 0.3  # and only if they are this likely.


class SearchLimits(NamedTuple):
    """How hard to search the lexicon.

    It keeps the `most` best phrases within `beam` of the first. Each edit after the first lowers
    the limit by `surcharge`, and assumes words that cost at least `floor`, and `per_letter` for
    each letter of the query, up to `ceiling`. A query gets so many `steps`.
    """

    most: int
    beam: float
    surcharge: float
    floor: float
    per_letter: float
    ceiling: float
    steps: int


# The search for candidates is wide where a language model or a ranker will judge them. Twice
# its effort lowers the word error rate by less than 0.1 of a point.
NARROW_EFFORT = SearchLimits(
    most=4, beam=3.5, surcharge=3.0, floor=4.0, per_letter=1.0, ceiling=15.0, steps=2_000
)
WIDE_EFFORT = SearchLimits(
    most=12, beam=9.0, surcharge=4.5, floor=4.0, per_letter=0.8, ceiling=13.0, steps=10_000
)
NARROW_MARGIN, WIDE_MARGIN = 1.0, 7.0  # How much less likely than the heard word one may be.
MARGINS_OF_DOUBT = 1.5, 6.0  # More, in each, for an unknown or unlisted word.
MARGIN_OF_MISSPELLINGS = 3.5  # More, in a narrow one, for a word that may be a common misspelling.
PAIR_MARGIN = 0.8  # For a join, as a share of the margin for one word.

# Features.
COMMON_PRIOR = -5.5  # Of articles, prepositions and the like.
FOREIGN_PRIOR = -15.0  # A run of rarer words is probably in another language.
SHORTEST_MISSPELLING = 7  # In letters.
LEAD_OVER_A_MISSPELLING = 3.5  # How much commoner than that the right spelling is, at least.

# Several transcripts.
MOST_HYPOTHESES = 20  # Of an n-best list.
MOST_POSITIONS = 5  # More transcripts than this are a crowd's, in no fixed order.
OUTLIER = 0.25  # The first is the base unless it has this many more errors a word than the best.
SHARPNESS_OF_AGREEMENT = 8.0  # What a transcript's score loses for each error a word.

# The search of the lattices.
LEAST_ODDS = -10.0  # Of a candidate that enters them.
BEAM, HISTORIES = 12.0, 8
LONGEST_SENTENCE = 80  # In words.

# The ranker. More of the search's features, more units or boosted trees did no better.
LEAST_POSTERIOR = 0.005  # Of a candidate that it sees.
CONTEXT = 7  # The words on each side that the whole language model sees.
RANKED_FEATURES = (
    *("channel", "prior", "heard prior", "heard unknown", "heard listed"),
    *("votes", "weighted votes", "unheard", "score", "heard agreeing", "distance"),
)
UNITS, DECAY, STEPS = 8, 15.0, 100
LEAST_GAIN = 0.05  # By how much a change must be likelier than the heard words.

# Training.
ENOUGH_WORDS = 1_500  # After fewer, the channel still adapts to the heard text.
FOLDS = 5
MOST_TUNING_CHARACTERS = 400_000  # Further texts add to the counts only.
STIFFNESS = 1.0  # The penalty on moving a weight, in units of its feature's spread.

# Without training: the features' weights for each kind of text. The search cannot know that the
# right word is not in its lattice at all, so a confidence has its log odds scaled and shifted.
CALIBRATION = 0.3, -0.45
DOUBT_OF_UNKNOWN_WORDS = (0.015, 0.05), (0.0, 0.11)  # By the share of words that are unknown.
WEIGHTS = {
    "text": {
        "context": 0.8,
        "channel": 1.0,
        "prior": 1.0,
        "change": -0.3,
        "listed": 1.5,
        "misspelling": 2.0,
        "compound split": -6.0,
        "suffix split": -3.0,
        "new end": -0.5,
        "heard short": -1.0,
        "heard acronym": -6.0,
        "heard known": -1.3,
        "heard capital": -3.0,
        "heard rare neighbours": -9.0,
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
