"""How Jupyter shows a model. The page is drawn by a higher layer, which the package plugs in."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayable:
    """Shown in a notebook as its page, if it has one."""

    render_html: ClassVar[Callable[[Any], str | None]]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        page = Displayable.render_html(self)
        return {"text/plain": repr(self), **({"text/html": page} if page else {})}
