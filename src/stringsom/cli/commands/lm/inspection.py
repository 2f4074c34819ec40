"""The commands that show what a language model has learned."""

from stringsom.cli.commands.lm.files import (
    Text,
    load_model,
    read_texts,
)
from stringsom.cli.options import Encoding, Model, Output, Strings, TableOutput
from stringsom.cli.terminal import printable


def rules(model: Model, /, *, top: int = 20, output: TableOutput = None) -> None:
    """List the commonest rules that each map learned.

    Parameters
    ----------
    top
        How many to list for each map.
    """
    from stringsom.formats.tables.writing import write_table

    rows = [
        (
            name,
            f"{rule.share:.4f}",
            str(rule.unit),
            rule.text,
            rule.detail,
            ", ".join(rule.examples),
        )
        for name, found in load_model(model).maps_.items()
        for rule in found.top_rules(top)
    ]
    header = "map", "share", "unit", "rule", "example", "words"
    write_table(header, [list(zip(*rows, strict=True))], output, numbers=["share", "unit"])


def parse(
    model: Model, text: Text, /, *, strings: Strings = None, encoding: Encoding = None
) -> None:
    """Show the tree that the chart finds for each sentence."""
    loaded = load_model(model)
    for line in read_texts(text, strings, encoding):
        print(*map(printable, str(loaded.parse(line)).splitlines()), "", sep="\n")


def arpa(model: Model, /, *, output: Output) -> None:
    """Write the word n-gram as an ARPA file."""
    from stringsom.formats.corpora.arpa import write_arpa

    write_arpa(load_model(model).ngram_, output)
