"""The corrector's tuned constants."""

SPELLED_WORDS = 60_000
LETTER_ORDER = 5
RAREST_LETTER = 1e-4
UNKNOWN_SHARE_OF_FEW = 0.2
UNKNOWN_SHARE_OF_A_MODEL = 0.03
UNKNOWN_SHARE_BESIDE_A_LIST = 0.3
SHARE_OF_A_LIST = 0.02
COST_OF_A_MARK = 3.0
LEAST_PROBABILITY = 1e-9
LEAST_SHARE_EXPLAINED = 1e-4
TAUGHT_HALF = 200_000
MARGIN_ALONE, MARGIN_IN_CONTEXT = 2.0, 7.0
PAIR_MARGIN = 0.8
EFFORT_ALONE, EFFORT_IN_CONTEXT = (4, 4.0, 2.0, 4.0, 1.0, 15.0, 2000), (12, 9.0, 4.5, 4.0, 0.8, 13.0, 10000)
LEAST_ODDS = -10.0
BEAM, HISTORIES = 12.0, 8
LEAST_POSTERIOR = 0.003
LONGEST_SENTENCE = 80
CONTEXT = 7
MOST_TRANSCRIPTS = 20
MOST_POSITIONS = 5
OUTLIER = 0.25
SHARPNESS_OF_AGREEMENT = 8.0
FOLDS = 5
ROUNDS = 2
STIFFNESS = 2.0
WEIGHTS = {
    "text": {
        "context": 0.8,
        "odds": 1,
        "channel": 1,
        "prior": 1,
        "change": -1.5,
        "listed": 1.5,
        "heard capital": -2.5,
        "heard known": -1.5,
    },
    "transcripts": {
        "context": 0.5,
        "odds": 1,
        "prior": 0.3,
        "words": 1.5,
        "listed": 1.5,
        "unknown": -1,
        "votes": 1.2,
        "weighted votes": 2,
        "channel": 0.2,
        "unheard": -2,
    },
    "nbest": {
        "context": 0.3,
        "odds": 1,
        "prior": 0.2,
        "words": 1.2,
        "score": 1,
        "unheard": -3,
        "channel": 0.1,
    },
}
RECURRING_HALF = 200_000
LEAST_TEACHING = 0.3
UNITS, DECAY, STEPS = 16, 5.0, 150
LEAST_GAIN = 0.0
MARGIN_OF_UNKNOWN = 6.0
