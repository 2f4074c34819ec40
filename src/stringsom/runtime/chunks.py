"""Run one function over chunks of a job, on threads or on a Dask cluster.

Chunks are what gives progress bars, a prompt answer to Ctrl-C and distribution. Callers cut them
without regard to the number of threads, so that results never depend on it.
"""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice, pairwise
from numbers import Integral
from typing import Any, Generic, TypeVar

import numpy as np

from stringsom.errors import InputError
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track

T = TypeVar("T")

_CHUNKS_AHEAD_PER_WORKER = 4
_MOST_CHUNKS_A_TASK = 64
_this_thread = threading.local()


class Shared(Generic[T]):
    """A value that many calls of `map_chunks` use. A cluster receives it only once."""

    def __init__(self, value: T) -> None:
        self.value = value
        self._copies: dict[str, Any] = {}

    def on(self, client: Any) -> Any:
        """The Dask future of this value on `client`'s cluster."""
        from stringsom.runtime.cluster import upload

        if client.id not in self._copies:
            self._copies[client.id] = upload(client, self.value)
        return self._copies[client.id]


def map_chunks(
    function: Callable[..., T],
    chunks: Iterable[Any],
    *shared: Any,
    n_jobs: int | None = -1,
    description: str | None = None,
    distribute: bool = False,
) -> list[T]:
    """Return ``[function(*shared, chunk) for chunk in chunks]``, computed in parallel.

    With `distribute`, the active Dask client runs the chunks if there is one; `function` must then
    return its result rather than write into a shared array. `Shared` arguments arrive unwrapped.
    A call from inside a chunk runs on that chunk's thread.
    """
    results = stream_chunks(function, chunks, *shared, n_jobs=n_jobs, distribute=distribute)
    return list(track(results, description, len(chunks) if isinstance(chunks, Sized) else None))


def stream_chunks(
    function: Callable[..., T],
    chunks: Iterable[Any],
    *shared: Any,
    n_jobs: int | None = -1,
    distribute: bool = False,
) -> Iterator[T]:
    """Like `map_chunks`, but yield the results in order and hold only a few chunks at a time."""
    is_nested = getattr(_this_thread, "is_in_chunk", False)
    values = [item.value if isinstance(item, Shared) else item for item in shared]
    if distribute and not is_nested and (client := active_client()):
        yield from _on_cluster(client, function, chunks, shared)
        return
    threads, chunks = (1, chunks) if is_nested else _threads_for(chunks, n_jobs)
    if threads == 1:
        for chunk in chunks:
            yield function(*values, chunk)
    else:
        pool = ThreadPoolExecutor(threads)
        try:
            run = partial(_run_chunk, function, *values)
            futures = (pool.submit(run, chunk) for chunk in chunks)
            yield from _results_in_order(futures, threads)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def slices(count: int, size: int) -> list[slice]:
    """Cut ``range(count)`` into slices of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def slices_by_cost(costs: Array, budget: float) -> list[slice]:
    """Cut ``range(len(costs))`` into slices whose costs add up to about `budget` each."""
    if not len(costs):
        return []
    spent = np.minimum(costs[:-1], float(budget)).cumsum()
    if not len(spent) or spent[-1] < budget:
        return [slice(0, len(costs))]
    cuts = np.unique(spent.searchsorted(budget * np.arange(1, spent[-1] // budget + 1))) + 1
    return [slice(*ends) for ends in pairwise([0, *cuts[cuts < len(costs)].tolist(), len(costs)])]


def thread_count(n_jobs: int | None) -> int:
    """Read `n_jobs` as scikit-learn does: None is one thread, -1 all cores, -2 all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, int | Integral) or n_jobs == 0:
        raise InputError(f"the number of jobs must be positive, or -1 for all cores: {n_jobs!r}")
    return n_jobs if n_jobs > 0 else max(1, _core_count() + 1 + n_jobs)


def active_client() -> Any:
    """The current Dask client, or None. Dask is not imported just to find out."""
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):
            return distributed.Client.current()
    return None


def _threads_for(chunks: Iterable[Any], n_jobs: int | None) -> tuple[int, Iterable[Any]]:
    """The threads to use, and the same chunks. A lone chunk is spared the count of the cores."""
    if n_jobs != -1 and thread_count(n_jobs) == 1:
        return 1, chunks
    rest = iter(chunks)
    first = list(islice(rest, 2))
    return thread_count(n_jobs) if len(first) > 1 else 1, chain(iter(first), rest)


@cache
def _core_count() -> int:
    import joblib  # It knows the CPU quotas of containers, which os.cpu_count does not.

    return int(joblib.cpu_count())


def _run_chunk(function: Callable[..., T], *arguments: Any) -> T:
    _this_thread.is_in_chunk = True
    try:
        return function(*arguments)
    finally:
        _this_thread.is_in_chunk = False


def _on_cluster(
    client: Any, function: Callable[..., T], chunks: Iterable[Any], shared: Iterable[Any]
) -> Iterator[T]:
    from stringsom.runtime.cluster import submit

    remote = [(item if isinstance(item, Shared) else Shared(item)).on(client) for item in shared]
    workers = max(1, sum(client.nthreads().values()))
    # A task costs milliseconds, so short chunks go in batches. Those of a stream are long.
    size = (
        min(len(chunks) // (2 * workers), _MOST_CHUNKS_A_TASK) if isinstance(chunks, Sized) else 1
    )
    run, waiting = partial(_run_chunk, function), iter(chunks)
    batches = iter(lambda: list(islice(waiting, max(size, 1))), [])
    futures = (submit(client, run, remote, batch) for batch in batches)
    return chain.from_iterable(_results_in_order(futures, workers))


def _results_in_order(futures: Iterable[Any], workers: int) -> Iterator[Any]:
    running: deque[Any] = deque()
    for future in futures:
        running.append(future)
        if len(running) >= workers * _CHUNKS_AHEAD_PER_WORKER:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
