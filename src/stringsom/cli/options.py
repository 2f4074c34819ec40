"""The arguments and options that several commands share."""

import re
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from stringsom.errors import InputError

# Marks for the annotation of a file that is written, as -o is, and of an input that -o may replace
# because it is the same kind of file.
WRITTEN, UPDATED = "written", "updated"

Model = Annotated[Path, Parameter(help="A saved model.")]
_TEXT = (
    "A table (TSV, CSV, xlsx), JSON Lines, FASTA, FASTQ or one string a line; compressed or not; "
    "- is standard input."
)
DataOrAudio = Annotated[
    str, Parameter(help=f"{_TEXT} Or recordings: files, a folder, or a table of their paths.")
]
Output = Annotated[Path, Parameter(name=["--output", "-o"], help="Where to save the result.")]
TableOutput = Annotated[
    Path | None,
    Parameter(name=["--output", "-o"], help="Write the table to this .tsv, .csv or .xlsx file."),
]
Seed = Annotated[
    int,
    Parameter(
        help="The same seed gives the same result.",
        validator=validators.Number(gte=0, lt=2**32),
    ),
]
Jobs = Annotated[int, Parameter(help="Threads to use; -1 is one for each core.")]
Encoding = Annotated[
    str | None, Parameter(help="The encoding of text files that are not UTF-8, such as cp1252.")
]
Scheduler = Annotated[
    str | None, Parameter(help="Run on the Dask cluster at this address.", metavar="ADDRESS")
]
Json = Annotated[bool, Parameter(name="--json", help="Print JSON instead of tables.")]
Symbols = Annotated[
    Literal["chars", "tokens"] | None,
    Parameter(help="Split cells into characters, or at spaces. By default the cells decide."),
]
Strings = Annotated[
    str | None,
    Parameter(
        help="The column of the strings: its name, column_1 and so on, or whole_line. Or a column "
        "for each time step, as in Jul.93:Jun.99, 2:73 or 'month*'.",
        metavar="COLUMN",
    ),
]
Labels = Annotated[str | None, Parameter(help="The column of the labels.", metavar="COLUMN")]
Weights = Annotated[
    str | None, Parameter(help="The column that says how much each row counts.", metavar="COLUMN")
]
Column = Annotated[str | None, Parameter(metavar="COLUMN")]
Metric = Annotated[
    str | None,
    Parameter(
        help="levenshtein (the default), osa, hamming, om, feature, tfidf, relative-levenshtein, "
        "relative-osa, relative-feature, or a file of costs: learned ones, or a matrix.",
        metavar="NAME|FILE",
    ),
]
Average = Annotated[
    Literal["median", "mean"] | None,
    Parameter(help="What a unit's prototype is of its strings; the median by default."),
]
Shape = Annotated[str | None, Parameter(metavar="COLUMNSxROWS")]
Reject = Annotated[
    float,
    Parameter(
        help="Reject predictions below this confidence.", validator=validators.Number(gte=0, lte=1)
    ),
]


def parse_shape(text: str) -> tuple[int, int]:
    """Read a map's shape, such as 13x9."""
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX×*,]\s*(\d{1,9})\s*", text)
    if not sides:
        raise InputError(f"--shape is columns by rows, such as 13x9, not {text!r}")
    return int(sides[1]), int(sides[2])
