"""The bytes of a model file: safetensors, with a JSON document and a checksum in its metadata."""

import json
import mmap
import os
from typing import Any, BinaryIO

import numpy as np
import safetensors
from xxhash import xxh3_128

from stringsom.errors import FileError, ModelFileError
from stringsom.runtime.arrays import Array
from stringsom.storage.atomic import PathLike, as_path, atomic_write

FORMAT_VERSION = 3  # Models read the states of all earlier formats themselves.

_SIZE_BYTES = 8  # A safetensors file starts with the size of its JSON header.
_MAPPED_FROM_BYTES = 2**20  # A smaller model is copied, and so is safe from changes to its file.
_DTYPES = {
    "BOOL": "?",
    **{f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "IU" for size in (1, 2, 4, 8)},
    **{f"F{8 * size}": f"<f{size}" for size in (2, 4, 8)},
}


def write_container(path: PathLike, document: object, arrays: dict[str, Array]) -> None:
    """Write `document` and `arrays` atomically."""
    arrays = {
        name: np.asarray(array, array.dtype.newbyteorder("<"), "C")
        for name, array in arrays.items()
    }
    text = json.dumps(document, separators=(",", ":"))
    fields = {"version": FORMAT_VERSION, "checksum": checksum(text, arrays)}
    # The document is an array too, because safetensors limits the size of its header.
    arrays["document"] = np.frombuffer(text.encode(), np.uint8)
    # Written by hand, as the library would first copy them all. Widest first keeps each aligned.
    arrays = dict(sorted(arrays.items(), key=lambda item: -item[1].itemsize))
    with atomic_write(path) as stream:
        stream.write(_header(arrays, {"stringsom": json.dumps(fields)}))
        for array in arrays.values():
            stream.write(_bytes_of(array))


def _header(arrays: dict[str, Array], metadata: dict[str, str]) -> bytes:
    names = {np.dtype(code): name for name, code in _DTYPES.items()}
    entries: dict[str, object] = {"__metadata__": metadata}
    end = 0
    for name, array in arrays.items():
        span = end, (end := end + array.nbytes)
        entries[name] = {"dtype": names[array.dtype], "shape": array.shape, "data_offsets": span}
    text = json.dumps(entries, separators=(",", ":")).encode()
    text += b" " * (-len(text) % _SIZE_BYTES)
    return len(text).to_bytes(_SIZE_BYTES, "little") + text


def _bytes_of(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def read_container(path: PathLike) -> tuple[Any, dict[str, Array]]:
    """Return the document and the arrays, which in a large file are mapped into memory."""
    try:
        with as_path(path).open("rb") as stream:
            if stream.read(_SIZE_BYTES + 1)[_SIZE_BYTES:] != b"{":
                raise ModelFileError("this is not a stringsom model", path)
            content = _content(stream)
        with safetensors.safe_open(str(path), "numpy") as checked:  # It validates the layout.
            metadata = checked.metadata() or {}
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror or error}") from error
    except safetensors.SafetensorError as error:
        raise ModelFileError(f"the model file is truncated or damaged ({error})", path) from error
    if "stringsom" not in metadata:
        raise ModelFileError("this is a safetensors file, but not a stringsom model", path)
    try:
        fields = json.loads(metadata["stringsom"])
        version = int(fields["version"])
        if 1 <= version <= FORMAT_VERSION:
            arrays = _map_arrays(content)
            text = arrays.pop("document").tobytes().decode()
            if checksum(text, arrays) == fields["checksum"]:
                return json.loads(text), arrays
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise ModelFileError("the model file is damaged", path) from error
    if version > FORMAT_VERSION:
        message = f"a newer stringsom saved this model (format {version}); upgrade to open it"
        raise ModelFileError(message, path)
    raise ModelFileError("the model file is damaged: it was altered after it was saved", path)


def _content(stream: BinaryIO) -> bytearray | mmap.mmap:
    """Writable either way, as read-only arrays would make Numba compile every kernel again."""
    if stream.seek(0, os.SEEK_END) >= _MAPPED_FROM_BYTES:
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY)
    stream.seek(0)
    return bytearray(stream.read())


def _map_arrays(content: bytearray | mmap.mmap) -> dict[str, Array]:
    start = _SIZE_BYTES + int.from_bytes(content[:_SIZE_BYTES], "little")
    header = json.loads(content[_SIZE_BYTES:start])
    del header["__metadata__"]
    data = np.frombuffer(content, np.uint8, offset=start)
    arrays = {}
    for name, entry in header.items():
        view = data[slice(*entry["data_offsets"])].view(_DTYPES[entry["dtype"]])
        arrays[name] = np.require(view.reshape(entry["shape"]), requirements="A")
    return arrays


def checksum(text: str, arrays: dict[str, Array]) -> str:
    """A digest of a document and its arrays."""
    digest = xxh3_128(text.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(_bytes_of(array))
    return digest.hexdigest()
