"""Correcting with a vocabulary, beside fuzzy matching of letters with RapidFuzz's `cdist`."""

from dataclasses import replace

from vocabulary_accuracy import books, calls, fuzzy_matches, replaced, with_one_list

import stringsom as ss

CUTOFF = 85


def run(report):
    test = books("test")
    large = with_one_list(test)
    tasks = {
        "LibriSpeech, 100 terms for each of 1,654 texts": test,
        "3 earnings calls, 1,013 terms": calls(lambda place: place < 3),
        "400 texts of LibriSpeech, 100,000 terms": replace(large, heard=large.heard[:400]),
    }
    for work, task in tasks.items():
        report.compare(
            work,
            # A new corrector each time, so that indexing the terms is timed too.
            lambda task=task: ss.Corrector(n_jobs=1).correct(task.heard, task.vocabulary),
            "RapidFuzz cdist",
            lambda task=task: replaced(fuzzy_matches(task, CUTOFF), CUTOFF),
            target=2,
        )
