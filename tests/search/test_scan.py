import numpy as np
import pytest

import stringsom as ss
from stringsom.search.scan import scan_nearest
from stringsom.symbols.packing import pack

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize("metric", [ss.Levenshtein(), ss.WeightedLevenshtein(0.5, 0.75)])
@pytest.mark.parametrize("k", [1, 7, 2500, 9000])
def test_the_nearest_are_the_head_of_a_stable_sort(metric, k):
    references = pack(ss.garble("abcabc", 4500))
    queries = pack(ss.garble("abcxyz", 20), references.alphabet)
    table = ss.cdist(queries, references, metric)
    indices, distances = scan_nearest(queries, references, metric, k)
    assert np.array_equal(indices, table.argsort(kind="stable")[:, :k])
    assert np.array_equal(distances, np.sort(table)[:, :k])
