"""Figures beside plain Matplotlib, and the page and `info` beside reading their input."""

import io
import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import best_time
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import RegularPolygon
from samples import noisy_words
from scipy.sparse import csr_array
from sklearn.cluster import AgglomerativeClustering

import stringsom as ss
from stringsom import plots
from stringsom.lm import CKYSOM
from stringsom.maps.clusters import cluster_units, embed

SIZES = [((3, 4), 120), ((13, 9), 3000), ((40, 30), 12_000)]
PLAIN_MAP = "a patch and a text for each unit"
BLANK = "saving empty axes"


def plain_map(som):
    """A U-matrix as galleries of maps draw it, without the cells between units."""
    figure = Figure(figsize=(11.7, 6.8))
    ax, levels = figure.add_subplot(), som.u_matrix_ / som.u_matrix_.max()
    for position, level, text in zip(som.positions_, levels, som.prototypes_, strict=True):
        ax.add_patch(RegularPolygon(position, 6, radius=0.577, color=colormaps["Greys"](level)))
        ax.text(*position, text, ha="center", va="center", size=7)
    ax.autoscale()
    figure.savefig(io.BytesIO(), format="png", dpi=160)


def blank_figure():
    figure = Figure(figsize=(8, 6), layout="constrained")
    figure.add_subplot()
    figure.savefig(io.BytesIO(), format="png", dpi=160)


def unweighted_ward(som):
    ends, units = tuple(som.grid_.edges.T), len(som.grid_)
    links = csr_array((np.ones(len(som.grid_.edges)), ends), shape=(units, units))
    AgglomerativeClustering(8, connectivity=links).fit(embed(som.prototypes_, som.metric_))


def python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def run(report):
    draw = random.Random(report.seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for shape, count in SIZES:
            strings = noisy_words(draw, count, 12 * max(1, count // 3000))
            som = ss.StringSOM(shape, n_jobs=1).fit(strings, [len(string) for string in strings])
            maps(report, som, strings, folder)
        commands(report, ss.StringSOM().fit(strings), folder)
        for count in (700, 21_000):
            sequences(report, draw, count, folder)
        others(report, noisy_words(draw, 2000, 20), folder)


def maps(report, som, strings, folder):
    size, picture = "{}×{}".format(*som.shape), folder / "figure.png"
    plain = best_time(partial(plain_map, som))
    for kind in ("u-matrix", "hits", "classes", "clusters"):
        seconds = best_time(partial(plots.save, som, picture, kind))
        report.record(f"{kind} figure, {size}", seconds, PLAIN_MAP, plain)
    save = partial(plots.save, som, picture, "sammon", strings)
    project = partial(ss.sammon, strings)
    report.compare(
        f"sammon figure, {len(strings):,} strings", save, "`sammon` alone", project, memory=False
    )
    linkage = partial(unweighted_ward, som)
    report.compare(
        f"`cluster_units`, {size}", partial(cluster_units, som), "scikit-learn's Ward", linkage
    )
    page, predict = partial(plots.page, som, strings), partial(som.predict, strings)
    work = f"`page`, {size}, {len(strings):,} members"
    report.compare(work, page, "`predict` alone", predict, memory=False)


def sequences(report, draw, count, folder):
    """Lives of 72 months, in spells of half a year."""
    states = ["school", "college", "university", "training", "work", "no job"]
    lives = [np.repeat(draw.choices(states, range(1, 7), k=12), 6).tolist() for _ in range(count)]
    table, picture = folder / "lives.csv", folder / "figure.png"
    pd.DataFrame(lives).add_prefix("month").to_csv(table)
    report.compare(
        f"`read_dataset`, {count:,} rows of 72 steps",
        partial(ss.formats.read_dataset, table),
        "`pandas.read_csv`, to lists",
        lambda: pd.read_csv(table, index_col=0).to_numpy().tolist(),
    )
    som = ss.StringSOM((7, 7), n_jobs=1).fit(lives[:700])
    for kind in ("sequences", "states"):
        save = partial(plots.save, som, picture, kind, lives, of=5)
        report.compare(f"{kind} figure, {count:,} lives", save, BLANK, blank_figure)
    page, predict = partial(plots.page, som, lives), partial(som.predict, lives)
    report.compare(f"`page`, {count:,} lives", page, "`predict` alone", predict)


def commands(report, som, folder):
    model = folder / "map.som"
    som.save(model)
    loading = best_time(partial(python, "-c", f"import stringsom; stringsom.load({str(model)!r})"))
    for command, *options in [("info",), ("plot", "-o", folder / "figure.png")]:
        seconds = best_time(partial(python, "-m", "stringsom", command, model, *options))
        report.record(f"`stringsom {command}`", seconds, "loading the model", loading)


def others(report, strings, folder):
    labels = ss.StringSOM((5, 4)).fit_predict(strings)
    recognizer = ss.StringLVQ(n_jobs=1).fit(strings, labels)
    sentences = [" ".join(words) for words in np.reshape(strings, (-1, 8))]
    language_model = CKYSOM(shape=(8, 8), n_jobs=1).fit(sentences)
    figures = [
        *((recognizer, kind, (), None) for kind in ("training", "costs")),
        *((recognizer, kind, (strings, labels), None) for kind in ("confusion", "alignment")),
        (language_model, "rules", (), None),
        (language_model, "tree", (), sentences[0]),
    ]
    for model, kind, data, subject in figures:
        save = partial(plots.save, model, folder / "figure.png", kind, *data, of=subject)
        report.compare(f"{kind} figure", save, BLANK, blank_figure, memory=False)
