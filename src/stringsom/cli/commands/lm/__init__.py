"""The ``stringsom lm`` commands."""

from collections.abc import Callable

from cyclopts import App

from stringsom.cli.commands.lm.inspection import arpa, parse, rules
from stringsom.cli.commands.lm.rescoring import evaluate, rescore, score
from stringsom.cli.commands.lm.training import simulate, train, tune

app = App(name="lm", help="Train language models and rescore a recognizer's hypotheses.")
_COMMANDS: list[Callable[..., None]] = [
    train,
    tune,
    rescore,
    evaluate,
    score,
    simulate,
    rules,
    parse,
    arpa,
]
for position, command in enumerate(_COMMANDS):
    app.command(command, sort_key=position)
