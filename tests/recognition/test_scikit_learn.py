"""scikit-learn's checks pass tables of numbers, so these estimators spell each row as tokens."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import DataConversionWarning
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import stringsom as ss


def spelled(table):
    rows = 2 * np.asarray(table, float)
    return [[f"{column}:{value:.0f}" for column, value in enumerate(row)] for row in rows]


class OfTables:
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = tags.no_validation = True
        tags.input_tags.string = tags.input_tags.one_d_array = False
        return tags

    def fit(self, X, y=None, sample_weight=None):
        return super().fit(spelled(X), y, sample_weight)

    def predict(self, X):
        return super().predict(spelled(X))


class Recognizer(OfTables, ss.StringLVQ):
    def predict_proba(self, X):
        return super().predict_proba(spelled(X))


class Map(OfTables, ss.StringSOM):
    def partial_fit(self, X, y=None, sample_weight=None):
        return super().partial_fit(spelled(X), y, sample_weight)

    def transform(self, X):
        return super().transform(spelled(X))

    def score(self, X, y=None):
        return super().score(spelled(X))


def not_for_strings(estimator):
    names = ["estimator_sparse_tag", "estimator_sparse_array", "estimator_sparse_matrix"]
    names += ["transformer_general", "transformer_preserve_dtypes"]
    names += ["sample_weight_equivalence_on_sparse_data"]
    reasons = dict.fromkeys((f"check_{name}" for name in names), "it is about columns of numbers")
    if isinstance(estimator, Recognizer):
        reason = "it also shuffles the rows, and samples are held out in runs"
        reasons["check_sample_weight_equivalence_on_dense_data"] = reason
    return reasons


@parametrize_with_checks(
    [Recognizer(rounds=2), Map((3, 2))], expected_failed_checks=not_for_strings
)
def test_the_estimator_checks_pass(estimator, check):
    check(estimator)


@pytest.mark.parametrize("model", [ss.StringLVQ(), ss.StringLVQ("paper"), ss.StringSOM((3, 3))])
def test_weights_count_as_repetitions(model, garbled):
    strings, labels = garbled(12)
    weights = np.arange(len(strings)) % 4

    def outputs(*data):
        model.fit(*data)
        return (
            model.top(strings, 3).probabilities
            if hasattr(model, "top")
            else model.transform(strings)
        )

    repeated = np.repeat(strings, weights), np.repeat(labels, weights)
    assert (outputs(strings, labels, weights) == outputs(*repeated)).all()


@pytest.mark.parametrize("table", [list, np.array, pd.DataFrame])
@pytest.mark.parametrize("model", [ss.StringLVQ(), ss.StringSOM((2, 1))])
def test_labels_may_be_a_table_of_one_column(model, table):
    with pytest.warns(DataConversionWarning):
        assert model.fit(["ab", "cd"], table([["x"], ["y"]])).classes_.tolist() == ["x", "y"]


@pytest.mark.parametrize("table", [np.ndarray.tolist, np.array, pd.DataFrame])
def test_a_map_in_a_pipeline_lets_a_target_of_several_columns_pass(table):
    pipeline = make_pipeline(ss.StringSOM((2, 2)), Ridge()).fit(
        ["ab", "cd", "ef"], table(np.eye(3))
    )
    assert pipeline.predict(["ab", "cd", "ef"]).argmax(axis=1).tolist() == [0, 1, 2]
    assert pipeline[0].classes_ is None
