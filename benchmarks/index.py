"""The index beside symspellpy, RapidFuzz and our own scan."""

import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from harness import DATA, best_time, peak_megabytes
from index_accuracy import build_symspell, read_misspellings, read_words, symspell_answers
from rapidfuzz import process
from rapidfuzz.distance import OSA, Levenshtein
from symspellpy import Verbosity

import stringsom as ss
from stringsom.formats import Layout, read_dataset
from stringsom.search.scan import scan_nearest
from stringsom.symbols.packing import pack

POLISH = Path("/usr/share/dict/polish")  # Debian's wpolish
SHOPS, NAMES = ("abt.tsv", "buy.tsv"), Layout(strings="name")
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
WEIGHTED = ss.WeightedLevenshtein(1, 1, 1.5, substitutions={("a", "e"): 0.7, ("i", "e"): 0.7})


def misspell(words, count, rng):
    """Some of `words`, each with one, two or (seldom) three random edits."""
    queries = []
    for word in rng.sample(words, count):
        letters = list(word)
        for _ in range(rng.choices([1, 2, 3], [5, 4, 1])[0]):
            place, (dropped, added) = rng.randrange(len(word)), rng.choice([(1, 0), (0, 1), (1, 1)])
            letters[place : place + dropped] = rng.choice(rng.choice(words)) * added
        queries.append("".join(letters))
    return queries


def per_query(search, queries, compiles=False):
    search(queries if compiles else queries[:2])
    return best_time(partial(search, queries)) / len(queries)


def compare(report, work, queries, ours, peer, target=None):
    """Time a query. `peer` is its name, its function, and how many of the queries it gets."""
    name, theirs, count = peer
    seconds = per_query(ours, queries, compiles=True)
    report.record(f"{work}, a query", seconds, name, per_query(theirs, queries[:count]), target)


def rapidfuzz_peer(words, scorer=Levenshtein.distance):
    def nearest(queries):
        return process.cdist(queries, words, scorer=scorer, dtype=np.uint8).argmin(axis=1)

    return "rapidfuzz cdist and argmin", nearest, 500


def scanned(references, metric, k, queries):
    return scan_nearest(pack(queries, references.alphabet), references, metric, k, n_jobs=1)


def scan_peer(words, metric):
    return "our scan", partial(scanned, pack(words), metric, 1), 200


def unit_costs(report, words, queries):
    index, osa, speller = ss.Index(words), ss.Index(words, "osa"), build_symspell(words)
    symspell = "symspellpy", partial(symspell_answers, speller), 3000
    extract_one = (
        "rapidfuzz extractOne",
        lambda some: [process.extractOne(one, words, scorer=Levenshtein.distance) for one in some],
        100,
    )
    all_within = (
        "symspellpy",
        lambda some: [speller.lookup(one, Verbosity.ALL) for one in some],
        500,
    )

    def singly(max_distance, queries):
        return [index.query([query], max_distance=max_distance) for query in queries]

    for work, ours, peer, target in [
        ("nearest within 2", partial(index.query, max_distance=2, n_jobs=1), symspell, 10),
        ("nearest within 2, osa", partial(osa.query, max_distance=2, n_jobs=1), symspell, 10),
        ("nearest", partial(index.query, n_jobs=1), rapidfuzz_peer(words), 40),
        ("nearest, osa", partial(osa.query, n_jobs=1), rapidfuzz_peer(words, OSA.distance), 40),
        ("one at a time", partial(singly, None), extract_one, 20),
        ("one at a time within 2", partial(singly, 2), symspell, 2),
        ("lookup within 2", lambda some: [index.lookup(q, 1, 2) for q in some], symspell, 2),
        ("all within 2", partial(osa.within, max_distance=2, n_jobs=1), all_within, None),
    ]:
        compare(report, f"Index, {work}", queries, ours, peer, target)


def other_metrics(report, words, queries, pairs):
    learned = ss.EditModel.from_pairs(*zip(*pairs, strict=True))
    metrics = {"feature": ss.FeatureDistance(), "weighted": WEIGHTED, "learned": learned}
    for name, metric in metrics.items():
        nearest = partial(ss.Index(words, metric).query, n_jobs=1)
        compare(report, f"Index, {name}", queries[:1000], nearest, scan_peer(words, metric))
    tokens, queries = list(map(list, words)), list(map(list, queries))
    nearest = partial(ss.Index(tokens).query, n_jobs=1)
    compare(report, "Index, tokens", queries, nearest, rapidfuzz_peer(tokens))


def against_the_scan(report, words, misspellings, rng):
    """Where a filter has little to give, the index must lose little by trying it."""
    titles, offers = (read_dataset(DATA / "names" / name, NAMES).strings for name in SHOPS)
    reads = ["".join(rng.choices("ACGT", k=110)) for _ in range(5200)]
    for name, references, queries in [
        ("300 words", rng.sample(words, 300), misspellings),
        ("10,000 words", rng.sample(words, 10_000), misspellings[:2000]),
        ("20 words, each 500 times", rng.sample(words, 20) * 500, misspellings[:2000]),
        ("product titles", titles, offers),
        ("unrelated reads", reads[200:], reads[:200]),
    ]:
        for metric in ("levenshtein", "feature", "relative-levenshtein", "tfidf", WEIGHTED):
            index, packed = ss.Index(references, metric), pack(references)
            some = queries[: len(queries) // 20] if metric is WEIGHTED else queries
            for k in (1, 10) if metric == "levenshtein" else (1,):
                work = f"Index, {name}, {'weighted' if metric is WEIGHTED else metric}, k={k}"
                ours = partial(index.query, some, k, n_jobs=1)
                scan = partial(scanned, packed, index.metric, k, some)
                report.compare(work, ours, "our scan", scan, 0.7, memory=False)


def building(report, words, rng):
    for some in (rng.sample(words, 1000), words):
        ours, theirs = partial(ss.Index, some), partial(build_symspell, some)
        work, target = f"Index of {len(some):,} words", 10 if some is words else None
        row = report.compare(work, ours, "symspellpy", theirs, target)
        queries = misspell(some, 1000, rng)
        compare(report, work, queries, partial(ours().query, n_jobs=1), rapidfuzz_peer(some))
    share = row.megabytes / peak_megabytes(theirs)
    report.note(f"Building takes {share:.2f} of symspellpy's peak memory (at most 0.25)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "words.index")
        ours().save(path)
        report.compare("Opening an index", partial(ss.load, path), "reading it", path.read_bytes)


def growth(report, rng):
    if not POLISH.exists():
        report.note(f"No {POLISH}, so growth is not measured")
        return
    forms = POLISH.read_text(encoding="utf-8").split()
    large = rng.sample(forms, 4_000_000)
    small = large[:400_000]
    queries = misspell(small, 2000, rng)
    for metric, target in (("levenshtein", 1 / 3), ("feature", None)):
        ours, peer = (partial(ss.Index(some, metric).query, n_jobs=1) for some in (large, small))
        work = f"Index of 4 million Polish forms, {metric}"
        compare(report, work, queries, ours, ("400,000 of them", peer, None), target)


def joining(report):
    titles, offers = (pd.read_csv(DATA / "names" / name, sep="\t") for name in SHOPS)

    def by_rapidfuzz():
        table = process.cdist(offers["name"], titles["name"], scorer=Levenshtein.distance)
        matched = titles.iloc[table.argmin(axis=1)].add_prefix("match_")
        return offers.join(matched.reset_index(drop=True))

    ours = partial(ss.join, offers, titles, "name", n_jobs=1)
    report.compare("Join of two shops' titles", ours, "rapidfuzz and pandas", by_rapidfuzz, 2)


def command(report, misspellings):
    """As a process: its start, and its memory when every query has thousands of matches."""

    def seconds(*arguments):
        call = partial(subprocess.run, [sys.executable, *arguments], check=True, **SILENT)
        return min(best_time(call) for _ in range(2))

    with tempfile.TemporaryDirectory() as folder:
        few, many = Path(folder, "few.txt"), Path(folder, "many.txt")
        few.write_text("\n".join(misspellings[:5]), "utf-8")
        many.write_text("\n".join(misspellings[:100]), "utf-8")
        lookup = ["-m", "stringsom", "lookup", DATA / "spelling" / "words.txt"]
        imports = "import numba, sklearn.base"
        ours, peer = seconds(*lookup, few), seconds("-c", imports)
        report.record("stringsom lookup of 5 words, as a process", ours, imports, peer, 1 / 0.7)
        child = psutil.Popen([sys.executable, *lookup, many, "--all", "--max-distance=8"], **SILENT)
        peak = 0
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.01)
        assert child.returncode == 0
        report.note(f"lookup --all --max-distance 8 peaks at {peak / 1e6:.0f} MB")


def run(report):
    rng, words, pairs = random.Random(report.seed), read_words(), read_misspellings()
    rng.shuffle(pairs)
    real = [misspelling for misspelling, _ in pairs[:10_000]]
    unit_costs(report, words, real)
    other_metrics(report, words, real, pairs[-5000:])
    against_the_scan(report, words, real, rng)
    building(report, words, rng)
    joining(report)
    command(report, real)
    growth(report, rng)
