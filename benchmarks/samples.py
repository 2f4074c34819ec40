"""Simulated strings for the benchmarks."""

import string

from harness import DATA

import stringsom as ss

LETTERS = string.ascii_lowercase


def random_strings(draw, count, shortest, longest, symbols=LETTERS):
    return ["".join(draw.choices(symbols, k=draw.randint(shortest, longest))) for _ in range(count)]


def noisy_words(draw, count, originals, error_rate=0.25):
    """`count` garbled copies of some English words, shuffled."""
    words = [w for w in (DATA / "spelling/words.txt").read_text().split() if 5 <= len(w) <= 12]
    copies = [
        copy
        for word in draw.sample(words, originals)
        for copy in ss.garble(word, count // originals, error_rate, draw.randrange(2**32))
    ]
    draw.shuffle(copies)
    return copies
