"""What the scikit-learn estimators of strings have in common."""

from typing import Any

from sklearn import exceptions
from sklearn.base import BaseEstimator

from stringsom.errors import StringSOMError
from stringsom.storage.model_file import Saveable, State


class NotFittedError(StringSOMError, exceptions.NotFittedError):  # type: ignore[misc]
    """A model was used before `fit`."""


class StringEstimator(Saveable, BaseEstimator):  # type: ignore[misc]
    """An estimator whose samples are strings, and which can be saved."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags

    def _check_fitted(self) -> None:
        if not any(name.endswith("_") for name in vars(self)):
            raise NotFittedError(f"this {type(self).__name__} is not trained yet: call fit first")

    def _params_state(self) -> State:
        """The constructor's arguments for a model file. A random generator is left out."""
        self._check_fitted()
        params: State = self.get_params(deep=False)
        if hasattr(params.get("random_state"), "random"):
            params["random_state"] = None
        return params
