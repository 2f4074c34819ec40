"""Language models: reading, training, rescoring and counting errors, beside their peers."""

import contextlib
import copy
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import conllu
import jiwer
import kenlm
import numpy as np
from harness import DATA, best_time
from minisom import MiniSom

from stringsom.cli import main
from stringsom.formats import format_slf, read_arpa, read_conllu, read_hypotheses, write_arpa
from stringsom.lm import LanguageModel, simulate, word_error_rate
from stringsom.maps.grid import Grid
from stringsom.maps.vectors import VectorMap

TREEBANK = DATA / "polish" / "train.conllu.gz"
LISTS = DATA / "polish" / "simulated-tune.jsonl.gz"
PEAK_OF_A_COMMAND = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run(report):
    rng = np.random.default_rng(report.seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        models = training(report, rng)
        peer = arpa_files(report, models["ngram"], folder)
        lists = rescoring(report, models, peer)
        other_work(report, models["default"], lists, peer)
        lattices(report, models["default"], folder, rng)
        commands(report, models["default"], folder)
    vector_maps(report, rng)


def once(function):
    started = time.perf_counter()
    return function(), time.perf_counter() - started


def read_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [line.split() for line in file]


def training(report, rng):
    with gzip.open(TREEBANK, "rt", encoding="utf-8") as file:
        _, parsing = once(lambda: conllu.parse(file.read()))
    sentences, reading = once(lambda: list(read_conllu(TREEBANK)))
    report.record("read_conllu, 10,696 sentences", reading, "conllu.parse", parsing, 2)
    LanguageModel(shape=(3, 3), n_jobs=1).fit(sentences[:50])
    models, seconds = {}, {}
    for name in "ngram", "simple", "default":
        model = LanguageModel(name, n_jobs=1)
        models[name], seconds[name] = once(lambda model=model: model.fit(sentences))
        report.record(
            f"read and train {name}", reading + seconds[name], "conllu.parse", parsing, 0.1
        )
    tenth = [sentences[index] for index in rng.permutation(len(sentences))[: len(sentences) // 10]]
    _, small = once(lambda: LanguageModel(n_jobs=1).fit(tenth))
    report.record("train default", seconds["default"], "itself, a tenth", small, 1 / 12)
    # Copies with their own words, so that the vocabulary grows as well.
    larger = [
        [word._replace(form=mark + word.form, lemma=mark + word.lemma) for word in sentence]
        for mark in ("", *"bcdfghjkl")
        for sentence in sentences
    ]
    _, large = once(lambda: LanguageModel(n_jobs=1).fit(larger))
    report.record("train default, 10 times the words", large, "itself", seconds["default"], 1 / 12)
    return models


def arpa_files(report, model, folder):
    path, quiet = folder / "words.arpa", kenlm.Config()
    quiet.show_progress, quiet.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    write_arpa(model.ngram_, path)
    report.compare(
        "read_arpa, 214,000 n-grams",
        lambda: read_arpa(path),
        "kenlm.Model",
        lambda: kenlm.Model(str(path), quiet),
        1,
    )
    report.compare(
        "write_arpa",
        lambda: write_arpa(model.ngram_, path),
        "split its lines",
        lambda: read_lines(path),
    )
    return kenlm.Model(str(path), quiet)


def rescoring(report, models, peer):
    def parse_json():
        with gzip.open(LISTS, "rt", encoding="utf-8") as file:
            return list(map(json.loads, file))

    report.compare("read 903 lists", lambda: list(read_hypotheses(LISTS)), "json.loads", parse_json)
    lists = list(read_hypotheses(LISTS))
    models = models | {"tuned": copy.copy(models["default"]).tune(lists)}
    for name, target in ("ngram", 2), ("simple", 1 / 2), ("default", 1 / 2), ("tuned", None):
        for some in lists[:1], lists, lists * 10:
            report.compare(
                f"rescore {name}, {len(some):,} lists",
                lambda name=name, some=some: models[name].rescore(some),
                "kenlm loop",
                lambda some=some: [[peer.score(text) for text in item.texts] for item in some],
                target if len(some) > 1 else None,
            )
    return lists


def other_work(report, model, lists, peer):
    said, heard = [item.reference for item in lists], [item.texts[0] for item in lists]
    for count in 1, 903, 9030:
        pair = (said * 10)[:count], (heard * 10)[:count]
        report.compare(
            f"word_error_rate, {count:,} sentences",
            lambda pair=pair: word_error_rate(*pair),
            "jiwer",
            lambda pair=pair: jiwer.wer(*pair),
            2,
        )
    rescore = best_time(lambda: model.rescore(lists))
    for work, function in {
        "evaluate": lambda: model.evaluate(lists),
        "evaluate the medians of": lambda: model.evaluate(lists, median=True),
        "word confidences of": lambda: [r.word_confidences() for r in model.rescore(lists)],
        "simulate": lambda: list(simulate(said)),
        "parse the references of": lambda: list(map(model.parse, said)),
        "tune on": lambda: model.tune(lists),
    }.items():
        function()
        report.record(f"{work} 903 lists", best_time(function), "our rescore", rescore)
    report.compare(
        "score 903 unrelated sentences",
        lambda: model.score(said),
        "kenlm loop",
        lambda: list(map(peer.score, said)),
    )


def write_lattice(path, links, words, rng):
    """500 steps, with nodes side by side and 20 links into each from the step before."""
    width = links // 500 // 20
    targets = np.arange(links) // 20 + 1
    steps = (targets - 1) // width
    sources = np.where(steps, 1 + (steps - 1) * width + rng.integers(width, size=links), 0)
    end = targets[-1] + 1
    rows = zip(sources, targets, rng.choice(words, links), -rng.exponential(3, links), strict=True)
    with path.open("w", encoding="utf-8") as file:
        file.write(f"start=0 end={end}\nN={end + 1} L={links + width}\n")
        file.writelines(
            f"J={n} S={s} E={e} W={w} a={a:.2f}\n" for n, (s, e, w, a) in enumerate(rows)
        )
        file.writelines(f"J={links + n} S={end - 1 - n} E={end}\n" for n in range(width))


def lattices(report, model, folder, rng):
    write_lattice(folder / "large.slf", 10**6, model.ngram_.words[3:], rng)
    for path in [
        DATA / "lattices" / "theanolm" / "lattice.slf",
        DATA / "lattices" / "kaldi" / "noncompact.txt",
        DATA / "lattices" / "htk-ami" / "AMI-3E0501_u3005_140580_140868.lat.gz",
    ]:
        found = list(read_hypotheses(path))
        for work, function in {
            "read": lambda path=path: list(read_hypotheses(path)),
            "rescore": lambda found=found: model.rescore(found),
            "write": lambda found=found: [list(format_slf(lattice)) for lattice in found],
        }.items():
            name = f"{work} {sum(map(len, found)):,} links ({path.parent.name})"
            report.compare(name, function, "split its lines", lambda path=path: read_lines(path))
    model.save(folder / "model.som")
    command = "stringsom", "lm", "rescore", folder / "model.som", folder / "large.slf"
    arguments = [sys.executable, "-c", PEAK_OF_A_COMMAND, sys.executable, "-m", *command]
    kilobytes, seconds = once(lambda: int(subprocess.check_output(arguments)))
    _, splitting = once(lambda: read_lines(folder / "large.slf"))
    work = "lm rescore, a million links (whole process; under 2,000 MB)"
    report.record(work, seconds, "split its lines", splitting, megabytes=kilobytes / 1000)


def commands(report, model, folder):
    def command(*arguments):
        with Path(os.devnull).open("w") as nowhere, contextlib.redirect_stdout(nowhere):
            assert main(["lm", *map(str, arguments), "--jobs", "1"]) == 0

    text = DATA / "polish" / "more-text.txt.gz"
    for name, path in ("rescore", LISTS), ("evaluate", LISTS), ("score", text):
        report.compare(
            f"lm {name} {path.name}",
            lambda name=name, path=path: command(name, folder / "model.som", path),
            "split its lines",
            lambda path=path: read_lines(path),
            memory=False,
        )


def vector_maps(report, rng):
    """Both see every vector 12 times. MiniSom's time is for one pass, times 12."""
    for count, side in (100, 4), (2000, 15), (20_000, 15):
        centres = rng.integers(12, size=(60, 10))[rng.integers(60, size=count)]
        values = np.where(
            rng.random(centres.shape) < 0.2, rng.integers(12, size=centres.shape), centres
        )
        vectors = np.eye(12, dtype=np.float32)[values].reshape(count, -1)

        def ours(vectors=vectors, side=side):
            return VectorMap.train(vectors, Grid(side, side), n_jobs=1)

        error = np.sqrt(ours().match(vectors)[1]).mean()
        peer = MiniSom(side, side, vectors.shape[1], sigma=side / 4, random_seed=report.seed)
        _, seconds = once(lambda peer=peer, vectors=vectors: peer.train(vectors, len(vectors)))
        work = f"vector map {side}×{side}, {count:,} one-hot vectors"
        report.record(work, best_time(ours), "MiniSom", 12 * seconds, 2)
        report.note(
            f"quantization error {error:.2f}; MiniSom's {peer.quantization_error(vectors):.2f}"
        )
