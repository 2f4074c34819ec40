"""Does a model that was never tuned do harm? The change in word errors on the real lists.

    python benchmarks/lm_untuned.py [ENGLISH_MODEL POLISH_MODEL]

The two models are default ones of all the text of each language; without them, they are trained.
"""

import random
import sys
import warnings
from dataclasses import replace

import numpy as np
from harness import DATA

import stringsom as ss
from stringsom.formats import read_conllu, read_hypotheses
from stringsom.formats.corpora.sentences import read_sentences
from stringsom.lm import LanguageModel

LISTS = {
    "english": {
        "ESPnet, dev-other": "nbest/librispeech-tune.jsonl.gz",
        "ESPnet, dev-clean": "nbest/librispeech-test.jsonl.gz",
        "pocketsphinx": "english/pocketsphinx-nbest.jsonl",
    },
    "polish": {"Whisper": "polish/whisper.jsonl.gz"},
}
SCALES = 1, 1e-3, 0.3, 10, 1000, "average"


def all_text(language):
    paths = [*(DATA / language).glob("*.*.gz"), *(DATA / "text").glob(f"{language}-*")]
    texts = (path for path in sorted(paths) if ".jsonl" not in path.name)
    return [sentence for path in texts for sentence in read_sentences(path)]


def models(language, path):
    """For each amount of text, a default model and a word n-gram."""
    treebank = list(read_conllu(DATA / language / "train.conllu.gz"))
    for count in 10, 100, 1000, len(treebank):
        some = random.Random(1).sample(treebank, count)
        yield LanguageModel().fit(some), LanguageModel("ngram").fit(some)
    default = ss.load(path) if path else LanguageModel().fit(all_text(language))
    yield default, LanguageModel("ngram").fit(["0"], ngram=default.ngram_)


def rescaled(item, scale, length):
    words = np.array([max(len(text.split()), 1) for text in item.texts])
    scores = item.scores / words if scale == "average" else item.scores * scale
    best = np.argsort(-item.scores)[:length]
    return replace(item, texts=[item.texts[index] for index in best], scores=scores[best])


def main():
    warnings.simplefilter("ignore")
    print("| Lists | Recognizer | 10 sentences | 100 | 1,000 | The treebank | All the text |")
    print("|---" * 7 + "|")
    for (language, sets), path in zip(LISTS.items(), sys.argv[1:] or [None] * 2, strict=True):
        trained = list(models(language, path))
        for name, file in sets.items():
            lists = list(read_hypotheses(DATA / file))
            forms = [[rescaled(i, s, n) for i in lists] for n in (None, 2) for s in SCALES]
            cells = []
            for pair in trained:
                results = [model.evaluate(form) for model in pair for form in forms]
                worst = max(-100 * result.gain for result in results)
                cells.append(f"{-100 * results[0].gain + 0:+.2f} / {worst + 0:+.2f}")
            first = f"{100 * results[0].first_wer:.2f}"
            print("|", " | ".join([name, first, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
