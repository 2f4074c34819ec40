import io
import sys

import pytest
from rich.cells import cell_len

import stringsom as ss
from stringsom import plots
from stringsom.cli import main

SIGNATURES = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF", "html": b"<!doctype html>"}


@pytest.fixture(autouse=True)
def folder(som, recognizer, towns, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    som.save("map.som")
    recognizer.save("words.som")
    recognizer.metric_.save("costs.som")
    ss.Index(towns.names).save("index.som")
    rows = [("town", "typed"), *zip(towns.labels, towns.strings, strict=True), ("Oulu", "secret")]
    (tmp_path / "towns.tsv").write_text("\n".join(map("\t".join, rows)), "utf-8")
    return tmp_path


DATA = "--data towns.tsv --strings typed --labels town"


@pytest.mark.parametrize("suffix", SIGNATURES)
def test_the_name_chooses_the_format(suffix, folder):
    assert main(["plot", "map.som", "-o", f"out.{suffix.upper()}"]) == 0
    assert (folder / f"out.{suffix.upper()}").read_bytes().startswith(SIGNATURES[suffix])


@pytest.mark.parametrize(
    ("arguments", "title"),
    [
        ("words.som", "Prototypes and the distances"),
        ("costs.som", "Learned edit costs"),
        ("map.som --kind hits", "Hits: 120 in all"),
        (f"map.som --kind hits {DATA}", "Hits: 121 in all"),
        ("map.som --kind clusters --of 3", "Clusters of units: 3"),
        (f"map.som --kind sammon {DATA}", "Sammon projection of 121 strings"),
        (f"map.som --kind alignment {DATA}", "strings, aligned"),
        ("words.som --kind training", "Recognition errors"),
        (f"words.som --kind confusion {DATA}", "errors in 121 strings"),
        (f"words.som --kind alignment --of Oulu {DATA}", "Oulu: 31 strings, aligned"),
    ],
)
def test_each_kind_is_drawn(arguments, title, folder):
    assert main(["plot", *arguments.split(), "-o", "out.svg"]) == 0
    assert title in (folder / "out.svg").read_text("utf-8")


def test_a_language_model_gives_its_rules_and_trees(language_model, folder):
    language_model.save("polish.som")
    assert main(["plot", "polish.som", "-o", "rules.svg"]) == 0
    assert "commonest rules" in (folder / "rules.svg").read_text("utf-8")
    assert (
        main(["plot", "polish.som", "-o", "tree.svg", "--kind", "tree", "--of", "mała koza"]) == 0
    )
    assert ">koza<" in (folder / "tree.svg").read_text("utf-8")


@pytest.mark.parametrize("model", ["map.som", "words.som"])
def test_a_page_holds_the_data_only_if_they_are_passed(model, folder):
    main(["plot", model, "-o", "without.html"])
    main(["plot", model, "-o", "with.html", *DATA.split()])
    assert "secret" not in (folder / "without.html").read_text("utf-8")
    assert "secret" in (folder / "with.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("map.som -o out.gif", "'.png', '.svg', '.pdf', '.html'"),
        ("map.som -o nowhere/out.png", "no folder"),
        ("map.som -o out.html --kind hits", "a page has every view"),
        ("map.som -o out.png --labels town", "--data"),
        ("map.som -o out.png --of 3", "whole model"),
        ("map.som -o out.png --kind tree", "needs a language model"),
        ("map.som -o out.png --kind alignment", "needs data"),
        (f"map.som -o out.png --kind alignment --of 20 {DATA}", "from 0 to 19"),
        (f"words.som -o out.png --kind alignment --of Turku {DATA}", "no word 'Turku'"),
        (f"map.som -o out.png --kind confusion {DATA}", "needs a recognizer"),
        ("index.som -o out.html", "Index has no map"),
        ("towns.tsv -o out.png", "towns.tsv"),
    ],
)
def test_a_mistake_gets_a_message_and_no_file(arguments, message, capsys, folder):
    assert main(["plot", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(folder.glob("*out.*"))


def test_the_data_are_never_overwritten(folder, capsys):
    (folder / "towns.tsv").rename("towns.html")
    assert main(["plot", "map.som", "-o", "towns.html", "--data", "towns.html"]) == 2
    assert (folder / "towns.html").read_text("utf-8").startswith("town\t")


def test_characters_that_the_font_lacks_get_one_message(capsys):
    ss.StringSOM(shape=(2, 1)).fit(["\U00013000\U00013001", "\U00013002"]).save("glyphs.som")
    assert main(["plot", "glyphs.som", "-o", "out.png"]) == 0
    assert capsys.readouterr().err.count("font lacks") == 1


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("map.som", ["map of strings", "5×4, hexagonal", "jyväskylä"]),
        ("words.som", ["recognizer", "4: Helsinki, Jyväskylä, Oulu, Tampere", "tampere"]),
        ("costs.som", ["edit model", "missing"]),
        ("index.som", ["index", "Levenshtein"]),
        ("polish.som", ["language model", "cky", "NOUN"]),
    ],
)
def test_info_describes_any_model_without_colour_in_a_pipe(model, expected, language_model, capsys):
    language_model.save("polish.som")
    assert main(["info", model]) == 0
    out = capsys.readouterr().out
    assert [text for text in expected if text not in out] == []
    assert "\x1b" not in out


def test_info_colours_the_map_in_a_terminal(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdout", Terminal())
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert main(["info", "map.som"]) == 0
    assert ";48;" in sys.stdout.getvalue()


def test_info_prints_markup_and_escapes_as_text(capsys):
    strings = ["[red]a", "\x1b[2J"]
    ss.StringSOM(shape=(2, 1)).fit(strings, strings).save("odd.som")
    main(["info", "odd.som"])
    out = capsys.readouterr().out
    assert out.count("[red]a") == out.count("␛[2J") == 3


@pytest.mark.parametrize("width", [20, 80])
def test_a_text_map_fits_its_width_with_wide_characters_too(width):
    strings = ss.garble("北海道札幌市", 300, 0.4) + ss.garble("helsinki", 300, 0.4)
    *lines, note = plots.text_map(ss.StringSOM(shape=(16, 4)).fit(strings), width).plain.split("\n")
    assert max(map(cell_len, lines)) <= width
    assert len(set(map(cell_len, lines[::2]))) == 1
    assert "of 64 units" in note
