"""stringsom predict"""

from typing import Annotated

from cyclopts import Parameter

from stringsom.cli import options
from stringsom.cli.scheduler import dask_cluster
from stringsom.errors import InputError


def predict(
    model: options.Model,
    /,
    *data: options.DataOrAudio,
    output: options.TableOutput = None,
    strings: options.Strings = None,
    symbols: options.Symbols = None,
    top: Annotated[int, Parameter(name=["--top", "-k"])] = 1,
    min_confidence: options.Reject = 0.0,
    explain: bool = False,
    jobs: options.Jobs = -1,
    encoding: options.Encoding = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Print the input's columns with a prediction and a confidence, or with a place on a map.

    The confidence is the probability that the prediction is right, allowing for input of no known
    class.

    Parameters
    ----------
    top
        How many of the likeliest labels to give.
    explain
        Add the winning prototype and the alignment with it; for a recording, also its phones.
    """
    from stringsom.cli import inputs
    from stringsom.pipelines.inference import BestMatchingUnits, TopLabels, write_predictions

    trained = inputs.load_model(model, inputs.RECOGNIZER, inputs.MAP, for_use=True)
    trained.n_jobs = jobs
    is_map = inputs.kind_of(trained) == inputs.MAP
    if is_map and (top != 1 or min_confidence or explain):
        raise InputError(
            "--top, --min-confidence and --explain need a recognizer; "
            f"make one from this map with: stringsom train DATA --from {model}"
        )
    predictor = (
        BestMatchingUnits(trained) if is_map else TopLabels(trained, top, min_confidence, explain)
    )
    layout = inputs.remembered(trained, "strings").override(symbols, strings=strings)
    with dask_cluster(scheduler), inputs.open_data(data, layout, trained, encoding, jobs) as reader:
        write_predictions(reader, predictor, output)
