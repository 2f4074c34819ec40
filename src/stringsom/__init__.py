"""Medians, self-organizing maps, recognizers and language models for noisy strings.

The public names are listed in ``__init__.pyi``. Each is imported when it is first used.
"""

from typing import Any

import lazy_loader

from stringsom.runtime.notebooks import Displayable as _Displayable

_import, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_Displayable.render_html = lambda model: _import("plots").notebook_html(model)


def __getattr__(name: str) -> Any:
    value = globals()[name] = _import(name)  # Kept, as loops over `ss.distance` look it up often.
    return value
