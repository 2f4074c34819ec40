import numpy as np
import pytest
from voices import RATE, WORDS, say

import stringsom as ss
from stringsom.audio.recordings import as_recording, read_samples

soundfile = pytest.importorskip("soundfile")

SAID = say(WORDS["aiu"], 0)


def read(item, rate=None):
    return read_samples(as_recording(item, rate))


def test_a_format_that_cannot_seek_is_read(tmp_path):
    soundfile.write(tmp_path / "phone.wav", SAID[::2], RATE // 2, "GSM610")
    assert np.corrcoef(read(tmp_path / "phone.wav")[: len(SAID)], SAID)[0, 1] > 0.9


def test_a_flac_that_states_no_length_is_read_whole(tmp_path):
    soundfile.write(tmp_path / "piped.flac", SAID, RATE)
    content = bytearray((tmp_path / "piped.flac").read_bytes())
    content[22:26] = bytes(4)  # The low bits of STREAMINFO's count of samples.
    (tmp_path / "piped.flac").write_bytes(content)
    np.testing.assert_allclose(read(tmp_path / "piped.flac"), SAID, atol=1e-4)


@pytest.mark.parametrize("gains", [(1, 1), (1, -1), (0, 1), (-0.5, 1, 1, 0, -1, 0.2)])
def test_channels_never_cancel(gains):
    for channels in (np.outer(SAID, gains), np.outer(gains, SAID)):
        expected = np.abs(gains).mean() * np.abs(SAID)
        np.testing.assert_allclose(np.abs(read((channels, RATE))), expected, atol=1e-6)


def test_arrays_of_any_type_are_heard_as_their_file_is(tmp_path):
    soundfile.write(tmp_path / "said.wav", SAID, RATE)
    whole = soundfile.read(tmp_path / "said.wav", dtype="int16")[0]
    unsigned = (whole.astype(np.int32) + 2**15).astype(np.uint16)
    heard = ss.transcribe([tmp_path / "said.wav", (whole, RATE), unsigned, whole / 2], rate=RATE)
    assert heard[0]
    assert set(heard) == {heard[0]}
    assert ss.transcribe(np.stack([whole, whole]), rate=RATE) == heard[:2]


def test_a_long_recording_is_resampled_without_seams():
    tone = np.sin(np.arange(300_000) * 2 * np.pi * 440 / 44_100)
    samples = read((tone, 44_100))
    expected = np.sin(np.arange(len(samples)) * 2 * np.pi * 440 / RATE)
    np.testing.assert_allclose(samples[200:-200], expected[200:-200], atol=1e-3)


@pytest.mark.parametrize(
    ("recordings", "rate", "message"),
    [
        ([SAID], None, "needs its sample rate"),
        (SAID, RATE, "put a single recording in a list"),
        ((SAID, RATE), None, "put a single recording in a list"),
        ([SAID], 16, "sample rate is 16"),
        ([SAID * np.nan], RATE, "not numbers"),
        ([("AH", "P")], RATE, "a path or an array"),
        ([None], RATE, "a path or an array"),
    ],
)
def test_what_is_no_list_of_recordings_is_refused(recordings, rate, message):
    with pytest.raises(ss.StringSOMError, match=message):
        ss.transcribe(recordings, rate=rate)
