"""The built-in data set: 22 Finnish commands, spoken by synthetic voices."""

from pathlib import Path
from typing import NamedTuple

from stringsom.formats.lexicons.pronunciations import Phones, read_lexicon
from stringsom.formats.tables.dataset import Dataset, read_dataset
from stringsom.formats.tables.layout import Layout

DATA_FOLDER = Path(__file__).with_name("data")


class FinnishCommands(NamedTuple):
    """880 training strings, 880 test strings, and one conventional pronunciation of each word."""

    train: Dataset
    test: Dataset
    dictionary: dict[str, list[Phones]]


def finnish_commands() -> FinnishCommands:
    """What pocketsphinx hears when 20 espeak-ng voices say Kohonen and Somervuo's 22 commands.

    The voices are synthetic, and the same ones speak in both parts. Each string is a tuple of
    English phones, its label is the word, and its group is the voice.

    >>> commands = finnish_commands()
    >>> len(commands.train.strings), commands.train.labels[0], commands.dictionary["seis"]
    (880, 'käy', [('S', 'EY', 'S')])
    """
    layout = Layout(strings="phones", labels="word", groups="voice", symbols="tokens")
    return FinnishCommands(
        read_dataset(DATA_FOLDER / "finnish-train.tsv", layout),
        read_dataset(DATA_FOLDER / "finnish-test.tsv", layout),
        read_lexicon(DATA_FOLDER / "finnish.dict"),
    )
