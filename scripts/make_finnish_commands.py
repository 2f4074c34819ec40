"""Make the built-in Finnish commands: what pocketsphinx hears when synthetic voices say them.

Needs espeak-ng and the extra `audio`. Run it from the root of the checkout:

    python scripts/make_finnish_commands.py

As in Kohonen and Somervuo's experiment, 15 male and 5 female voices say each of 22 commands four
times: two takes for training and two for the test. Takes differ in tempo and pitch.
"""

import random
import re
import subprocess
import tempfile
from itertools import product
from pathlib import Path

from stringsom.formats.audio import transcribe

FOLDER = Path("src/stringsom/formats/data")
WORDS = """käy aja seis stop ylös alas vasemmalle oikealle eteen taakse liikkeelle hitaasti
    hitaammin nopeasti nopeammin nosta laske avaa sulje on ei lue"""
VOICES = "m1 m2 m3 m4 m5 m6 m7 m8 klatt klatt2 klatt3 adam david john max f1 f2 f3 f4 f5"
TAKES = ("train", "train", "test", "test")
# The conventional dictionary gives each Finnish sound its nearest English phone.
NEAREST_PHONES = """ei=EY oi=OY äy=AW a=AA e=EH i=IY o=OW u=UW y=UW ä=AE ö=ER
    h=HH j=Y k=K l=L m=M n=N p=P s=S t=T v=V"""


def speak(word: str, voice: str, path: Path, chance: random.Random) -> None:
    tempo, pitch = chance.randint(110, 170), chance.randint(35, 65)
    options = ["-v", f"fi+{voice}", "-s", str(tempo), "-p", str(pitch), "-w", str(path)]
    subprocess.run(["espeak-ng", *options, word], check=True)


def pronounce(word: str) -> str:
    phones = dict(pair.split("=") for pair in NEAREST_PHONES.split())
    short_sounds = re.sub(r"(.)\1", r"\1", word)
    return " ".join(phones[sound] for sound in re.findall("|".join(phones), short_sounds))


def main() -> None:
    rows = list(product(TAKES, VOICES.split(), WORDS.split()))
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.wav") for number in range(len(rows))]
        for (_, voice, word), path in zip(rows, paths, strict=True):
            speak(word, voice, path, chance)
        heard = transcribe(paths)
    for part in ("train", "test"):
        lines = [
            f"{voice}\t{word}\t{' '.join(phones)}\n"
            for (take, voice, word), phones in zip(rows, heard, strict=True)
            if take == part
        ]
        table = "".join(["voice\tword\tphones\n", *lines])
        (FOLDER / f"finnish-{part}.tsv").write_text(table, encoding="utf-8")
    dictionary = "".join(f"{word} {pronounce(word)}\n" for word in WORDS.split())
    (FOLDER / "finnish.dict").write_text(dictionary, encoding="utf-8")


if __name__ == "__main__":
    main()
