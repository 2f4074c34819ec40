"""The tuned constants of the voice recognizer.

They were chosen on takes 8 to 19 of the digits and on takes 0 to 2 of six Arabic speakers (see
`benchmarks/voice_accuracy.py --split tune`). Saved models depend on the first three groups.
"""

from typing import NamedTuple

import numpy as np

# Spectra, a hundred a second. They end below 4 kHz, so that a telephone's rate changes nothing.
BANDS, LOWEST_HZ, HIGHEST_HZ = 32, 80, 3800

# Finding the speech. Lengths are in spectra.
QUIETEST_SHARE = 0.2
TIMES_THE_NOISE = 4
LEAST_PRESENCE = 0.25
QUIETEST_SPEECH = 10**-3.5  # Of the loudest.
LONGEST_GAP = 35
LEAST_PHRASE = 0.2  # Of the strongest stretch, for one that stands further off.
MARGIN = 8

# Features.
OVERSUBTRACTION, LEAST_GAIN = 3, 0.1
# Unlike the logarithm, a root does not magnify the valleys of the spectrum, which noise fills.
ROOT = 0.12
CEPSTRA = 9
MEAN_REMOVED = 0.5  # A word's mean spectrum is as much the word's as the microphone's.
SPECTRA_A_FRAME = 2
CONTEXT = np.arange(-6, 7, 2)

# Varied copies of the takes.
FEWEST_COPIES, MOST_COPIES, COPIES_IN_ALL = 4, 16, 4000
WARP, WARP_RIPPLE = 0.18, 0.03  # In the log of the frequency.
COLOUR_DB = 4
ECHO, ECHO_DECAY = 0.3, (0.6, 0.9)
NOISE_DB = (10, 50)
NOISES, NOISE_SPECTRA = 32, 30  # Takes of noise alone, beside one for every two of speech.

# The hidden Markov model of a word.
SPECTRA_A_STATE = 3
FEWEST_STATES = 3
STAY, SKIP = 0.4, 0.1
ALIGNMENT_ROUNDS = 3
ALIGNMENT_SHARPNESS = 0.3


class MapSettings(NamedTuple):
    """How a map is trained on one kind of frames."""

    dimensions: int
    shrinkage: float  # Of the covariance within states, toward its diagonal.
    sharpness: float  # Of a frame's posterior over the units.
    jitter: float  # Added to the frames in LVQ, in deviations within states.
    passes: int


SPECTRAL_MAP = MapSettings(24, 0.3, 0.4, 0.5, 3)
ENCODER_MAP = MapSettings(48, 1.0, 0.3, 0.5, 12)
UNITS_A_STATE, SIDES = 1.2, (12, 32)
TOWARD_STATE = 0.5
SMOOTHING = 0.02
STEP = 0.04
MEMORY = 0.5  # What a round of LVQ keeps of the counts before it.

# A pretrained encoder.
ENCODER_DEPTH = 0.5
ENCODER_SPEEDS = (0.88, 1.12)
ENCODER_SHARE = 0.5

# Confidence: a logistic regression on `AcousticModel`'s measures, fitted with 1 to 9 known words.
ODDS_A_FRAME = 3.0
SLOWEST_PACE, ENOUGH_CONTRAST = 1.1, 10
KNOWN_SLOPES, KNOWN_INTERCEPT = np.array([2.36, 0.66, 0.45, 4.33, 2.5]), -10.63

# Spotting.
WINDOW_STEP = 100
SLOWEST = 1.6  # Times the usual length of the longest word.
PEAK_FRAMES = 15
LEAST_PROPOSED = 1.5  # Log odds a state.
OVERLAP_SECONDS = 0.05
