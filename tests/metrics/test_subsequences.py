import random

import numpy as np
import pytest

import stringsom as ss

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize(("symbols", "longest"), [("a", 70), ("ab", 33), ("abcdefgh", 200)])
def test_bit_vectors_give_the_distances_of_the_whole_table(symbols, longest):
    draw = random.Random(longest)
    references, queries = (
        ["".join(draw.choices(some, k=draw.randint(0, longest))) for _ in range(40)]
        for some in (symbols, symbols * 9 + "z")
    )
    plain = ss.WeightedLevenshtein(0.5, 1.25, 2)
    by_table = ss.WeightedLevenshtein(0.5, 1.25, 2, insertions={"?": 1})
    np.testing.assert_array_equal(*(ss.cdist(queries, references, m) for m in (plain, by_table)))
