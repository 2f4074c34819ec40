import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stringsom as ss
from stringsom.runtime.chunks import map_chunks, slices_by_cost, stream_chunks

STRINGS = ss.garble("helsinki", 3000)
FIRST_RUN = """
import stringsom as ss
with ss.show_progress():
    print(ss.distance("kitten", "sitting"))
"""


def start(program, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", program],
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def train(_=None):
    return ss.StringSOM((5, 4), n_jobs=2).fit(STRINGS).prototypes_


def test_importing_the_package_loads_nothing_heavy():
    program = "import sys, stringsom; print({'numba', 'sklearn', 'numpy'} & set(sys.modules))"
    assert start(program).communicate()[0] == "set()\n"


def test_every_public_name_exists():
    assert all(getattr(ss, name).__doc__ for name in ss.__all__)


def test_two_first_runs_at_once_say_that_they_compile_and_the_next_does_not(tmp_path):
    first_runs = [start(FIRST_RUN, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)]
    outputs, messages = zip(*(run.communicate() for run in first_runs), strict=True)
    assert outputs == ("3\n", "3\n")
    assert any("Compiling" in message for message in messages)
    assert start(FIRST_RUN, NUMBA_CACHE_DIR=str(tmp_path)).communicate() == ("3\n", "")


def test_it_works_where_no_folder_is_writable():
    # Permissions do not bind root, so refuse the probe by which Numba tests each folder.
    read_only = """
import tempfile
def refuse(*args, **kwargs):
    raise PermissionError(13, "Read-only file system")
tempfile.TemporaryFile = refuse
"""
    output, messages = start(read_only + FIRST_RUN).communicate()
    assert output == "3\n"
    assert "Compiling" in messages


def test_a_change_in_an_imported_file_changes_the_cache_key(tmp_path, monkeypatch):
    from stringsom.runtime import jit

    digests = []
    for value in (1, 2):
        package = tmp_path / str(value) / "stringsom"
        package.mkdir(parents=True)
        (package / "outer.py").write_text("from stringsom import (\n    middle,\n)\n")
        (package / "middle.py").write_text("from stringsom.inner import VALUE\n")
        (package / "inner.py").write_text(f"VALUE = {value}\n")
        monkeypatch.setattr(jit, "_SOURCE_ROOT", package.parent)
        digests.append(jit.digest_with_imports(package / "outer.py"))
    assert digests[0] != digests[1]


def test_several_threads_train_at_once():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(train, range(3))) == [train()] * 3


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_it_works_after_a_fork():
    expected = train()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(train).get(timeout=120) == expected


def test_ctrl_c_drops_the_chunks_that_have_not_begun():
    begun, interrupted = [], threading.Event()

    def work(chunk):
        begun.append(chunk)
        if chunk == 0:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        interrupted.wait(60)

    with pytest.raises(KeyboardInterrupt):
        map_chunks(work, range(1000), n_jobs=2)
    interrupted.set()
    assert len(begun) <= 2


def test_a_stream_reads_only_a_few_chunks_ahead():
    source = iter(range(1000))
    assert next(stream_chunks(abs, source, n_jobs=2)) == 0
    assert next(source) < 20


@given(st.lists(st.integers(0, 50)), st.floats(0.5, 100) | st.just(float("inf")))
def test_slices_cover_everything_and_overrun_their_budget_by_one_item_at_most(costs, budget):
    runs = slices_by_cost(np.array(costs, int), budget)
    assert [index for run in runs for index in range(run.start, run.stop)] == [*range(len(costs))]
    assert all(costs[run] and sum(costs[run][:-1]) <= budget for run in runs)
