"""Write a file so that it holds either all of the old content or all of the new."""

import os
import platform
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias
from zlib import crc32

from stringsom.errors import FileError, InputTypeError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` once the block ends without an error."""
    check_writable(path)
    try:
        if Path(path).exists() and not Path(path).is_file():  # A pipe or device cannot be replaced.
            with Path(path).open("wb") as stream:
                yield stream
        else:
            yield from _replace(Path(path).resolve())
    except OSError as error:
        if isinstance(error, FileError | BrokenPipeError):
            raise
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error


def check_writable(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or is one of `inputs`."""
    target = as_path(path)
    try:
        if target.is_dir():
            raise FileError("it is a folder")
        if target.exists():
            if any(Path(source).exists() and target.samefile(source) for source in inputs):
                raise FileError("it is one of the input files")
            if not os.access(target, os.W_OK):
                raise FileError("it is read-only")
        if target.is_file() or not target.exists():
            probe = _draft_beside(target.resolve())
            probe.touch(exist_ok=False)
            probe.unlink()
    except FileNotFoundError as error:
        raise FileError(f"cannot write {path}: there is no folder {target.parent}") from error
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error


def as_path(path: object) -> Path:
    """Return `path` if it is one."""
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"expected the path of a file, not {type(path).__name__}")
    return Path(path)


def _draft_prefix(target: Path) -> str:
    return f".{target.name[:32]}.{crc32(platform.node().encode()):08x}."


def _draft_beside(target: Path) -> Path:
    """A new name, which tells the machine and the process that write to it."""
    return target.with_name(f"{_draft_prefix(target)}{os.getpid()}.{secrets.token_hex(4)}.tmp")


def _remove_abandoned_drafts(target: Path) -> None:
    """A process that is killed while it writes cannot remove its own."""
    name = re.compile(re.escape(_draft_prefix(target)) + r"(\d{1,9})\.[0-9a-f]{8}\.tmp")
    with suppress(OSError):
        for draft in filter(None, map(name.fullmatch, os.listdir(target.parent))):  # noqa: PTH208
            import psutil

            if not psutil.pid_exists(int(draft[1])):
                target.with_name(draft[0]).unlink(missing_ok=True)


def _replace(target: Path) -> Iterator[BinaryIO]:
    _remove_abandoned_drafts(target)
    draft = _draft_beside(target)
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
