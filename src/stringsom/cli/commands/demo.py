"""stringsom demo"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from stringsom.cli import options
from stringsom.cli.terminal import print_table, say
from stringsom.errors import FileError

if TYPE_CHECKING:
    from stringsom.formats.finnish import FinnishCommands
    from stringsom.recognition import StringLVQ

# Kohonen and Somervuo's test errors, on their own recordings of real speakers.
_IN_THE_PAPER = {
    "Conventional dictionary": "6.1%",
    "Mean-SOM": "5.1%",
    "Mean-SOM after LVQ": "3.4%",
    "Median-SOM": "4.4%",
    "Median-SOM after LVQ": "3.8%",
}


def demo(
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"], metavar="DIR")] = Path(
        "stringsom-demo"
    ),
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
) -> None:
    """Repeat Kohonen and Somervuo's experiment on 22 Finnish commands, and draw the map.

    Parameters
    ----------
    output
        The folder for the data, the models and the pictures.
    """
    from stringsom import plots
    from stringsom.formats.finnish import DATA_FOLDER, finnish_commands
    from stringsom.maps.string_som import StringSOM
    from stringsom.recognition import evaluate

    try:
        output.mkdir(parents=True, exist_ok=True)
        for path in DATA_FOLDER.iterdir():
            shutil.copyfile(path, output / path.name)
    except OSError as error:
        raise FileError(f"cannot write in {output}: {error.strerror or error}") from None
    commands = finnish_commands()
    train, test = commands.train, commands.test
    say(
        "Twenty synthetic voices (espeak-ng) say 22 Finnish commands, and pocketsphinx hears them "
        f"as English phones: {len(train.strings)} strings to train on, {len(test.strings)} to test."
    )
    rows = []
    for name, model in _recognizers(commands, seed, jobs):
        rates = (evaluate(model, part.strings, part.labels).error_rate for part in (train, test))
        errors = [f"{rate:.1%}" for rate in rates]
        rows.append([name, len(model.prototypes_), *errors, _IN_THE_PAPER.get(name, "")])
    header = ["Recognizer", "Entries", "Training", "Test", "Test in the paper"]
    print_table("Word errors", header, rows)

    som = StringSOM(random_state=seed, n_jobs=jobs).fit(train.strings, train.labels)
    for name, trained in {"commands.som": model, "map.som": som}.items():
        train.layout.remember(trained)
        trained.save(output / name)
    plots.save(som, output / "map.png")
    plots.save(som, output / "sammon.png", "sammon", train.strings, train.labels)
    plots.save(
        som, output / "map.html", None, train.strings, train.labels, data_name="the training voices"
    )
    say(
        f"The map is in {output / 'map.png'}, and {output / 'map.html'} lets you explore it. Try:\n"
        f"  stringsom predict {output / 'commands.som'} {output / 'finnish-test.tsv'}"
    )


def _recognizers(
    commands: "FinnishCommands", seed: int, jobs: int
) -> Iterator[tuple[str, "StringLVQ"]]:
    """The paper's recognizers, and last the default one."""
    from stringsom.maps.string_som import StringSOM
    from stringsom.recognition import StringLVQ

    samples = commands.train.strings, commands.train.labels
    yield "Conventional dictionary", StringLVQ.from_dictionary(commands.dictionary, jobs)
    for average in ("mean", "median"):
        som = StringSOM((9, 9), average, method="paper", random_state=seed, n_jobs=jobs)
        som.fit(*samples)
        for suffix, rounds in (("", 0), (" after LVQ", None)):
            model = StringLVQ("paper", som=som, rounds=rounds, random_state=seed, n_jobs=jobs)
            yield f"{average.title()}-SOM{suffix}", model.fit(*samples)
    yield "Learned costs (the default)", StringLVQ(random_state=seed, n_jobs=jobs).fit(*samples)
