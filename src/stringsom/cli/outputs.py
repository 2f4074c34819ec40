"""The check that every command's outputs get before it starts."""

from pathlib import Path

from cyclopts import App, ArgumentCollection

from stringsom.errors import FileError
from stringsom.storage.atomic import check_writable

_OUTPUTS = {"output", "save", "checkpoint", "changes", "page"}
# An input that its command turns into a newer file of the same kind may be its output.
_UPDATED = {("map", "start"), ("tune", "model")}
_RECORDINGS = (".wav", ".flac", ".ogg", ".mp3", ".aif", ".aiff")


def check_outputs(app: App, command: tuple[str, ...], arguments: ArgumentCollection) -> None:
    """Refuse an output that cannot be written, or that any other argument names.

    Cyclopts calls this with the arguments as they were typed.
    """
    files = [
        (argument.field_info.name, "/dev/stdin" if token.value == "-" else token.value)
        for argument in arguments
        if argument.parameter.metavar not in ("COLUMN", "DIR") and not argument.get_choices()
        for token in argument.tokens
    ]
    outputs = {name: path for name, path in files if name in _OUTPUTS and path != "/dev/stdin"}
    for name, output in outputs.items():
        updated = {other for step, other in _UPDATED if step == command[-1] and name == "output"}
        check_writable(output, [path for other, path in files if other not in {*outputs, *updated}])
        if [Path(path).resolve() for path in outputs.values()].count(Path(output).resolve()) > 1:
            raise FileError(f"cannot write {output}: it is named for two outputs")
        # A folder or a table may name it as an input, and no command writes sound.
        if output.lower().endswith(_RECORDINGS) and Path(output).exists():
            raise FileError(f"cannot write {output}: it is a recording")
