"""Medians, self-organizing maps, recognizers and language models for noisy strings.

The public names are listed in ``__init__.pyi``. Each is imported when it is first used.
"""

from typing import Any

import lazy_loader

_import, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    value = globals()[name] = _import(name)  # Kept, as loops over `ss.distance` look it up often.
    return value
