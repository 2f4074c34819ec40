"""A growing array that is kept on disk once it is large."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from stringsom.errors import FileError
from stringsom.runtime.arrays import Array

_BYTES_IN_MEMORY = 1 << 22


class Spill:
    """Items of one dtype in a temporary file, for one thread.

    The file has no name, so the system frees it however the process ends.

    >>> with Spill(np.int32) as spill:
    ...     spill.append(np.arange(5, dtype=np.int32))
    ...     spill.read(slice(3, 5), slice(0, 1))
    array([3, 4, 0], dtype=int32)
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype, self._count = np.dtype(dtype), 0
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # On a full disk, closing tries the failed write again.
            self._file.close()

    def __len__(self) -> int:
        return self._count

    def read(self, *parts: slice) -> Array:
        """The items of some parts, one after another."""
        size = self._dtype.itemsize
        pieces = []
        with _explained():
            for part in parts:
                self._file.seek(part.start * size)
                pieces.append(self._file.read((part.stop - part.start) * size))
        return np.frombuffer(b"".join(pieces), self._dtype)

    def read_all(self) -> Array:
        """All the items."""
        return self.read(slice(0, self._count))

    def extend(self, blocks: Iterable[Array]) -> None:
        """`append` each of some arrays."""
        for block in blocks:
            self.append(block)

    def append(self, items: Array) -> None:
        """Add the items of an array."""
        items = np.ascontiguousarray(items, self._dtype)
        with _explained():
            self._file.seek(self._count * items.itemsize)
            self._file.write(items.view(np.uint8).data)
            self._file.flush()
        self._count += len(items)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f" in {tempfile.tempdir}" if tempfile.tempdir else ""
        raise FileError(
            f"cannot keep a temporary file{place}: {error.strerror or error}; "
            "make room there, or name another folder in the variable TMPDIR"
        ) from error
