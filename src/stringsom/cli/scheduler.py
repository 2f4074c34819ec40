"""The --scheduler option."""

from collections.abc import Iterator
from contextlib import contextmanager

from stringsom.errors import InputError, import_extra

_SECONDS_TO_CONNECT = 10


@contextmanager
def dask_cluster(scheduler: str | None) -> Iterator[None]:
    """Within this block, work goes to the Dask cluster at the address `scheduler`, if given."""
    if scheduler is None:
        yield
        return
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        yield
