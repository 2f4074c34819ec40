"""Word errors of real pocketsphinx with exported lexicons, on speakers that training has not heard.

Each speaker's takes 3 to 7 are decoded in turn, with a grammar of one word and default settings.
"""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pocketsphinx
from harness import DATA
from recognition_accuracy import print_row, read_rows

import stringsom as ss
from stringsom.audio.phones import decode
from stringsom.formats import read_lexicon, write_lexicon
from stringsom.formats.audio import read_recording

# The recordings, and how many takes of a word each of five other speakers gives for training.
CONDITIONS = [("digits", 1), ("digits", 4), ("digits", 10), ("arabic", 1)]
TEST_TAKES = range(3, 8)


@cache
def cmudict():
    return read_lexicon(pocketsphinx.get_model_path("en-us/cmudict-en-us.dict"))


def splits(name, takes):
    rows = read_rows(f"recordings/{name}.tsv")
    speakers = sorted({row["speaker"] for row in rows})
    for place, speaker in enumerate(speakers):
        others = (speakers[place + 1 :] + speakers[:place])[:5]
        training = [row for row in rows if row["speaker"] in others and int(row["take"]) < takes]
        tests = [r for r in rows if r["speaker"] == speaker and int(r["take"]) in TEST_TAKES]
        yield training, tests


def lexicons(name, training):
    paths = [DATA / "recordings" / row["path"] for row in training]
    words = [row["word"] for row in training]
    dictionary = {word: cmudict()[word] for word in words} if name == "digits" else None
    model = ss.VoiceRecognizer(dictionary=dictionary, n_jobs=1).fit(paths, words)
    prototypes = {}
    for word, phones in zip(
        model.phones_.prototype_labels_, model.phones_.prototypes_, strict=True
    ):
        prototypes.setdefault(word, []).append(phones)
    return {
        "CMUdict": dictionary,
        "Exported, from recordings": model.pronunciations(),
        "Exported, from strings alone": model.phones_.pronunciations(),
        "All prototypes": prototypes,
    }


def error_rate(lexicon, tests):
    with tempfile.TemporaryDirectory() as folder:
        write_lexicon(lexicon, path := Path(folder) / "words.dict", "cmudict")
        decoder = pocketsphinx.Decoder(dict=str(path), lm=None, loglevel="FATAL")
        choices = " | ".join(read_lexicon(path))
    decoder.add_jsgf_string("words", f"#JSGF V1.0; grammar words; public <word> = {choices};")
    decoder.activate_search("words")
    errors = 0
    for row in tests:
        decode(decoder, read_recording(DATA / "recordings" / row["path"]))
        errors += getattr(decoder.hyp(), "hypstr", None) != row["word"].replace(" ", "_")
    return 100 * errors / len(tests)


def column(name, takes):
    rates = {}
    for training, tests in splits(name, takes):
        for title, lexicon in lexicons(name, training).items():
            rates.setdefault(title, []).append(lexicon and error_rate(lexicon, tests))
    return {title: None if None in each else np.mean(each) for title, each in rates.items()}


if __name__ == "__main__":
    titles = [f"{name}, {5 * takes} takes a word" for name, takes in CONDITIONS]
    print(f"| Error in % | {' | '.join(titles)} |\n" + "|---" * (1 + len(titles)) + "|")
    columns = [column(*condition) for condition in CONDITIONS]
    for title in columns[0]:
        print_row(title, [each[title] for each in columns])
