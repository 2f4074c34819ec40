"""A matrix of substitution costs, as R's ``write.csv`` saves that of TraMineR."""

import numpy as np

from stringsom.errors import FormatError, InputError
from stringsom.formats.tables.header import UNNAMED
from stringsom.formats.tables.layout import Layout
from stringsom.formats.tables.opening import read_table
from stringsom.formats.tables.rows import Record, Table, name_key, tidy
from stringsom.formats.tables.weights import parse_weights
from stringsom.formats.text import Source, open_input
from stringsom.metrics.weighted import WeightedLevenshtein

_INDEL = "indel"
_ARROW = "->"  # TraMineR puts it after the name of each state.


def read_costs(source: Source, encoding: str | None = None) -> WeightedLevenshtein:
    """Read a table with a row and a column for each state, and the states in its first column.

    A further column, ``indel``, may give each state's cost of insertion and deletion.
    """
    with open_input(source, encoding) as file:
        header, rows = _cells(read_table(file, Layout(), exact=True))
    states = [cells[0] for _, cells in rows]
    places = {name: place for place, name in enumerate(header) if place and name}
    indels = [places.pop(name) for name in list(places) if name_key(name) == _INDEL][:1]
    lacks = [f"{state!r} has no column" for state in states if state not in places]
    lacks += [f"{state!r} has no row" for state in places.keys() - states]
    if lacks or not states:
        problem = lacks[0] if lacks else "it has no rows"
        raise FormatError(f"this is no saved model, nor a matrix of costs: {problem}", file.name)
    wanted = [places[state] for state in states] + indels
    cells = [cells[place] for _, cells in rows for place in wanted]
    costs = parse_weights(cells, [line for line, _ in rows for _ in wanted], file.name, "cost")
    matrix = np.reshape(costs, (len(states), -1))
    indel = matrix[:, -1] if indels else None
    try:
        return WeightedLevenshtein.from_matrix(matrix[:, : len(states)], states, indel)
    except InputError as error:
        raise FormatError(str(error), file.name) from error


def _cells(table: Table) -> tuple[list[str], list[Record]]:
    """The header and the rows, without arrows."""
    rows = [
        (line, [cell.removesuffix(_ARROW) for cell in tidy(cells)])
        for columns, lines in table.chunks
        for line, *cells in zip(lines, *columns, strict=True)
    ]
    header = [name.removesuffix(_ARROW) for name in table.header]
    if len(rows) > 1 and all(map(UNNAMED.fullmatch, header)):  # Numbered states look like data.
        _, header = rows.pop(0)
    lacks_corner = rows and header[0] == rows[0][1][0]  # As from R's write.table.
    return ["", *header[:-1]] if lacks_corner else header, rows
