"""The check that every command's outputs get before it starts."""

from pathlib import Path

from cyclopts import App, Argument, ArgumentCollection

from stringsom.cli.options import UPDATED, WRITTEN
from stringsom.errors import FileError
from stringsom.storage.atomic import check_writable


def check_outputs(app: App, command: tuple[str, ...], arguments: ArgumentCollection) -> None:
    """Refuse an output that cannot be written, or that any other argument names.

    Cyclopts calls this with the arguments as they were typed.
    """
    files = [
        (argument, token.value)
        for argument in arguments
        if argument.parameter.metavar not in ("COLUMN", "DIR") and not argument.get_choices()
        for token in argument.tokens
    ]
    for output, path in files:
        is_result = "-o" in output.names
        if path == "-" or not (is_result or _is_marked(output, WRITTEN)):
            continue
        others = [
            Path("/dev/stdin" if other == "-" else other)  # It may be redirected from a file.
            for argument, other in files
            if argument is not output and not (is_result and _is_marked(argument, UPDATED))
        ]
        check_writable(path, others)
        if Path(path).exists():
            from stringsom.formats.tables.recordings import is_recording

            if is_recording(path):  # A folder or a table may name it, and no command writes sound.
                raise FileError(f"cannot write {path}: it is a recording")
        elif Path(path).absolute() in map(Path.absolute, others):
            raise FileError(f"cannot write {path}: another argument names it too")


def _is_marked(argument: Argument, mark: str) -> bool:
    return mark in getattr(argument.field_info.annotation, "__metadata__", ())
