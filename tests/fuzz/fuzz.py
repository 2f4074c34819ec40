"""Fuzz the parsers and the model loader with atheris (``pip install atheris``). Not part of CI.

    python tests/fuzz/fuzz.py TARGET [libFuzzer options, such as -max_total_time=300]

TARGET is tables, lexicon, workbook, recording, hypotheses, training_files or model. Any error that
is not a StringSOMError is a finding: libFuzzer saves its input, which should become a test.
"""

import gzip
import importlib.util
import io
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np
import openpyxl

# Numba cannot compile instrumented functions, so only modules without kernels give coverage.
SOURCE = Path(importlib.util.find_spec("stringsom").origin).parent
WITH_KERNELS = [
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)
    for path in SOURCE.rglob("*.py")
    if "stringsom.runtime.jit" in path.read_text(encoding="utf-8") or path.parent.name == "metrics"
]
with atheris.instrument_imports(["stringsom"], WITH_KERNELS):
    import stringsom as ss
    from stringsom.formats import (
        Layout,
        ReadOptions,
        format_lexicon,
        format_results,
        read_arpa,
        read_conllu,
        read_dataset,
        read_hypotheses,
    )
    from stringsom.formats.audio import read_recording
    from stringsom.formats.lexicons.pronunciations import read_weighted_lexicon
    from stringsom.formats.lexicons.word_list import read_word_list
    from stringsom.formats.tables.writing import format_tsv
    from stringsom.storage.container import read_container, write_container

SUFFIXES = (".txt", ".tsv", ".csv", ".jsonl", ".fa", ".fq", ".dict")
LAYOUTS = (
    Layout(),
    Layout("a", "b", "c"),
    Layout("a", "b", "c", optional=frozenset({"strings", "labels", "weights"})),
)
TABLES = (
    b'a\tb\tc\nK AW\t"x\ny"\t0.5\n"\tz\t1\n',
    b'Title\n\n"a";b;c\r\n"x;""";y;1.200,5\r\n',
    b'{"a": ["K", "AW"], "b": "k\\u00e4y", "c": 1e3}\n{"a": null}\n',
    b">r1 x\nACGT\nAC\n>r2\nGG\n",
    b"@r1\nACGT\n+\nIIII\n",
    b"the 90\nup 7\n",
    gzip.compress("a,b,c\nä,y,2\n".encode("utf-16")),
)
HYPOTHESES = (
    b'{"id": 1, "reference": "a", "hypotheses": [{"text": "a b", "score": -1e3}]}\n',
    b'U="u 1" base=10 lmscale=2\nN=2 L=1\nI=0 t=0\nI=1 W=\\141\nJ=0 S=0 E=1 a=-1 l=-2 r=0\n',
    b"u\n0 1 1 1,2,3_4\n0 1 7 2 1,2\n1 0,0,\n\n",
    b"u-1 1\nu-2 2\n",
)
TRAINING_FILES = (
    b"\\data\\\nngram 1=2\nngram 2=1\n\\1-grams:\n-1 a -1\n-2 <s>\n\\2-grams:\n-1 <s> a\n\\end\\\n",
    b"1-2 ab _ _ _ _ _ _ _ _\n1 a a X x:y Case=A 0 root _ _\n2 b b X x:z _ 1 case _ _\n"
    b"3 c c X x _ 1 case _ SpaceAfter=No\n".replace(b" ", b"\t"),
)
STRINGS, LABELS = ["left", "lift", "loft", "up", "op", "ap"] * 2, [*"lllUUU"] * 2
ODD_VALUES = (-1, 0, 1, 2, 7, 255, 2**31 - 1, 2**63, 1e308, float("nan"), None, "", "a", [], {})


def tables(folder):
    def read(content):
        if len(content) > 2:
            path = folder / f"data{SUFFIXES[content[0] % len(SUFFIXES)]}"
            path.write_bytes(content[2:])
            layout = LAYOUTS[content[1] % len(LAYOUTS)]
            with suppress(ss.StringSOMError):
                read_word_list(path, layout)
            format_tsv([list(map(str, read_dataset(path, layout).strings))]).encode()

    return read, [bytes([0, layout]) + table for table in TABLES for layout in range(3)]


def lexicon(folder):
    def read(content):
        (folder / "words").write_bytes(content)
        entries = read_weighted_lexicon(folder / "words")
        for format in ("mfa", "pls", "cmudict"):
            format_lexicon(entries, format)

    return read, [b";;; c\nA(2)  AH0 # d\n", b"a 1 2\na 1e-05 9\n", b"a b\t0.9\t0.1\t1.0\t1.0\tA\n"]


def workbook(folder):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["a", "b", "c"], ["K AW", True, 0.5]):
        book.active.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}

    def read(content):
        # A change to the archive itself would only fail its checksum.
        with zipfile.ZipFile(folder / "data.xlsx", "w") as archive:
            for name, part in {**parts, "xl/worksheets/sheet1.xml": content}.items():
                archive.writestr(name, part)
        read_dataset(folder / "data.xlsx", LAYOUTS[1])

    return read, [parts["xl/worksheets/sheet1.xml"]]


def recording(folder):
    import soundfile

    def read(content):
        (folder / "take").write_bytes(content)
        read_recording(folder / "take")

    seeds = {format: io.BytesIO() for format in ("WAV", "FLAC")}
    for format, stream in seeds.items():
        soundfile.write(stream, np.sin(np.arange(100)), 8000, format=format)
    return read, [stream.getvalue() for stream in seeds.values()]


def model(folder):
    """Change a model's values and arrays, and save it with a right checksum, to get past that."""
    costs = ss.learn_costs(STRINGS, LABELS)
    models = [
        ss.StringSOM((2, 2)).fit(STRINGS, LABELS),
        *(
            ss.StringLVQ(method, shape=(2, 2)).fit(STRINGS, LABELS)
            for method in ("learned", "paper")
        ),
        *(ss.Index(STRINGS, metric) for metric in ("levenshtein", "feature", costs)),
        *(ss.lm.LanguageModel(name, shape=(2, 2)).fit(STRINGS) for name in ("default", "window")),
    ]
    for number, trained in enumerate(models):
        trained.save(folder / f"model{number}")
        with suppress(ss.InputError):
            use(trained)

    def read(content):
        choices = atheris.FuzzedDataProvider(content)
        original = folder / f"model{choices.ConsumeIntInRange(0, len(models) - 1)}"
        document, arrays = read_container(original)
        for _ in range(choices.ConsumeIntInRange(1, 3)):
            alter(document, arrays, choices)
        write_container(folder / "altered", document, arrays)
        use(ss.load(folder / "altered"))

    return read, [bytes([number]) * 24 for number in range(12)]


def hypotheses(folder):
    (folder / "words.txt").write_text("<eps> 0\na 1\nb 2\n")
    trained = ss.lm.LanguageModel("ngram", n_jobs=1).fit(["a b"])

    def read(content):
        (folder / "heard").write_bytes(content)
        options = ReadOptions(lm_costs=folder / "heard")
        results = trained.rescore(read_hypotheses(folder / "heard", options=options), nbest=3)
        "".join(format_results(results, "nbest")).encode()

    return read, HYPOTHESES


def training_files(folder):
    def read(content):
        (folder / "corpus").with_suffix(".txt").write_bytes(content)
        with suppress(ss.StringSOMError):
            read_arpa(folder / "corpus.txt").number(["a"])
        sentences = list(read_conllu(folder / "corpus.txt"))
        tagset = ("universal", "positional")[len(content) % 2]
        ss.lm.CKYSOM(reading="counts", tagset=tagset).fit(sentences).parse("a b")

    return read, TRAINING_FILES


def use(trained):
    queries = ["lft", "", "upx"]
    if isinstance(trained, ss.lm.LanguageModel):
        return trained.score(queries), trained.describe(), trained.parse("left up")
    if isinstance(trained, ss.Index):
        return trained.query(queries, 2).strings
    return trained.predict(queries)


def alter(document, arrays, choices):
    value = choices.PickValueInList(list(ODD_VALUES))
    if choices.ConsumeBool():
        holder, key = choices.PickValueInList(list(places(document)))
        holder[key] = value
        return
    name = choices.PickValueInList(sorted(arrays))
    array = arrays[name] = arrays[name].copy()
    if array.size and isinstance(value, int | float):
        with suppress(ValueError, OverflowError), np.errstate(all="ignore"):
            array.flat[choices.ConsumeIntInRange(0, array.size - 1)] = value
    elif array.ndim:
        arrays[name] = array[: len(array) // 2]


def places(node):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key])


def main():
    known = tables, lexicon, workbook, recording, hypotheses, training_files, model
    targets = {target.__name__: target for target in known}
    with tempfile.TemporaryDirectory() as folder:
        read, seeds = targets[sys.argv[1]](Path(folder))
        corpus = Path(folder, "corpus")
        corpus.mkdir()
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_bytes(seed)

        @atheris.instrument_func
        def run_one(content):
            with suppress(ss.StringSOMError):
                read(content)

        atheris.Setup([sys.argv[0], str(corpus), "-timeout=30", *sys.argv[2:]], run_one)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
