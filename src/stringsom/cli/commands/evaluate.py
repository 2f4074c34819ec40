"""stringsom evaluate"""

import json
from pathlib import Path
from typing import Any

from stringsom.cli import options
from stringsom.cli.terminal import print_table, say
from stringsom.errors import InputError

_FOLDS = 5
_CONFUSIONS_SHOWN = 15
_MEASURES = {
    "samples": ("Strings", ","),
    "errors": ("Errors", ","),
    "error_rate": ("Error rate", ".2%"),
    "rejection_rate": ("Rejected", ".2%"),
    "accepted_error_rate": ("Error rate of the accepted", ".2%"),
    "calibration_error": ("Gap between confidence and accuracy", ".2%"),
    "quantization_error": ("Quantization error", ".3f"),
    "topographic_error": ("Topographic error", ".2%"),
}


def evaluate(
    model: options.Model,
    /,
    *data: options.DataOrAudio,
    output: options.TableOutput = None,
    strings: options.Strings = None,
    labels: options.Labels = None,
    weights: options.Weights = None,
    groups: options.Column = None,
    symbols: options.Symbols = None,
    folds: int | None = None,
    dictionary: Path | None = None,
    min_confidence: options.Reject = 0.0,
    as_json: options.Json = False,
    seed: options.Seed | None = None,
    jobs: options.Jobs = -1,
    encoding: options.Encoding = None,
) -> None:
    """Count a model's errors and confusions on labelled strings.

    Parameters
    ----------
    output
        Write every confusion to this .tsv, .csv or .xlsx file.
    groups
        Cross-validate: train afresh with the model's settings, and test on unseen groups.
    folds
        Cross-validate in this many folds; 5 with --groups.
    dictionary
        A conventional pronunciation dictionary to show beside the model.
    seed
        The seed for cross-validation; the model's own by default.
    """
    from stringsom.cli import inputs
    from stringsom.formats.tables.writing import write_table
    from stringsom.pipelines.evaluation import as_classes, evaluation_report

    trained = inputs.load_model(model, inputs.RECOGNIZER, inputs.MAP).set_params(n_jobs=jobs)
    is_map, is_crossed = inputs.kind_of(trained) == inputs.MAP, (groups, folds) != (None, None)
    if is_map and (is_crossed or min_confidence or dictionary):
        raise InputError("--groups, --folds, --dictionary and --min-confidence need a recognizer")
    lexicon = inputs.load_lexicon(dictionary, encoding) if dictionary else None
    layout = inputs.remembered(trained, "strings", "labels", "weights").override(
        symbols, strings=strings, labels=labels, weights=weights, groups=groups
    )
    dataset = inputs.read_data(data, layout, trained, encoding, jobs, needs_labels=not is_map)

    if is_crossed:
        trained.random_state = trained.random_state if seed is None else seed
        folds = _FOLDS if folds is None else folds
    elif not is_map:
        classes = as_classes(dataset.labels or [], trained.classes_)
        if unknown := set(classes).difference(trained.classes_.tolist()):
            say(f"Labels that the model lacks count as errors: {', '.join(sorted(unknown)[:10])}.")
    report = evaluation_report(
        trained, dataset, folds=folds, min_confidence=min_confidence, lexicon=lexicon
    )
    if output:
        header = ["label", "prediction", "count"]
        columns = [[str(row[name]) for row in report.get("confusions", ())] for name in header]
        write_table(header, [columns], output, ["count"])
    if as_json:
        print(json.dumps(report, ensure_ascii=False, indent=2))
    else:
        _print_report(report)


def _print_report(report: dict[str, Any]) -> None:
    columns = {"Model": report}
    if "conventional" in report:
        columns["Conventional dictionary"] = report["conventional"]
    rows = [
        [name, *(format(each[key], style) if key in each else "" for each in columns.values())]
        for key, (name, style) in _MEASURES.items()
        if key in report
    ]
    folds = report.get("fold_error_rates", ())
    rows += [
        [f"Error rate in fold {number}", f"{rate:.2%}", ""][: len(columns) + 1]
        for number, rate in enumerate(folds, 1)
    ]
    print_table("Cross-validation" if folds else "Evaluation", ["", *columns], rows)
    if confusions := report.get("confusions"):
        commonest = [list(confusion.values()) for confusion in confusions[:_CONFUSIONS_SHOWN]]
        print_table("Commonest confusions", ["Label", "Prediction", "Count"], commonest)
