"""How often the first answer of a look-up is the word that was meant."""

import csv

from harness import DATA, Report
from symspellpy import SymSpell, Verbosity

import stringsom as ss


def read_words():
    return (DATA / "spelling" / "words.txt").read_text(encoding="utf-8").split()


def read_misspellings():
    """Pairs of a misspelling and the word that was meant."""
    with (DATA / "spelling" / "misspellings.tsv").open(encoding="utf-8") as stream:
        return list(csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def build_symspell(words, max_distance=2):
    speller = SymSpell(max_distance)
    for word in words:
        speller.create_dictionary_entry(word, 1)
    return speller


def symspell_answers(speller, queries):
    return [[one.term for one in speller.lookup(query, Verbosity.TOP)] for query in queries]


def run(report):
    words, pairs = read_words(), read_misspellings()
    training_words = set(sorted({word for _, word in pairs})[::2])
    training = [pair for pair in pairs if pair[1] in training_words]
    queries, meant = zip(*(pair for pair in pairs if pair[1] not in training_words), strict=True)
    known = set(words)
    report.note(
        f"First answer right in %, on {len(queries):,} misspellings of words not trained on; "
        f"{100 * sum(word in known for word in meant) / len(meant):.1f}% are in the dictionary"
    )

    def show(name, answers):
        right = sum(found == [word] for found, word in zip(answers, meant, strict=True))
        report.note(f"{name}: {100 * right / len(meant):.1f}")

    for distance in (2, 3):
        show(
            f"SymSpell within {distance}",
            symspell_answers(build_symspell(words, distance), queries),
        )
    metrics = {name: name for name in ("feature", "levenshtein", "osa")}
    metrics["learned costs"] = ss.EditModel.from_pairs(*zip(*training, strict=True))
    for name, metric in metrics.items():
        show(f"ss.Index, {name}", ss.Index(words, metric).query(queries).strings)


if __name__ == "__main__":
    run(Report(seed=0))
