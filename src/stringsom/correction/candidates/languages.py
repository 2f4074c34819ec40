"""Word frequencies for a language, from the package wordfreq."""

import numpy as np

from stringsom.errors import InputError, InputTypeError, import_extra
from stringsom.runtime.arrays import Array


def languages() -> list[str]:
    """The codes of the languages that have word frequencies. It needs the extra `languages`."""
    return sorted(import_extra("wordfreq", "languages").available_languages())


def code_of(language: str) -> str:
    """The code under which a language is known, without any region: "pt" for "pt-BR"."""
    if not isinstance(language, str):
        raise InputTypeError(f"the language must be a code such as 'en', not {language!r}")
    code = language.lower().replace("_", "-").partition("-")[0]
    code = _LISTED_AS.get(code, code)
    if code not in (known := languages()):
        raise InputError(f"unknown language {language!r}; the known codes are {', '.join(known)}")
    return code


def word_frequencies(code: str) -> tuple[list[str], Array]:
    """The words of a language, commonest first, and the share of each in running text."""
    bands = import_extra("wordfreq", "languages").get_frequency_list(code)
    shares = 10 ** (-np.arange(len(bands)) / 100)  # The bands are a centibel apart.
    return [word for band in bands for word in band], shares.repeat(list(map(len, bands)))


_LISTED_AS = {"bs": "sh", "hr": "sh", "sr": "sh", "no": "nb", "tl": "fil"}
