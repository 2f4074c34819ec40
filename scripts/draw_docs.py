"""Draw docs/images from the built-in Finnish commands and from simulated text.

Run it as ``python scripts/draw_docs.py``. The pictures of the page need Selenium and Chromium.
"""

import io
import random
import tempfile
from pathlib import Path

import browsers
import numpy as np
from make_finnish_commands import speak
from PIL import Image
from scipy.spatial import KDTree

import stringsom as ss
from stringsom import plots
from stringsom.lm import CKYSOM, SimpleSOM, Word

IMAGES = Path(__file__).parents[1] / "docs" / "images"
EXACT_COLOURS = 160

# A transcript with made-up errors.
TALK = """Good morning, and thank you for comming.
Today we look at how Kubernetis restarts a contaner.
It takes about 30 seconds.
First thescheduler picks a machine with enough memmory.
Then Graphana shows the new process on its dashboard.
Kubernetis does the same when a whole machine fails.
We will try that after the break.
Are there any questons so far?"""
TERMS = ["Kubernetes", "Grafana"]

# A toy Polish grammar. Forms are in the order of CASES.
CASES = ("Nom", "Gen", "Acc", "Ins", "Loc")
NOUNS = {
    "Masc": ["pies psa psa psem psie", "kot kota kota kotem kocie"],
    "Fem": ["koza kozy kozę kozą kozie", "łąka łąki łąkę łąką łące"],
    "Neut": ["drzewo drzewa drzewo drzewem drzewie", "pole pola pole polem polu"],
}
ENDINGS = {"Masc": "y ego ego ym ym", "Fem": "a ej ą ą ej", "Neut": "e ego e ym ym"}
ADJECTIVES = ["mał", "zielon", "star", "czarn"]
PREPOSITIONS = {"do": "Gen", "przez": "Acc", "za": "Ins", "przy": "Loc"}
VERBS = {"biegnie": None, "stoi": None, "widzi": "Acc", "szuka": "Gen"}
ADVERBS = ["szybko", "często", "znowu"]

# Where a simulated life may go from each state, and for how many months it stays there on average.
NEXT_STATES = {
    "school": ["university", "college", "training", "work", "no job"],
    "college": ["university", "work", "work"],
    "university": ["work"],
    "training": ["work", "work", "no job"],
    "work": ["no job", "training"],
    "no job": ["work", "training", "no job"],
}
MONTHS_IN = {
    "school": 12,
    "college": 24,
    "university": 48,
    "training": 18,
    "work": 99,
    "no job": 15,
}


def simulated_sentence(draw):
    """A subject and a verb, perhaps with an adverb, an object and a place, and their tree."""
    words = []

    def add(form, upos, feats="", dependents=()):
        for dependent in dependents:
            words[dependent] = words[dependent]._replace(head=len(words))
        words.append(Word(form, upos=upos, feats=feats, head=-1))
        return len(words) - 1

    def noun_phrase(case, *before):
        gender, form = draw.choice(list(NOUNS)), CASES.index(case)
        feats = f"Case={case}|Gender={gender}|Number=Sing"
        stems = draw.sample(ADJECTIVES, draw.choice([0, 1, 1, 2]))
        adjectives = [add(stem + ENDINGS[gender].split()[form], "ADJ", feats) for stem in stems]
        return add(draw.choice(NOUNS[gender]).split()[form], "NOUN", feats, [*before, *adjectives])

    before = [noun_phrase("Nom")] + [add(a, "ADV") for a in draw.sample(ADVERBS, draw.randrange(2))]
    form, case = draw.choice(list(VERBS.items()))
    verb = add(form, "VERB", "Number=Sing|Person=3", before)
    after = [noun_phrase(case)] if case else []
    if draw.random() < 0.7:
        form, case = draw.choice(list(PREPOSITIONS.items()))
        after.append(noun_phrase(case, add(form, "ADP")))
    return [word._replace(head=verb) if i in after else word for i, word in enumerate(words)]


def simulated_life(draw, months=72):
    """A state for each month, from school on."""
    state, life = "school", []
    while len(life) < months:
        life += [state] * round(draw.gammavariate(4, MONTHS_IN[state] / 4))
        state = draw.choice(NEXT_STATES[state])
    return life[:months]


def store(source, name):
    """Keep a picture in 256 colours: its commonest exactly, and the rest roughly."""
    image = Image.open(source).convert("RGB")
    counted = sorted(image.getcolors(image.width * image.height), reverse=True)
    exact = [channel for _, colour in counted[:EXACT_COLOURS] for channel in colour]
    rough = image.quantize(256 - EXACT_COLOURS, Image.Quantize.FASTOCTREE).getpalette()
    palette = np.reshape(exact + rough, (-1, 3))
    colours, places = np.unique(np.asarray(image) @ [65536, 256, 1], return_inverse=True)
    nearest = KDTree(palette).query(colours[:, None] >> [16, 8, 0] & 255)[1]
    small = Image.fromarray(nearest[places].astype(np.uint8))
    small.putpalette(palette.ravel().tolist())
    small.save(IMAGES / f"{name}.png", optimize=True)


def draw_figures(folder, som, recognizer, commands):
    draw = random.Random(0)
    sentences = [simulated_sentence(draw) for _ in range(2000)]
    training, test = ((data.strings, data.labels) for data in (commands.train, commands.test))
    figures = {
        "map": (som, "u-matrix", (), None),
        "hits": (som, "hits", (), None),
        "classes": (som, "classes", (), None),
        "clusters": (som, "clusters", (), 10),
        "sammon": (som, "sammon", training, None),
        "training": (
            ss.StringSOM(method="paper").fit(commands.train.strings),
            "training",
            (),
            None,
        ),
        "confusion": (recognizer, "confusion", test, None),
        "costs": (recognizer, "costs", (), None),
        "rules": (SimpleSOM(shape=(10, 8)).fit(sentences), "rules", (), None),
        "tree": (
            CKYSOM(shape=(8, 8)).fit(sentences),
            "tree",
            (),
            "Mały pies szybko biegnie przez zieloną łąkę",
        ),
    }
    for name, (model, kind, data, subject) in figures.items():
        plots.save(model, folder / "figure.png", kind, *data, of=subject)
        store(folder / "figure.png", name)
    copies = ss.garble("HELSINKI", 10, error_rate=0.3)
    figure = plots.alignment(ss.median(copies), copies).figure
    figure.savefig(folder / "figure.png", dpi=160, bbox_inches="tight")
    store(folder / "figure.png", "alignment")


def draw_lives(folder):
    draw = random.Random(0)
    lives = [simulated_life(draw) for _ in range(700)]
    som = ss.StringSOM((7, 7)).fit(lives)
    plots.save(som, folder / "figure.png")
    store(folder / "figure.png", "lives")
    for kind in ("sequences", "states"):
        plots.save(som, folder / "figure.png", kind, lives, of=5)
        store(folder / "figure.png", kind)
    plots.save(som, folder / "lives.html", None, lives, data_name="simulated lives")


def draw_sound_path(folder):
    """From espeak-ng's voices: three give the takes, and a fourth the path."""
    words, voices, chance = ["seis", "ylös", "alas", "taakse"], ["m1", "m2", "f2"], random.Random(0)
    takes = {folder / f"{word}-{voice}.wav": (word, voice) for word in words for voice in voices}
    for path, (word, voice) in [*takes.items(), (folder / "new.wav", ("alas", "m3"))]:
        speak(word, voice, path, chance)
    model = ss.VoiceRecognizer().fit(list(takes), [word for word, _ in takes.values()])
    plots.save(model, folder / "figure.png", of=folder / "new.wav")
    store(folder / "figure.png", "path")


def photograph_pages(folder, som, recognizer, commands):
    for name, model, data, data_name in (
        ("map.html", som, commands.train, "the training voices"),
        ("words.html", recognizer, commands.test, "unseen voices"),
    ):
        plots.save(model, folder / name, None, data.strings, data.labels, data_name=data_name)
    corrections = ss.Corrector(language="en").review(TALK.splitlines(), TERMS)
    plots.CorrectionPage(corrections, "talk.txt").save(folder / "talk.html")
    unit = (som.hits_ * [len(prototype) ** 2 for prototype in som.prototypes_]).argmax()
    with browsers.launch("chromium") as page:
        page.open(f"{(folder / 'map.html').as_uri()}#unit={unit}", (1500, 780))
        store(io.BytesIO(page.photograph()), "explorer")

        page.open(f"{(folder / 'lives.html').as_uri()}#unit=24", (1280, 780))
        store(io.BytesIO(page.photograph()), "strips")

        page.open((folder / "talk.html").as_uri(), (1200, 500)).elements(".change")[2].click()
        store(io.BytesIO(page.photograph()), "corrections")

        page.open(f"{(folder / 'words.html').as_uri()}#tab=Dictionary", (1500, 780)).press("t")
        store(io.BytesIO(page.photograph()), "dictionary")


def main():
    commands = ss.formats.finnish_commands()
    strings, labels = commands.train.strings, commands.train.labels
    som = ss.StringSOM().fit(strings, labels)
    recognizer = ss.StringLVQ().fit(strings, labels, groups=commands.train.groups)
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        draw_figures(Path(folder), som, recognizer, commands)
        draw_lives(Path(folder))
        draw_sound_path(Path(folder))
        photograph_pages(Path(folder), som, recognizer, commands)


if __name__ == "__main__":
    main()
