"""Word frequencies for a language, from the package wordfreq."""

from importlib.metadata import distributions

import numpy as np

from stringsom.errors import InputError, InputTypeError, import_extra
from stringsom.runtime.arrays import Array

_LISTED_AS = {"bs": "sh", "hr": "sh", "sr": "sh", "no": "nb", "tl": "fil"}


def code_of(language: str) -> str:
    """The code under which a language would be known, without any region: "pt" for "pt-BR"."""
    if not isinstance(language, str):
        raise InputTypeError(f"the language must be a code such as 'en', not {language!r}")
    code = language.lower().replace("_", "-").partition("-")[0]
    return _LISTED_AS.get(code, code)


def word_frequencies(code: str) -> tuple[list[str], Array]:
    """The words of a language, commonest first, and the share of each in running text."""
    wordfreq = import_extra("wordfreq", "languages")
    if code not in (known := sorted(wordfreq.available_languages())):
        raise InputError(f"unknown language {code!r}; the known codes are {', '.join(known)}")
    bands = wordfreq.get_frequency_list(code)
    shares = 10 ** (-np.arange(len(bands)) / 100)  # The bands are a centibel apart.
    return [word for band in bands for word in band], shares.repeat(list(map(len, bands)))


def edition_of_frequencies() -> str:
    """The version of wordfreq, if it is installed. Importing it would take a fifth of a second."""
    return next((package.version for package in distributions(name="wordfreq")), "")
