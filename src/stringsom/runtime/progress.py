"""Progress bars and the notice about compiling. The library is silent outside `show_progress`."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

_SECONDS_BEFORE_A_BAR = 0.5


class _Display:
    def __init__(self) -> None:
        self.thread = threading.current_thread()
        self.has_announced_compiling = False
        self._bars: Progress | None = None

    def track(self, items: Iterable[T], description: str, total: int | None) -> Iterator[T]:
        started, task = time.monotonic(), None
        try:
            for done, item in enumerate(items):
                if task is None and time.monotonic() - started > _SECONDS_BEFORE_A_BAR:
                    task = self._started_bars().add_task(description, total=total)
                if task is not None and self._bars:
                    self._bars.update(task, completed=done)
                yield item
        finally:
            if task is not None and self._bars:
                self._bars.remove_task(task)
                if not self._bars.tasks:
                    self.close()

    def _started_bars(self) -> "Progress":
        from rich.console import Console
        from rich.progress import Progress

        if self._bars is None:
            console = Console(stderr=True)
            self._bars = Progress(console=console, transient=True, redirect_stdout=False)
            self._bars.start()
        return self._bars

    def close(self) -> None:
        if self._bars:
            self._bars.stop()
        self._bars = None


_display: _Display | None = None


@contextmanager
def show_progress() -> Iterator[None]:
    """Within this block, say when kernels are compiled and, on a terminal, draw progress bars."""
    global _display
    outer, display = _display, _Display()
    _display = display
    try:
        yield
    finally:
        display.close()
        _display = outer


def track(items: Iterable[T], description: str | None, total: int | None = None) -> Iterable[T]:
    """Pass `items` through, with a bar if progress is shown and the loop turns out to be long."""
    shown = _display and _display.thread is threading.current_thread() and sys.stderr.isatty()
    if _display and shown and description:
        return _display.track(items, description, total)
    return items


def announce_compiling() -> None:
    """Say, once, why a first run is slow."""
    if _display and not _display.has_announced_compiling:
        _display.has_announced_compiling = True
        print("Compiling kernels for this processor; later runs reuse them.", file=sys.stderr)
