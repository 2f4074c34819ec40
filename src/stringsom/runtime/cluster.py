"""Send values and chunks to a Dask cluster."""

import warnings
from collections.abc import Callable
from typing import Any

from stringsom.errors import import_extra


def upload(client: Any, value: object) -> Any:
    """The future of `value` on the cluster.

    It goes as a task, not by `scatter`: the scheduler keeps a task, so the value outlives every
    worker that held it. As bytes, it is also safe from Dask's search for futures in containers.
    """
    pickle = import_extra("cloudpickle", "dask")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(pickle.loads, pickle.dumps(value), pure=False)


def submit(
    client: Any, run: Callable[..., Any], function: object, shared: list[Any], chunk: object
) -> Any:
    """The future of ``run(function, *shared, chunk)``."""
    return client.submit(run, function, *shared, upload(client, chunk), pure=False)
