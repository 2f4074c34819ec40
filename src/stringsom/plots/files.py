"""Write a model's figure or page to a file."""

from pathlib import Path
from typing import Any


from stringsom.errors import check_choice
from stringsom.plots import projection, sheet, unit_maps
from stringsom.storage.atomic import PathLike, atomic_write, check_writable
from stringsom.symbols.packing import Strings


def save(
    model: Any,
    path: PathLike,
    kind: str | None = None,
    strings: Strings | None = None,
    labels: Any = None,
) -> None:
    """Write a picture of a model."""
    suffix = Path(path).suffix.lower()
    check_choice(suffix, (".png", ".svg", ".pdf"), "the ending of the file's name")
    check_writable(path)
    ax = sheet.blank_axes()
    if kind == "sammon":
        projection.sammon(model if strings is None else strings, labels, model.metric_, ax=ax)
    elif kind in ("hits", "class_shares", "clusters"):
        getattr(unit_maps, kind)(model, ax=ax)
    else:
        unit_maps.u_matrix(model, ax=ax)
    with atomic_write(path) as stream:
        sheet.write(ax, stream, suffix[1:])
