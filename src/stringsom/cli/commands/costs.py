"""stringsom costs"""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from stringsom.cli import options
from stringsom.cli.terminal import say
from stringsom.errors import InputError

if TYPE_CHECKING:
    from stringsom.formats.tables.dataset import Dataset
    from stringsom.hmm.edit_model import EditModel


def costs(
    source: str,
    /,
    *,
    output: options.Output | None = None,
    strings: options.Strings = None,
    references: options.Column = None,
    labels: options.Labels = None,
    groups: options.Column = None,
    weights: options.Weights = None,
    symbols: options.Symbols = None,
    top: Annotated[int, Parameter(name=["--top", "-k"])] = 20,
    jobs: options.Jobs = -1,
    encoding: options.Encoding = None,
) -> None:
    """Learn edit costs for --metric, or open a model's, and print the commonest errors.

    Parameters
    ----------
    source
        A table to learn from, with --references, --labels or --groups; or a saved model.
    output
        Where to save the costs or, with a name in .tsv, .csv or .xlsx, the table of errors.
    references
        The column of what each string should have been.
    groups
        The column that says which strings are copies of one unknown original.
    top
        How many errors to print.
    """
    from stringsom.cli import inputs
    from stringsom.formats.tables.layout import Layout
    from stringsom.formats.tables.writing import is_table_name, write_table
    from stringsom.hmm.edit_model import EditModel

    teachers = len(list(filter(None, [references, labels, groups])))
    if teachers > 1 or (not teachers and not _is_model(source)):
        raise InputError("to learn costs, give one of --references, --labels and --groups")
    if teachers:
        layout = Layout(strings, labels, weights, groups, references, symbols)
        model = _learn(inputs.read_data([source], layout, None, encoding, jobs), jobs)
    else:
        saved = inputs.load_model(source, inputs.COSTS, inputs.RECOGNIZER, inputs.MAP, inputs.INDEX)
        saved = inputs.of_strings(saved)
        model = getattr(saved, "metric_", None) or getattr(saved, "metric", saved)
        if not isinstance(model, EditModel):
            raise InputError(f"{source} has no learned costs: its metric is {model!r}")
    rows = [
        (str(reference or ""), str(observed or ""), f"{probability:.4g}", f"{count:.1f}")
        for reference, observed, probability, count in model.confusions(top)
    ]
    table = output if output and is_table_name(output) else None
    if output and not table:
        model.save(output)
        say(f"Saved the costs as {output}.")
    header = ("reference", "observed", "probability", "count")
    write_table(header, [list(zip(*rows, strict=True))], table, header[2:])


def _is_model(source: str) -> bool:
    from stringsom.formats.text import MODEL, open_input

    with open_input(source) as file:
        return file.binary_kind == MODEL


def _learn(data: "Dataset", jobs: int) -> "EditModel":
    from stringsom.averages.consensus import learn_edit_model
    from stringsom.hmm.edit_model import EditModel

    if data.references:
        return EditModel.from_pairs(data.strings, data.references, data.weights)
    if data.labels:
        from stringsom.recognition import learn_costs

        return learn_costs(data.strings, data.labels, data.weights, jobs)
    clusters = data.by_group().values()
    weights = [members.weights for members in clusters] if data.weights else None
    return learn_edit_model([members.strings for members in clusters], None, jobs, weights=weights)
