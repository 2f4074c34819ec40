"""The decorator for Numba kernels, with a disk cache that is safe to rely on.

Numba's own cache has three gaps. It misses changes in the files that a kernel calls into, it fails
where no folder is writable, and two processes that compile different signatures at once can claim
the same data file. Naming each cache file after everything that its code depends on closes the
first and the last.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.runtime import rtsys
from xxhash import xxh3_64_hexdigest

from stringsom.runtime.progress import announce_compiling

F = TypeVar("F", bound=Callable[..., Any])

_SOURCE_ROOT = Path(__file__).parents[2]
# No kernel uses anything from the errors or from storage, so their changes recompile nothing.
_IMPORT = re.compile(
    rb"^from (stringsom(?!\.errors|\.storage)[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE
)


def kernel(function: F) -> F:
    """Compile `function` on first use, to run without the GIL, and keep the result on disk."""
    return _cached(function, allocates=True)


def leaf(function: F) -> F:
    """A kernel that allocates nothing, and so spends no time on counting references to arrays."""
    return _cached(function)


def inline_leaf(function: F) -> F:
    """A leaf that LLVM merges into its callers. For one that takes many arrays and is called often.

    A call passes seven words or more for each array. Unlike `inline`, this is compiled only once.
    """
    return _cached(function, is_merged=True)


def inline(function: F) -> F:
    """Compile `function` into each kernel that calls it. For the helpers of inner loops."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


def _cached(function: F, allocates: bool = False, is_merged: bool = False) -> F:
    options = {"_nrt": allocates, "forceinline": is_merged}  # Unless set, the caller's would apply.
    compile_lazily = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    dispatcher = compile_lazily(function)
    dispatcher._cache = _KernelCache(function)
    # Called from a kernel with a constant, it would be compiled again for that very value.
    template_for = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, keywords: template_for(
        tuple(map(numba.types.unliteral, arguments)), keywords
    )
    return cast(F, dispatcher)


class _KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._sources = digest_with_imports(Path(function.__code__.co_filename))

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = None
        # Numba's own way first imports its whole compiler and SciPy, which only compiling needs.
        rtsys.initialize(context)
        with suppress(RuntimeError, OSError):  # RuntimeError: no folder is writable
            compiled = self._entry(signature, context.codegen())._load_overload(signature, context)
        if compiled is None:
            announce_compiling()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(RuntimeError, OSError):
            self._entry(signature, compiled.codegen).save_overload(signature, compiled)

    def _entry(self, signature: Any, codegen: Any) -> Any:
        entry = FunctionCache(self._function)
        key = (signature, codegen.magic_tuple(), numba.config.BOUNDSCHECK, numba.__version__)
        name = f"{entry._impl.filename_base}.{xxh3_64_hexdigest(f'{key}{self._sources}'.encode())}"
        entry._cache_file = IndexDataCacheFile(entry.cache_path, name, self._sources)
        return entry


@cache
def digest_with_imports(path: Path) -> str:
    """A digest of a source file and of all the package's files that it imports, at any depth."""
    digests: dict[Path, str] = {}
    pending = [path]
    while pending:
        current = pending.pop()
        if current not in digests:
            digests[current], imported = _read_source(current)
            pending += imported
    return xxh3_64_hexdigest("".join(sorted(digests.values())).encode())


@cache
def _read_source(path: Path) -> tuple[str, list[Path]]:
    source = path.read_bytes() if path.is_file() else b""
    imported = []
    for module, names in _IMPORT.findall(source):
        place = _SOURCE_ROOT.joinpath(*module.decode().split("."))
        if place.is_dir():
            imported += [place / f"{name}.py" for name in re.findall(r"\w+", names.decode())]
        else:
            imported.append(place.with_suffix(".py"))
    return xxh3_64_hexdigest(source), imported
