"""Word error rates of every architecture, each beside the same with counts in place of maps.

    python benchmarks/lm_accuracy.py

Models learn from the Polish treebank. For the paper's simulation they are tuned on a simulation of
the references of simulated-tune; for the other two columns, on simulated-tune itself.
"""

import copy
import gzip
from importlib.util import find_spec

from harness import DATA

from stringsom.formats import read_conllu, read_hypotheses
from stringsom.lm import Evaluation, LanguageModel, simulate
from stringsom.lm.morphology.sentences import text_of

FOLDER = DATA / "polish"
DESIGNS = {
    "Word 3-gram": {"architecture": "ngram"},
    "+ class 2-gram": {"architecture": "simple", "reading": "counts"},
    "+ class 3-gram": {"architecture": "triples", "reading": "counts"},
    "`simple`, error reading": {"architecture": "simple", "reading": "error"},
    "`simple`, hits reading": {"architecture": "simple", "reading": "hits"},
    "`simple`, backoff reading": {"architecture": "simple", "reading": "backoff"},
    **{
        f"`{name}`": {"architecture": name}
        for name in ("simple", "window", "distance", "order-free", "triples", "word-map")
    },
    "`cky`, without trees": {"architecture": "cky", "use_trees": False},
    "`cky`": {"architecture": "cky"},
    "`default`": {},
}


class Experiment:
    def __init__(self):
        self.tune, self.test, self.whisper = (
            list(read_hypotheses(FOLDER / f"{name}.jsonl.gz"))
            for name in ("simulated-tune", "simulated-test", "whisper")
        )
        self.treebank = list(read_conllu(FOLDER / "train.conllu.gz"))
        said = [[item.reference for item in lists] for lists in (self.tune, self.test)]
        lexicon = [*map(text_of, self.treebank), *said[0], *said[1]]
        self.paper = [
            list(simulate(texts, lexicon, random_state=n)) for n, texts in enumerate(said)
        ]

    def measure(self, model):
        on_paper = copy.copy(model).tune(self.paper[0]).evaluate(self.paper[1])
        model.tune(self.tune)
        return on_paper, model.evaluate(self.test), model.evaluate(self.whisper)

    def tuned_on_whisper(self, model):
        results = []
        for fold in range(5):
            model.tune(item for number, item in enumerate(self.whisper) if number % 5 != fold)
            results += model.rescore(self.whisper[fold::5])
        return Evaluation.of(results)

    def train(self, design, sentences=None):
        return LanguageModel(**design).fit(sentences or self.treebank)


def show(name, *rates):
    cells = (
        " / ".join(f"{100 * rate:.2f}" for rate in column) for column in zip(*rates, strict=True)
    )
    print("|", " | ".join([name, *cells]), "|", flush=True)


def errors(results):
    return [result.wer for result in results]


def main():
    experiment = Experiment()
    print("| Model | The paper's simulation | Simulated lists | Whisper |\n|---|---|---|---|")
    for name, design in DESIGNS.items():
        model = experiment.train(design)
        results = [experiment.measure(model)]
        if model.maps_ and "reading" not in design:
            results.append(experiment.measure(experiment.train(design | {"reading": "counts"})))
        show(name, *map(errors, results))
    default = results[0]

    with gzip.open(FOLDER / "more-text.txt.gz", "rt", encoding="utf-8") as file:
        more_text = file.read().splitlines()
    variants = {
        "positional tags": ({"tagset": "positional"}, None),
        f"with {len(more_text):,} more sentences of plain text": (
            {},
            [*experiment.treebank, *more_text],
        ),
        "the treebank's text alone": ({}, list(map(text_of, experiment.treebank))),
    }
    if find_spec("morfeusz2"):
        variants["with Morfeusz"] = {"morfeusz": True}, None
    for name, arguments in variants.items():
        show(f"`default`, {name}", errors(experiment.measure(experiment.train(*arguments))))
    untuned = experiment.train({})
    tests = experiment.paper[1], experiment.test, experiment.whisper
    show("`default`, not tuned", errors(map(untuned.evaluate, tests)))
    show("The recognizer's choice", [result.first_wer for result in default])
    show("Best in the list", [result.oracle_wer for result in default])

    median = Evaluation.of(model.rescore(experiment.test), median=True)
    print(f"\n`default` on the simulated lists, by the median of each: {100 * median.wer:.2f}")
    for name, result in zip(("simulation", "simulated lists", "Whisper"), default, strict=True):
        wer, gain = (
            [f"{100 * end:.2f}" for end in ends]
            for ends in (result.wer_interval, result.gain_interval)
        )
        print(f"`default`, {name}: {result.words:,} words; 95% intervals: rate {wer}, gain {gain}")
    for name in "ngram", "default":
        rate = experiment.tuned_on_whisper(experiment.train({"architecture": name})).wer
        print(f"`{name}` on Whisper, tuned on its other lists in five folds: {100 * rate:.2f}")


if __name__ == "__main__":
    main()
