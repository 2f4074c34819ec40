"""``stringsom info``: what a saved model is, and its map in text."""

import sys

from stringsom.cli.options import Model

_WIDTH_OFF_A_TERMINAL = 120


def info(model: Model, /) -> None:
    """Describe a saved model, and draw its map as text."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from stringsom.cli.inputs import of_strings
    from stringsom.formats.tables.layout import Layout
    from stringsom.plots.spelling import visible
    from stringsom.plots.summary import describe
    from stringsom.plots.terminal_map import text_map
    from stringsom.storage.model_file import load

    loaded = load(model)
    facts = describe(loaded)
    if columns := Layout.of(loaded).columns:
        facts["columns"] = ", ".join(f"--{role} {visible(name)}" for role, name in columns.items())
    table = Table.grid(padding=(0, 2))
    for name, value in facts.items():
        table.add_row(Text(name, "dim"), Text(value, overflow="fold"))
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_OFF_A_TERMINAL)
    drawing = text_map(of_strings(loaded), console.width)
    with console.capture() as captured:
        console.print(table, *(["", drawing] if drawing else []), sep="\n")
    sys.stdout.write(captured.get())
