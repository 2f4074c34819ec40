"""Messages, and tables for people to read."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence


def say(message: str) -> None:
    """Write a message to standard error."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table to standard output, with its numbers aligned to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[printable(str(value)) for value in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, name in enumerate(header):
        is_numeric = all(row[column].strip("-+.,%0123456789") == "" for row in cells)
        table.add_column(Text(name), justify="right" if is_numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() else 200)
    with console.capture() as captured:
        console.print(Text(title, style="bold"), table, "", sep="\n")
    sys.stdout.write(captured.get())


def printable(text: str) -> str:
    """`text` with control characters spelled out, which a terminal would obey."""
    return "".join(
        char if unicodedata.category(char) != "Cc" else repr(char)[1:-1] for char in text
    )
