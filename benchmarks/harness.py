"""Time stringsom beside its peers, in one run, and print the comparison."""

import gc
import os
import statistics
import time
import tracemalloc
from dataclasses import dataclass
from pathlib import Path

DATA = Path(os.environ.get("STRINGSOM_DATA", Path(__file__).parents[2] / "shared" / "data"))

_SECONDS_OF_REPEATS = 0.5
_MOST_REPEATS = 200


@dataclass
class Row:
    work: str
    seconds: float
    peer: str
    peer_seconds: float
    target: float | None
    megabytes: float | None

    @property
    def ratio(self):
        return self.peer_seconds / self.seconds

    def __str__(self):
        verdict = "" if self.target is None else f"{self.target:.3g}×"
        if self.target is not None and self.ratio < self.target:
            verdict += " missed"
        memory = "" if self.megabytes is None else f"{self.megabytes:.1f}"
        return (
            f"| {self.work} | {duration(self.seconds)} | {self.peer} "
            f"| {duration(self.peer_seconds)} | {self.ratio:.3g}× | {verdict} | {memory} |"
        )


class Report:
    """Collects the rows of a run. `seed` is fresh unless the user gave one."""

    HEADER = "| Work | Ours | Peer | Peer's | Ratio | Target | Peak MB |\n" + "|---" * 7 + "|"

    def __init__(self, seed):
        self.seed = seed
        self.rows = []

    def compare(self, work, ours, peer_name, peer, target=None, memory=True):
        """Time two functions without arguments; `target` is the ratio that ours must reach.

        Ours runs once beforehand, to compile, and once more for its peak memory unless `memory`
        is false, as it should be for a subprocess.
        """
        ours()
        megabytes = peak_megabytes(ours) if memory else None
        return self.record(work, best_time(ours), peer_name, best_time(peer), target, megabytes)

    def record(self, work, seconds, peer_name, peer_seconds, target=None, megabytes=None):
        """Add times that were measured in another way."""
        row = Row(work, seconds, peer_name, peer_seconds, target, megabytes)
        self.rows.append(row)
        print(row, flush=True)
        return row

    def note(self, text):
        """Print a figure that is not a time, such as an error rate."""
        print(f"  {text}", flush=True)


def best_time(function):
    """The shortest of as many runs as fit in half a second, and at least one."""
    gc.collect()
    times = []
    while sum(times) < _SECONDS_OF_REPEATS and len(times) < _MOST_REPEATS:
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return min(times)


def peak_megabytes(function):
    """The peak of what Python, NumPy and Numba allocate during one call."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def geometric_mean(rows):
    return statistics.geometric_mean(row.ratio for row in rows)


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"
