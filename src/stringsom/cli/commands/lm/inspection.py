"""The commands that show what a language model has learned."""

from stringsom.cli.commands.lm.files import (
    Text,
    load_model,
    read_lines,
)
from stringsom.cli.options import Encoding, Model, Output
from stringsom.cli.terminal import printable
from stringsom.storage.atomic import check_writable


def rules(model: Model, /, *, top: int = 20) -> None:
    """List the commonest rules that each map learned.

    Parameters
    ----------
    top
        How many to list for each map.
    """
    from stringsom.formats.tables.writing import write_table

    rows = [
        (name, f"{rule.share:.4f}", str(rule.unit), rule.text, rule.detail)
        for name, found in load_model(model).maps_.items()
        for rule in found.top_rules(top)
    ]
    write_table(("map", "share", "unit", "rule", "example"), [list(zip(*rows, strict=True))])


def parse(model: Model, text: Text, /, *, encoding: Encoding = None) -> None:
    """Show the tree that the chart finds for each sentence."""
    loaded = load_model(model)
    for line in read_lines(text, encoding):
        print(*map(printable, str(loaded.parse(line)).splitlines()), "", sep="\n")


def arpa(model: Model, /, *, output: Output) -> None:
    """Write the word n-gram as an ARPA file."""
    from stringsom.formats.corpora.arpa import write_arpa

    check_writable(output, [model])
    write_arpa(load_model(model).ngram_, output)
