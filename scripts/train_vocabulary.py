"""Make src/stringsom/correction/vocabulary/defaults.model, which judges terms without any `fit`.

It learns from real recognizers' errors in English and Polish, under simulated lists of all kinds:
short and long, apt and irrelevant, one for all texts and one for each. It reads only the tuning
files under STRINGSOM_DATA and every third earnings call, and the model holds nothing but numbers.

    python scripts/train_vocabulary.py    # needs the extras `languages` and `polish`
"""

import csv
import gzip
import json
import os
import random
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import morfeusz2
import numpy as np
from wordfreq import top_n_list, zipf_frequency

from stringsom.correction.candidates.sources import lexicon_of
from stringsom.correction.ranker import Ranker
from stringsom.correction.text.alignment import Projection
from stringsom.correction.text.words import SPACE, Words
from stringsom.correction.vocabulary.features import features_of
from stringsom.correction.vocabulary.model import DEFAULTS, TermModel
from stringsom.correction.vocabulary.phrases import Glossary
from stringsom.correction.vocabulary.search import TermSearch
from stringsom.correction.vocabulary.settings import SHARE_OF_WRONG_MATCHES
from stringsom.correction.vocabulary.speech import Speech, speech_of
from stringsom.correction.vocabulary.terms import Entries
from stringsom.hmm.edit_model import EditModel
from stringsom.metrics.weighted import WeightedLevenshtein

DATA = Path(os.environ.get("STRINGSOM_DATA", Path(__file__).parents[2] / "shared" / "data"))
SCREEN_TRIALS, JUDGE_TRIALS = 70, 520

lexicon_for = cache(lambda language: lexicon_of(language, None, None))


@dataclass(frozen=True)
class Corpus:
    """Texts as heard and as meant. `lists` are those that came with them: one, or one for each."""

    name: str
    language: str
    heard: list
    meant: list
    lists: list | None = None

    def take(self, rows):
        lists = self.lists and (self.lists[rows] if len(self.lists) > 1 else self.lists)
        return replace(self, heard=self.heard[rows], meant=self.meant[rows], lists=lists)


@dataclass(frozen=True)
class Trial:
    """One block of a call of `correct`."""

    corpus: Corpus
    has_language: bool
    by_sound: bool

    @cached_property
    def speech(self):
        return speech_of(self.corpus.language, []) if self.by_sound else Speech()

    @cached_property
    def search(self):
        lexicon = lexicon_for(self.corpus.language if self.has_language else None)
        entries = Entries.of(self.corpus.lists, None, self.speech, lexicon)
        return TermSearch(
            Glossary.of(Words.of(self.corpus.heard), self.speech, lexicon), entries, self.speech
        )

    def targets(self, near):
        return near.outcomes(Projection.of(self.search.heard.words, Words.of(self.corpus.meant)))


def read_corpora():
    def lines(name):
        with gzip.open(DATA / name, "rt", encoding="utf-8", newline="") as file:
            return file.readlines()

    def corpus(name, language, rows, heard="heard", lists=None):
        texts = ([row[key] for row in rows] for key in (heard, "reference"))
        return Corpus(name, language, *texts, lists)

    csv.field_size_limit(2**30)
    books = list(map(json.loads, lines("vocabulary/librispeech-tune.jsonl.gz")))
    harder = list(map(json.loads, lines("nbest/librispeech-tune.jsonl.gz")))
    harder = [row | {"heard": row["hypotheses"][0]["text"]} for row in harder]
    calls = list(csv.DictReader(lines("vocabulary/earnings.tsv.gz"), dialect="excel-tab"))[::3]
    polish = list(csv.DictReader(lines("transcripts/polish-tune.tsv.gz"), dialect="excel-tab"))
    names = (DATA / "vocabulary/earnings-terms.txt").read_text("utf-8").splitlines()
    return [
        corpus("books", "en", books, lists=[row["vocabulary"] for row in books]),
        corpus("harder books", "en", harder),
        corpus("calls", "en", calls, lists=[names]),
        *(
            corpus(name, "pl", polish, name)
            for name in ("whisper-large-v2", "whisper-small", "mms-1b-all")
        ),
    ]


def learn_mishearing(corpora, speech):
    """Costs from the differences that hold an uncommon word, each less that of hearing right."""
    pairs = set()
    for corpus in corpora:
        heard, meant = Words.of(corpus.heard), Words.of(corpus.meant)
        for start, stop, low, high in Projection.of(heard, meant).differences.tolist():
            wrong, right = heard.forms[start:stop], meant.forms[low:high]
            is_short = len(wrong) <= 3 and 0 < len(right) <= 2 and "".join(wrong + right).isalpha()
            if is_short and min(zipf_frequency(word, corpus.language) for word in right) < 5:
                sounds = (speech.pronounce(side).sounds.unpack() for side in (wrong, right))
                pairs.add(tuple(map("".join, sounds)))
    table = EditModel.from_pairs(*zip(*sorted(pairs), strict=True), context=0).costs()
    kept = table.substitution.diagonal()
    substitution = (table.substitution - kept[:, None]).clip(0).round(2)
    # An insertion also pays for the choice of its symbol, which says nothing of likeness.
    choice = np.median(table.insertion - table.deletion + kept) / 2
    insertion = (table.insertion - choice).clip(0).round(2)
    deletion = (table.deletion - kept + choice).clip(0).round(2)
    usual = [float(np.median(costs)) for costs in (insertion, deletion, substitution)]
    symbols, cheap = table.symbols, np.argwhere(substitution < usual[2])
    return WeightedLevenshtein(
        *usual,
        dict(zip(symbols, insertion.tolist(), strict=True)),
        dict(zip(symbols, deletion.tolist(), strict=True)),
        {(symbols[i], symbols[j]): float(substitution[i, j]) for i, j in cheap if i != j},
    )


def trials(corpora, count, draw):
    """Blocks of random size. The smaller the blocks, the more of them."""
    for _ in range(count):
        whole = draw.choices(corpora, [5, 3, 5, 1, 1, 1])[0]
        size = draw.choice([1, 2] if whole.name == "calls" else [1, 8, 60, 500, 500])
        has_language, by_sound = draw.random() < 0.7, draw.random() < 0.85
        for _ in range(1 if whole.name == "calls" else max(30 // size, 1)):
            first = draw.randrange(len(whole.heard) - size + 1)
            corpus = whole.take(slice(first, first + size))
            if draw.random() < 0.1:
                corpus = replace(corpus, heard=corpus.meant)
            if not corpus.lists or draw.random() < 0.5:
                corpus = replace(corpus, lists=simulated_lists(corpus, draw))
            trial = Trial(corpus, has_language, by_sound)
            if len(trial.search.entries) and len(trial.search.heard.words):
                yield trial


def simulated_lists(corpus, draw):
    """Some of the rare words and names that were said, among others that were not."""
    rarest, share = draw.uniform(2.5, 4.2), draw.choice([1, 1, 1, 0.6, 0.2, 0])
    is_shared = len(corpus.meant) > 1 and draw.random() < 0.5
    others = int((100_000 if is_shared else 1000) ** draw.random())
    # People list a word's dictionary form, whichever form is then said.
    listed_as = lemma_of if corpus.language == "pl" and draw.random() < 0.5 else str
    pool = rare_words(corpus.language)[: draw.choice([30_000, None])]
    lists = []
    for texts in [corpus.meant] if is_shared else [[text] for text in corpus.meant]:
        said = [
            listed_as(term)
            for term in terms_in(texts, corpus.language, rarest)
            if draw.random() < share
        ]
        lists.append(said + draw.sample(pool, min(others, len(pool))))
    return lists


def terms_in(texts, language, rarest):
    """The rare words of some texts, and their names of several words."""
    words = Words.of(texts)
    terms = [w for w in words.forms if w.isalpha() and zipf_frequency(w, language) < rarest]
    start = 0
    is_name = [*(words.is_capitalised > words.opens_sentence), False]
    for word in range(len(words) + 1):
        if not is_name[word] or words.gaps[word] != SPACE:
            if 1 < word - start < 5 and not texts[0].isupper():
                terms.append(words.written(start, word))
            start = word + (not is_name[word])
    return list(dict.fromkeys(terms))


@cache
def rare_words(language):
    return [
        word for word in top_n_list(language, 250_000)[6000:] if word.isalpha() and len(word) > 2
    ]


@cache
def lemma_of(term, analyser=morfeusz2.Morfeusz()):  # noqa: B008
    return term if " " in term else analyser.analyse(term)[0][2][1].partition(":")[0]


def stacked(parts):
    features, *arrays = zip(*parts, strict=True)
    columns = {name: np.concatenate([part[name] for part in features]) for name in features[0]}
    return columns, *map(np.concatenate, arrays)


def learn_screen(mishearing, trials):
    """From a sample of the near matches that are plainly wrong, so it errs towards keeping."""
    parts, draw = [], np.random.default_rng(0)
    for trial in trials:
        near = trial.search.near(mishearing[trial.speech.name])
        truth = trial.targets(near)
        rows = truth[:, 0] | (draw.random(len(truth)) < SHARE_OF_WRONG_MATCHES)
        features = features_of(trial.search, near)
        parts.append(({name: column[rows] for name, column in features.items()}, truth[rows]))
    features, truth = stacked(parts)
    return Ranker.fit(features, truth, np.zeros(truth.shape), units=4, decay=2.0, steps=200)


def screened(model, trial):
    near, features, odds = model.candidates(trial.search)
    return features, trial.targets(near), odds


def main():
    corpora, draw = read_corpora(), random.Random(0)
    english = [corpus for corpus in corpora if corpus.language == "en"]
    mishearing = {
        "letters": learn_mishearing(corpora, Speech()),
        "phones": learn_mishearing(english, speech_of("en", [])),
    }
    model = TermModel(
        mishearing, learn_screen(mishearing, trials(corpora, SCREEN_TRIALS, draw)), []
    )
    rows = stacked(screened(model, trial) for trial in trials(corpora, JUDGE_TRIALS, draw))
    replace(model, judges=[Ranker.fit(*rows, units=24, decay=60.0, steps=250)]).save(DEFAULTS)


if __name__ == "__main__":
    main()
