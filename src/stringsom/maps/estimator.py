"""What the scikit-learn estimators of strings have in common."""

from typing import Any, Self

from sklearn import exceptions
from sklearn.base import BaseEstimator
from sklearn.utils.validation import column_or_1d

from stringsom.errors import StringSOMError
from stringsom.storage.model_file import State
from stringsom.storage.trained import Trained


class NotFittedError(StringSOMError, exceptions.NotFittedError):  # type: ignore[misc]
    """A model was used before `fit`."""


def one_column(y: Any) -> Any:
    """Labels, of which a table of one column is flattened, with scikit-learn's warning."""
    return column_or_1d(y, warn=True) if table_width(y) == 1 else y


def table_width(y: Any) -> int:
    """The number of columns of an array, a frame or a list of lists; 0 for anything flat."""
    if isinstance(y, list) and y and isinstance(y[0], list):
        return len(y[0])
    shape: tuple[int, ...] = getattr(y, "shape", ())
    return shape[1] if len(shape) > 1 else 0


class StringEstimator(Trained, BaseEstimator):  # type: ignore[misc]
    """An estimator whose samples are strings, and which can be saved."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags

    def _check_fitted(self) -> None:
        if not any(name.endswith("_") for name in vars(self)):
            raise NotFittedError(f"this {type(self).__name__} is not trained yet: call fit first")

    @classmethod
    def _with_params(cls, params: State) -> Self:
        return cls(**params)

    def _params_state(self) -> State:
        """The constructor's arguments for a model file. A random generator is left out."""
        self._check_fitted()
        params: State = self.get_params(deep=False)
        if hasattr(params.get("random_state"), "random"):
            params["random_state"] = None
        return params
