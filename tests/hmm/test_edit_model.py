from itertools import product
from pathlib import Path

import numpy as np
import pytest

import stringsom as ss
from stringsom.hmm.edit_learning import MAX_OWN_SYMBOLS


def noisy_copy(reference, random):
    """Of 'a', 20% become 'b'; a repeated 'c' is lost half of the time; 'd' intrudes at 3%."""
    copy = ""
    for previous, symbol in zip(" " + reference, reference, strict=False):
        copy += "d" * (random.random() < 0.03)
        if not (symbol == previous == "c" and random.random() < 0.5):
            copy += "b" if symbol == "a" and random.random() < 0.2 else symbol
    return copy


def simulated_pairs(count, length, seed=0):
    random = np.random.default_rng(seed)
    references = ["".join(random.choice(list("abcd"), length)) for _ in range(count)]
    return [noisy_copy(reference, random) for reference in references], references


@pytest.fixture(scope="module")
def model():
    return ss.EditModel.from_pairs(*simulated_pairs(1500, 12))


def test_the_probabilities_of_all_observations_add_up_to_one(model):
    everything = ["".join(s) for n in range(7) for s in product("abcd?", repeat=n)]
    probabilities = np.exp(-ss.cdist(everything, ["", "a", "cc"], model).astype(float))
    assert probabilities.sum(axis=0) == pytest.approx(1, abs=1e-3)


def test_learning_finds_the_rates_of_a_simulated_channel(model):
    first, *others = model.confusions(3)
    assert first[:2] == ("a", "b")
    assert first.probability == pytest.approx(0.2, abs=0.02)
    assert {confusion[:2] for confusion in others} == {("c", None), (None, "d")}
    assert "'a'        'b'" in str(model)


def test_context_is_used_where_it_predicts_new_data_better(model):
    plain = ss.EditModel.from_pairs(*simulated_pairs(1500, 12), context=0)
    observed, references = simulated_pairs(200, 12, seed=1)
    with_context, without = (ss.cdist(observed, references, m).trace() for m in (model, plain))
    assert with_context < 0.97 * without
    assert ss.distance("bcb", "bccb", model) + 3 < ss.distance("bb", "bcb", model)


@pytest.mark.parametrize(("observed_length", "length"), [(3000, 3000), (5, 3000), (3000, 0)])
def test_strings_of_thousands_of_symbols_do_not_underflow(model, observed_length, length):
    (observed,), (reference,) = simulated_pairs(1, 3000)
    observed, reference = observed[:observed_length], reference[:length]
    best_path = ss.align(observed, reference, model).cost
    assert 0.5 * best_path < ss.distance(observed, reference, model) <= best_path * 1.0001
    assert 700 < best_path < 1e5


def test_long_pairs_teach_the_same_rates_as_short_ones():
    first = ss.EditModel.from_pairs(*simulated_pairs(6, 1500)).confusions(1)[0]
    assert first[:3] == ("a", "b", pytest.approx(0.2, abs=0.03))


def test_an_alignment_spells_both_strings_and_prefers_likely_errors(model):
    alignment = ss.align("bbdc", "abcc", model)
    assert "".join(step.source for step in alignment.steps) == "bbdc"
    assert "".join(step.target for step in alignment.steps) == "abcc"
    assert [edit.operation for edit in alignment] == ["substitute", "delete", "insert"]


@pytest.mark.kernels
def test_unseen_and_rare_symbols_match_themselves_alone():
    references = [[token, token + 1] for token in range(3 * MAX_OWN_SYMBOLS)]
    model = ss.EditModel.from_pairs(references, references)
    strings = [[5], [1400], [1401], ["new"], ["newer"]]
    assert ss.cdist(strings, strings, model).argmin(axis=1).tolist() == [0, 1, 2, 3, 4]
    assert ss.cdist(references[:300], references[:300], model).argmin(axis=1).tolist() == [
        *range(300)
    ]


def test_weights_count_as_repetitions():
    weighted = ss.EditModel.from_pairs(["ab", "b", "x"], ["ab", "ab", "ab"], [3, 1, 0], context=0)
    repeated = ss.EditModel.from_pairs(["ab"] * 3 + ["b"], ["ab"] * 4, context=0)
    assert weighted.costs().deletion == pytest.approx(repeated.costs().deletion, rel=0.02)


def test_a_saved_model_gives_the_same_distances(model, tmp_path):
    model.save(tmp_path / "errors.som")
    strings = ["", "abc", "ccc", "dab?"]
    loaded = ss.load(tmp_path / "errors.som")
    assert (ss.cdist(strings, strings, loaded) == ss.cdist(strings, strings, model)).all()


def test_empty_pairs_give_a_model():
    assert ss.distance("", "", ss.EditModel.from_pairs([""], [""])) < 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a"], ["a", "b"]), "1 observed strings and 2"),
        (([], []), "needs pairs"),
        ((["a"], ["a"], None, 4), "at most 3"),
        ((["a"], [["a"]]), "made of characters"),
    ],
)
def test_bad_pairs_are_refused(arguments, message):
    with pytest.raises(ss.StringSOMError, match=message):
        ss.EditModel.from_pairs(*arguments)


def test_tokens_are_refused_by_a_model_of_characters(model):
    with pytest.raises(ss.StringSOMError, match="made of tokens"):
        ss.distance(["a"], ["b"], model)


def test_a_model_of_the_first_release_still_opens():
    model = ss.load(Path(__file__).parents[1] / "fixtures" / "edit-model.som")
    distances = ss.cdist(["bcb", "?", ""], ["accb"], model).ravel()
    assert distances == pytest.approx([3.9804, 21.5109, 14.0831], abs=1e-3)
