"""Made-up spoken words: a buzz through two gliding formants."""

import numpy as np

RATE = 16_000
A, E, I, O, U = (750, 1250), (480, 1900), (290, 2300), (480, 850), (300, 700)  # noqa: E741
WORDS = {"aiu": (A, I, U), "ieo": (I, E, O), "uai": (U, A, I)}
UNKNOWN = (E, U, E, A, O)


def say(vowels, seed):
    random = np.random.default_rng(seed)
    time = np.linspace(0, 1, int(RATE * 0.16 * len(vowels) * random.uniform(0.85, 1.15)))
    pitch = random.uniform(100, 130) * (1.1 - 0.2 * time)
    formants = np.array(vowels).T * random.uniform(0.96, 1.04)
    harmonics = np.arange(1, 28)[:, None]
    gains = 0.01
    for targets in formants:
        glide = np.interp(time, np.linspace(0.1, 0.9, len(vowels)), targets)
        gains = gains + 1 / (1 + ((harmonics * pitch - glide) / 90) ** 2)
    buzz = (gains * np.sin(harmonics * 2 * np.pi * pitch.cumsum() / RATE)).sum(axis=0)
    samples = np.pad(buzz * np.sin(np.pi * time) ** 0.7, RATE // 20)
    return (0.2 * samples + random.normal(0, 3e-4, len(samples))).astype(np.float32)


def takes(seeds):
    """Samples and their words."""
    pairs = [(say(WORDS[word], [seed, ord(word[0])]), word) for word in WORDS for seed in seeds]
    return [samples for samples, _ in pairs], [word for _, word in pairs]
