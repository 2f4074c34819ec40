"""The recipe's blocks run in order, on synthetic speech."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pysubs2
import pytest

from stringsom.cli import main
from stringsom.lm import word_error_rate

RECIPE = Path(__file__).parents[2] / "docs" / "recipes" / "whisper.md"
SAID = "Welcome to the meeting. Today we talk about the new library."


def test_a_recording_becomes_distinct_hypotheses_and_corrected_subtitles(tmp_path, monkeypatch):
    for package in "torch", "transformers", "librosa", "wordfreq":
        pytest.importorskip(package)
    if not shutil.which("espeak-ng"):
        pytest.skip("no espeak-ng")
    monkeypatch.chdir(tmp_path)
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", "talk.wav", SAID], check=True)
    Path("books.txt").write_text("Welcome to the library.\nWe talk about the meeting today.\n")
    namespace = {}
    for kind, code in re.findall(r"```(py|sh)\n(.*?)```", RECIPE.read_text("utf-8"), re.DOTALL):
        if kind == "py":
            exec(code, namespace)
        else:
            assert {main(shlex.split(line)[1:]) for line in code.splitlines()} == {0}

    lists = [json.loads(line) for line in Path("talk.jsonl").read_text().splitlines()]
    assert all(len({found["text"] for found in item["hypotheses"]}) > 4 for item in lists)
    cues = pysubs2.load("corrected.srt")
    assert [f"{cue.start}-{cue.end}" for cue in cues] == [item["id"] for item in lists]
    assert word_error_rate([SAID], [" ".join(cue.text for cue in cues)]) < 0.3
