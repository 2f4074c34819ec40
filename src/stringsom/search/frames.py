"""The little that is needed of pandas, Polars and Arrow. Each is imported only when it is used."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np

from stringsom.errors import InputTypeError, MissingExtraError
from stringsom.runtime.arrays import Array
from stringsom.symbols.columns import as_list, is_missing


class Frames:
    """Tables of one library. This class makes plain ones: a dict of lists."""

    def names(self, table: Any) -> list[Any]:
        """The names of a table's columns."""
        return list(table)

    def take(self, column: Any, rows: Array) -> Any:
        """Some values of any column, with a missing value for each row that is -1."""
        values = as_list(column, "a column")
        return [None if row < 0 else values[row] for row in rows.tolist()]

    def table(self, columns: dict[Any, Any]) -> Any:
        """A table of columns that `take` made."""
        return columns


class _Library(Frames):
    module_name: str

    def __init__(self) -> None:
        try:
            self.module = import_module(self.module_name)
        except ImportError as error:
            message = f"this needs {self.module_name}: run pip install {self.module_name}"
            raise MissingExtraError(message) from error


class Pandas(_Library):
    """pandas' DataFrame."""

    module_name = "pandas"

    def take(self, column: Any, rows: Array) -> Any:
        values = self.module.Series(_readable(column, self.module.Series))
        is_numpy = isinstance(values.dtype, np.dtype)
        if is_numpy and values.dtype.kind in "biu" and (rows < 0).any():
            values = values.convert_dtypes()  # As floats, large keys would lose digits.
        return values.array.take(rows, allow_fill=True)

    def table(self, columns: dict[Any, Any]) -> Any:
        return self.module.DataFrame(columns)


class Polars(_Library):
    """Polars' DataFrame."""

    module_name = "polars"

    def names(self, table: Any) -> list[Any]:
        return list(table.columns)

    def take(self, column: Any, rows: Array) -> Any:
        series = self.module.Series
        return series(_readable(column, series)).gather(series(rows).replace(-1, None))

    def table(self, columns: dict[Any, Any]) -> Any:
        return self.module.DataFrame(columns)


class Arrow(_Library):
    """PyArrow's Table."""

    module_name = "pyarrow"

    def names(self, table: Any) -> list[Any]:
        return list(table.column_names)

    def take(self, column: Any, rows: Array) -> Any:
        arrow = self.module
        if not isinstance(column, arrow.ChunkedArray):
            column = arrow.array(_readable(column, arrow.Array))
        return column.take(arrow.array(rows, mask=rows < 0))

    def table(self, columns: dict[Any, Any]) -> Any:
        return self.module.table(columns)


def frames_of(table: Any, name: str) -> Frames:
    """The library that `table` comes from."""
    if isinstance(table, Mapping):
        return Frames()
    packages = {base.__module__.partition(".")[0] for base in type(table).__mro__}
    is_table = hasattr(table, "shape") and len(table.shape) == 2
    for library in (Pandas, Polars, Arrow):
        if is_table and library.module_name in packages:
            return library()
    raise InputTypeError(
        f"{name} must be a pandas or Polars DataFrame, an Arrow table or a dict of columns, "
        f"not {type(table).__name__}"
    )


def _readable(column: Any, native: type) -> Any:
    """The column itself if a library understands it, or else a list with None for missing."""
    if isinstance(column, native) or (isinstance(column, np.ndarray) and column.dtype != object):
        return column
    return [None if is_missing(value) else value for value in as_list(column, "a column")]
