"""`stringsom correct` as a process: its start-up, the cost of its files, and its peak memory."""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from harness import DATA, best_time

import stringsom as ss
from stringsom.formats import Layout, read_dataset
from stringsom.pipelines import correct_file

# A child's ru_maxrss starts from its parent's, so the child reads its own peak.
COMMAND_AND_PEAK = """
import re, sys
from stringsom.cli import main
assert main(sys.argv[1:]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def run(report):
    layout = Layout(strings="whisper-small", symbols="chars")
    heard = read_dataset(DATA / "transcripts" / "polish-tune.tsv.gz", layout).strings
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        corrector = ss.Corrector(language="pl", n_jobs=1)
        corrector.save("polish.model")
        start_up(report, heard[:5])
        for suffix in WRITERS:
            write(f"talk{suffix}", heard)
            report.compare(
                f"correct_file, {len(heard):,} utterances as {suffix}",
                lambda suffix=suffix: correct_file(corrector, f"talk{suffix}", f"out{suffix}"),
                "Corrector.correct on a list",
                lambda: corrector.correct(heard),
            )
        memory(report, heard, ".srt", "--model polish.model", 5000)
        # With next to nothing to correct by, far longer files take no longer.
        Path("words.txt").write_text("jest\n", encoding="utf-8")
        memory(report, heard, ".tsv", "--words words.txt", 30_000)


def start_up(report, few):
    write("few.srt", few)
    imports = min(best_time(lambda: python("import numba, sklearn.base")) for _ in range(3))
    for options in "--language pl", "--model polish.model":
        seconds = min(best_time(lambda o=options: command(f"few.srt {o}")) for _ in range(3))
        work = f"stringsom correct {options}, {len(few)} cues"
        report.record(work, seconds, "import numba, sklearn.base", imports)


def memory(report, heard, suffix, options, least):
    for size in least, 10 * least:
        write(f"long{suffix}", list(islice(cycle(heard), size)))
        started = time.perf_counter()
        peak = command(f"long{suffix} {options} --changes changes.tsv")
        seconds = time.perf_counter() - started
        report.note(f"{size:,} utterances as {suffix}, {options}: {seconds:.1f} s, {peak:.0f} MB")


def python(*arguments):
    line = [sys.executable, "-c", *arguments]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


def command(line):
    """Run `stringsom correct` on one thread, and return its peak memory in MB."""
    return int(python(COMMAND_AND_PEAK, "correct", *line.split(), "-o", "out", "--jobs", "1")) / 1e3


def as_subtitles(texts):
    def stamp(second):
        return f"{second // 3600 % 100:02}:{second // 60 % 60:02}:{second % 60:02},000"

    cues = enumerate(texts, 1)
    return "".join(f"{n}\n{stamp(n)} --> {stamp(n + 1)}\n{text}\n\n" for n, text in cues)


def as_whisper(texts):
    segments = []
    for second, text in enumerate(texts):
        times = {"start": second, "end": second + 1}
        words = [{"word": f" {word}", **times} for word in text.split()]
        segments.append({**times, "text": f" {text}", "words": words})
    return json.dumps({"text": "".join(s["text"] for s in segments), "segments": segments})


WRITERS = {
    ".txt": "\n".join,
    ".tsv": lambda texts: "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)),
    ".srt": as_subtitles,
    ".json": as_whisper,
}


def write(name, texts):
    Path(name).write_text(WRITERS[Path(name).suffix](texts), encoding="utf-8")
