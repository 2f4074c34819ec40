"""Run the speed benchmarks: ``python benchmarks/run.py [AREA ...] [--seed N]``."""

import argparse
import importlib
import os
import secrets

from harness import DATA, Report

AREAS = (
    "distances",
    "pairs",
    "averages",
    "maps",
    "recognition",
    "consensus",
    "reads",
    "index",
    "names",
    "lm",
    "spans",
    "voice",
    "correction",
    "vocabulary",
    "commands",
    "transcripts",
    "plots",
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "areas", nargs="*", default=AREAS, help=", ".join(AREAS) + ", or large_maps"
    )
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    if not DATA.is_dir():
        parser.error(f"there is no folder {DATA}: set STRINGSOM_DATA (see docs/benchmarks.md)")
    # One thread against one thread; this must be set before NumPy loads.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    report = Report(options.seed)
    for area in options.areas:
        print(f"\n## {area} (seed {options.seed})\n\n{Report.HEADER}")
        importlib.import_module(area).run(report)
    print(f"\n## The worst ratios\n\n{Report.HEADER}")
    print(*sorted(report.rows, key=lambda row: row.ratio)[:25], sep="\n")


if __name__ == "__main__":
    main()
