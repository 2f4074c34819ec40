"""The tuned constants of the voice recognizer.

They were chosen on takes 8 to 19 of the digits and on takes 0 to 2 of six Arabic speakers (see
`docs/voice.md`). Saved models depend on the first three groups.
"""

from typing import NamedTuple

import numpy as np

# Spectra, a hundred a second. They end below 4 kHz, so that a telephone's rate changes nothing.
BANDS, LOWEST_HZ, HIGHEST_HZ = 32, 80, 3800

# Finding the speech. Lengths are in spectra.
QUIETEST_SHARE = 0.2  # Of the spectra: these are taken for the noise.
LOUDEST_NOISE, FAINTEST_BAND = 0.03, 0.03  # Of the loudest spectrum; of the noise's mean band.
TIMES_THE_NOISE = 4
LEAST_PRESENCE, SHARE_OF_PRESENCE = 0.25, 0.3  # Either is enough.
QUIETEST_SPEECH = 10**-3.5  # Of the loudest.
LONGEST_GAP = 35
LEAST_PHRASE = 0.2  # Of the strongest stretch, for one that stands further off.
MARGIN = 8

# Features.
OVERSUBTRACTION, LEAST_GAIN, SPECTRA_A_GAIN = 3, 0.1, 3
# Unlike the logarithm, a root does not magnify the valleys of the spectrum, which noise fills.
ROOT = 0.12
CEPSTRA = 9
LOUD_ENOUGH = 0.1  # Of the loudest spectrum, to count in full in the mean.
MEAN_REMOVED = 0.35  # A word's mean spectrum is as much the word's as the microphone's.
SPECTRA_A_FRAME = 2
CONTEXT = np.arange(-6, 7, 2)

# Varied copies of the takes.
FEWEST_COPIES, MOST_COPIES, COPIES_IN_ALL = 4, 24, 6000
TRIAL_COPIES = 8  # For the run that only measures the held-out error.
WARP, WARP_RIPPLE = 0.18, 0.03  # In the log of the frequency.
TEMPO = 0.3  # In its log.
COLOUR_DB = 3
ECHO, ECHO_DECAY = 0.6, (0.6, 0.9)
NOISE_DB = (10, 50)
# In the log of the noise's power: its fall over the bands, its colour, and its changes in time.
NOISE_SLOPES = (-1, 6)
NOISE_COLOUR = 1.5
FLUTTER = (0.8, 0.4)
SWELL = 0.3
NOISES, NOISE_SPECTRA = 32, 30  # Takes of noise alone, beside one for every two of speech.

# The hidden Markov model of a word.
SPECTRA_A_STATE = 3
FEWEST_STATES = 3
STAY, SKIP = 0.4, 0.15
ALIGNMENT_ROUNDS = 4
ALIGNMENT_SHARPNESS = 0.3


class MapSettings(NamedTuple):
    """How a map is trained on one kind of frames."""

    dimensions: int
    shrinkage: float  # Of the covariance within states, toward its diagonal.
    sharpness: float  # Of a frame's posterior over the units.
    jitter: float  # Added to the frames in LVQ, in deviations within states.
    passes: int


SPECTRAL_MAP = MapSettings(24, 0.2, 0.4, 0.5, 2)
ENCODER_MAP = MapSettings(64, 10, 0.3, 0.5, 12)
UNITS_A_STATE, SIDES = 1.2, (18, 32)
TOWARD_STATE = 0.5
SMOOTHING = 0.02
STEP = 0.06
MEMORY = 0.5  # What a round of LVQ keeps of the counts before it.

# A pretrained encoder.
ENCODER_DEPTH = 0.5
ENCODER_SPEEDS = (0.88, 1.12)
ENCODER_SHARE = 0.5

# Confidence: a logistic regression on `AcousticModel`'s measures, fitted with 1 to 9 known words.
ODDS_A_FRAME = 2.5
SLOWEST_PACE, ENOUGH_CONTRAST = 1.1, 10
KNOWN_SLOPES = np.array([1.86, 0.8, 0.71, 3.7, 2.74])
KNOWN_INTERCEPT = -8.67

# Spotting.
WINDOW_STEP = 100
SLOWEST = 1.6  # Times the usual length of the longest word.
PEAK_FRAMES = 15
LEAST_PROPOSED = 1.5  # Log odds a state.
EDGE_REACH, QUIET_EDGE, EDGE_POWER = 2, 0.03, 1.5
OVERLAP_SECONDS = 0.05
