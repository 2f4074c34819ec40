"""stringsom export"""

import sys
from typing import Literal

from stringsom.cli import options
from stringsom.cli.terminal import say


def export(
    model: options.Model,
    /,
    *,
    format: Literal["cmudict", "kaldi", "lexiconp", "mfa", "pls"] = "cmudict",
    output: options.Output | None = None,
    language: str = "und",
) -> None:
    """Print the pronunciation dictionary of a recognizer or a labelled map.

    It has every entry of the dictionary that training was given, and the variants that earned a
    place: by helping pocketsphinx on the recordings, or else by the support of the samples.

    Parameters
    ----------
    format
        cmudict is also pocketsphinx's; kaldi is lexicon.txt and lexiconp is lexiconp.txt; mfa is
        the Montreal Forced Aligner's; pls is the W3C's XML.
    language
        The language tag for pls, such as fi or en-US.
    """
    from stringsom.cli import inputs
    from stringsom.formats.lexicons.writing import (
        format_lexicon,
        pronunciations_of,
        write_lexicon,
    )

    trained = inputs.load_model(model, inputs.RECOGNIZER, inputs.MAP)
    pronunciations = pronunciations_of(trained)
    if lacking := [str(word) for word in trained.classes_.tolist() if word not in pronunciations]:
        say(f"Left out, having no pronunciation: {', '.join(lacking)}.")
    if output:
        write_lexicon(pronunciations, output, format, language)
    else:
        sys.stdout.write(format_lexicon(pronunciations, format, language))
