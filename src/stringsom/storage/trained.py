"""The part of an estimator that applies it, which needs nothing from scikit-learn."""

from typing import Self

from stringsom.storage.model_file import Saveable, State


class Trained(Saveable):
    """A trained model. Its subclass, the estimator, adds the parameters, `fit` and saving."""

    n_jobs: int | None = -1

    def _check_fitted(self) -> None:
        """Only an estimator can be untrained."""

    @classmethod
    def _with_params(cls, params: State) -> Self:
        """An instance for `_from_state` to fill. Only an estimator has a use for `params`."""
        return cls()
