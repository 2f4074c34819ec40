import numpy as np
import pytest

from stringsom.decoding.caution import Caution
from stringsom.decoding.contest import Contest, first_best
from stringsom.symbols.packed import offsets_of


@pytest.mark.parametrize("is_cautious", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_narrowing_keeps_the_winners_if_the_rest_of_the_gains_is_within_reach(seed, is_cautious):
    rng, reach = np.random.default_rng(seed), 2.0
    offsets = offsets_of(rng.integers(1, 8, 300))
    heard, early = rng.normal(size=(2, offsets[-1])) * 2
    whole, words = early + reach * rng.random(len(heard)), rng.integers(4, 7, len(heard))
    caution = Caution.of(heard, offsets, 1.0) if is_cautious else None
    full, quick = (Contest(heard, offsets, words, caution) for _ in range(2))

    full.revise(whole)
    quick.revise(early)
    kept = quick.narrow(reach)
    quick.revise(whole[kept])

    winners = first_best(full.scores, offsets)
    assert (winners != first_best(heard, offsets)).any()
    assert len(kept) < 0.8 * len(heard)
    assert first_best(quick.scores, offsets).tolist() == winners.tolist()


def test_a_list_whose_rivals_may_not_win_needs_no_scores():
    heard, offsets = np.array([0.0, -50, 0, -1, -0.5, -7]), np.array([0, 2, 5, 6])
    caution = Caution(trust=np.ones(3), ceiling=np.full(3, 3.0), margin=np.ones(3))
    contest = Contest(heard, offsets, np.array([5, 5, 5, 5, 9, 5]), caution)

    assert contest.narrow(1e9).tolist() == [2, 3]
    contest.revise(np.array([-20.0, -15.0]))

    assert contest.scores.tolist() == [0, -50, -20, -18, -20.5, -7]
