import csv
import io
from typing import NamedTuple

import pytest

from stringsom.cli import main
from stringsom.formats.finnish import DATA_FOLDER


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out), delimiter="\t"))

    def column(self, name):
        return [row[name] for row in self.rows]


@pytest.fixture(scope="session")
def finnish(tmp_path_factory):
    """The built-in tables, with a recognizer and a map that were trained on them."""
    folder = tmp_path_factory.mktemp("models")
    paths = {part: DATA_FOLDER / f"finnish-{part}.tsv" for part in ("train", "test")}
    paths |= {"dict": DATA_FOLDER / "finnish.dict", "lvq": folder / "lvq", "som": folder / "som"}
    columns = [str(paths["train"]), "--strings", "phones", "--labels", "word"]
    assert main(["train", *columns, "-o", str(paths["lvq"])]) == 0
    assert main(["map", *columns, "--shape", "7x6", "-o", str(paths["som"])]) == 0
    return paths


@pytest.fixture
def run(finnish, capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder. A word such as @lvq stands for that file of `finnish`."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        words = [str(finnish[word[1:]]) if word[0] == "@" else word for word in line.split()]
        capsys.readouterr()
        return Run(main(words), *capsys.readouterr())

    return run
