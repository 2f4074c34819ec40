"""stringsom spot"""

from stringsom.cli import options


def spot(
    model: options.Model,
    /,
    *data: options.DataOrAudio,
    output: options.TableOutput = None,
    strings: options.Strings = None,
    symbols: options.Symbols = None,
    min_confidence: options.Reject = 0.5,
    jobs: options.Jobs = -1,
    encoding: options.Encoding = None,
) -> None:
    """Print a row for each of a recognizer's words that is found within a recording or a string.

    The start and the end are seconds in a recording. In a string they count symbols from 0, and
    the end is that of the first symbol after the word.
    """
    from stringsom.cli import inputs
    from stringsom.pipelines.inference import Finds, write_predictions

    trained = inputs.load_model(model, inputs.RECOGNIZER, for_use=True)
    trained.n_jobs = jobs
    layout = inputs.remembered(trained, "strings").override(symbols, strings=strings)
    with inputs.open_data(data, layout, trained, encoding, jobs) as reader:
        write_predictions(reader, Finds(trained, min_confidence), output)
