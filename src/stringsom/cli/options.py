"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

Model = Annotated[Path, Parameter(help="A saved model.")]
Data = Annotated[
    str,
    Parameter(
        help="A table (TSV, CSV, xlsx), JSON Lines, FASTA, FASTQ or one string a line; "
        "compressed or not; - is standard input.",
        allow_leading_hyphen=False,
    ),
]
Output = Annotated[Path, Parameter(name=["--output", "-o"], help="Where to save the result.")]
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
