import numpy as np
import pytest

from stringsom.audio.settings import SKIP, STAY
from stringsom.audio.word_models import SILENCE, WordModels, align, start_of


def naive_total(odds, frame=0, passed=0):
    """The sum over all paths through one word, whose silence is the last column of `odds`."""
    size = odds.shape[1] - 1
    if frame == len(odds):
        return SKIP ** (size - passed)
    stay = STAY * odds[frame, passed - 1] if passed else 0
    silence = odds[frame, -1] if passed in (0, size) else 0
    total = (stay + silence) * naive_total(odds, frame + 1, passed)
    if passed < size:
        total += odds[frame, passed] * naive_total(odds, frame + 1, passed + 1)
        total += SKIP * naive_total(odds, frame, passed + 1)
    return total


@pytest.mark.parametrize("words", [1, 3, 18])
def test_scores_sum_over_all_paths(words):
    random = np.random.default_rng(words)
    models = WordModels(random.integers(1, 5, words))
    odds = random.lognormal(0, 2, (5, models.state_count))
    expected = [naive_total(odds[:, models.states(word)]) for word in range(words)]
    np.testing.assert_allclose(models.scores(odds), np.log(expected), atol=1e-4)


def test_a_word_is_aligned_and_found_between_silences():
    places = [SILENCE, SILENCE, 0, 0, 1, 3, 3, SILENCE]
    odds = np.where(np.eye(5)[places], 100, 0.01)
    assert align(odds).tolist() == places
    assert WordModels(np.array([4])).end_scores(odds).argmax() == 7
    assert start_of(odds[:7]) == 2
