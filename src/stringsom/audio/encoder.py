"""Frames from the middle layer of a pretrained speech model (the extra ``neural``).

The last layers of such a model are fitted to its own task and language; the middle ones tell the
sounds of any.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from stringsom.audio import settings
from stringsom.audio.recordings import RATE
from stringsom.audio.spectra import HOP
from stringsom.errors import InputError, import_extra
from stringsom.runtime.arrays import Array

_SAMPLES_A_FRAME = HOP * settings.SPECTRA_A_FRAME


def encode(name: str, samples: Array) -> Array:
    """The frames of samples at `RATE`, of shape (frames, features), by a model's name or folder."""
    extractor, model = load_encoder(name)
    scaled = samples / (np.abs(samples).max() or 1)
    with import_extra("torch", "neural").inference_mode():
        hidden = model(**extractor(scaled, sampling_rate=RATE, return_tensors="pt"))
    # Whisper pads every recording to half a minute.
    return np.asarray(hidden.last_hidden_state[0, : len(samples) // _SAMPLES_A_FRAME].float())


def encode_varied(name: str, samples: Array, count: int) -> Array:
    """The frames of a take and of up to `count` faster and slower copies: (copies, frames, ...)."""
    own = encode(name, samples)
    copies = [own]
    for speed in settings.ENCODER_SPEEDS[:count]:
        frames = encode(name, import_extra("soxr", "audio").resample(samples, speed * RATE, RATE))
        copies.append(frames[np.linspace(0, len(frames) - 1, len(own)).round().astype(int)])
    return np.stack(copies)


@lru_cache(maxsize=1)
def load_encoder(name: str) -> tuple[Any, Any]:
    """A model's feature extractor, and its lower layers. No code of the model's own is run."""
    import_extra("torch", "neural")
    transformers = import_extra("transformers", "neural")
    # Transformers would report each weight of the model's head as unused.
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        extractor = transformers.AutoFeatureExtractor.from_pretrained(name, trust_remote_code=False)
        model = transformers.AutoModel.from_pretrained(name, trust_remote_code=False).float()
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"cannot load the speech encoder {name!r}: {reason}") from error
    finally:
        transformers.logging.set_verbosity(verbosity)
    stack = getattr(model, "encoder", None)
    if getattr(extractor, "sampling_rate", None) != RATE or not hasattr(stack, "layers"):
        raise InputError(f"{name!r} is not a speech model like wav2vec 2.0, HuBERT or Whisper")
    assert stack is not None
    stack.layers = stack.layers[: max(1, round(settings.ENCODER_DEPTH * len(stack.layers)))]
    return extractor, (stack if model.config.is_encoder_decoder else model).eval()
