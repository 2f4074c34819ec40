"""The tuned constants of matching a vocabulary.

They were chosen on the material of scripts/train_vocabulary.py, which holds no test set. Run it
again after changing any but those of `fit`.
"""

# Natural-log probabilities of words.
RARE = -12.5  # Under this, a word is taken for a name or a term.
COMMON = -10.5  # Over this, it is an ordinary word, whatever else it may be.
BANDS = (-19.0, -17.5, -16.0, -14.5, -13.0, -11.5, -10.0, -8.5)

# The search.
WIDEST_SPAN = 4  # In words. Wider ones are tried where half of their words are the terms' own.
LENGTHS_FOR_EDITS = (2, 3, 5, 12, 20)  # From each on, an outline may be one more edit away.
LONG_LIST, NEAREST = 10_000, 12  # Of more entries than the first, a span tries only the second.
NATS_TO_SPARE, NATS_A_WORD, NATS_AN_EDIT, COST_A_SOUND = 3.5, 3.0, 6.0, 2.1

# The odds.
WORDS_A_DOCUMENT, MOST_WORDS = 5000, 25_000  # Training saw no larger block than the second.
SHARE_OF_WRONG_MATCHES = 0.05  # That the screen is trained on, which raises its odds.
LEAST_SCREENED, LEAST_ODDS, CERTAIN = -2.5, -5.0, 15.0
HARM_OF_A_WRONG_TERM = 0.25  # In the place of wrong words; in that of right ones it is 1.

# The judge that `fit` adds, by cross-validation on the English and Polish tuning files.
UNITS_TAUGHT, DECAY_TAUGHT = 4, 20.0
