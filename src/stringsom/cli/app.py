"""The list of commands, and how a run ends."""

import gc
import io
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Sequence
from itertools import chain

from cyclopts import App, CycloptsError, MissingArgumentError, Parameter

from stringsom.cli.outputs import check_outputs
from stringsom.cli.terminal import say
from stringsom.errors import StringSOMError
from stringsom.runtime.progress import show_progress

USER_ERROR = 2
INTERRUPTED = 128 + signal.SIGINT

_SECONDS_TO_CLEAN_UP = 0.8

# A command's module is imported only when it runs, so its summary for --help stands here.
_COMMANDS = {
    "demo": ("demo:demo", "Run the whole job on the built-in Finnish commands."),
    "correct": ("correct:correct", "Correct a recognizer's text, subtitles or transcripts."),
    "map": ("train_map:train_map", "Train a self-organizing map of strings."),
    "train": ("train:train", "Learn a recognizer of strings or of spoken commands."),
    "predict": ("predict:predict", "Recognize strings or recordings, or place strings on a map."),
    "spot": ("spot:spot", "Find a recognizer's words within longer recordings or strings."),
    "evaluate": ("evaluate:evaluate", "Count a model's errors and confusions."),
    "average": ("average:average", "Find the median, mean or consensus of each group."),
    "cluster": ("cluster:cluster", "Group the variants of each name, or the reads of each strand."),
    "lookup": ("lookup:lookup", "Find the nearest dictionary entries."),
    "costs": ("costs:costs", "Learn edit costs, or print those of a model."),
    "transcribe": ("transcribe:transcribe", "Turn recordings into phone strings."),
    "export": ("export:export", "Write a model's pronunciation dictionary."),
    "plot": ("plot:plot", "Draw a model, or write a page to explore it."),
    "info": ("info:info", "Describe a saved model."),
    "lm": ("lm:app", "Train language models and rescore a recognizer's hypotheses."),
}

app = App(
    name="stringsom",
    help="Maps, averages, recognizers and look-up for noisy strings.",
    default_parameter=Parameter(negative=()),
    config=check_outputs,
    result_action="return_value",
    suppress_keyboard_interrupt=False,
    print_error=False,
    exit_on_error=False,
)
for position, (name, (target, summary)) in enumerate(_COMMANDS.items()):
    app.command(f"stringsom.cli.commands.{target}", name=name, help=summary, sort_key=position)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, by default the one that started this process, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if arguments is None:
        _watch_for_ctrl_c()
    status = _run(sys.argv[1:] if arguments is None else arguments)
    try:
        sys.stdout.flush()
    except OSError:
        # A closed pipe or a full disk would be reported again, with a traceback, at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if arguments is None:
        if status == INTERRUPTED:
            os._exit(status)  # An orderly exit would wait for threads that are compiling.
        gc.freeze()  # It would also search all that Numba and scikit-learn hold for garbage.
    return status


def _watch_for_ctrl_c() -> None:
    """End the process if a long kernel keeps the main thread from answering Ctrl-C."""
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.detach(), warn_on_full_buffer=False)

    def watch() -> None:
        if signal.SIGINT in chain.from_iterable(iter(lambda: receiver.recv(1), b"")):
            time.sleep(_SECONDS_TO_CLEAN_UP)
            os._exit(INTERRUPTED)

    threading.Thread(target=watch, daemon=True).start()


def _run(arguments: Sequence[str]) -> int:
    try:
        with show_progress():
            app(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        pass  # The reader, such as head, has all that it wants.
    except MissingArgumentError as error:
        lacks_output = error.argument and error.argument.name == "--output"
        say(f"error: {'say where to save the result, with -o FILE' if lacks_output else error}")
        return USER_ERROR
    except (StringSOMError, CycloptsError, OSError) as error:
        say(f"error: {error}")
        return USER_ERROR
    except MemoryError:
        say("error: there is not enough memory for this")
        return USER_ERROR
    except KeyboardInterrupt:
        say("Interrupted.")
        return INTERRUPTED
    return 0
