"""Time and peak memory of large maps, each in a process of its own. This takes some minutes."""

import random
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context

from samples import noisy_words

import stringsom as ss


def run(report):
    def measure(shape, count, on_dask=False):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            return process.submit(_train, report.seed, shape, count, on_dask).result()

    for shape in [(13, 9), (100, 100)]:
        (small, _), (large, megabytes) = (measure(shape, count) for count in (10**5, 10**6))
        work = f"`StringSOM` {shape[0]}×{shape[1]}, a million distinct, all cores"
        report.record(work, large, "itself on 100,000", small, 1 / 12, megabytes)
    for shape, count in [((13, 9), 10**5), ((50, 50), 10**5), ((50, 50), 10**6)]:
        (on_dask, _), (on_threads, _) = (measure(shape, count, flag) for flag in (True, False))
        work = f"`StringSOM` {shape[0]}×{shape[1]}, {count:,}, a local Dask cluster"
        report.record(work, on_dask, "as many threads", on_threads)


def _train(seed, shape, count, on_dask):
    strings = list(dict.fromkeys(noisy_words(random.Random(seed), count * 3 // 2, 5000, 0.3)))[
        :count
    ]
    assert len(strings) == count
    with ExitStack() as stack:
        if on_dask:
            from distributed import Client

            stack.enter_context(Client(threads_per_worker=1, dashboard_address="127.0.0.1:0"))
        ss.StringSOM().fit(strings[:5000])
        started = time.perf_counter()
        ss.StringSOM(shape).fit(strings)
        seconds = time.perf_counter() - started
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
