import json
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import stringsom as ss
from stringsom.audio import recordings
from stringsom.formats import audio, transcribe
from stringsom.formats.tables.recordings import find_recordings

pocketsphinx = pytest.importorskip("pocketsphinx")
soundfile = pytest.importorskip("soundfile")
soxr = pytest.importorskip("soxr")

WORDS = ("seis", "vasemmalle", "ylös")


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    """A folder with a subfolder of synthetic takes for each word, and one more take beside it."""
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not installed")
    folder = tmp_path_factory.mktemp("speech") / "takes"
    for word in WORDS:
        (folder / word).mkdir(parents=True)
        (folder / word / "._120.wav").write_text("what macOS leaves behind")
        for tempo in (120, 140, 160):
            speak(word, tempo, folder / word / f"{tempo}.wav")
    speak("vasemmalle", 130, folder.parent / "new.wav")
    return folder


def speak(word, tempo, path):
    subprocess.run(["espeak-ng", "-v", "fi", "-s", str(tempo), "-w", path, word], check=True)


def test_rate_channels_loudness_and_company_hardly_change_what_is_heard(takes, tmp_path):
    original = takes.parent / "new.wav"
    samples, rate = soundfile.read(original)
    stereo = np.outer(soxr.resample(samples, rate, 48_000), [0.1, 0.2])
    soundfile.write(tmp_path / "stereo.flac", stereo, 48_000, "PCM_24")
    first, changed, again = transcribe([original, tmp_path / "stereo.flac", original])
    assert first == again
    assert len(first) > 5
    assert ss.distance(first, changed) <= 2


def test_silent_empty_and_very_short_recordings_are_empty_strings(tmp_path):
    paths = [tmp_path / f"{number}.wav" for number in range(3)]
    for path, samples in zip(paths, [np.zeros(8000), np.zeros(0), np.full(9, 0.5)], strict=True):
        soundfile.write(path, samples, 8000)
    assert transcribe(paths) == [(), (), ()]


def test_what_is_no_recording_or_too_long_is_refused(tmp_path, monkeypatch):
    (tmp_path / "notes.wav").write_text("notes")
    with pytest.raises(ss.FormatError, match=r"notes\.wav: this is not a WAV"):
        transcribe([tmp_path / "notes.wav"])
    monkeypatch.setattr(recordings, "MAX_SECONDS", 1)
    soundfile.write(tmp_path / "long.wav", np.zeros(24_000), 8000)
    with pytest.raises(ss.LimitError, match=r"long\.wav"):
        transcribe([tmp_path / "long.wav"])


def test_linked_folders_are_followed_once(tmp_path):
    for folder in ("takes", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "elsewhere" / "1.WAV").touch()
    (tmp_path / "takes" / "up").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "takes" / "again").symlink_to(tmp_path / "takes")
    assert find_recordings(tmp_path / "takes") == [tmp_path / "takes" / "up" / "1.WAV"]


def test_commands_are_learned_from_a_folder_or_a_column_of_paths(run, takes):
    heard = run(f"transcribe {takes}")
    assert heard.column("word") == [word for word in WORDS for _ in range(3)]
    table = takes.parent / "takes.csv"
    rows = [f"{Path(row['path']).relative_to(takes.parent)},{row['word']}\n" for row in heard.rows]
    table.write_text("".join(["file,said\n", *rows]), encoding="utf-8")
    for data in (takes, f"{table} --strings file --labels said"):
        assert run(f"train {data} -o words.som").status == 0
        result = run(f"predict words.som {takes.parent / 'new.wav'}")
        assert result.column("prediction") == ["vasemmalle"]
    assert run(f"predict words.som {table} --explain").column("phones") == heard.column("phones")
    assert json.loads(run(f"evaluate words.som {takes} --json").out)["error_rate"] == 0
    assert json.loads(run(f"evaluate words.som {takes} --json --folds 2").out)["samples"] == 9
    assert "conventional" in run(f"evaluate words.som {takes} --json --dictionary @dict").out
    assert "voice recognizer" in run("info words.som").out
    assert "vasemmalle " in run("export words.som").out
    assert "listens to recordings" in run("predict words.som @test").err
    for options in (f"--of {takes.parent / 'new.wav'}", f"--kind confusion --data {takes}"):
        assert run(f"plot words.som -o figure.svg {options}").status == 0
        assert "vasemmalle" in Path("figure.svg").read_text(encoding="utf-8")

    parts = [soundfile.read(takes / word / "140.wav") for word in WORDS]
    soundfile.write("all.wav", np.concatenate([samples for samples, _ in parts]), parts[0][1])
    soundfile.write("none.wav", np.zeros(100), 8000)
    found = run("spot words.som none.wav all.wav")
    assert list(found.rows[0]) == ["path", "start", "end", "prediction", "confidence"]
    assert found.column("prediction") == list(WORDS)


def test_recordings_can_still_be_learned_and_searched_by_their_phones(run, takes):
    assert "reference strings" in run(f"train {takes} --symbols tokens -o words.som").err
    assert list(run(f"predict words.som {takes}").rows[0])[:3] == ["path", "word", "phones"]
    assert "--encoder needs" in run(f"train {takes} --rounds 2 --encoder x -o words.som").err
    (row,) = run(f"spot @lvq {takes.parent / 'new.wav'}").rows
    assert row["prediction"] == "vasemmalle"
    assert 0 <= int(row["start"]) < int(row["end"]) <= len(row["phones"].split())


def test_pocketsphinx_decodes_a_recording_with_an_exported_dictionary(run, takes):
    assert run("export @lvq --format cmudict -o learned.dict").status == 0
    words = " | ".join(ss.formats.read_lexicon("learned.dict"))
    Path("words.gram").write_text(f"#JSGF V1.0;\ngrammar g;\npublic <word> = {words};\n", "utf-8")
    decoder = pocketsphinx.Decoder(dict="learned.dict", jsgf="words.gram", loglevel="FATAL")
    decoder.start_utt()
    decoder.process_raw(audio.read_recording(takes.parent / "new.wav").tobytes(), full_utt=True)
    decoder.end_utt()
    assert decoder.lookup_word("vasemmalle(2)")
    assert decoder.hyp().hypstr == "vasemmalle"


def test_real_recordings_are_heard_much_as_in_the_shared_table(data_dir):
    layout = ss.formats.Layout("phones", "word", groups="speaker")
    table = ss.formats.read_dataset(data_dir / "speech" / "english-phones.tsv", layout)
    listed = defaultdict(list)
    for word, speaker, phones in zip(table.labels, table.groups, table.strings, strict=True):
        listed[f"{word}_{speaker}_0"].append(phones)
    paths = sorted((data_dir / "speech" / "audio").glob("*.wav"))[::4]
    heard = dict(zip(paths, transcribe(paths), strict=True))
    edits = sum(ss.cdist([phones], listed[path.stem]).min() for path, phones in heard.items())
    assert edits < sum(map(len, heard.values())) / 3
