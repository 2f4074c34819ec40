"""Send values and chunks to a Dask cluster.

Both go as pickled bytes, which keeps them from Dask's search for futures inside containers.
"""

import pickle
import warnings
from collections.abc import Callable
from typing import Any

from stringsom.errors import import_extra


def upload(client: Any, value: object) -> Any:
    """The future of `value` on the cluster.

    It goes as a task, not by `scatter`: the scheduler keeps a task, so the value outlives every
    worker that held it.
    """
    return _submit(client, pickle.loads, value)


def submit(client: Any, function: Callable[..., Any], shared: list[Any], chunks: list[Any]) -> Any:
    """The future of ``[function(*shared, chunk) for chunk in chunks]``; `shared` are futures."""
    return _submit(client, _run_all, (function, chunks), *shared)


def _submit(client: Any, task: Callable[..., Any], value: object, *futures: Any) -> Any:
    content = import_extra("cloudpickle", "dask").dumps(value)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(task, content, *futures, pure=False)


def _run_all(content: bytes, *shared: Any) -> list[Any]:
    function, chunks = pickle.loads(content)
    return [function(*shared, chunk) for chunk in chunks]
