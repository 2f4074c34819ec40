"""Keep what takes a while to build from public data, so that the next command starts sooner."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

from platformdirs import user_cache_path

from stringsom.errors import StringSOMError
from stringsom.storage.model_file import Saveable, load

S = TypeVar("S", bound=Saveable)


def cached(name: str, key: str, build: Callable[[], S]) -> S:
    """The part kept under `name` in the user's cache folder, if it was built for the same `key`."""
    path = user_cache_path("stringsom") / name
    if (kept := _kept(path, key)) is not None:
        return cast(S, kept)
    built = build()
    built.metadata["key"] = key
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        built.save(path)
        _kept(path, key)  # So that this run, which is slow anyway, compiles what opening it needs.
    return built


def _kept(path: Path, key: str) -> Saveable | None:
    try:
        part: Saveable = load(path)
    except StringSOMError:
        return None
    return part if part.metadata.get("key") == key else None
