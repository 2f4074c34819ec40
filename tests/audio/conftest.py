import pytest
from voices import RATE, takes

import stringsom as ss


@pytest.fixture(scope="session", autouse=True)
def _audio_extra():
    for module in ("kaldi_native_fbank", "pocketsphinx", "soundfile", "soxr"):
        pytest.importorskip(module)


@pytest.fixture(scope="session")
def model():
    return ss.VoiceRecognizer(rate=RATE, n_jobs=1).fit(*takes(range(3)))
