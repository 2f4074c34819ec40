"""The tuned constants of matching a vocabulary.

They were chosen on the material of scripts/train_vocabulary.py, which holds no test set.
"""

RARE = -12.5  # The natural-log probability under which a word is taken for a name or a term.
COMMON = -10.5  # And over which it is an ordinary word, whatever else it may be.

# The search.
WIDEST_SPAN = 4  # In words. Wider ones are tried where half of their words are the terms' own.
LENGTHS_FOR_EDITS = (2, 3, 5, 12, 20)  # An outline may be one more edit away from each on.
NEAREST = 12
NATS_AN_EDIT, NATS_TO_SPARE = 6.0, 3.5
NATS_A_WORD = 3.0
COST_A_SOUND = 2.1

# The odds.
LEAST_SCREENED, LEAST_ODDS = -2.5, -5.0
HARM_OF_A_WRONG_TERM = 0.25  # In the place of wrong words; in that of right ones it is 1.
SHARE_OF_WRONG_MATCHES = 0.05  # That the screen is trained on, which raises its odds.
CERTAIN = 15.0
BANDS = (-19.0, -17.5, -16.0, -14.5, -13.0, -11.5, -10.0, -8.5)
UNITS_TAUGHT, DECAY_TAUGHT = 4, 5.0
