"""What shows only when the command is a process of its own, or runs on a cluster."""

import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path
from subprocess import PIPE

import pytest

COMMAND = [sys.executable, "-m", "stringsom"]


def test_help_imports_no_numerical_library():
    code = (
        "import sys; from stringsom.cli import main\n"
        "for line in ('--help', 'train --help', 'lookup --help'): main(line.split())\n"
        "print('loaded:', *{'numpy', 'numba', 'sklearn'}.intersection(sys.modules))"
    )
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"transcribe" in out
    assert out.strip().endswith(b"loaded:")


@pytest.mark.parametrize(
    "line",
    [
        "predict @lvq @test",
        "predict @som @test",
        "lookup @dict @test",
        "correct text.txt --language en",
    ],
)
def test_applying_a_model_imports_neither_scikit_learn_nor_the_compiler(line, finnish, tmp_path):
    (tmp_path / "text.txt").write_text("The comittee met.\n")
    words = [str(finnish[word[1:]]) if word[0] == "@" else word for word in line.split()]
    slow = {"sklearn", "scipy.linalg", "scipy.sparse", "scipy.special", "wordfreq"}
    code = (
        "import sys; from stringsom.cli import main\n"
        f"print('status:', main({words}), *{slow}.intersection(sys.modules))"
    )
    for _ in "to compile", "to load":
        run = subprocess.run([sys.executable, "-c", code], capture_output=True, cwd=tmp_path)
    assert run.stdout.strip().endswith(b"status: 0"), run.stdout[-100:] + run.stderr


def test_a_pipe_gives_utf8_in_any_locale_and_ends_quietly_when_its_reader_leaves(finnish, tmp_path):
    (tmp_path / "big.tsv").write_text("word\tphones\n" + "käy\tK AW\n" * 100_000, encoding="utf-8")
    arguments = [*COMMAND, "predict", finnish["lvq"], "-"]
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    with (
        (tmp_path / "big.tsv").open("rb") as rows,
        subprocess.Popen(arguments, stdin=rows, stdout=PIPE, stderr=PIPE, env=environment) as run,
    ):
        run.stdout.readline()
        assert run.stdout.readline().startswith("käy\tK AW\t".encode())
        run.stdout.close()
        messages = [line for line in run.stderr if not line.startswith(b"Compiling")]
    assert (run.returncode, len(messages)) == (0, 1)


def test_a_corrected_file_is_finished_although_the_reader_of_its_diff_leaves(tmp_path):
    (tmp_path / "words.txt").write_text("the\nnightingale\n")
    (tmp_path / "in.txt").write_text("The nightingle.\n\n" * 3000)
    arguments = [*COMMAND, "correct", "in.txt", "--words", "words.txt", "--diff", "-o", "out.txt"]
    with subprocess.Popen(arguments, stdout=PIPE, cwd=tmp_path) as run:
        run.stdout.close()
    assert (tmp_path / "out.txt").read_text() == "The nightingale.\n\n" * 3000


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_ends_a_run_without_a_traceback(finnish, tmp_path):
    (tmp_path / "big.txt").write_text("K AW\n" * 200_000)
    arguments = [*COMMAND, "predict", finnish["lvq"], tmp_path / "big.txt"]
    # A test run in the background ignores SIGINT, and so would its children.
    answer_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(arguments, stdout=PIPE, stderr=PIPE, preexec_fn=answer_ctrl_c) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        messages = run.communicate()[1]
    assert (run.returncode, messages.splitlines()[-1]) == (130, b"Interrupted.")
    assert b"Traceback" not in messages


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_gives_one_message(finnish):
    with Path("/dev/full").open("w") as full:
        run = subprocess.run([*COMMAND, "export", finnish["lvq"]], stdout=full, stderr=PIPE)
    assert run.returncode == 2
    assert run.stderr.splitlines()[-1] == b"error: [Errno 28] No space left on device"


def test_a_scheduler_does_the_work_and_gives_the_same_output(run):
    distributed = pytest.importorskip("distributed")
    options = {"processes": False, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, protocol="tcp", **options) as cluster:
        for line in ("predict @lvq @test", "average @test --groups word --method median"):
            done = cluster.workers[0].state.executed_count
            assert run(f"{line} --scheduler {cluster.scheduler_address}").rows == run(line).rows
            assert cluster.workers[0].state.executed_count > done


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_ends_a_run_that_is_inside_a_kernel():
    code = """
import importlib, signal, sys, threading, numba
cli = importlib.import_module("stringsom.cli.app")
signal.signal(signal.SIGINT, signal.default_int_handler)

@numba.njit("int64(int64)", nogil=True)
def endless(state):
    while state:
        state = state * 3 | 1
    return state

@cli.app.command
def spin():
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    endless(1)

sys.exit(cli.main())
"""
    assert subprocess.run([sys.executable, "-c", code, "spin"], timeout=120).returncode == 130
