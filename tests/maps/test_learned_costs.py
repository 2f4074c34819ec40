from pathlib import Path

import numpy as np
import pytest

import stringsom as ss

WORDS = ["hello", "hallo", "hells", "cello", "yellow", "mellow"]
LOOKS_LIKE = {"l": "1I|", "o": "0Q", "e": "3€", "a": "@4", "s": "5$", "c": "(<"}


def scanned(seed, count=80):
    """Simulated scans. At unit costs, "h3llo" and "h@llo" are as near to one word as another."""
    random, labels = np.random.default_rng(seed), np.repeat(WORDS, count)

    def read(letter):
        return (
            random.choice(list(LOOKS_LIKE.get(letter, letter))) if random.random() < 0.6 else letter
        )

    return ["".join(map(read, word)) for word in labels], labels


@pytest.fixture(scope="module")
def som():
    return ss.StringSOM((4, 3), metric="learned").fit(*scanned(0))


def test_with_labels_it_errs_less_than_unit_costs_and_is_ordered(som):
    unseen, labels = scanned(1)
    plain = ss.StringSOM((4, 3)).fit(*scanned(0))
    errors = [(each.predict_labels(unseen) != labels).mean() for each in (som, plain)]
    assert errors[0] < 0.02 < 0.1 < errors[1]
    assert som.topographic_error(unseen) < 0.1


def test_without_labels_it_learns_which_symbols_stand_for_one_another():
    costs = ss.StringSOM((3, 2), metric="learned").fit(scanned(0)[0]).metric_
    alike, unlike = (ss.distance(scan, "hello", costs) for scan in ("he1l0", "he0l1"))
    assert alike < unlike - 3


def test_it_is_saved_whole_and_goes_on_with_the_same_costs(som, tmp_path):
    som.save(tmp_path / "map.som")
    loaded, (unseen, labels) = ss.load(tmp_path / "map.som"), scanned(1, 10)
    assert loaded.get_params() == som.get_params()
    assert np.array_equal(loaded.transform(unseen), ss.cdist(unseen, som.prototypes_, som.metric_))
    loaded.partial_fit(unseen, labels)
    assert loaded.prototypes_ == som.prototypes_
    assert np.array_equal(loaded.metric_.probabilities, som.metric_.probabilities)
    assert (loaded.predict_labels(unseen) == labels).mean() > 0.95


def test_a_map_saved_in_format_3_gives_the_same_answers():
    som = ss.load(Path(__file__).parents[1] / "fixtures" / "map-learned.som")
    units, distances = som.match(["he11o", "w0rld"])
    assert som.unit_labels_[units].tolist() == ["hello", "world"]
    assert distances == pytest.approx([2.877, 2.461], abs=1e-3)
