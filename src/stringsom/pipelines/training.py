"""The recognizer that suits a data set, trained on it."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from stringsom.errors import InputError
from stringsom.formats.lexicons.pronunciations import Phones, adapt_lexicon
from stringsom.formats.tables.dataset import Dataset
from stringsom.recognition.lvq import StringLVQ
from stringsom.storage.atomic import PathLike

if TYPE_CHECKING:
    from stringsom.audio.recognizer import VoiceRecognizer


def train_recognizer(
    data: Dataset,
    for_strings: StringLVQ | None = None,
    lexicon: Mapping[str, list[Phones]] | None = None,
    encoder: PathLike | None = None,
) -> "StringLVQ | VoiceRecognizer":
    """Train as ``stringsom train`` does. The model remembers the columns of `data`.

    Strings train `for_strings`. Recordings, which ``Layout(recordings="keep")`` reads as paths,
    train a `VoiceRecognizer` with its seed and its jobs, and with `encoder`.

    >>> train_recognizer(Dataset(["AP", "GO"], ["up", "go"])).predict(["KO"]).tolist()
    ['go']
    """
    model: StringLVQ | VoiceRecognizer = StringLVQ() if for_strings is None else for_strings
    like = data.strings or ["" if data.layout.symbols == "chars" else ()]
    if data.strings and isinstance(data.strings[0], Path):
        from stringsom.audio import recognizer
        from stringsom.audio.word_decoder import PHONES

        model = recognizer.VoiceRecognizer(
            encoder, random_state=model.random_state, n_jobs=model.n_jobs
        )
        like = [tuple(PHONES)]
    elif encoder:
        raise InputError("an encoder needs recordings")
    if lexicon:
        model.dictionary = adapt_lexicon(lexicon, data.labels or (), like)
    model.fit(data.strings, data.labels, data.weights, data.groups)
    data.layout.remember(model)
    return model
